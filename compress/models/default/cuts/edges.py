"""Checks on the words at a cut's two edges, which hold even where the parse is wrong."""

from ....english import lexicon
from .cut import Cut
from .parse import Parse

_MARKS = frozenset((*'()[]"“”', "``", "''"))
_NEEDS_MORE = frozenset(("DT", "IN", "CC", "TO", "WDT", "WP", "PRP$", "MD", "POS"))
_COPULAS = frozenset(("is", "are", "was", "were", "be", "been"))
_PRO_FORMS = _COPULAS | {"one", "ones", "something", "someone"}
_MEASURES = frozenset(
    ("second", "moment", "minute", "hour", "day", "week", "fortnight", "month", "year", "decade")
    + (
        "centurie",
        "century",
        "soon",
        "long",
        "mile",
        "kilometre",
        "kilometer",
        "metre",
        "meter",
        "feet",
        "yard",
    )
)
_MEASURED = frozenset(("after", "ahead", "before", "behind", "following", "from", "into", "outside", "prior"))
_OBJECT_SIZE = 10
_UNIT_OPENERS = frozenset(("per", "a", "an", "or", "and", "to", "of", "out", "each", "at"))


def _breaks_punctuation(parse: Parse, start: int, end: int) -> bool:
    if any(parse.partner[token] < 0 and parse.words[token] in _MARKS for token in range(start, end)):
        return True
    # In `"the Rock," which stood there.` the comma cannot follow the clause out.
    if start > 1 and parse.separates[start - 2] and 0 <= parse.partner[start - 1] < start - 1:
        return True
    # Nor can a cut take the sentence's own stop, inside a quotation or in "U.S."
    if parse.partner[end - 1] >= 0 and parse.is_punctuation[end - 2] and parse.partner[end - 2] < 0:
        return True
    return parse.words[end - 1][-1] == "." and end == parse.sentence_bounds[parse.sentence_of[start] + 1]


def _splits_number_or_name(parse: Parse, start: int, end: int) -> bool:
    tags = parse.tags
    if end < parse.size and tags[end] in ("CD", "$") and tags[end - 1][:2] in ("RB", "JJ", "IN"):
        return True
    if (
        end < parse.size
        and tags[end] == "CD"
        and tags[end - 1] == "NNP"
        and parse.sentence_bounds[parse.sentence_of[start]] < start
    ):
        return True
    if (
        start
        and tags[start - 1] == "CD"
        and (tags[start][:2] in ("NN", "RB") or parse.words[start] in _UNIT_OPENERS)
    ):
        return True
    gaps = (gap for gap in (start, end) if 0 < gap < parse.size and parse.entities[gap] != "time")
    return any(
        tags[gap - 1][:3] == tags[gap][:3] == "NNP" for gap in gaps if parse.entities[gap - 1] != "time"
    )


def _strands(parse: Parse, cut: Cut) -> bool:
    start, end, _, top = cut
    ends_phrase = end == parse.size or parse.is_punctuation[end]
    if parse.heads[top] > top:
        # What an adjective leaves behind must be its noun, and not the next verb.
        in_series = parse.separates[start - 1] and parse.tags[start - 2] in ("JJ", "VBG", "VBN")
        return parse.functions[top] == "amod" and (
            parse.tags[end][:2] not in ("NN", "JJ", ",") or parse.partner[start] >= 0 or in_series
        )
    if parse.words[start - 1] in lexicon.FOCUSING_ADVERBS or parse.words[start - 1] in lexicon.PROVISOS:
        return True
    if parse.words[start - 1].removesuffix("s") in _MEASURES and parse.words[start] in _MEASURED:
        return True  # "two days before the vote"
    verbs = (at for at in range(start - 1, max(start - _OBJECT_SIZE, -1), -1) if parse.tags[at][:2] == "VB")
    if parse.words[start] in lexicon.GOVERNED_PREPOSITIONS.get(parse.words[next(verbs, start)], ()):
        return True
    if start > 2 and parse.words[start - 3 : start] == [",", "this", "time"]:
        return True
    if parse.separates[start - 1]:
        # A phrase that one comma opens runs to the next; otherwise the parse has cut it short.
        return not ends_phrase and parse.functions[top] != "conj" and parse.functions[end] != "cc"
    return ends_phrase and (parse.tags[start - 1] in _NEEDS_MORE or parse.words[start - 1] in _PRO_FORMS)


def _leaves_a_modifier(parse: Parse, cut: Cut) -> bool:
    """Whether what follows the cut may belong to its last noun, and would pass to the noun before it."""
    end = cut.end
    if parse.heads[cut.top] > cut.top or end == parse.size or parse.tags[end - 1][:2] != "NN":
        return False
    if parse.words[end + 1 : end + 2] == ["i.e."] or parse.words[end + 1 : end + 4] == ["that", "is", ","]:
        return True
    if parse.words[end] == "(":
        return parse.forms[end + 1 : end + 2] != parse.words[end + 1 : end + 2]  # such as an acronym
    opens_clause = parse.tags[end] in ("WDT", "WP", "WP$") or (
        parse.tags[end] in ("VBG", "VBN") and parse.functions[end] in ("acl", "advcl")
    )
    return opens_clause and parse.tags[cut.start - 1][:2] == "NN"


def _takes_part_of_the_clause(parse: Parse, cut: Cut) -> bool:
    """Whether a misread modifier holds a verb's complement, a verb itself or one of two alternatives."""
    start, end, tags = cut.start, cut.end, parse.tags
    if parse.heads[cut.top] > cut.top:
        return False
    if not {"or", "nor"}.isdisjoint((parse.words[start], *parse.words[end : end + 1])):
        return True
    if end < parse.size and tags[end - 1][:2] == "VB" and tags[end][:2] in ("NN", "DT", "JJ"):
        return True
    # In "the film is, to many, a classic" the sentence resumes after the second comma.
    first = parse.sentence_bounds[parse.sentence_of[start]]
    commas = (at for at in range(start - 2, first, -1) if parse.separates[at])
    opening = next(commas, None) if parse.separates[start - 1] else None
    return opening is not None and parse.words[opening - 1] in _COPULAS


def has_clean_edges(parse: Parse, cut: Cut) -> bool:
    if _breaks_punctuation(parse, cut.start, cut.end) or _splits_number_or_name(parse, cut.start, cut.end):
        return False
    faults = (_strands, _leaves_a_modifier, _takes_part_of_the_clause)
    return cut.top < 0 or not any(fault(parse, cut) for fault in faults)
