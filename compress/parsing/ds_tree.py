"""The DS-tree: the discourse tree with a syntax tree under each unit and tokens at the leaves."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..numeric.arrays import Flags, Ints, ints
from .analysis import Analysis
from .kernels import find_parents

UNKNOWN_LABEL = 1  # label 0 is the edge of a rule


@dataclass(frozen=True)
class DSTree:
    """Nodes in pre-order, over half-open token ranges."""

    starts: Ints
    ends: Ints
    labels: Ints
    is_discourse: Flags

    @cached_property
    def parents(self) -> Ints:
        return find_parents(self.starts, self.ends)

    @cached_property
    def children(self) -> tuple[Ints, Ints]:
        """Bounds by parent, and the children that they index, left to right."""
        bounds = np.cumsum(np.bincount(self.parents[1:] + 1, minlength=len(self.starts) + 1))
        return ints(bounds), ints(np.argsort(self.parents[1:], kind="stable") + 1)

    @staticmethod
    def of(
        discourse: list[tuple[int, int, str]],
        constituents: list[tuple[int, int, str]],
        tags: list[str],
        numbers: Mapping[str, int],
    ) -> "DSTree":
        """From labelled ranges; of equal ranges the earlier lies above. "S+VP" is two nodes."""
        chains = [(start, end, label) for start, end, chain in constituents for label in chain.split("+")]
        starts, ends, names = zip(
            *discourse, *chains, *((at, at + 1, tag) for at, tag in enumerate(tags)), strict=True
        )
        order = np.lexsort((-ints(ends), ints(starts)))
        labels = ints([numbers.get(name, UNKNOWN_LABEL) for name in names])
        return DSTree(ints(starts)[order], ints(ends)[order], labels[order], order < len(discourse))


def build_ds_tree(analysis: Analysis, numbers: Mapping[str, int]) -> DSTree:
    segments = analysis.discourse.segments
    edges = segments.edu_bounds.tolist()
    nodes = analysis.discourse_nodes
    if analysis.unit == "sentence":
        opens = [*segments.opens_sentence.tolist(), True]
        nodes = [node for node in nodes if opens[node.start] and opens[node.end]]
    starts, ends, labels = analysis.syntax.brackets.T
    return DSTree.of(
        [(edges[node.start], edges[node.end], node.label) for node in nodes],
        list(zip(starts.tolist(), ends.tolist(), analysis.names("span", labels), strict=True)),
        analysis.names("tag", analysis.discourse.annotations.tags),
        numbers,
    )
