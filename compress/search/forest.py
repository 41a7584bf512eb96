"""The packed forest: a hypergraph in flat arrays, whose derivations are the compressions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..numeric.arrays import Floats, Ints, ints

NONE = -1
# Columns of `Forest.edges`. An edge builds HEAD from LEFT and RIGHT, and may keep MARK and then TOKEN.
HEAD, LEFT, RIGHT, WORDS, TOKEN, MARK = range(6)


@dataclass(frozen=True)
class Forest:
    """Nodes are numbered so that tails come before heads. The last node is the root."""

    edges: Ints  # sorted by head
    edge_bounds: Ints  # by head
    terms: Floats  # [edge, term]; an edge's score is their sum
    term_names: tuple[str, ...]
    passages: Ints  # the passage that each node completes, or NONE


class ForestBuilder:
    def __init__(self, term_names: tuple[str, ...]) -> None:
        self.term_names = term_names
        self._size = 0
        self._edges: list[Ints] = []
        self._terms: list[Floats] = []
        self._single_edges: list[tuple[int, int, int]] = []
        self._single_terms: list[Sequence[float]] = []
        self._no_terms = (0.0,) * len(term_names)
        self._exits: list[tuple[Ints, Ints]] = []

    def nodes(self, count: int) -> int:
        """Reserves consecutive nodes, and returns the first."""
        self._size += count
        return self._size - count

    def add_edges(self, edges: Ints, terms: Floats) -> None:
        self._edges.append(edges)
        self._terms.append(terms)

    def complete_passages(self, nodes: Ints, passages: Ints) -> None:
        self._exits.append((nodes, passages))

    def choice(self, *alternatives: tuple[int, int, Sequence[float] | None]) -> int:
        """A node with one edge for each left node, right node and terms."""
        head = self.nodes(1)
        for left, right, terms in alternatives:
            self._single_edges.append((head, left, right) if left != NONE else (head, right, NONE))
            self._single_terms.append(self._no_terms if terms is None else terms)
        return head

    def mark(self, passage: int, words: int) -> int:
        """A node that writes some words in place of a passage, and keeps no token."""
        head = self.nodes(1)
        self.add_edges(ints([[head, NONE, NONE, words, NONE, NONE]]), np.array([self._no_terms]))
        self.complete_passages(ints([head]), ints([passage]))
        return head

    def finish(self, root: int, terms: Sequence[float] | None = None) -> Forest:
        self.choice((root, NONE, terms))
        singles = np.tile(ints([0, 0, 0, 0, NONE, NONE]), (len(self._single_edges), 1))
        singles[:, :WORDS] = self._single_edges
        edges = np.concatenate([*self._edges, singles])
        all_terms = np.concatenate([*self._terms, np.array(self._single_terms, np.float64)])
        order = np.argsort(edges[:, HEAD], kind="stable")
        bounds = np.cumsum(np.bincount(edges[:, HEAD] + 1, minlength=self._size + 1))
        passages = np.full(self._size, NONE, np.int32)
        for nodes, completed in self._exits:
            passages[nodes] = completed
        return Forest(edges[order], ints(bounds), all_terms[order], self.term_names, passages)
