"""Exact search over a forest.

An item is a node at one length. `table` gives each node's shortest length, longest length and the index of
its first item; `scores` has the best score of each item, and `winners` the first edge that reaches it.
"""

import heapq
from functools import partial

import numpy as np

from ..numeric.arrays import Floats, Ints
from ..numeric.compiled import gather_rows, inner, kernel
from ..numeric.signatures import FloatRows, IntRows
from .forest import LEFT, MARK, NONE, RIGHT, TOKEN, WORDS

SHORTEST, LONGEST, OFFSET = range(3)
Solved = tuple[IntRows, Ints, Floats, IntRows, Floats]  # edges, winners, weights, table, scores
_SPARE_ROWS = 4096
_FEW_SPLITS = 400  # up to here, trying them all is quicker than ruling some out
_ROUNDING = 1e-7  # far more than the error of a hull


@kernel
def _length_table(edges: IntRows, bounds: Ints, table: IntRows) -> int:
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
        shortest = shortest if longest >= 0 else 0
        table[node, SHORTEST], table[node, LONGEST], table[node, OFFSET] = shortest, longest, items
        items += longest - shortest + 1
    return items


@inner
def _item(table: IntRows, node: int, length: int) -> int:
    return int(table[node, OFFSET] + length - table[node, SHORTEST])


@inner
def _relax(target: Floats, source: Floats, other: float, weight: float) -> None:
    for index in range(len(source)):
        score = (source[index] + other) + weight
        target[index] = score if score > target[index] else target[index]


@inner
def _upper_hull(row: Floats, corners: Ints, hull: Floats) -> None:
    """The least concave function that is nowhere below the row."""
    count = 0
    for point in range(len(row)):
        hull[point] = row[point]
        if row[point] > -np.inf:
            while count > 1:
                first, middle = corners[count - 2], corners[count - 1]
                if (row[middle] - row[first]) * (point - first) > (row[point] - row[first]) * (
                    middle - first
                ):
                    break
                count -= 1
            corners[count] = point
            count += 1
    for corner in range(1, count):
        first, last = corners[corner - 1], corners[corner]
        for point in range(first + 1, last):
            hull[point] = row[first] + (row[last] - row[first]) * (point - first) / (last - first)


@inner
def _relax_near(target: Floats, long: Floats, short: Floats, hulls: FloatRows, weight: float) -> None:
    """What `_relax` makes of every split, from those near the last length's best.

    The sum of the rows' hulls is concave in the split, and bounds its score. So once that sum has fallen
    below the best score so far, no further split can do better.
    """
    winner = 0
    for length in range(len(long) + len(short) - 1):
        least, most = max(length - len(long) + 1, 0), min(length, len(short) - 1)
        best, middle = -np.inf, max(winner, least)
        for split, step, limit in ((middle, 1, most + 1), (middle - 1, -1, least - 1)):
            while split != limit and hulls[0, length - split] + hulls[1, split] + _ROUNDING >= best:
                if long[length - split] + short[split] > best:
                    best, winner = long[length - split] + short[split], split
                split += step
        target[length] = max(target[length], best + weight)


@kernel
def _inside(
    edges: IntRows, bounds: Ints, weights: Floats, table: IntRows, nothing: Floats, earlier: Floats,
    corners: Ints, hulls: FloatRows, scores: Floats, winners: Ints,
) -> None:  # fmt: skip
    for node in range(len(table)):
        offset = table[node, OFFSET]
        for index in range(table[node, LONGEST] - table[node, SHORTEST] + 1):
            earlier[index] = -np.inf
        for edge in range(bounds[node], bounds[node + 1]):
            start = offset - table[node, SHORTEST] + edges[edge, WORDS]
            long, short = nothing, nothing
            for tail in (edges[edge, RIGHT], edges[edge, LEFT]):
                if tail != NONE:
                    limit = _item(table, tail, table[tail, LONGEST]) + 1
                    long, short = scores[table[tail, OFFSET] : limit], long
                    start += table[tail, SHORTEST]
            if len(long) < len(short):
                long, short = short, long
            if len(short) > _FEW_SPLITS:
                _upper_hull(long, corners, hulls[0])
                _upper_hull(short, corners, hulls[1])
                _relax_near(scores[start:], long, short, hulls, weights[edge])
            else:
                for step in range(len(short)):
                    if short[step] > -np.inf:
                        _relax(scores[start + step :], long, short[step], weights[edge])
            reached, before, won = scores[start:], earlier[start - offset :], winners[start:]
            for index in range(len(long) + len(short) - 1 if len(short) else 0):
                if reached[index] > before[index]:
                    before[index], won[index] = reached[index], edge


def inside(edges: Ints, bounds: Ints, weights: Floats) -> tuple[Ints, Floats, Ints]:
    """The best score of every item. Two tails combine by max-plus convolution."""
    table = np.zeros((len(bounds) - 1, 3), np.int32)
    items = _length_table(edges, bounds, table)
    scores, winners = np.full(items, -np.inf), np.zeros(items, np.int32)
    widest = (table[:, LONGEST] - table[:, SHORTEST]).max() + 1
    earlier, corners, hulls = np.empty(widest), np.empty(widest, np.int32), np.empty((2, widest))
    _inside(edges, bounds, weights, table, np.zeros(1), earlier, corners, hulls, scores, winners)
    return table, scores, winners


@inner
def _splits(edges: IntRows, table: IntRows, edge: int, length: int) -> tuple[int, int]:
    """The least and greatest length that the left tail can take."""
    left, right, rest = edges[edge, LEFT], edges[edge, RIGHT], length - edges[edge, WORDS]
    least, most = (table[left, SHORTEST], table[left, LONGEST]) if left != NONE else (0, 0)
    if right == NONE:
        return max(least, rest), min(most, rest)
    return max(least, rest - table[right, LONGEST]), min(most, rest - table[right, SHORTEST])


@inner
def _best_edge(solved: Solved, node: int, length: int, near: int) -> tuple[int, int]:
    """The edge and split that gave an item its score. Splits move little between lengths, so look `near`."""
    edges, winners, weights, table, scores = solved
    item = _item(table, node, length)
    best, edge = scores[item], int(winners[item])
    least, most = _splits(edges, table, edge, length)
    left, right = edges[edge, LEFT], edges[edge, RIGHT]
    if left == NONE or right == NONE:
        return edge, least
    first, second = _item(table, left, 0), _item(table, right, length - edges[edge, WORDS])
    middle, weight = min(max(near, least), most), weights[edge]
    for distance in range(max(middle - least, most - middle) + 1):
        for split in (min(middle + distance, most), max(middle - distance, least)):
            if (scores[first + split] + scores[second - split]) + weight == best:  # as `_relax` sums it
                return edge, split
    raise ValueError("no derivation has this length")


@inner
def _hold(
    solved: Solved, passages: Ints, choices: IntRows, hints: Ints, current: IntRows, pending: IntRows,
    changed: Ints, length: int, change: int,
) -> int:  # fmt: skip
    """Takes (+1) or releases (-1) the root at a length, descending only into items whose use starts or ends.

    `choices` has each item's users, and one more than its split; `current` each passage's node and length.
    Returns how many passages it has written to `changed`.
    """
    edges, winners, _, table, _ = solved
    pending[0, 0], pending[0, 1] = len(table) - 1, length
    depth, count = 1, 0
    while depth:
        depth -= 1
        node, length = pending[depth, 0], pending[depth, 1]
        item = _item(table, node, length)
        choices[item, 0] += change
        if choices[item, 0] != (change > 0):
            continue
        passage = passages[node]
        if passage != NONE:
            if change > 0 or (current[passage, 0] == node and current[passage, 1] == length):
                current[passage, 0], current[passage, 1] = node if change > 0 else NONE, length
                changed[count] = passage
                count += 1
            continue
        if choices[item, 1] == 0:
            split = _best_edge(solved, node, length, hints[node])[1]
            choices[item, 1], hints[node] = split + 1, split
        edge, split = winners[item], choices[item, 1] - 1
        for tail, share in (
            (edges[edge, LEFT], split),
            (edges[edge, RIGHT], length - edges[edge, WORDS] - split),
        ):
            if tail != NONE:
                pending[depth, 0], pending[depth, 1] = tail, share
                depth += 1
    return count


@inner
def _kept_neighbour(current: IntRows, passage: int, step: int) -> int:
    passage += step
    while 0 <= passage < len(current) and current[passage, 0] == NONE:
        passage += step
    return passage if passage < len(current) else NONE


@kernel
def _trace(
    edges: IntRows, winners: Ints, weights: Floats, table: IntRows, scores: Floats, passages: Ints,
    lengths: Ints, lines: Ints, paragraphs: Ints, choices: IntRows, hints: Ints, current: IntRows,
    pending: IntRows, changed: Ints, open_runs: IntRows, next_step: Ints, runs: IntRows,
) -> int:  # fmt: skip
    """Goes on from `next_step` while `runs` has room for another length's, and returns how many it wrote."""
    solved, rows, step = (edges, winners, weights, table, scores), 0, next_step[0]
    while step <= len(lengths) and rows + len(current) <= len(runs):
        count = 0
        for back in range(2):
            if 0 <= step - back < len(lengths):
                count += _hold(
                    solved, passages, choices, hints, current, pending, changed[count:],
                    lengths[step - back], 1 - 2 * back,
                )  # fmt: skip
        for index in range(count if step < len(lengths) else 0):
            if (current[changed[index], 0] == NONE) != (open_runs[changed[index], 0] == NONE):
                changed[count] = _kept_neighbour(current, changed[index], 1)
                count += 1
        for index in range(count):
            passage = changed[index]
            if passage == NONE:
                continue
            node, length, gap = current[passage, 0], current[passage, 1], 0
            before = _kept_neighbour(current, passage, -1) if node != NONE else NONE
            if before != NONE:
                gap = 1 + (lines[passage] > lines[before]) + (paragraphs[passage] > paragraphs[before])
            run = open_runs[passage]
            if run[0] != node or run[1] != length or run[2] != gap:
                if run[0] != NONE:
                    runs[rows, 0], runs[rows, 5] = passage, lengths[step - 1]
                    for column in range(4):
                        runs[rows, column + 1] = run[column]
                    rows += 1
                run[0], run[1], run[2], run[3] = node, length, gap, lengths[min(step, len(lengths) - 1)]
        step += 1
    next_step[0] = step
    return rows


def trace(
    edges: Ints, winners: Ints, weights: Floats, table: Ints, scores: Floats, passages: Ints,
    lengths: Ints, lines: Ints, paragraphs: Ints,
) -> Ints:  # fmt: skip
    """The best derivation at each length, as rows of passage, node, its length, gap, shortest and longest."""
    choices, hints = np.zeros((len(scores), 2), np.int32), np.zeros(len(table), np.int32)
    current, pending = np.full((len(lines), 2), NONE, np.int32), np.empty((len(table) + 1, 2), np.int32)
    # At one length a passage's node can be taken and released, and each time name a neighbour.
    changed = np.empty(4 * np.count_nonzero(passages != NONE), np.int32)
    open_runs = np.full((len(lines), 4), NONE, np.int32)  # node, its length, gap, shortest
    next_step, runs = np.zeros(1, np.int32), np.empty((len(lines) + _SPARE_ROWS, 6), np.int32)
    found = []
    while next_step[0] <= len(lengths):
        count = _trace(
            edges, winners, weights, table, scores, passages, lengths, lines, paragraphs,
            choices, hints, current, pending, changed, open_runs, next_step, runs,
        )  # fmt: skip
        found.append(runs[:count].copy())
    return np.concatenate(found)


@kernel
def _kept_ranges(
    edges: IntRows, winners: Ints, weights: Floats, table: IntRows, scores: Floats, items: IntRows,
    range_bounds: Ints, ranges: IntRows,
) -> int:  # fmt: skip
    solved, count = (edges, winners, weights, table, scores), 0
    for index in range(len(items)):
        node, length, first, last = items[index, 0], items[index, 1], NONE, NONE
        while node != NONE:
            edge, length = _best_edge(solved, node, length, 0)
            for token in (edges[edge, TOKEN], edges[edge, MARK]):
                if token != NONE:
                    if first != token + 1:
                        count, last = count + 1, token
                    first = token
                    if count <= len(ranges):
                        ranges[count - 1, 0], ranges[count - 1, 1] = first, last
            node = edges[edge, LEFT]
        range_bounds[index + 1] = count
    return count


def kept_ranges(
    edges: Ints, winners: Ints, weights: Floats, table: Ints, scores: Floats, items: Ints
) -> tuple[Ints, Ints]:
    """For each passage's node and length, the first and last token of each kept stretch, right to left."""
    range_bounds = np.zeros(len(items) + 1, np.int32)
    write = partial(_kept_ranges, edges, winners, weights, table, scores, items, range_bounds)
    return gather_rows(write, 2, 6 * len(items)), range_bounds


# Columns of a derivation's steps: an item, and the edge and split that build it.
_NODE, _LENGTH, _EDGE, _SPLIT = range(4)


@kernel
def _complete(
    edges: IntRows, winners: Ints, weights: Floats, table: IntRows, scores: Floats, length: int,
    given: IntRows, pending: IntRows, steps: IntRows,
) -> int:  # fmt: skip
    """A derivation in pre-order, which starts with the `given` steps and goes on by best edges."""
    solved = (edges, winners, weights, table, scores)
    pending[0, 0], pending[0, 1] = len(table) - 1, length
    depth, count = 1, 0
    while depth:
        depth -= 1
        node, length = pending[depth, 0], pending[depth, 1]
        edge, split = _best_edge(solved, node, length, 0)
        if count < len(given):
            edge, split = given[count, _EDGE], given[count, _SPLIT]
        if count < len(steps):
            steps[count, _NODE], steps[count, _LENGTH] = node, length
            steps[count, _EDGE], steps[count, _SPLIT] = edge, split
        count += 1
        if edges[edge, RIGHT] != NONE:
            pending[depth, 0], pending[depth, 1] = edges[edge, RIGHT], length - edges[edge, WORDS] - split
            depth += 1
        if edges[edge, LEFT] != NONE:
            pending[depth, 0], pending[depth, 1] = edges[edge, LEFT], split
            depth += 1
    return count


@kernel
def _departures(
    edges: IntRows, weights: Floats, table: IntRows, scores: Floats, bounds: Ints, steps: IntRows,
    first_step: int, loss: float, departures: IntRows, losses: Floats,
) -> int:  # fmt: skip
    """Each other way to take a step, as a row of step, edge and split, with all that it loses."""
    count = 0
    for step in range(first_step, len(steps)):
        node, length = steps[step, _NODE], steps[step, _LENGTH]
        for edge in range(bounds[node], bounds[node + 1]):
            left, right, rest = edges[edge, LEFT], edges[edge, RIGHT], length - edges[edge, WORDS]
            least, most = _splits(edges, table, edge, length)
            for split in range(least, most + 1):
                first = scores[_item(table, left, split)] if left != NONE else 0.0
                second = scores[_item(table, right, rest - split)] if right != NONE else 0.0
                score = (first + second) + weights[edge]
                if score > -np.inf and (edge != steps[step, _EDGE] or split != steps[step, _SPLIT]):
                    if count < len(losses):
                        departures[count, 0], departures[count, 1], departures[count, 2] = step, edge, split
                        losses[count] = loss + scores[_item(table, node, length)] - score
                    count += 1
    return count


def best_derivations(
    edges: Ints, winners: Ints, weights: Floats, table: Ints, scores: Floats, bounds: Ints,
    length: int, count: int,
) -> list[Ints]:  # fmt: skip
    """The edges of the best derivations at one length, best first.

    Each follows an earlier one up to some step, departs from it there, and is completed by best edges. Its
    own departures wait in a heap at their exact scores.
    """
    pending = np.empty((len(table) + 1, 2), np.int32)
    found: list[Ints] = []
    heap = [(0.0, NONE, NONE, NONE, NONE)]  # loss, the earlier derivation, and the step, edge and split
    departures, losses = np.empty((0, 3), np.int32), np.empty(0)
    while heap and len(found) < count:
        loss, earlier, step, edge, split = heapq.heappop(heap)
        given = np.empty((0, 4), np.int32)
        if found:
            given = found[earlier][: step + 1].copy()
            given[step, _EDGE:] = edge, split
        complete = partial(_complete, edges, winners, weights, table, scores, length, given, pending)
        found.append(gather_rows(complete, 4, len(table)).copy())
        if wanted := count - len(found):
            depart = partial(_departures, edges, weights, table, scores, bounds, found[-1], step + 1, loss)
            while (size := depart(departures, losses)) > len(losses):
                departures, losses = np.empty((2 * size, 3), np.int32), np.empty(2 * size)
            for row in np.argsort(losses[:size], kind="stable")[:wanted].tolist():
                step, edge, split = departures[row].tolist()
                heapq.heappush(heap, (float(losses[row]), len(found) - 1, step, edge, split))
    return [steps[::-1, _EDGE] for steps in found]
