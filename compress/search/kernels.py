"""Exact search over a forest.

An item is a node at one length. `table` gives each node's shortest length, longest length and the index of
its first item; `scores` has the best score of each item, and `winners` the first edge that reaches it.
"""

import heapq

import numpy as np

from ..numeric.arrays import Floats, Ints
from ..numeric.compiled import kernel
from .forest import LEFT, MARK, NONE, RIGHT, TOKEN, WORDS

SHORTEST, LONGEST, OFFSET = range(3)


@kernel
def _length_table(edges: Ints, bounds: Ints) -> tuple[Ints, int]:
    table = np.zeros((len(bounds) - 1, 3), np.int32)
    items = 0
    for node in range(len(table)):
        shortest, longest = 2**30, -1
        for edge in range(bounds[node], bounds[node + 1]):
            least = most = int(edges[edge, WORDS])
            for tail in (edges[edge, LEFT], edges[edge, RIGHT]):
                if tail != NONE:
                    least += table[tail, SHORTEST]
                    most = most + table[tail, LONGEST] if table[tail, LONGEST] >= 0 else -(2**31)
            if most >= 0:
                shortest, longest = min(shortest, least), max(longest, most)
        table[node, SHORTEST], table[node, LONGEST], table[node, OFFSET] = (
            shortest if longest >= 0 else 0,
            longest,
            items,
        )
        items += table[node, LONGEST] - table[node, SHORTEST] + 1
    return table, items


@kernel
def _row(table: Ints, scores: Floats, node: int) -> Floats:
    return scores[
        table[node, OFFSET] : table[node, OFFSET] + table[node, LONGEST] - table[node, SHORTEST] + 1
    ]


@kernel
def _relax(target: Floats, source: Floats, other: float, weight: float) -> None:
    for index in range(len(source)):
        score = (source[index] + other) + weight
        target[index] = score if score > target[index] else target[index]


@kernel
def inside(edges: Ints, bounds: Ints, weights: Floats) -> tuple[Ints, Floats, Ints]:
    """The best score of every item. Two tails combine by max-plus convolution."""
    table, items = _length_table(edges, bounds)
    scores = np.full(items, -np.inf)
    winners = np.zeros(items, np.int32)
    nothing, earlier = np.zeros(1), np.empty((table[:, LONGEST] - table[:, SHORTEST]).max() + 1)
    for node in range(len(table)):
        row = _row(table, scores, node)
        earlier[: len(row)] = -np.inf
        for edge in range(bounds[node], bounds[node + 1]):
            left, right = edges[edge, LEFT], edges[edge, RIGHT]
            start = table[node, OFFSET] - table[node, SHORTEST] + edges[edge, WORDS]
            long, short = nothing, nothing
            if left != NONE:
                long, start = _row(table, scores, left), start + table[left, SHORTEST]
            if right != NONE:
                short, start = _row(table, scores, right), start + table[right, SHORTEST]
            if len(long) < len(short):
                long, short = short, long
            for step in range(len(short)):
                if short[step] > -np.inf:
                    _relax(scores[start + step : start + step + len(long)], long, short[step], weights[edge])
            first = start - table[node, OFFSET]
            for index in range(first, first + len(long) + len(short) - 1 if len(short) else first):
                if row[index] > earlier[index]:
                    earlier[index], winners[table[node, OFFSET] + index] = row[index], edge
    return table, scores, winners


@kernel
def _item(table: Ints, node: int, length: int) -> int:
    return int(table[node, OFFSET] + length - table[node, SHORTEST])


@kernel
def _splits(edges: Ints, table: Ints, edge: int, length: int) -> tuple[int, int]:
    """The least and greatest length that the left tail can take."""
    left, right, rest = edges[edge, LEFT], edges[edge, RIGHT], length - edges[edge, WORDS]
    least, most = (table[left, SHORTEST], table[left, LONGEST]) if left != NONE else (0, 0)
    if right == NONE:
        return max(least, rest), min(most, rest)
    return max(least, rest - table[right, LONGEST]), min(most, rest - table[right, SHORTEST])


@kernel
def _score(
    edges: Ints, weights: Floats, table: Ints, scores: Floats, edge: int, length: int, split: int
) -> float:
    """The same sum as in `_relax`, to the bit."""
    left, right = edges[edge, LEFT], edges[edge, RIGHT]
    first = scores[_item(table, left, split)] if left != NONE else 0.0
    second = scores[_item(table, right, length - edges[edge, WORDS] - split)] if right != NONE else 0.0
    return float((first + second) + weights[edge])


@kernel
def _best_edge(
    edges: Ints,
    winners: Ints,
    weights: Floats,
    table: Ints,
    scores: Floats,
    node: int,
    length: int,
    near: int,
) -> tuple[int, int]:
    """The edge and split that gave an item its score. Splits move little between lengths, so look `near`."""
    best, edge = scores[_item(table, node, length)], int(winners[_item(table, node, length)])
    least, most = _splits(edges, table, edge, length)
    left, right = edges[edge, LEFT], edges[edge, RIGHT]
    if left == NONE or right == NONE:
        return edge, least
    # `_score` spelt out, since this loop is most of back-tracking.
    first, second = _item(table, left, 0), _item(table, right, length - edges[edge, WORDS])
    middle, weight = min(max(near, least), most), weights[edge]
    for distance in range(max(middle - least, most - middle) + 1):
        for split in (min(middle + distance, most), max(middle - distance, least)):
            if (scores[first + split] + scores[second - split]) + weight == best:
                return edge, split
    raise ValueError("no derivation has this length")


@kernel
def _hold(
    edges: Ints, winners: Ints, weights: Floats, table: Ints, scores: Floats, passages: Ints,
    choices: Ints, hints: Ints, current: Ints, changed: list[int], length: int, change: int,
) -> None:  # fmt: skip
    """Takes (+1) or releases (-1) the root at a length, descending only into items whose use starts or ends.

    `choices` has each item's users, and one more than its split; `current` each passage's node and length.
    """
    pending = [(len(table) - 1, length)]
    while pending:
        node, length = pending.pop()
        item = _item(table, node, length)
        choices[item, 0] += change
        if choices[item, 0] != max(change, 0):
            continue
        passage = passages[node]
        if passage != NONE:
            if change > 0 or (current[passage, 0] == node and current[passage, 1] == length):
                current[passage, 0], current[passage, 1] = node if change > 0 else NONE, length
                changed.append(passage)
            continue
        if choices[item, 1] == 0:
            split = _best_edge(edges, winners, weights, table, scores, node, length, hints[node])[1]
            choices[item, 1], hints[node] = split + 1, split
        edge, split = winners[item], int(choices[item, 1]) - 1
        if edges[edge, LEFT] != NONE:
            pending.append((int(edges[edge, LEFT]), split))
        if edges[edge, RIGHT] != NONE:
            pending.append((int(edges[edge, RIGHT]), length - edges[edge, WORDS] - split))


@kernel
def _kept_neighbour(current: Ints, passage: int, step: int) -> int:
    passage += step
    while 0 <= passage < len(current) and current[passage, 0] == NONE:
        passage += step
    return passage if passage < len(current) else NONE


@kernel
def trace(
    edges: Ints, winners: Ints, weights: Floats, table: Ints, scores: Floats, passages: Ints,
    lengths: Ints, lines: Ints, paragraphs: Ints,
) -> Ints:  # fmt: skip
    """The best derivation at each length, as rows of passage, node, its length, gap, shortest and longest."""
    choices, hints = np.zeros((len(scores), 2), np.int32), np.zeros(len(table), np.int32)
    current = np.full((len(lines), 2), NONE, np.int32)
    open_runs = np.full((len(lines), 4), NONE, np.int32)  # node, its length, gap, shortest
    runs = [0][:0]
    for step in range(len(lengths) + 1):
        changed = [0][:0]
        for index, change in ((step, 1), (step - 1, -1)):
            if 0 <= index < len(lengths):
                _hold(
                    edges,
                    winners,
                    weights,
                    table,
                    scores,
                    passages,
                    choices,
                    hints,
                    current,
                    changed,
                    int(lengths[index]),
                    change,
                )
        for index in range(len(changed)):
            if (current[changed[index], 0] == NONE) != (open_runs[changed[index], 0] == NONE) and step < len(
                lengths
            ):
                changed.append(_kept_neighbour(current, changed[index], 1))
        for passage in changed:
            if passage == NONE:
                continue
            node, length, gap = current[passage, 0], current[passage, 1], 0
            before = _kept_neighbour(current, passage, -1) if node != NONE else NONE
            if before != NONE:
                gap = 1 + int(lines[passage] > lines[before]) + int(paragraphs[passage] > paragraphs[before])
            run = open_runs[passage]
            if run[0] != node or run[1] != length or run[2] != gap:
                if run[0] != NONE:
                    for value in (np.int32(passage), run[0], run[1], run[2], run[3], lengths[step - 1]):
                        runs.append(int(value))
                run[0], run[1], run[2], run[3] = node, length, gap, lengths[min(step, len(lengths) - 1)]
    return np.array(runs, np.int32).reshape(-1, 6)


@kernel
def kept_ranges(
    edges: Ints, winners: Ints, weights: Floats, table: Ints, scores: Floats, items: Ints
) -> tuple[Ints, Ints]:
    """For each passage's node and length, the first and last token of each kept stretch, right to left."""
    ranges = [0][:0]
    range_bounds = np.zeros(len(items) + 1, np.int32)
    for index in range(len(items)):
        node, length, start = int(items[index, 0]), int(items[index, 1]), len(ranges)
        while node != NONE:
            edge, length = _best_edge(edges, winners, weights, table, scores, node, length, 0)
            for token in (int(edges[edge, TOKEN]), int(edges[edge, MARK])):
                if token != NONE and len(ranges) > start and ranges[-2] == token + 1:
                    ranges[-2] = token
                elif token != NONE:
                    ranges.extend([token, token])
            node = edges[edge, LEFT]
        range_bounds[index + 1] = len(ranges) // 2
    return np.array(ranges, np.int32).reshape(-1, 2), range_bounds


@kernel
def best_derivations(
    edges: Ints, winners: Ints, weights: Floats, table: Ints, scores: Floats, bounds: Ints,
    length: int, count: int,
) -> list[Ints]:  # fmt: skip
    """The edges of the best derivations at one length, best first.

    Each is completed by best edges, and every alternative passed on the way waits in a heap at its exact
    score. Waiting items and chosen edges are linked lists, which the alternatives share.
    """
    waiting = [(len(table) - 1, length, NONE)]  # node, length, next
    chosen = [(NONE, NONE)]  # edge, previous
    heap = [(0.0, 0, 0, NONE, 0)]  # loss, waiting, chosen, and the edge and split to take first
    found: list[Ints] = [np.zeros(0, np.int32)][:0]
    while heap and len(found) < count:
        loss, top, last, edge, split = heapq.heappop(heap)
        while top != NONE:
            node, length, rest = waiting[top]
            if edge == NONE:
                edge, split = _best_edge(edges, winners, weights, table, scores, node, length, 0)
                for other in range(bounds[node], bounds[node + 1] if len(found) + 1 < count else 0):
                    least, most = _splits(edges, table, other, length)
                    for other_split in range(least, most + 1):
                        score = _score(edges, weights, table, scores, other, length, other_split)
                        if score > -np.inf and (other != edge or other_split != split):
                            worse = loss + scores[_item(table, node, length)] - score
                            heapq.heappush(heap, (worse, top, last, other, other_split))
            chosen.append((edge, last))
            last, top = len(chosen) - 1, rest
            for tail, share in (
                (edges[edge, RIGHT], length - edges[edge, WORDS] - split),
                (edges[edge, LEFT], split),
            ):
                if tail != NONE:
                    waiting.append((int(tail), share, top))
                    top = len(waiting) - 1
            edge = NONE
        used = []
        while last > 0:
            used.append(chosen[last][0])
            last = chosen[last][1]
        found.append(np.array(used, np.int32))
    return found
