"""A word bigram model with interpolated Kneser-Ney smoothing."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..numeric.arrays import Floats, Ints, Singles, ints

BOUNDARY, UNKNOWN, NUMBER = range(3)


def word_key(lower: str) -> str:
    return "<number>" if lower[0].isdigit() else '"' if lower in ("“", "”", "``", "''") else lower


@dataclass(frozen=True)
class Bigram:
    words: NDArray[np.uint8]  # UTF-8, one a line, the most frequent first
    frequencies: Singles  # log relative frequency
    continuations: Singles  # the lower-order probability
    backoffs: Singles  # the weight that each history leaves to it
    pairs: NDArray[np.uint32]  # sorted; history << 16 | word
    discounted: NDArray[np.float16]  # log of each pair's own share

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words.tobytes().decode().split("\n"))}

    def numbers(self, lower: Iterable[str]) -> Ints:
        known = self._numbers
        return ints([known.get(word) or known.get(word_key(word), UNKNOWN) for word in lower])

    def log_probs(self, histories: Ints, words: Ints) -> Floats:
        keys = histories.astype(np.uint32) << 16 | words.astype(np.uint32)
        order, places = np.argsort(keys, axis=None), np.empty(keys.shape, np.intp)
        # Keys in order stay in the cache.
        places.flat[order] = np.searchsorted(self.pairs, keys.flat[order]).clip(max=len(self.pairs) - 1)
        own = np.where(self.pairs[places] == keys, np.exp(self.discounted[places].astype(np.float64)), 0)
        result: Floats = np.log(own + self.backoffs[histories] * self.continuations[words])
        return result
