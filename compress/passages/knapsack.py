"""The best choice of one length for each passage, at every total."""

from collections.abc import Sequence

import numpy as np

from ..numeric.arrays import Floats, Ints


class Knapsack:
    """`totals` are those up to `most` that are worth more than any smaller one."""

    def __init__(self, lengths: Sequence[Ints], worths: Sequence[Floats], most: int) -> None:
        self._lengths, self._choices = lengths, []
        best = np.zeros(1)
        for own, values in zip(lengths, worths, strict=True):
            merged = np.full(min(len(best) + int(own[-1]), most + 1), -np.inf)
            choices = np.zeros(len(merged), np.min_scalar_type(len(own)))
            for choice, length in enumerate(own[own < len(merged)].tolist()):
                offers = best[: len(merged) - length] + values[choice]
                place = slice(length, length + len(offers))
                choices[place][offers > merged[place]] = choice  # a tie favours the earlier passages
                np.maximum(merged[place], offers, out=merged[place])
            best = merged
            self._choices.append(choices)
        before = np.append(-np.inf, np.maximum.accumulate(best)[:-1])
        self.totals: list[int] = np.flatnonzero(best > before).tolist()

    def allocation(self, total: int) -> list[int]:
        """For each passage, an index into its lengths."""
        chosen = []
        for lengths, choices in zip(reversed(self._lengths), reversed(self._choices), strict=True):
            chosen.append(int(choices[total]))
            total -= int(lengths[chosen[-1]])
        return chosen[::-1]
