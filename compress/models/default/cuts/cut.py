"""A stretch of tokens that may be deleted."""

from typing import NamedTuple

# What a cut costs, in the units of the words' values.
FREE, PLAIN, WARY, DOUBTFUL = 0.1, 0.4, 1.0, 2.0


class Cut(NamedTuple):
    start: int
    end: int
    cost: float
    top: int = -1  # the head of the subtree that it deletes, where it relies on the parse
