"""The paper's model, and its choice of length."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from ...document.cuts import Sentences
from ...document.layout import Document, Span
from ...document.render import Renderer
from ...document.result import Compressions, Cut, Need, Result
from ...numeric.arrays import Floats, Singles
from ...options import Options, Unit
from ...parsing.analysis import Analysis, Discourse
from ...parsing.ds_tree import build_ds_tree
from ..bundle import Bundle
from ..model import Memo, ScoredForest
from ..terms import required_tokens
from .forest import classic_forest
from .grounds import CUT_REASON, find_grounds

_LENGTH_EXPONENT = 1.2


class ClassicModel:
    unit: Unit = "edu"

    def __init__(self, bundle: Bundle, options: Options) -> None:
        self._bundle, self._options = bundle, options

    def annotate(self, document: Document, discourse: Discourse, vectors: Singles) -> Mapping[str, Any]:
        return {}

    def prepare(self, analysis: Analysis, memo: Memo) -> None:
        """It keeps nothing between calls."""

    def relevance(self, analyses: Sequence[Analysis]) -> Sequence[Floats | None]:
        return [None] * len(analyses)

    def forest(
        self, analysis: Analysis, relevance: Floats | None = None, memo: Memo | None = None
    ) -> ScoredForest:
        bundle, tokens, bounds = self._bundle, analysis.tokens, analysis.sentence_bounds
        renderer = Renderer(
            analysis.document, tokens, analysis.marks, bounds, bounds, passes_quoted_capitals=True
        )
        required, present = required_tokens(analysis.document.text, tokens, self._options.keep, None)
        tree, words = build_ds_tree(analysis, bundle.grammar.numbers), bundle.bigram.numbers(tokens.lower)
        forest = classic_forest(
            tree,
            words,
            analysis.marks,
            required,
            renderer,
            bundle.grammar,
            bundle.bigram,
            self._options.max_risk == 0,
        )
        sentences = cache(lambda: Sentences(analysis.document, tokens, bounds, tokens.is_word))

        def explain(spans: Sequence[Span]) -> tuple[tuple[Cut, ...], tuple[Need, ...]]:
            kept, deleted = sentences().kept(spans), sentences().deleted(spans)
            return tuple(
                Cut(a, b, "phrase" if kept[at] else "sentence", CUT_REASON) for a, b, at in deleted
            ), ()

        def offer(compressions: Compressions) -> Compressions:
            lengths, scores = compressions.lengths[:-1], compressions.log_probs[:-1]
            merits = scores / lengths.astype(np.float64) ** _LENGTH_EXPONENT
            chosen = int(lengths[merits.argmax()]) if len(lengths) else compressions.chosen
            grounds = partial(find_grounds, analysis, required)
            return replace(compressions, chosen=chosen, explain=explain, grounds=grounds)

        def describe(result: Result) -> Result:
            return replace(result, cuts=explain(result.spans)[0])

        return ScoredForest(forest, renderer, present, offer, describe)
