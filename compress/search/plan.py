"""Which links between passages the exact search can afford.

Passages are joined in a balanced tree. A join must know, of each passage that a link reaches across one of
its edges, whether it is kept, and each such passage doubles its work. So links are admitted in order of
importance while every join that they pass through has room.
"""

import math
from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ..numeric.arrays import Ints
from .forest import NONE

# Up to so many words, a join can know of so many passages. Its work grows with the square of its words.
_ROOM = ((300, 6), (1200, 5), (4000, 4), (12_000, 3))
_LEAF_ROOM = 4
_HARD_EXTRA, _HARD_LEAST = 2, 3
_LONG_DOCUMENT = 20_000  # from here on, memory is saved too
_HARD_STRENGTH = 10.0


class Link(NamedTuple):
    """What it costs to keep `source` without `target`, which may be infinite."""

    source: int
    target: int
    cost: float
    mended_cost: float  # the same where the source has dropped a watched token
    essential: bool = False  # admitted like a hard link


@dataclass(frozen=True)
class Plan:
    joins: list[tuple[int, int]]  # children come first; passages are nodes too, and are numbered before joins
    shared: list[frozenset[int]]  # by node: the passages that links reach both within it and outside it
    admitted: list[Link]
    refused: list[Link]


def _balanced_joins(sizes: Ints, links: Sequence[Link]) -> list[tuple[int, int]]:
    """Each span is split in its middle third, where the links that cross are weakest."""
    count, words = len(sizes), [0, *accumulate(sizes.tolist())]
    changes = [0.0] * (count + 1)
    for source, target, cost, *_ in links:
        strength = min(abs(cost), _HARD_STRENGTH)
        changes[min(source, target) + 1] += strength
        changes[max(source, target) + 1] -= strength
    crossing = np.cumsum(changes).round(6).tolist()
    splits, pending = [], [(0, count)]
    while pending:
        start, end = pending.pop()
        if end - start > 1:
            third = (words[end] - words[start]) / 3
            first, last = bisect_left(words, words[start] + third), bisect_left(words, words[end] - third)
            first = min(max(first, start + 1), end - 1)
            split = min(range(first, min(max(last, first + 1), end)), key=crossing.__getitem__)
            splits.append((start, split, end))
            pending += [(start, split), (split, end)]
    numbers = {(passage, passage + 1): passage for passage in range(count)}
    joins = []
    for start, split, end in reversed(splits):
        joins.append((numbers[start, split], numbers[split, end]))
        numbers[start, end] = len(numbers)
    return joins


def plan_search(sizes: Ints, links: Sequence[Link], certain: Collection[int] = ()) -> Plan:
    """`sizes` are in words, and `links` in order of importance. The `certain` passages are always kept."""
    count, joins = len(sizes), _balanced_joins(sizes, links)
    parents, spans = [NONE] * (count + len(joins)), [range(at, at + 1) for at in range(count)]
    words, room = sizes.tolist(), [_LEAF_ROOM] * count
    saving = sum(words) > _LONG_DOCUMENT
    for left, right in joins:
        parents[left] = parents[right] = len(spans)
        spans.append(range(spans[left].start, spans[right].stop))
        words.append(words[left] + words[right])
        room.append(next((max(known - saving, 3) for most, known in _ROOM if words[-1] <= most), 0))
    known: list[set[int]] = [{passage} for passage in range(count)] + [set() for _ in joins]
    tops = list(range(count))  # for each passage, the lowest node that holds all who ask about it
    admitted, refused = [], []
    for link in links:
        source, target = link.source, link.target
        if target in certain:
            continue
        path, top, node = [], tops[target], source
        while source not in spans[top]:
            path.append(top := parents[top])
        while node != top and target not in known[node]:
            path.append(node)
            node = parents[node]
        is_hard = link.essential or math.isinf(link.mended_cost)
        if all(
            len(known[at]) < (max(room[at] + _HARD_EXTRA, _HARD_LEAST) if is_hard else room[at])
            for at in path
        ):
            tops[target] = top
            for at in path:
                known[at].add(target)
            admitted.append(link)
        else:
            refused.append(link)
    shared = [frozenset(at for at in passages if tops[at] != node) for node, passages in enumerate(known)]
    return Plan(joins, shared, admitted, refused)
