"""Muon (Jordan et al., 2024). PyTorch's own always works in bfloat16, which many processors emulate."""

from collections.abc import Iterable

import torch
from torch import Tensor

_MOMENTUM = 0.9
_POLYNOMIAL = (3.4445, -4.775, 2.0315)  # repeated, it takes any singular value near to 1
_ITERATIONS = 4


def _orthogonalised(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    linear, cubic, quintic = _POLYNOMIAL
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(_ITERATIONS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(
            matrix, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear
        )
    return matrix


class Muon:
    def __init__(self, matrices: Iterable[Tensor]) -> None:
        self._velocities = [(matrix, torch.zeros_like(matrix)) for matrix in matrices]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """`rate` is about the change in each weight."""
        for matrix, velocity in self._velocities:
            assert matrix.grad is not None
            velocity.lerp_(matrix.grad, 1 - _MOMENTUM)
            direction = _orthogonalised(matrix.grad.lerp(velocity, _MOMENTUM))
            matrix.sub_(direction, alpha=rate * max(matrix.shape) ** 0.5)
