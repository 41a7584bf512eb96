"""Which lengths to offer, and which one is the summary."""

import numpy as np

from ..document.result import Compressions
from ..numeric.arrays import Flags, Floats, Ints
from ..numeric.compiled import kernel

PAPER_EXPONENT = 1.2
_BUDGET_USE = 0.8
_LEAST_OFFERED = 0.9
_SHORT_TEXT = 100
_TOLERATED_STRAIN, _WORST_STRAIN = 1.0, 40.0
_SPOILT = 0.5  # how far below a shorter text, for each word; about a tenth of a good summary's worth
_SUMMARY_RANGE = 1.25


def paper_choice(lengths: Ints, scores: Floats) -> int:
    return int(lengths[np.argmax(scores / lengths.astype(np.float64) ** PAPER_EXPONENT)])


@kernel
def strain(lengths: Ints, scores: Floats) -> Floats:
    """How far each score lies below the upper concave hull of all: the price of exactly that length."""
    hull = [0]
    for point in range(1, len(lengths)):
        while len(hull) > 1:
            first, middle = hull[-2], hull[-1]
            rise = (scores[middle] - scores[first]) * (lengths[point] - lengths[first])
            if rise > (scores[point] - scores[first]) * (lengths[middle] - lengths[first]):
                break
            hull.pop()
        hull.append(point)
    result = np.zeros(len(lengths))
    for corner in range(1, len(hull)):
        first, last = hull[corner - 1], hull[corner]
        slope = (scores[last] - scores[first]) / (lengths[last] - lengths[first])
        for point in range(first + 1, last):
            result[point] = scores[first] + slope * (lengths[point] - lengths[first]) - scores[point]
    return result


def without_filler(compressions: Compressions, last_resorts: Ints) -> Flags:
    """Withholds the lengths that take a last resort while a longer compression does without any."""
    lengths, runs = compressions.lengths, compressions.runs[1:]
    if not len(last_resorts):
        return np.ones(len(lengths), np.bool_)
    spans = [
        (number, *span) for number, variant in enumerate(compressions.variants) for span in variant.spans
    ]
    numbers, starts, ends = np.array(spans).T
    runs = runs[
        np.isin(
            runs["variant"],
            numbers[np.searchsorted(last_resorts, starts) < np.searchsorted(last_resorts, ends)],
        )
    ]
    changes = np.bincount(np.searchsorted(lengths, runs["shortest"]), minlength=len(lengths) + 1)
    changes -= np.bincount(np.searchsorted(lengths, runs["longest"], "right"), minlength=len(lengths) + 1)
    clean = np.cumsum(changes)[:-2] == 0
    return np.append(clean | ~np.logical_or.accumulate(clean[::-1])[::-1], True)


def unpadded(lengths: Ints, scores: Floats, strains: Floats, source_words: int) -> Flags:
    """Withholds the lengths that padding fills worst, so that a budget gets a cleaner, shorter text.

    Every budget stays 80% used, and few lengths of a long text go. A text that lacks many already may
    also lose any that spoil a short summary.
    """
    offered = np.ones(len(lengths), np.bool_)
    allowance, padded = len(lengths) - _LEAST_OFFERED * source_words, strains > _TOLERATED_STRAIN
    if source_words <= _SHORT_TEXT:  # its few sentences make most lengths strained
        allowance, padded = len(lengths), scores < np.maximum.accumulate(scores)
    is_sparse = allowance < 0
    strained = np.flatnonzero(padded[1:-1]) + 1
    # Padding matters most in a short text, and the steep costs of last resorts must not use up the allowance.
    harm = np.minimum(strains[strained], _WORST_STRAIN) / lengths[strained].astype(np.float64) ** 1.5
    shortfall = (np.maximum.accumulate(scores) - scores) / lengths
    spoilt = (lengths <= _SHORT_TEXT) & (shortfall > _SPOILT)
    for index in strained[np.lexsort((-harm, -(shortfall * spoilt)[strained]))].tolist():
        below, above = index - 1, index + 1
        while not offered[below]:
            below -= 1
        while not offered[above]:
            above += 1
        if (allowance >= 1 or (is_sparse and spoilt[index])) and lengths[below] >= _BUDGET_USE * (
            lengths[above] - 1
        ):
            offered[index] = False
            allowance -= 1
    return offered


def calibrated_choice(lengths: Ints, strains: Floats, target: float) -> int:
    """The cleanest length near the target."""
    distance = np.abs(np.log(lengths / target)) / np.log(_SUMMARY_RANGE)
    return int(lengths[np.argmin(strains + distance**2)])
