"""Scores every way to drop children of a DS-tree's nodes."""

import numpy as np

from ...numeric.arrays import Flags, Floats, Ints
from ...numeric.compiled import inner, kernel
from ...numeric.signatures import FloatRows, IntRows, SinglePlanes, SingleRows
from .grammar import EDGE

BIGRAM, SYNTAX, DISCOURSE, CHANNEL = range(4)
Tree = tuple[Ints, Flags, Ints, Ints]  # labels, which nodes are discourse nodes, child bounds, children
Tables = tuple[SinglePlanes, SinglePlanes, SinglePlanes, SinglePlanes, SingleRows]  # as in `Grammar`
Terms = tuple[float, float, float, float]


@inner
def _label(tree: Tree, parent: int, child: int) -> int:
    labels, _, bounds, children = tree
    return (
        labels[children[bounds[parent] + child]] if 0 <= child < bounds[parent + 1] - bounds[parent] else EDGE
    )


@kernel
def _insertion_costs(
    labels: Ints, is_discourse: Flags, bounds: Ints, children: Ints, rules: SinglePlanes,
    inserted: SinglePlanes, generation: Floats, running: Floats,
) -> None:  # fmt: skip
    tree = (labels, is_discourse, bounds, children)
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


def insertion_costs(tree: Tree, tables: Tables) -> Floats:
    """In the order of the children: the running log-probability of inserting each, with all beneath it."""
    labels, _, _, children = tree
    rules, _, _, inserted, _ = tables
    running = np.zeros(len(children))
    _insertion_costs(*tree, rules, inserted, np.zeros(len(labels)), running)
    return running


@inner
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


@inner
def _gap_terms(tree: Tree, tables: Tables, costs: Floats, node: int, first: int, second: int) -> Terms:
    rule = np.float64(tables[0][tree[0][node], _label(tree, node, first), _label(tree, node, second)])
    channel = _expansion(tree, tables, costs, node, first, second)
    return (0.0, 0.0, rule, channel) if tree[1][node] else (0.0, rule, 0.0, channel)


@inner
def _lone_child_terms(tree: Tree, tables: Tables, costs: Floats, node: int, child: int) -> Terms:
    count = tree[2][node + 1] - tree[2][node]
    before = _expansion(tree, tables, costs, node, -1, child)
    after = _expansion(tree, tables, costs, node, child, count)
    return 0.0, 0.0, 0.0, tables[4][tree[0][node], _label(tree, node, child)] + (before + after)


@kernel
def _node_terms(
    labels: Ints, is_discourse: Flags, bounds: Ints, children: Ints, rules: SinglePlanes,
    no_insertion: SinglePlanes, insertion: SinglePlanes, inserted: SinglePlanes, projection: SingleRows,
    costs: Floats, node: int, first: int, second: int, terms: Floats,
) -> None:  # fmt: skip
    """Of the gap between two children, or of a lone child if they are the same."""
    tree = (labels, is_discourse, bounds, children)
    tables = (rules, no_insertion, insertion, inserted, projection)
    if first == second:
        terms[0], terms[1], terms[2], terms[3] = _lone_child_terms(tree, tables, costs, node, first)
    else:
        terms[0], terms[1], terms[2], terms[3] = _gap_terms(tree, tables, costs, node, first, second)


def gap_terms(tree: Tree, tables: Tables, costs: Floats, node: int, first: int, second: int) -> Floats:
    terms = np.empty(4)
    _node_terms(*tree, *tables, costs, node, first, second, terms)
    return terms


def lone_child_terms(tree: Tree, tables: Tables, costs: Floats, node: int, child: int) -> Floats:
    """The short tree lacks this discourse node: D-Project adds it, and D-Expand its other children."""
    return gap_terms(tree, tables, costs, node, child, child)


@inner
def _step_terms(tree: Tree, tables: Tables, costs: Floats, node: int, first: int, second: int) -> Terms:
    """As `_gap_terms`, but in a sentence, where a discourse node is binary and one step fixes its rule."""
    if not tree[1][node] or tree[2][node + 1] - tree[2][node] != 2:
        return _gap_terms(tree, tables, costs, node, first, second)
    if second == first + 2:
        return _lone_child_terms(tree, tables, costs, node, 1 if first < 0 else 0)
    discourse = channel = 0.0
    for child in range(3 if first == 0 else 0):
        terms = _gap_terms(tree, tables, costs, node, child - 1, child)
        discourse, channel = discourse + terms[DISCOURSE], channel + terms[CHANNEL]
    return 0.0, 0.0, discourse, channel


@kernel
def _sentence_arcs(
    labels: Ints, is_discourse: Flags, bounds: Ints, children: Ints, rules: SinglePlanes,
    no_insertion: SinglePlanes, insertion: SinglePlanes, inserted: SinglePlanes, projection: SingleRows,
    costs: Floats, starts: Ints, ends: Ints, roots: Ints, opening: FloatRows, closing: FloatRows,
    leaves: Ints, arcs: IntRows, terms: FloatRows,
) -> None:  # fmt: skip
    tree = (labels, is_discourse, bounds, children)
    tables = (rules, no_insertion, insertion, inserted, projection)
    row = 0
    for sentence in range(len(roots)):
        root = limit = roots[sentence]
        while limit < len(starts) and starts[limit] < ends[root]:
            count = bounds[limit + 1] - bounds[limit]
            leaves[starts[limit]] = limit
            for index in range(count):
                child = children[bounds[limit] + index]
                opens = _step_terms(tree, tables, costs, limit, -1, index)
                closes = _step_terms(tree, tables, costs, limit, index, count)
                for term in range(4):
                    opening[child, term] = opening[limit, term] + opens[term]
                    closing[child, term] = closing[limit, term] + closes[term]
            limit += 1
        for token in range(starts[root], ends[root]):
            arcs[row, 0], arcs[row, 1], arcs[row, 2] = sentence, -1, token
            arcs[row + 1, 0], arcs[row + 1, 1], arcs[row + 1, 2] = sentence, token, -1
            for term in range(4):
                terms[row, term] = opening[leaves[token], term]
                terms[row + 1, term] = closing[leaves[token], term]
            row += 2
        for node in range(root, limit):
            for first in range(bounds[node + 1] - bounds[node]):
                for second in range(first + 1, bounds[node + 1] - bounds[node]):
                    left, right = children[bounds[node] + first], children[bounds[node] + second]
                    gap = _step_terms(tree, tables, costs, node, first, second)
                    for before in range(starts[left], ends[left]):
                        for after in range(starts[right], ends[right]):
                            arcs[row, 0], arcs[row, 1], arcs[row, 2] = sentence, before, after
                            for term in range(4):
                                step = gap[term] - closing[left, term] - opening[right, term]
                                terms[row, term] = (
                                    step + closing[leaves[before], term] + opening[leaves[after], term]
                                )
                            row += 1


def sentence_arcs(
    tree: Tree, tables: Tables, costs: Floats, starts: Ints, ends: Ints, roots: Ints
) -> tuple[Ints, Floats]:
    """Rows of sentence, kept token and next kept token, with their terms.

    Two neighbouring kept tokens fix every choice in the tree between them: the nodes that close after the
    first, one gap in their common ancestor, and the nodes that open before the second.
    """
    sizes = ends[roots].astype(np.int64) - starts[roots]
    arcs = np.empty(((sizes * (sizes + 3) // 2).sum(), 3), np.int32)
    terms = np.empty((len(arcs), 4))
    opening, closing = np.zeros((2, len(starts), 4))
    leaves = np.zeros(ends[0], np.int32)
    _sentence_arcs(*tree, *tables, costs, starts, ends, roots, opening, closing, leaves, arcs, terms)
    return arcs, terms
