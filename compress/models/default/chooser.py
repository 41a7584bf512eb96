"""Which lengths to offer, and which one is the summary."""

import numpy as np

from ...numeric.arrays import Flags, Floats, Ints

_LEAST_OFFERED = 0.805  # of a document's lengths
_LEAST_USE = 0.55  # of a budget, where the lengths exist
_SHORT_TEXT = 100
_USUAL_WORDS, _USUAL_SHARE = 60, 0.25  # most budgets are within one of these
_TOLERATED = 0.04
_GLARING = 0.8  # about one dangling sentence
_SUMMARY_RANGE = 1.6


def unpadded(lengths: Ints, scores: Floats, source_words: int) -> Flags:
    """Withholds the lengths that a shorter text beats, so that a budget gets that text instead.

    Few lengths can go, so the worst go first, among those that budgets usually ask for.
    """
    offered, shortfall = np.ones(len(lengths), np.bool_), np.maximum.accumulate(scores) - scores
    allowance = len(lengths) if source_words <= _SHORT_TEXT else len(lengths) - _LEAST_OFFERED * source_words
    padded = np.flatnonzero(shortfall[:-1] > _TOLERATED)
    if allowance < 0:  # it has too few already, and loses only short lengths that are plainly spoilt
        is_short = lengths[padded] <= max(_SHORT_TEXT, source_words / 3)
        padded, allowance = padded[is_short & (shortfall[padded] > _GLARING / 4)], len(lengths)
    beyond = np.maximum(lengths[padded] / max(_USUAL_WORDS, _USUAL_SHARE * source_words), 1)
    harm = np.minimum(shortfall[padded], _GLARING) / beyond**4
    below, above = list(range(-1, len(lengths) - 1)), list(range(1, len(lengths) + 1))
    words = lengths.tolist()
    for index in padded[np.argsort(-harm, kind="stable")].tolist():
        if allowance < 1:
            break
        if words[below[index]] >= _LEAST_USE * (words[above[index]] - 1):
            offered[index] = False
            above[below[index]], below[above[index]] = above[index], below[index]
            allowance -= 1
    return offered


def summary_length(lengths: Ints, scores: Floats, target: float, word_price: float) -> int:
    """Near the target, the length past which further words no longer earn their price."""
    distance = np.abs(np.log(lengths / target))
    near = distance <= max(np.log(_SUMMARY_RANGE), distance.min())
    return int(lengths[near][np.argmax((scores - word_price * lengths)[near])])
