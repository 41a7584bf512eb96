"""Citation marks, credits and datelines, which are never content."""

import re

from ..text.marks import DASHES
from . import lexicon
from .cut import Cut
from .parse import Parse

_AGENCIES = ("AFP", "AP", "BBC", "CNN", "PA", "Reuters", "UPI", "Xinhua")
_NAME = r"(?:[A-Z][\w.'’-]*|and|&|et|al\.?|van|von|de|-|,) "
_YEAR = r"(?:19|20)\d\d[a-z]? (?:[,:] (?:pp?\.? )*(?:\. )?[\d –-]+)?"
_CITATION = re.compile(
    r"\[ (?:\d{1,3}(?: ?[,–-] ?\d{1,3})*|[a-z]|edit|(?:note|nb) \d+|[a-z ]+ needed) \]"
    rf"|\( (?:see |e\.g\. , |cf\. )?(?:(?:{_NAME}){{1,12}}{_YEAR}(?:; )?)+\)"
    r"|\( (?:(?:see )?(?:Fig(?:ure|\.)?|Table) [\w.]+|pictured(?: left| right| above| below)?) \)"
)
_MAX_DATELINE = 12


def _citations(parse: Parse) -> list[Cut]:
    """A run such as "[1], [4]-[6]" is one cut."""
    cuts: list[Cut] = []
    for opener in parse.brackets:
        end = parse.partner[opener] + 1
        if opener < (cuts[-1].end if cuts else 0) or not lexicon.MONTHS.isdisjoint(parse.words[opener:end]):
            continue
        if _CITATION.fullmatch(" ".join(parse.forms[opener:end])):
            joins = cuts and opener - cuts[-1].end < 2 and parse.words[opener - 1] in ("]", ",", *DASHES)
            cuts.append(Cut(cuts.pop().start if joins else opener, end, 0.0))
    return cuts


def _dateline(parse: Parse, sentence: int) -> Cut | None:
    """As in "OSLO - ", "Oslo (Reuters) - " and "(CNN)"."""
    start, end = parse.sentence_bounds[sentence : sentence + 2]
    forms = parse.forms
    shouted = forms[start].isupper() and len(forms[start]) > 2
    agency = False
    for token in range(start, min(start + _MAX_DATELINE, end - 4)):
        if forms[token][0].islower():
            break
        closes = forms[token] == ")" and (forms[token - 1].isupper() or forms[token - 1] in _AGENCIES)
        dash = forms[token] in DASHES and parse.separates[token]
        agency |= closes
        opens_next = forms[token + 1][0].isupper() or forms[token + 1][0] in "\"“'"
        ends_place = dash and (agency or (shouted and not forms[token + 2].isupper()))
        if opens_next and (ends_place or (closes and forms[token - 1] in _AGENCIES)):
            return Cut(start, token + 1, 0.0)
    return None


def find_clutter(parse: Parse, prose: list[int]) -> list[Cut]:
    """`prose` are the sentences that are not headings or fragments."""
    return [cut for sentence in prose[:3] if (cut := _dateline(parse, sentence))] + _citations(parse)
