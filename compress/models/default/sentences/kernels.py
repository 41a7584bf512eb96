"""Which sentences share words, and which of them had each word first."""

import numpy as np

from ....numeric.arrays import Floats, Ints
from ....numeric.compiled import kernel
from ....numeric.signatures import FloatPlanes, FloatRows, IntRows

_INTRODUCERS = 2


@kernel
def _mentions(stems: Ints, sentence_of: Ints, seen: IntRows, found: IntRows) -> None:
    for token in range(len(stems)):
        if not stems[token]:
            continue
        own, sentence = seen[stems[token]], sentence_of[token]
        if own[1] != sentence:
            own[0], own[1], own[2] = own[0] if own[0] >= 0 else sentence, sentence, own[1]
        if own[2] >= 0:
            found[token, 0], found[token, 1] = own[0], own[2]


def find_mentions(stems: Ints, sentence_of: Ints) -> Ints:
    """The first and the latest earlier sentence that has each token's stem, or -1."""
    seen = np.full((stems.max() + 1, 3), -1, np.int32)  # first, latest, and the one before that
    found = np.full((len(stems), 2), -1, np.int32)
    _mentions(stems, sentence_of, seen, found)
    return found


@kernel
def _introducers(bounds: Ints, firsts: Ints, weights: Floats, sums: Floats, best: IntRows) -> None:
    for sentence in range(len(best)):
        start, end = bounds[sentence], bounds[sentence + 1]
        for token in range(start, end):
            sums[firsts[token]] += weights[token] * (firsts[token] >= 0)
        for place in range(_INTRODUCERS):
            for token in range(start, end):
                if sums[firsts[token]] > sums[best[sentence, place]]:
                    best[sentence, place] = firsts[token]
            sums[best[sentence, place]] = 0
        for token in range(start, end):
            sums[firsts[token]] = 0


def find_introducers(bounds: Ints, firsts: Ints, weights: Floats) -> Ints:
    """For each sentence, those that first mention most of what it speaks of, or -1."""
    best = np.full((len(bounds) - 1, _INTRODUCERS), -1, np.int32)
    _introducers(bounds, firsts, weights, np.zeros(len(bounds)), best)
    return best


@kernel
def _overlaps(
    pairs: IntRows, bounds: Ints, stems: Ints, mentions: IntRows, weights: FloatRows, holder: Ints,
    sums: FloatPlanes,
) -> None:  # fmt: skip
    for row in range(len(pairs)):
        source, target = pairs[row, 0], pairs[row, 1]
        for token in range(bounds[target], bounds[target + 1]):
            holder[stems[token]] = target
        for token in range(bounds[source], bounds[source + 1]):
            if stems[token] and holder[stems[token]] == target:
                for kind in range(3):
                    if kind == 0 or mentions[token, kind - 1] == target:
                        sums[row, kind, 0] += weights[token, 0]
                        sums[row, kind, 1] += weights[token, 1]


def overlaps(pairs: Ints, bounds: Ints, stems: Ints, mentions: Ints, weights: Floats) -> Floats:
    """Sums of two weights over the source's words that the target has, has first, and had last."""
    sums = np.zeros((len(pairs), 3, 2))
    _overlaps(pairs, bounds, stems, mentions, weights, np.full(stems.max() + 1, -1, np.int32), sums)
    return sums.reshape(len(pairs), 3 * 2)
