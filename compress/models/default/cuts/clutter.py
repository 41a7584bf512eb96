"""Citation marks, credits, datelines and stray captions, which are never content."""

import re

import numpy as np

from ....document.marks import DASHES
from ....english import lexicon
from ....numeric.arrays import Flags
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
_MOSTLY_STOPPED = 0.6
_LIKELY_START = -2.5  # a logit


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


def run_in_captions(parse: Parse) -> Flags:
    """The sentences that hold a caption, which scraping leaves in a paragraph without its full stop."""
    analysis = parse.analysis
    ends = analysis.sentence_bounds[1:]
    inner = ~np.isin(ends, analysis.tokens.block_bounds)
    unstopped: Flags = inner & analysis.tokens.is_word[ends - 1] & ~parse.punctuation[ends - 1]
    unstopped &= np.array([parse.words[end - 1][-1] != "." for end in ends.tolist()])
    unstopped[:-1] &= ~analysis.discourse.segments.continues[1:]
    if unstopped.mean() > 1 - _MOSTLY_STOPPED:
        return np.zeros(len(ends), np.bool_)
    # Where the splitter was in doubt, the caption and the next sentence are still one.
    for token in np.flatnonzero(
        analysis.discourse.annotations.signal("sentence_start") > _LIKELY_START
    ).tolist():
        sentence, before = parse.sentence_of[token], parse.forms[token - 1]
        start, end = parse.sentence_bounds[sentence : sentence + 2]
        opens = parse.forms[token].istitle() and parse.words[token] != "i" and before.isalnum()
        in_name = before[0].isupper() and parse.tags[token] == "NNP"
        unstopped[sentence] |= start + 4 < token < end - 4 and opens and not in_name
    return unstopped


def find_clutter(parse: Parse, prose: list[int]) -> list[Cut]:
    """`prose` are the sentences that are not headings or fragments."""
    return [cut for sentence in prose[:3] if (cut := _dateline(parse, sentence))] + _citations(parse)
