"""Cuts that punctuation and position reveal: brackets, roles and opening connectives."""

import re
from collections.abc import Iterator

from ....english import lexicon
from .cut import FREE, PLAIN, WARY, Cut
from .parse import SUBJECTS, Parse

_QUALIFYING = (
    lexicon.NEGATIONS
    | lexicon.HEDGES
    | lexicon.MODALS
    | {"could", "might", "or", "but", "per", "least", "most", "max", "up"}
)
_CORE = SUBJECTS | {"root", "obj", "ccomp", "xcomp"}
_LABEL = re.compile(r"\d{1,3}|[a-z]|[ivx]{2,4}")
_ACRONYM_REACH = 1000


def brackets(parse: Parse) -> Iterator[Cut]:
    for opener in parse.brackets:
        end = parse.partner[opener] + 1
        inner = parse.words[opener:end]
        tops = [token for token in range(opener + 1, end - 1) if not opener < parse.heads[token] < end]
        structural = any(parse.functions[token] in _CORE for token in tops)
        after_number = (
            parse.tags[opener - 1] == "CD" and "CD" not in parse.tags[opener:end] and len(inner) < 5
        )
        # "(4)" and "(b)" are names or parts of a number; after a person, "(34)" is an age.
        is_label = len(inner) == 3 and _LABEL.fullmatch(inner[1]) and parse.tags[opener - 1] != "NNP"
        # In "is (worst case) optimal" it qualifies what follows.
        leads = parse.tags[opener - 1] in ("DT", "IN", "TO") or parse.words[opener - 1] in lexicon.LIGHT_VERBS
        qualifies = leads and end < parse.size and parse.tags[end][:2] in ("JJ", "NN", "VB", "RB")
        # Square brackets supply words that the sentence needs.
        if (
            (inner[0] == "(" or inner[1] == "see")
            and not structural
            and not (after_number or is_label or qualifies)
            and _QUALIFYING.isdisjoint(inner)
        ):
            acronym = parse.forms[opener + 1].removesuffix("s")
            defines = (
                len(inner) == 3 and acronym.isupper() and acronym in parse.forms[end : end + _ACRONYM_REACH]
            )
            yield Cut(opener, end, 2 * WARY if defines else FREE)


def roles(parse: Parse) -> Iterator[Cut]:
    """As in "the club's striker Ana Reis". A title in capitals belongs to the name."""
    for token, function in enumerate(parse.functions):
        if function not in ("nmod:desc", "compound", "appos"):
            continue
        role = parse.heads[token] if function == "appos" else token
        is_common = parse.forms[role].islower() or (
            parse.tags[role] == "NN" and role == parse.opening(parse.sentence_of[role])
        )
        if not is_common or (name := parse.name_after(role)) is None:
            continue
        top = role if function == "appos" else name
        # In "Harbour and Docks editor Ana Reis" the parser may have parted the role itself.
        if parse.functions[top] == "conj" and parse.entities[parse.heads[top]] != "person":
            continue
        start = parse.starts[top]
        while parse.functions[start] in ("case", "cc", "fixed"):
            start += 1
        if start > 1 and parse.words[start - 1] in ("and", ",") and parse.tags[start - 2] == "NN":
            continue  # one of several roles
        is_firm = parse.entities[name] == "organization" or parse.words[role] in lexicon.KINDS_OF_FIRM
        is_full = is_firm or parse.has(name, ("flat", "compound"))
        plain = all(
            parse.functions[child] not in ("conj", "cop", "nsubj", "advmod", "nummod")
            for child in parse.children[top]
        )
        if (
            is_full
            and plain
            and start <= role
            and lexicon.ALTERING_ADJECTIVES.isdisjoint(
                set(parse.words[start:role]) - {"former", "chief", "deputy", "senior"}
            )
        ):
            yield Cut(start, role + 1, WARY)


def opening_connective(parse: Parse, sentence: int) -> Cut | None:
    start, end = parse.opening(sentence), parse.sentence_bounds[sentence + 1]
    words = parse.words
    for size in (4, 3, 2):
        if start + size < end and tuple(words[start : start + size]) in lexicon.CONNECTIVE_PHRASES:
            apart = parse.separates[start + size] or words[start + size - 1] in (
                "fact",
                "course",
                "example",
                "instance",
            )
            return Cut(start, start + size, FREE) if apart else None
    if words[start] not in lexicon.CONNECTIVES or start + 2 >= end or parse.children[start]:
        return None
    subject = parse.child(parse.roots[sentence], SUBJECTS)
    verb = parse.finite_verb(parse.roots[sentence])
    inverted = (
        subject is not None and verb is not None and verb < subject and parse.functions[subject] != "expl"
    )
    modifies_clause = parse.functions[start] in ("cc", "advmod", "discourse") and parse.is_clause(
        parse.heads[start]
    )
    if (
        parse.separates[start + 1]
        or parse.functions[start] == "cc"
        or (modifies_clause and not inverted and parse.heads[start] > start + 1)
    ):
        return Cut(start, start + 1, PLAIN if words[start] in ("instead", "then", "rather") else FREE)
    return None
