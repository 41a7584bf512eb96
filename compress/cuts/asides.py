"""Cuts that punctuation and position reveal: brackets, datelines and opening connectives."""

import re
from collections.abc import Iterator

from ..text.marks import DASHES
from . import lexicon
from .cut import FREE, PLAIN, Cut
from .parse import SUBJECTS, Parse

_CITATION = re.compile(
    r"\[ (?:\d{1,3}(?: ?[,–-] ?\d{1,3})*|[a-z]|edit|(?:note|nb) \d+|[a-z ]+ needed) \]"
    r"|\( (?:see |e\.g\. , |cf\. )?(?:fig|table|.*\bet al\b|.*[a-z] ,? ?(?:19|20)\d\d[a-z]? [;:)]|pictured|ap \)|reuters|cnn|afp)"
)
_QUALIFYING = lexicon.NEGATIONS | lexicon.HEDGES | lexicon.MODALS | {"or", "but", "per", "least", "most", "max", "up"}
_CORE = SUBJECTS | {"root", "obj", "ccomp", "xcomp"}
_MAX_DATELINE = 12


def brackets(parse: Parse) -> Iterator[tuple[Cut, bool]]:
    """Each bracketed aside, and whether it is only a citation or credit."""
    for opener in parse.where(frozenset("([")):
        end = parse.partner[opener] + 1
        if end <= opener:
            continue
        inner = parse.words[opener:end]
        if _CITATION.match(" ".join(inner)):
            yield Cut(opener, end, 0.0), True
            continue
        tops = [token for token in range(opener + 1, end - 1) if not opener < parse.heads[token] < end]
        structural = any(parse.functions[token] in _CORE for token in tops)
        after_number = parse.tags[opener - 1] == "CD" and "CD" not in parse.tags[opener:end] and len(inner) < 5
        # Square brackets supply words that the sentence needs.
        if (inner[0] == "(" or inner[1] == "see") and not structural and not after_number and _QUALIFYING.isdisjoint(inner):
            yield Cut(opener, end, FREE), False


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
        if next_opens and (form == ")" and parse.partner[token] == start or form in (*DASHES, ":") and parse.separates[token] and (agency or shouted and form != ":")):
            return Cut(start, token + 1, 0.0)
        if form[0].islower():
            break
    return None


def opening_connective(parse: Parse, sentence: int) -> Cut | None:
    start, end = parse.opening(sentence), parse.sentence_bounds[sentence + 1]
    words = parse.words
    for size in (4, 3, 2):
        if start + size < end and tuple(words[start : start + size]) in lexicon.CONNECTIVE_PHRASES:
            apart = parse.separates[start + size] or words[start + size - 1] in ("fact", "course", "example", "instance")
            return Cut(start, start + size, FREE) if apart else None
    if words[start] not in lexicon.CONNECTIVES or start + 2 >= end or parse.children[start]:
        return None
    subject = parse.child(parse.roots[sentence], SUBJECTS)
    verb = parse.finite_verb(parse.roots[sentence])
    inverted = subject is not None and verb is not None and verb < subject and parse.functions[subject] != "expl"
    modifies_clause = parse.functions[start] in ("cc", "advmod", "discourse") and parse.is_clause(parse.heads[start])
    if parse.separates[start + 1] or parse.functions[start] == "cc" or (modifies_clause and not inverted and parse.heads[start] > start + 1):
        return Cut(start, start + 1, PLAIN if words[start] in ("instead", "then", "rather") else FREE)
    return None
