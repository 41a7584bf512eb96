"""How well the guards and the safety head tell safe deletions from unsafe ones."""

from collections.abc import Sequence

import numpy as np

from ..document.layout import Span
from ..models.default.cuts.stretches import trimmed
from ..models.default.parse import Parse
from ..numeric.arrays import Flags, Floats, Ints, ints

_BINS = 10


def labelled_ranges(parse: Parse, spans: Sequence[Span]) -> tuple[Ints, Flags]:
    """Character offsets as stretches of tokens, and which of them are a proper part of one sentence."""
    tokens, bounds = parse.analysis.tokens, parse.analysis.sentence_bounds
    starts, ends = ints(spans).reshape(-1, 2).T
    edges = np.stack([np.searchsorted(tokens.ends, starts, "right"), np.searchsorted(tokens.starts, ends)], 1)
    ranges = trimmed(parse, ints(edges))
    sentences = np.searchsorted(bounds, ranges[:, 0], "right").clip(max=len(bounds) - 1)
    widths, sizes = ranges[:, 1] - ranges[:, 0], bounds[sentences] - bounds[sentences - 1]
    return ranges, (widths > 0) & (widths < sizes) & (ranges[:, 1] <= bounds[sentences])


def unsafe_share(risks: Floats, is_unsafe: Flags, coverage: float) -> float:
    """Among the least risky cuts that hold `coverage` of the safe ones. An infinite risk is never taken."""
    order = np.argsort(risks, kind="stable")[: np.isfinite(risks).sum()]
    enough = np.flatnonzero(np.cumsum(~is_unsafe[order]) >= coverage * (~is_unsafe).sum())
    return float(is_unsafe[order[: enough[0] + 1]].mean()) if len(enough) else float("nan")


def calibration_error(risks: Floats, is_unsafe: Flags) -> float:
    """The expected gap between risk and outcome, over ten bins of equal width."""
    bins = np.minimum((risks * _BINS).astype(np.intp), _BINS - 1)
    return float(np.abs(np.bincount(bins, risks - is_unsafe)).sum() / len(risks))
