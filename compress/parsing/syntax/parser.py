"""Constituents for each unit, and dependencies for each sentence, from the encoder's features."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...numeric.arrays import Ints, Singles, ints
from ..encoder.layout import ARC_SIZE, SPAN_SIZE
from ..encoder.session import open_session
from . import kernels

_VIEW_BOUNDS = np.cumsum([0] + [SPAN_SIZE] * 2 + [ARC_SIZE] * 4).tolist()
_BATCH_TOKENS = 128  # enough to repay fetching the weights, and few enough to stay in the cache
_MODIFIERS = ("acl", "acl:relcl", "advcl", "appos", "nmod", "nmod:unmarked", "obl", "obl:unmarked")


@dataclass(frozen=True)
class SyntaxPart:
    """Consecutive units, with the features of the sentences that hold them. Indices are document-wide."""

    unit_bounds: Ints
    sentence_bounds: Ints
    features: NDArray[np.int8]


@dataclass(frozen=True)
class Syntax:
    brackets: Ints  # rows of start, end and label, each unit's in pre-order
    heads: Ints  # a root is its own head
    functions: Ints
    function_confidence: Singles
    subtree_confidence: Singles

    @staticmethod
    def join(parts: Sequence["Syntax"]) -> "Syntax":
        return Syntax(
            *(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Syntax))
        )


def divide(
    features: NDArray[np.int8], sentence_bounds: Ints, unit_bounds: Ints, cuts: Ints
) -> list[SyntaxPart]:
    """One part for the units that start between each two token positions in `cuts`."""
    edges = np.unique(np.searchsorted(unit_bounds, cuts)).tolist()
    parts = []
    for first, last in zip(edges, edges[1:], strict=False):
        units = unit_bounds[first : last + 1]
        start = np.searchsorted(sentence_bounds, units[0], "right") - 1
        sentences = sentence_bounds[start : np.searchsorted(sentence_bounds, units[-1]) + 1]
        parts.append(SyntaxPart(units, sentences, features[sentences[0] : sentences[-1]]))
    return parts


class SyntaxParser:
    def __init__(self, folder: Path, functions: list[str]) -> None:
        self._session = open_session(folder / "syntax.onnx")
        with np.load(folder / "syntax.npz") as arrays:
            self._weights = dict(arrays)
        self._punctuation = functions.index("punct")
        self._optional = np.isin(functions, _MODIFIERS)

    def parse(self, part: SyntaxPart) -> Syntax:
        """A sentence's dependencies come with the part that holds its first unit."""
        units, unit = part.unit_bounds.tolist(), 0
        brackets = []
        dependencies = [(ints([]), ints([]), np.empty(0, np.float32), np.empty(0, np.float32))]
        for start, end, views in self._sentences(part):
            while unit + 1 < len(units) and units[unit] < end:
                within = slice(units[unit] - start, units[unit + 1] - start)
                brackets.append(self._constituents(views[0][within], views[1][within]))
                unit += 1
            if start >= units[0]:
                dependencies.append(self._dependencies(start, *views[2:]))
        spans = np.concatenate(brackets)
        spans[:, :2] += np.repeat(part.unit_bounds[:-1], list(map(len, brackets)))[:, None]
        return Syntax(spans, *map(np.concatenate, zip(*dependencies, strict=True)))

    def _sentences(self, part: SyntaxPart) -> Iterator[tuple[int, int, list[Singles]]]:
        """Each one's start, end and views. A token's views do not depend on what shares its batch."""
        bounds = part.sentence_bounds.tolist()
        first = limit = bounds[0]
        for start, end in pairwise(bounds):
            if end > limit:
                first, limit = start, bounds[min(bisect_left(bounds, start + _BATCH_TOKENS), len(bounds) - 1)]
                features = part.features[first - bounds[0] : limit - bounds[0]]
                projected = self._session.run(None, {"features": features})[0]
                views = [projected[:, a:b].copy() for a, b in pairwise(_VIEW_BOUNDS)]
            yield start, end, [view[start - first : end - first] for view in views]

    def _constituents(self, lefts: Singles, rights: Singles) -> Ints:
        weights, widths = self._weights, self._weights["span_widths.weight"]
        scores = kernels.span_scores(
            lefts, rights, widths, weights["span_score.weight"][0], weights["span_score.bias"][0]
        )
        spans = kernels.cky(scores)
        kernels.label_spans(
            spans, lefts, rights, widths, weights["span_label.weight"], weights["span_label.bias"]
        )
        return spans

    def _dependencies(self, start: int, *views: Singles) -> tuple[Ints, Ints, Singles, Singles]:
        weights = self._weights
        log_probs = kernels.arc_log_probs(views[0], views[1], weights["arc_distances.weight"].ravel())
        heads = kernels.eisner(log_probs)
        labels, confidence = kernels.label_arcs(
            heads,
            views[2],
            views[3],
            weights["arc_directions.weight"],
            weights["arc_label.weight"],
            weights["arc_label.bias"],
        )
        subtrees = kernels.subtree_confidence(log_probs, heads, labels, self._punctuation, self._optional)
        return heads + np.int32(start), labels, confidence, subtrees
