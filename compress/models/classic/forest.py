"""Daumé III and Marcu's model: bigram × PCFG × discourse PCFG, through expansion templates."""

from collections.abc import Sequence

import numpy as np

from ...document.marks import Marks
from ...document.render import Renderer
from ...numeric.arrays import Flags, Floats, Ints, ints
from ...parsing.ds_tree import DSTree
from ...search.forest import NONE, Forest, ForestBuilder
from ...search.lattice import Arcs, add_lattices, lawful
from ..bigram import BOUNDARY, Bigram
from . import kernels
from .grammar import Grammar

TERMS = ("bigram", "syntax", "discourse", "channel")


class _Scores:
    def __init__(self, tree: DSTree, grammar: Grammar) -> None:
        nodes = (tree.labels, tree.is_discourse, *tree.children)
        tables = (
            grammar.rules,
            grammar.no_insertion,
            grammar.insertion,
            grammar.inserted,
            grammar.projection,
        )
        self.arrays = (nodes, tables, kernels.insertion_costs(nodes, tables))

    def gap(self, node: int, first: int, second: int) -> list[float]:
        return _listed(kernels.gap_terms(*self.arrays, node, first, second))

    def lone_child(self, node: int, child: int) -> list[float]:
        return _listed(kernels.lone_child_terms(*self.arrays, node, child))


def _listed(terms: Floats) -> list[float]:
    values: list[float] = terms.tolist()
    return values


def _add_discourse_node(
    builder: ForestBuilder, scores: _Scores, node: int, children: Sequence[int], needed: Sequence[bool]
) -> int:
    """Every choice of children that has the needed ones. The state is the last child kept so far."""
    count = len(children)

    def may_skip(first: int, second: int) -> bool:
        return not any(needed[first + 1 : second])

    alternatives: list[tuple[int, int, Sequence[float] | None]] = []
    ending_at: list[int] = []
    for index, child in enumerate(children):
        paths: list[tuple[int, int, Sequence[float] | None]] = []
        if may_skip(-1, index):
            paths.append((child, NONE, scores.gap(node, -1, index)))
            if may_skip(index, count):
                alternatives.append((child, NONE, scores.lone_child(node, index)))
        if index:
            earlier = [first for first in range(index) if may_skip(first, index)]
            before = builder.choice(
                *((ending_at[first], NONE, scores.gap(node, first, index)) for first in earlier)
            )
            several = builder.choice((before, child, None))
            paths.append((several, NONE, None))
            if may_skip(index, count):
                alternatives.append((several, NONE, scores.gap(node, index, count)))
        if index + 1 < count:
            ending_at.append(builder.choice(*paths))
    return builder.choice(*alternatives)


def classic_forest(
    tree: DSTree,
    words: Ints,
    marks: Marks,
    required: Flags,
    renderer: Renderer,
    grammar: Grammar,
    bigram: Bigram,
    keeps_sentences_whole: bool = False,
) -> Forest:
    """`words` are the tokens' numbers in the bigram model. The renderer's passages are the sentences."""
    bounds = renderer.passage_bounds
    sentence_of = np.searchsorted(bounds, tree.starts, "right") - 1
    spans_sentences = tree.ends > bounds[sentence_of + 1]
    roots = ints(np.flatnonzero(~spans_sentences & np.append(spans_sentences, True)[tree.parents]))
    scores = _Scores(tree, grammar)
    rows, terms = kernels.sentence_arcs(*scores.arrays, tree.starts, tree.ends, roots)
    with_boundary = np.append(words, np.int32(BOUNDARY))
    terms[:, kernels.BIGRAM] = bigram.log_probs(with_boundary[rows[:, 1]], with_boundary[rows[:, 2]])
    arcs = Arcs(rows[:, 0], rows[:, 1], rows[:, 2], np.full(len(rows), NONE, np.int32), terms)

    # Punctuation is repaired at a cut: none that hangs on a word opens a sentence.
    arcs = arcs.where((arcs.before != NONE) | ~marks.glues_left[arcs.after] | np.isin(arcs.after, bounds))

    if keeps_sentences_whole:
        arcs = arcs.where(np.equal(*arcs.gaps(bounds)))

    builder = ForestBuilder(TERMS)
    exits = add_lattices(builder, lawful(arcs, renderer, marks.bonded, required), renderer)
    built = dict(zip(roots.tolist(), exits[:, 0].tolist(), strict=True))
    required_before = np.concatenate(([0], np.cumsum(required)))
    needed = (required_before[tree.ends] > required_before[tree.starts]).tolist()
    child_bounds, all_children = tree.children
    for node in np.flatnonzero(spans_sentences)[::-1].tolist():
        children = all_children[child_bounds[node] : child_bounds[node + 1]].tolist()
        built[node] = _add_discourse_node(
            builder, scores, node, [built[child] for child in children], [needed[child] for child in children]
        )
    return builder.finish(built[0])
