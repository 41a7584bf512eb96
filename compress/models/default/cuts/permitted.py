"""Gathers the proposed cuts, and keeps those that every source of evidence allows."""

from dataclasses import dataclass
from math import log

import numpy as np

from ....numeric.arrays import Flags, Floats, Ints, ints
from . import asides
from .clutter import find_clutter
from .conjuncts import conjunct_cuts, long_list_cuts
from .context import Reference
from .cut import WARY, Cut
from .edges import has_clean_edges
from .learned import LearnedCuts
from .modifiers import Modifiers
from .parse import Parse
from .passages import Kind, Passages, find_passages
from .references import find_references
from .scope import scope_levels
from .sentences import sentence_cuts
from .ties import find_ties

_LEAST_CONFIDENCE = 0.45
_SURE = 0.8
_DOUBT_COST = 2.0
_QUOTED_COST = 1.5 * WARY
_QUOTED_TERM = 10  # a quotation this short is a title or a term


@dataclass(frozen=True)
class Permitted:
    passages: Passages
    cuts: list[Cut]
    references: list[Reference]
    clutter: Flags  # citation marks and datelines


def _constituents(parse: Parse) -> tuple[Ints, Ints]:
    """Their starts and ends, less the punctuation at their edges."""
    words = np.flatnonzero(~parse.punctuation)
    starts, ends, _ = parse.analysis.syntax.brackets.T
    firsts, limits = np.searchsorted(words, starts), np.searchsorted(words, ends)
    filled = firsts < limits
    return ints(words[firsts[filled]]), ints(words[limits[filled] - 1] + 1)


class _Vetting:
    def __init__(self, parse: Parse, ties: tuple[Ints, Ints], keep: Floats) -> None:
        syntax = parse.analysis.syntax
        self._parse = parse
        self._firsts, self._lasts = (bounds.tolist() for bounds in ties)
        starts, ends = _constituents(parse)
        self._constituents = set(zip(starts.tolist(), ends.tolist(), strict=True))
        # At each gap: how far back the constituents that end there reach, and how far on those that start.
        earliest, latest = np.tile(np.arange(parse.size + 1, dtype=np.int32), (2, 1))
        np.minimum.at(earliest, ends, starts)
        np.maximum.at(latest, starts, ends)
        self._earliest, self._latest = earliest.tolist(), latest.tolist()
        self._confidence = (syntax.subtree_confidence * np.sqrt(syntax.function_confidence)).tolist()
        self._keep = keep
        self._quoted = parse.quoted.tolist()

    def is_whole(self, cut: Cut) -> bool:
        """Whether it takes everything that is tied to what it takes."""
        start, end = cut.start, cut.end
        return start < end and min(self._firsts[start:end]) >= start and max(self._lasts[start:end]) < end

    def _ends_headline(self, start: int, end: int) -> bool:
        """Whether the keep model, which reads no parse, is sure that a headline could stop just here."""
        parse = self._parse
        closes = end < parse.size and parse.analysis.marks.stops[end]
        last_kept = start - 1 - parse.separates[start - 1]
        return bool(closes and self._keep[last_kept] > _SURE and self._keep[start:end].max() < 0.5)

    def priced(self, cut: Cut) -> Cut | None:
        """For a cut within a sentence."""
        parse, (start, end, cost, top) = self._parse, cut
        if not self.is_whole(cut) or 0 < self._quoted[start] < _QUOTED_TERM:
            return None
        if not has_clean_edges(parse, cut):
            return None
        if top >= 0:
            crosses = end > start + 1 and (
                min(self._earliest[start + 1 : end]) < start or max(self._latest[start + 1 : end]) > end
            )
            # Where both parsers see one phrase, doubt about its inner structure matters less.
            confidence = self._confidence[top] ** (0.5 if (start, end) in self._constituents else 1)
            if crosses or confidence < _LEAST_CONFIDENCE:
                if not self._ends_headline(start, end):
                    return None
                confidence = _LEAST_CONFIDENCE
            cost -= _DOUBT_COST * log(min(confidence, 1))
        return Cut(start, end, cost + _QUOTED_COST * bool(self._quoted[start] and top >= 0), top)


def find_cuts(parse: Parse, keep: tuple[Floats, Floats], association: Floats) -> Permitted:
    passages = find_passages(parse)
    prose = [at for at, kind in enumerate(passages.sentence_kinds) if kind in (Kind.SENTENCE, Kind.ITEM)]
    connectives = [cut for sentence in prose if (cut := asides.opening_connective(parse, sentence))]
    references = find_references(parse, passages, connectives)
    levels = scope_levels(parse)
    clutter = find_clutter(parse, prose)
    proposed = [*asides.brackets(parse), *connectives]
    proposed += [*asides.roles(parse), *long_list_cuts(parse, passages, levels)]
    proposed += [
        *Modifiers(parse, levels, (keep[0] + keep[1]) / 2, association).cuts(),
        *conjunct_cuts(parse, levels),
    ]
    ruled = {cut.top for cut in proposed}
    proposed += [cut for cut in LearnedCuts(parse, levels, keep, association).cuts() if cut.top not in ruled]

    vetting = _Vetting(parse, find_ties(parse, references, passages.retractions), keep[0])
    is_clutter = np.zeros(parse.size, np.bool_)
    for cut in clutter:
        is_clutter[cut.start : cut.end] = True
    cuts = clutter + [
        priced for cut in proposed if not is_clutter[cut.start] and (priced := vetting.priced(cut))
    ]
    cuts += filter(vetting.is_whole, sentence_cuts(parse, passages, references))
    return Permitted(passages, cuts, references, is_clutter)
