"""Whether a sentence takes up anything that the reader has met."""

import numpy as np

from ....numeric.arrays import Floats, Ints, owners


def unrelated_chances(stems: Ints, bounds: Ints, kept_chances: Floats) -> Floats:
    """For each sentence, the chance that earlier ones are kept, and that none of them has a stem of its own."""
    count, odds = len(kept_chances), -np.log1p(-kept_chances.clip(max=0.99))
    stem, sentence = np.divmod(np.unique((stems.astype(np.int64) * count + owners(bounds))[stems > 0]), count)
    before = np.cumsum(odds[sentence]) - odds[sentence]
    before -= before[np.searchsorted(stem, stem)]
    chances: Floats = np.exp(-np.bincount(sentence, before, count)) - np.exp(odds - np.cumsum(odds))
    return chances.clip(min=0)
