"""How likely a summary is to use each word and each sentence."""

from dataclasses import dataclass

import numpy as np

from ...numeric.arrays import Flags, Floats, Ints, Singles
from ...numeric.compiled import kernel, summing_kernel

_SAME = 0.8  # the share of word pairs in common that makes a sentence a repetition
_FADE = 0.6  # what a word is worth in each further sentence that has it


@summing_kernel
def _forward(features: Singles, weights: Singles, offsets: Singles, output: Singles) -> Floats:
    scores = np.zeros(len(features))
    hidden = np.empty_like(offsets)
    for row in range(len(features)):
        hidden[:] = offsets
        for feature in range(features.shape[1]):
            for unit in range(len(hidden)):
                hidden[unit] += features[row, feature] * weights[feature, unit]
        for unit in range(len(hidden)):
            scores[row] += max(hidden[unit], 0) * output[unit]
    return scores


@dataclass(frozen=True)
class Perceptron:
    weights: Singles  # [feature, unit]
    offsets: Singles
    output: Singles
    bias: Singles

    def __call__(self, features: Singles) -> Floats:
        return _forward(np.ascontiguousarray(features), self.weights, self.offsets, self.output) + float(
            self.bias[0]
        )


@kernel
def redundancy(stems: Ints, bounds: Ints, order: Ints) -> tuple[Floats, Flags]:
    """Taking sentences in `order`, best first: each word's remaining worth, and which add nothing."""
    uses, worth = np.zeros(stems.max() + 1), np.ones(len(stems))
    repeats = np.zeros(len(order), np.bool_)
    source = {-1: -1}  # the first sentence to use each pair of content words
    for sentence in order:
        own = stems[bounds[sentence] : bounds[sentence + 1]]
        worth[bounds[sentence] : bounds[sentence + 1]] = _FADE ** uses[own]
        content = own[own > 0].astype(np.int64)
        uses[content] += 1
        shared = {-1: 0}
        for pair in content[:-1] << 32 | content[1:]:
            earlier = source.setdefault(pair, sentence)
            if earlier != sentence:
                shared[earlier] = shared.get(earlier, 0) + 1
        repeats[sentence] = len(content) > 3 and max(shared.values()) >= _SAME * (len(content) - 1)
    return worth, repeats
