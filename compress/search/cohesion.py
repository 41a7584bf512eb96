"""The part of the forest above passages, where keeping one without another has a cost."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import combinations

import numpy as np

from ..numeric.arrays import Floats
from .forest import NONE, ForestBuilder
from .plan import Link, Plan

# A span's nodes, by which of its shared passages are kept.
Table = dict[frozenset[int], int]
Alternatives = dict[frozenset[int], list[tuple[int, int, Sequence[float] | None]]]


class _Joiner:
    def __init__(self, builder: ForestBuilder, cost_terms: Floats, certain: Collection[int], gap_words: int):
        self._builder, self._cost_terms = builder, cost_terms.tolist()
        self._certain, self._gap_words = certain, gap_words
        self._nothing = builder.choice((NONE, NONE, None))

    def _nodes(self, alternatives: Alternatives) -> Table:
        made: dict[tuple[object, ...], int] = {}
        table = {}
        for state, edges in alternatives.items():
            left, right, terms = edges[0]
            if len(edges) == 1 and right == NONE and terms is None:
                table[state] = left
            else:
                if (key := tuple(edges)) not in made:
                    made[key] = self._builder.choice(*edges)
                table[state] = made[key]
        return table

    def passage(self, passage: int, exits: Sequence[int], links: list[Link], shared: frozenset[int]) -> Table:
        targets = sorted({link.target for link in links})
        mark = self._builder.mark(passage, self._gap_words) if self._gap_words else self._nothing
        alternatives: Alternatives = defaultdict(list)
        for size in range(len(targets) + 1):
            for kept in map(frozenset, combinations(targets, size)):
                unmet = [link for link in links if link.target not in kept]
                costs = sum(link.cost for link in unmet), sum(link.mended_cost for link in unmet)
                for node, cost in zip(exits, costs, strict=True):
                    if node != NONE and not math.isinf(cost):
                        terms = tuple(-cost * term for term in self._cost_terms) if cost else None
                        alternatives[(kept | {passage}) & shared].append((node, NONE, terms))
                if passage not in self._certain:
                    opens_gap = passage == 0 or passage - 1 in kept or passage - 1 in self._certain
                    alternatives[kept].append((mark if opens_gap else self._nothing, NONE, None))
        return self._nodes(alternatives)

    def join(self, left: Table, right: Table, common: frozenset[int], shared: frozenset[int]) -> Table:
        matching = defaultdict(list)
        for state, node in right.items():
            matching[state & common].append((state, node))
        alternatives: Alternatives = defaultdict(list)
        for state, node in left.items():
            for other_state, other in matching[state & common]:
                tails = (
                    (other, NONE)
                    if node == self._nothing
                    else (node, NONE if other == self._nothing else other)
                )
                alternatives[(state | other_state) & shared].append((*tails, None))
        return self._nodes(alternatives)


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
    joiner = _Joiner(builder, np.eye(len(builder.term_names))[cost_term], certain, gap_words)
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
    return tables[len(plan.shared) - 1][frozenset()]
