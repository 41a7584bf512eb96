"""Recovers a tree from its nested ranges."""

import numpy as np

from ..numeric.arrays import Ints
from ..numeric.compiled import kernel


@kernel
def _find_parents(starts: Ints, ends: Ints, parents: Ints) -> None:
    for node in range(1, len(starts)):
        parent = node - 1
        while ends[parent] <= starts[node]:
            parent = parents[parent]
        parents[node] = parent


def find_parents(starts: Ints, ends: Ints) -> Ints:
    """The ranges are in pre-order, and the root's parent is -1."""
    parents = np.full(len(starts), -1, np.int32)
    _find_parents(starts, ends, parents)
    return parents
