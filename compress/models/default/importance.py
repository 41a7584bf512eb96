"""How likely a summary is to use each word and each sentence."""

from dataclasses import dataclass

import numpy as np

from ...numeric.arrays import Floats, Singles
from .kernels import forward


@dataclass(frozen=True)
class Perceptron:
    weights: Singles  # [feature, unit]
    offsets: Singles
    output: Singles
    bias: Singles

    def __call__(self, features: Singles) -> Floats:
        return forward(np.ascontiguousarray(features), self.weights, self.offsets, self.output) + float(
            self.bias[0]
        )
