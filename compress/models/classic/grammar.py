"""The classic model's grammars and expansion templates, as smoothed tables.

A rule's probability is a product over neighbouring children, and a template's over the gaps between the
children that the short rule keeps. That smooths rules never seen whole, and lets the search stay exact.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...numeric.arrays import Ints, Singles

EDGE = 0  # the label before a first child and after a last one


def _witten_bell(counts: Any, prior: Any) -> Any:
    """Distributions over the last axis."""
    kinds = np.maximum(np.count_nonzero(counts, axis=-1, keepdims=True), 1).astype(np.float32)
    return (counts + kinds * prior) / (counts.sum(-1, keepdims=True) + kinds)


def _dense(rows: Ints, size: int) -> Singles:
    """Rows of labels and a count."""
    counts = np.zeros((size,) * (rows.shape[1] - 1), np.float32)
    counts[tuple(rows[:, :-1].T)] = rows[:, -1]
    return counts


def _next_label(rows: Ints, size: int) -> Singles:
    counts = _dense(rows, size)
    by_parent = _witten_bell(counts.sum(1), np.float32(1 / size))
    result: Singles = _witten_bell(counts, by_parent[:, None, :])
    return result


@dataclass(frozen=True)
class Grammar:
    """Log-probabilities. The three-way tables are indexed by parent, a child and the child after it."""

    numbers: dict[str, int]
    rules: Singles
    no_insertion: Singles  # nothing is inserted between the two kept children
    insertion: Singles  # something is
    inserted: Singles  # the second is inserted after the first; EDGE ends the insertion
    projection: Singles  # [parent, child]: D-Project puts this parent over this lone child

    @staticmethod
    def from_counts(
        labels: Any,
        rules: Ints,
        closed_gaps: Ints,
        filled_gaps: Ints,
        inserted: Ints,
        projected: Ints,
        kept: Ints,
    ) -> "Grammar":
        size = len(labels)
        gaps = np.stack([_dense(closed_gaps, size), _dense(filled_gaps, size)], -1)
        by_parent = _witten_bell(gaps.sum((1, 2)), np.float32(0.5))
        gap_probs = _witten_bell(gaps, by_parent[:, None, None, :])
        insertions = _next_label(inserted, size)
        # An insertion has at least one child, so its first step cannot be the end.
        insertion = gap_probs[..., 1] / (1 - insertions[:, :, EDGE, None])
        projection = (_dense(projected, size) + 1 / size) / (_dense(kept, size) + 2)
        tables = (_next_label(rules, size), gap_probs[..., 0], insertion, insertions, projection)
        numbers = {label: number for number, label in enumerate(labels.tolist())}
        return Grammar(numbers, *(np.log(table, dtype=np.float32) for table in tables))
