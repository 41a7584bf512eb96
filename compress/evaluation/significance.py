"""The paired bootstrap."""

import numpy as np

from ..numeric.arrays import Floats

RESAMPLES = 2000


def paired_interval(scores: Floats, baseline: Floats, seed: int) -> tuple[float, float, float]:
    """The mean difference over the same items, and its 95% interval."""
    differences = scores - baseline
    rng = np.random.default_rng(seed)
    means = [rng.choice(differences, len(differences)).mean() for _ in range(RESAMPLES)]
    low, high = np.percentile(means, (2.5, 97.5))
    return float(differences.mean()), float(low), float(high)
