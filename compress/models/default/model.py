"""The default model: a score over the cuts that keep a text grammatical, true and connected."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ...document.layout import Document
from ...document.result import Compressions, Result
from ...numeric.arrays import Floats, Singles
from ...options import Options, Unit
from ...parsing.analysis import Analysis, Discourse
from ..bundle import Bundle
from ..model import Memo, ScoredForest
from .chooser import summary_length, unpadded
from .focus.relevance import find_relevance
from .forest import default_forest
from .grounds import find_grounds
from .notes import take_notes
from .reading import Reading
from .reasons import Reasons
from .risks import risks_by_length
from .scoring import Scoring
from .weights import Weights


class DefaultModel:
    unit: Unit = "sentence"

    def __init__(self, bundle: Bundle, options: Options) -> None:
        self._bundle, self._options = bundle, options

    def annotate(self, document: Document, discourse: Discourse, vectors: Singles) -> Mapping[str, Any]:
        return take_notes(document, discourse, vectors, self._bundle).arrays()

    def prepare(self, analysis: Analysis, memo: Memo) -> None:
        _ = memo.setdefault(None, Reading(analysis, self._bundle)).risks

    def relevance(self, analyses: Sequence[Analysis]) -> Sequence[Floats | None]:
        query = self._options.focus
        return find_relevance(query, analyses, self._bundle) if query else [None] * len(analyses)

    def forest(
        self, analysis: Analysis, relevance: Floats | None = None, memo: Memo | None = None
    ) -> ScoredForest:
        reading = Reading(analysis, self._bundle, self._options.gaps and self._options.gaps.strip())
        if memo is not None:
            reading = memo.setdefault(reading.gap_mark, reading)
        if relevance is None:
            (relevance,) = self.relevance([analysis])
        return self.score(reading, Weights(**self._bundle.tuning.weights), relevance)

    def score(self, reading: Reading, weights: Weights, relevance: Floats | None = None) -> ScoredForest:
        scoring, tuning = Scoring(reading, self._options, weights, relevance), self._bundle.tuning
        forest, plan = default_forest(scoring)
        reasons, has_risk = Reasons(scoring, plan), self._bundle.has_networks
        # The search cannot hold every link, so what it let through past the limit is withheld.
        limit = 1.0 if self._options.max_risk is None else self._options.max_risk

        def offer(compressions: Compressions) -> Compressions:
            risks = risks_by_length(
                compressions, reasons.finder, reading.risks, reasons.sentences, reasons.links
            )
            compressions = replace(compressions, risks=risks if has_risk else None, explain=reasons)
            indices = np.flatnonzero(risks <= limit)
            lengths, scores, words = compressions.lengths, compressions.log_probs, compressions.source_words
            indices = indices[unpadded(lengths[indices], scores[indices], words)]
            shorter = indices[:-1] if len(indices) > 1 else indices
            target = tuning.summary_scale * words**0.5
            chosen = summary_length(lengths[shorter], scores[shorter], target, tuning.word_price)
            grounds = partial(find_grounds, scoring, reasons)
            return replace(compressions.at(indices), chosen=chosen, grounds=grounds)

        def describe(result: Result) -> Result | None:
            cuts, needs = reasons(result.spans)
            risk = max((cut.risk or 0.0 for cut in cuts), default=0.0)
            return (
                replace(result, cuts=cuts, needs=needs, risk=risk if has_risk else None)
                if risk <= limit
                else None
            )

        nothing = float(forest.terms[-1].sum())
        return ScoredForest(forest, reading.renderer, scoring.required[1], offer, describe, nothing)
