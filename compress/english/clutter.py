"""How citations and datelines are written. They are never content."""

import re
from collections.abc import Sequence

from ..document.marks import DASHES
from . import lexicon

_NAME = r"(?:[A-Z][\w.'’-]*|and|&|et|al\.?|van|von|de|-|,) "
_YEAR = r"(?:19|20)\d\d[a-z]? (?:[,:] (?:pp?\.? )*(?:\. )?[\d –-]+)?"
_CITATION = re.compile(
    r"\[ (?:\d{1,3}(?: ?[,–-] ?\d{1,3})*|[a-z]|edit|(?:note|nb) \d+|[a-z ]+ needed) \]"
    rf"|\( (?:see |e\.g\. , |cf\. )?(?:(?:{_NAME}){{1,12}}{_YEAR}(?:; )?)+\)"
    r"|\( (?:(?:see )?(?:Fig(?:ure|\.)?|Table) [\w.]+|pictured(?: left| right| above| below)?) \)"
)
_MAX_DATELINE = 12


def is_citation(forms: Sequence[str]) -> bool:
    """`forms` run from one bracket to its partner."""
    return bool(_CITATION.fullmatch(" ".join(forms))) and lexicon.MONTHS.isdisjoint(map(str.lower, forms))


def dateline_size(forms: Sequence[str]) -> int:
    """The tokens of "OSLO - ", "Oslo (Reuters) - " or "(CNN)" at the start of a sentence, or 0."""
    shouted, credited = forms[0].isupper() and len(forms[0]) > 2, False
    for at in range(min(_MAX_DATELINE, len(forms) - 4)):
        if forms[at][0].islower():
            break
        closes = forms[at] == ")" and forms[at - 1][0].isupper()
        credited |= closes
        opens_next = forms[at + 1][0].isupper() or forms[at + 1][0] in "\"“'"
        is_dash = forms[at] in DASHES and (
            forms[at] != "-" or forms[at - 1] == ")" or forms[at - 1].isupper()
        )
        ends_place = is_dash and (credited or (shouted and not forms[at + 2].isupper()))
        by_agency = closes and forms[at - 1].isupper() and len(forms[at - 1]) > 1 and (at == 2 or shouted)
        if opens_next and (ends_place or by_agency):
            return at + 1
    return 0
