"""RST trees. They can be as deep as the document is long, so nothing here recurses."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...numeric.arrays import Flags, Ints, ints

_MAX_CHILDREN = 12  # a longer list nests, since the forest grows with the square of this


class DiscourseNode(NamedTuple):
    parent: int  # -1 at the root
    start: int  # in EDUs
    end: int
    nucleus: bool
    relation: str  # "span" for the nucleus of a satellite

    @property
    def label(self) -> str:
        return "Root" if self.parent < 0 else f"{'Nuc' if self.nucleus else 'Sat'}={self.relation}"


@dataclass(frozen=True)
class DiscourseTree:
    """A binary tree over EDUs. Lists of nuclei branch to the right."""

    splits: Ints  # rows of start, split and end, in pre-order
    labels: list[str]  # for each row, nuclearity and relation: "NS:causal-cause"

    @staticmethod
    def from_ranks(ranks: Sequence[tuple[int, int]], labels: Sequence[str]) -> "DiscourseTree":
        """Splits each span at its least-ranked boundary, the leftmost on a tie. Boundary k follows EDU k."""
        starts, ends = [0] * len(ranks), [len(ranks) + 1] * len(ranks)
        stack: list[int] = []
        for boundary, rank in enumerate(ranks):
            while stack and ranks[stack[-1]] > rank:
                ends[stack.pop()] = boundary + 1
            starts[boundary] = stack[-1] + 1 if stack else 0
            stack.append(boundary)
        order = sorted(range(len(ranks)), key=lambda boundary: (starts[boundary], -ends[boundary]))
        splits = ints([(starts[boundary], boundary + 1, ends[boundary]) for boundary in order]).reshape(-1, 3)
        return DiscourseTree(splits, [labels[boundary] for boundary in order])

    def fitted(self, boundaries: Sequence[int], opens_sentence: Flags) -> "DiscourseTree":
        """This tree over other EDUs, with every sentence a subtree.

        `boundaries` gives, for each new EDU after the first, the old EDU that starts there, or 0 for none.
        """
        found = {0: (len(self.labels), "NN:same-unit")}
        for (start, split, end), label in zip(self.splits.tolist(), self.labels, strict=True):
            found[split] = (start - end, label)
        ranks = [
            (int(not opens), found[old][0]) for old, opens in zip(boundaries, opens_sentence[1:], strict=True)
        ]
        return DiscourseTree.from_ranks(ranks, [found[old][1] for old in boundaries])

    @cached_property
    def _rows(self) -> dict[tuple[int, int], tuple[int, str]]:
        return {
            (start, end): (split, label)
            for (start, split, end), label in zip(self.splits.tolist(), self.labels, strict=True)
        }

    def nodes(self, opens_sentence: Flags | None = None) -> list[DiscourseNode]:
        """The n-ary tree in pre-order. With `opens_sentence`, lists are flattened only between sentences."""
        flattens = (
            [True] * (len(self.labels) + 1) if opens_sentence is None else np.asarray(opens_sentence).tolist()
        )
        nodes: list[DiscourseNode] = []
        pending = [DiscourseNode(-1, 0, len(self.labels) + 1, True, "span")]
        while pending:
            node = pending.pop()
            nodes.append(node)
            if node.end - node.start == 1:
                continue
            split, label = self._rows[node.start, node.end]
            edges = [node.start, split]
            while label.startswith("NN") and len(edges) < _MAX_CHILDREN:
                inner, inner_label = self._rows.get((edges[-1], node.end), (0, ""))
                if inner_label != label or not flattens[inner]:
                    break
                edges.append(inner)
            edges.append(node.end)
            for child in reversed(range(len(edges) - 1)):
                nucleus = label[min(child, 1)] == "N"
                relation = "span" if nucleus and not label.startswith("NN") else label[3:]
                pending.append(
                    DiscourseNode(len(nodes) - 1, edges[child], edges[child + 1], nucleus, relation)
                )
        return nodes


@dataclass(frozen=True)
class GivenTree:
    """A tree that a user or a corpus supplies, to be used in place of the parser's."""

    edu_offsets: list[int]  # where each EDU starts in the text
    tree: DiscourseTree
