"""Which lengths to offer, and which one is the summary."""

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..compiled import kernel

PAPER_EXPONENT = 1.2
_BUDGET_USE = 0.8
_MOST_WITHHELD = 0.06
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


def unpadded(lengths: Ints, strains: Floats, tolerated: float, intolerable: float) -> Flags:
    """Withholds the lengths that only padding reaches, so that a budget gets a cleaner, shorter text.

    Short of `intolerable` strain, every budget stays 80% used, and few lengths of a long text go.
    """
    offered = np.ones(len(lengths), np.bool_)
    allowance = max(int(_MOST_WITHHELD * len(lengths)), 8)
    strained = np.flatnonzero(strains > tolerated)
    for index in strained[np.argsort(-strains[strained], kind="stable")].tolist():
        below, above = index - 1, index + 1
        while not offered[below]:
            below -= 1
        while not offered[above]:
            above += 1
        well_used = lengths[below] >= _BUDGET_USE * (lengths[above] - 1)
        if strains[index] > intolerable or (well_used and allowance > 0):
            offered[index] = False
            allowance -= 1
    return offered


def calibrated_choice(lengths: Ints, strains: Floats, target: float) -> int:
    """The cleanest length near the target."""
    distance = np.abs(np.log(lengths / target)) / np.log(_SUMMARY_RANGE)
    return int(lengths[np.argmin(strains + distance**2)])
