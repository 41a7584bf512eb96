"""Cuts that punctuation and position reveal: brackets, datelines and opening connectives."""

import re
from collections.abc import Iterator

from ..text.marks import DASHES
from . import lexicon
from .cut import FREE, PLAIN, WARY, Cut
from .parse import SUBJECTS, Parse

_CITATION = re.compile(
    r"\[ (?:\d{1,3}(?: ?[,–-] ?\d{1,3})*|[a-z]|edit|(?:note|nb) \d+|[a-z ]+ needed) \]"
    r"|\( (?:see |e\.g\. , |cf\. )?(?:fig|table|.*\bet al\b|.*[a-z] ,? ?(?:19|20)\d\d[a-z]? [;:)]|pictured|ap \)|reuters|cnn|afp)"
)
_QUALIFYING = (
    lexicon.NEGATIONS
    | lexicon.HEDGES
    | lexicon.MODALS
    | {"could", "might", "or", "but", "per", "least", "most", "max", "up"}
)
_CORE = SUBJECTS | {"root", "obj", "ccomp", "xcomp"}
_MAX_DATELINE = 12
_ACRONYM_REACH = 1000


def citations(parse: Parse) -> list[Cut]:
    """Citation marks and credits. A run such as "[1], [4]-[6]" is one cut."""
    cuts: list[Cut] = []
    for opener in parse.brackets:
        end = parse.partner[opener] + 1
        if _CITATION.match(" ".join(parse.words[opener:end])) and (not cuts or opener >= cuts[-1].end):
            joins = cuts and opener - cuts[-1].end < 2 and parse.words[opener - 1] in ("]", ",", *DASHES)
            cuts.append(Cut(cuts.pop().start if joins else opener, end, 0.0))
    return cuts


def brackets(parse: Parse) -> Iterator[Cut]:
    for opener in parse.brackets:
        end = parse.partner[opener] + 1
        inner = parse.words[opener:end]
        tops = [token for token in range(opener + 1, end - 1) if not opener < parse.heads[token] < end]
        structural = any(parse.functions[token] in _CORE for token in tops)
        after_number = (
            parse.tags[opener - 1] == "CD" and "CD" not in parse.tags[opener:end] and len(inner) < 5
        )
        # Square brackets supply words that the sentence needs.
        if (
            (inner[0] == "(" or inner[1] == "see")
            and not structural
            and not after_number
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
        role = token if function == "nmod:desc" else parse.heads[token] if function == "appos" else None
        if role is None or not parse.forms[role].islower() or (name := parse.name_after(role)) is None:
            continue
        top = name if function == "nmod:desc" else role
        start = parse.starts[top]
        while parse.functions[start] in ("case", "cc", "fixed"):
            start += 1
        is_full = parse.has(name, ("flat", "compound")) or parse.entities[name] == "organization"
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


def dateline(parse: Parse, sentence: int) -> Cut | None:
    """As in "OSLO (Reuters) - " and "(CNN)"."""
    start, end = parse.sentence_bounds[sentence : sentence + 2]
    forms = parse.forms
    agency = False
    for token in range(start, min(start + _MAX_DATELINE, end - 4)):
        form = forms[token]
        agency |= form == ")"
        shouted = forms[start].isupper() and len(forms[start]) > 2 and not forms[token + 2].isupper()
        next_opens = forms[token + 1][0].isupper() or forms[token + 1][0] in "\"“'"
        if next_opens and (
            form == ")"
            and parse.partner[token] == start
            or form in (*DASHES, ":")
            and parse.separates[token]
            and (agency or shouted and form != ":")
        ):
            return Cut(start, token + 1, 0.0)
        if form[0].islower():
            break
    return None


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
