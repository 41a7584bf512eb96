"""Scores every way to drop children of a DS-tree's nodes."""

import numpy as np

from ...numeric.arrays import Flags, Floats, Ints, Singles
from ...numeric.compiled import kernel
from .grammar import EDGE

BIGRAM, SYNTAX, DISCOURSE, CHANNEL = range(4)
Tree = tuple[Ints, Flags, Ints, Ints]  # labels, which nodes are discourse nodes, child bounds, children
Tables = tuple[Singles, Singles, Singles, Singles, Singles]  # as in `Grammar`


@kernel
def _label(tree: Tree, parent: int, child: int) -> int:
    labels, _, bounds, children = tree
    return (
        labels[children[bounds[parent] + child]] if 0 <= child < bounds[parent + 1] - bounds[parent] else EDGE
    )


@kernel
def insertion_costs(tree: Tree, tables: Tables) -> Floats:
    """In the order of the children: the running log-probability of inserting each, with all beneath it."""
    labels, _, bounds, children = tree
    rules, _, _, inserted, _ = tables
    generation, running = np.zeros(len(labels)), np.zeros(len(children))
    for node in range(len(labels) - 1, -1, -1):
        total, count = 0.0, bounds[node + 1] - bounds[node]
        for child in range(count + 1 if count else 0):
            before, label = _label(tree, node, child - 1), _label(tree, node, child)
            generation[node] += rules[labels[node], before, label]
            if child < count:
                beneath = generation[children[bounds[node] + child]]
                generation[node] += beneath
                total += inserted[labels[node], before, label] + beneath
                running[bounds[node] + child] = total
    return running


@kernel
def _expansion(tree: Tree, tables: Tables, costs: Floats, node: int, first: int, second: int) -> float:
    """The channel's score for what lies between two kept children; -1 and the count are the edges."""
    _, no_insertion, insertion, inserted, _ = tables
    parent, left, right = tree[0][node], _label(tree, node, first), _label(tree, node, second)
    if second == first + 1:
        return float(no_insertion[parent, left, right])
    offset = tree[2][node]
    material = costs[offset + second - 1] - (costs[offset + first] if first >= 0 else 0.0)
    return float(
        insertion[parent, left, right] + material + inserted[parent, _label(tree, node, second - 1), EDGE]
    )


@kernel
def gap_terms(tree: Tree, tables: Tables, costs: Floats, node: int, first: int, second: int) -> Floats:
    terms = np.zeros(4)
    rule = tables[0][tree[0][node], _label(tree, node, first), _label(tree, node, second)]
    terms[DISCOURSE if tree[1][node] else SYNTAX] = rule
    terms[CHANNEL] = _expansion(tree, tables, costs, node, first, second)
    return terms


@kernel
def lone_child_terms(tree: Tree, tables: Tables, costs: Floats, node: int, child: int) -> Floats:
    """The short tree lacks this discourse node: D-Project adds it, and D-Expand its other children."""
    terms = np.zeros(4)
    count = tree[2][node + 1] - tree[2][node]
    terms[CHANNEL] = tables[4][tree[0][node], _label(tree, node, child)]
    terms[CHANNEL] += _expansion(tree, tables, costs, node, -1, child) + _expansion(
        tree, tables, costs, node, child, count
    )
    return terms


@kernel
def _step_terms(tree: Tree, tables: Tables, costs: Floats, node: int, first: int, second: int) -> Floats:
    """As `gap_terms`, but within a sentence, where a discourse node is binary and one step fixes its rule."""
    if not tree[1][node] or tree[2][node + 1] - tree[2][node] != 2:
        return gap_terms(tree, tables, costs, node, first, second)
    if second == first + 2:
        return lone_child_terms(tree, tables, costs, node, 1 if first < 0 else 0)
    terms = np.zeros(4)
    if first == 0:
        for child in range(3):
            terms += gap_terms(tree, tables, costs, node, child - 1, child)
    return terms


@kernel
def sentence_arcs(
    tree: Tree, tables: Tables, costs: Floats, starts: Ints, ends: Ints, roots: Ints
) -> tuple[Ints, Floats]:
    """Rows of sentence, kept token and next kept token, with their terms.

    Two neighbouring kept tokens fix every choice in the tree between them: the nodes that close after the
    first, one gap in their common ancestor, and the nodes that open before the second.
    """
    _, _, bounds, children = tree
    sizes = ends[roots].astype(np.int64) - starts[roots]
    arcs = np.empty(((sizes * (sizes + 3) // 2).sum(), 3), np.int32)
    terms = np.empty((len(arcs), 4))
    opening, closing = np.zeros((len(starts), 4)), np.zeros((len(starts), 4))
    leaves = np.zeros(ends[0], np.int32)
    row = 0
    for sentence, root in enumerate(roots):
        limit = root
        while limit < len(starts) and starts[limit] < ends[root]:
            count = bounds[limit + 1] - bounds[limit]
            leaves[starts[limit]] = limit
            for index in range(count):
                child = children[bounds[limit] + index]
                opening[child] = opening[limit] + _step_terms(tree, tables, costs, limit, -1, index)
                closing[child] = closing[limit] + _step_terms(tree, tables, costs, limit, index, count)
            limit += 1
        for token in range(starts[root], ends[root]):
            arcs[row, 0], arcs[row, 1], arcs[row, 2], terms[row] = sentence, -1, token, opening[leaves[token]]
            arcs[row + 1, 0], arcs[row + 1, 1], arcs[row + 1, 2], terms[row + 1] = (
                sentence,
                token,
                -1,
                closing[leaves[token]],
            )
            row += 2
        for node in range(root, limit):
            for first in range(bounds[node + 1] - bounds[node]):
                for second in range(first + 1, bounds[node + 1] - bounds[node]):
                    left, right = children[bounds[node] + first], children[bounds[node] + second]
                    step = (
                        _step_terms(tree, tables, costs, node, first, second) - closing[left] - opening[right]
                    )
                    for before in range(starts[left], ends[left]):
                        for after in range(starts[right], ends[right]):
                            arcs[row, 0], arcs[row, 1], arcs[row, 2] = sentence, before, after
                            for term in range(4):
                                terms[row, term] = (
                                    step[term] + closing[leaves[before], term] + opening[leaves[after], term]
                                )
                            row += 1
    return arcs, terms
