"""The part of the forest above passages, where keeping one without another has a cost."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import chain, combinations

import numpy as np

from .forest import HEAD, LEFT, MARK, NONE, RIGHT, WORDS, ForestBuilder
from .plan import Link, Plan

# A span's nodes, by which of its shared passages are kept.
Table = dict[frozenset[int], int]
Edge = tuple[int, int, float]  # left node, right node and cost
Alternatives = dict[frozenset[int], list[Edge]]


class _Joiner:
    def __init__(self, builder: ForestBuilder, certain: Collection[int], gap_words: int):
        self._builder, self._certain, self._gap_words = builder, certain, gap_words
        self._nothing = builder.choice((NONE, NONE, None))
        self._heads: list[int] = []
        self._edges: list[Edge] = []

    def _nodes(self, alternatives: Alternatives) -> Table:
        made: dict[tuple[Edge, ...], int] = {}
        table = {}
        for state, edges in alternatives.items():
            left, right, cost = edges[0]
            if len(edges) == 1 and right == NONE and not cost:
                table[state] = left
            elif (key := tuple(edges)) in made:
                table[state] = made[key]
            else:
                table[state] = made[key] = head = self._builder.nodes(1)
                self._heads += [head] * len(edges)
                self._edges += edges
        return table

    def passage(self, passage: int, exits: Sequence[int], links: list[Link], shared: frozenset[int]) -> Table:
        targets, (whole, mended) = sorted({link.target for link in links}), exits
        mark = self._builder.mark(passage, self._gap_words) if self._gap_words else self._nothing
        alternatives: Alternatives = defaultdict(list)
        for size in range(len(targets) + 1):
            for kept in map(frozenset, combinations(targets, size)):
                cost = mended_cost = 0.0
                for link in links:
                    if link.target not in kept:
                        cost, mended_cost = cost + link.cost, mended_cost + link.mended_cost
                state = (kept | {passage}) & shared
                if whole != NONE and cost < math.inf:
                    alternatives[state].append((whole, NONE, cost))
                if mended != NONE and mended_cost < math.inf:
                    alternatives[state].append((mended, NONE, mended_cost))
                if passage not in self._certain:
                    opens_gap = passage == 0 or passage - 1 in kept or passage - 1 in self._certain
                    alternatives[kept].append((mark if opens_gap else self._nothing, NONE, 0.0))
        return self._nodes(alternatives)

    def join(self, left: Table, right: Table, common: frozenset[int], shared: frozenset[int]) -> Table:
        matching, nothing = defaultdict(list), self._nothing
        for state, node in right.items():
            matching[state & common].append((state & shared, node))
        alternatives: Alternatives = defaultdict(list)
        for state, node in left.items():
            own = state & shared
            for other_state, other in matching[state & common]:
                edge = (
                    (other, NONE, 0.0)
                    if node == nothing
                    else (node, NONE if other == nothing else other, 0.0)
                )
                alternatives[own | other_state].append(edge)
        return self._nodes(alternatives)

    def finish(self, cost_term: int) -> None:
        """Hands the edges to the builder, all at once."""
        rows = np.fromiter(chain.from_iterable(self._edges), np.float64).reshape(-1, 3)
        edges = np.full((len(rows), MARK + 1), NONE, np.int32)
        edges[:, HEAD], edges[:, LEFT], edges[:, RIGHT], edges[:, WORDS] = (
            self._heads,
            rows[:, 0],
            rows[:, 1],
            0,
        )
        terms = np.zeros((len(rows), len(self._builder.term_names)))
        terms[:, cost_term] -= rows[:, 2]
        self._builder.add_edges(edges, terms)


def join_passages(
    builder: ForestBuilder,
    exits: Sequence[Sequence[int]],
    plan: Plan,
    certain: Collection[int],
    cost_term: int,
    gap_words: int = 0,
) -> int:
    """Every choice of passages that holds the `certain` ones, less the costs of its unmet links.

    A passage has two exits, as `add_lattices` gives them, or NONE for one that it lacks. With `gap_words`,
    the first of each run of dropped passages writes a mark, so each needs a link to the one before.
    """
    joiner = _Joiner(builder, certain, gap_words)
    links: list[list[Link]] = [[] for _ in exits]
    for link in plan.admitted:
        links[link.source].append(link)
    tables = {
        passage: joiner.passage(passage, nodes, links[passage], plan.shared[passage])
        for passage, nodes in enumerate(exits)
    }
    for node, (left, right) in enumerate(plan.joins, len(exits)):
        common = plan.shared[left] & plan.shared[right]
        tables[node] = joiner.join(tables.pop(left), tables.pop(right), common, plan.shared[node])
    joiner.finish(cost_term)
    return tables[len(plan.shared) - 1][frozenset()]
