"""Counts the classic model's rules and expansion templates."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..english.stems import content_stem
from ..errors import DocumentSkipped
from ..models.bundle import Bundle
from ..models.classic.grammar import EDGE
from ..numeric.arrays import Flags, ints
from ..options import Options
from ..parsing.analysis import Analysis
from ..parsing.ds_tree import DSTree, build_ds_tree
from ..pipeline import Pipeline
from ..readers.plain import read_text
from .corpora import SentencePair, records
from .gum import GumDocument
from .treebank import read_bracketing

_STARRED_SHARE = 0.15


def automatic_stars(analysis: Analysis, summaries: list[str]) -> Flags:
    """The tokens of the EDUs that, chosen greedily, cover most of the summaries' words."""
    wanted = Counter(
        stem for summary in summaries for stem in {content_stem(word) for word in summary.split()} if stem
    )
    bounds = analysis.discourse.segments.edu_bounds.tolist()
    units = {
        (a, b): set(map(content_stem, analysis.tokens.lower[a:b]))
        for a, b in zip(bounds, bounds[1:], strict=False)
    }
    starred = np.zeros(len(analysis.tokens), np.bool_)
    for _ in range(max(round(_STARRED_SHARE * len(units)), 1)):
        start, end = max(
            units, key=lambda unit: sum(wanted[stem] for stem in units[unit]) / (unit[1] - unit[0]) ** 0.5
        )
        starred[start:end] = True
        for stem in units.pop((start, end)):
            wanted[stem] = 0
    return starred


class _Counts:
    def __init__(self) -> None:
        names = ("rules", "closed_gaps", "filled_gaps", "inserted", "projected", "kept")
        self.tables: dict[str, Counter[tuple[int, ...]]] = {name: Counter() for name in names}

    @staticmethod
    def _rules(tree: DSTree, discourse: bool) -> Iterator[tuple[int, list[int]]]:
        bounds, children = (array.tolist() for array in tree.children)
        for node in np.flatnonzero(tree.is_discourse == discourse).tolist():
            if bounds[node] < bounds[node + 1]:
                yield node, children[bounds[node] : bounds[node + 1]]

    def add_rules(self, tree: DSTree, discourse: bool) -> None:
        labels = tree.labels.tolist()
        for node, children in self._rules(tree, discourse):
            row = [EDGE, *(labels[child] for child in children), EDGE]
            self.tables["rules"].update((labels[node], *pair) for pair in zip(row, row[1:], strict=False))

    def add_templates(self, tree: DSTree, kept_tokens: Flags, discourse: bool) -> None:
        """Each node over a kept token gives the pair (all its children, its kept children)."""
        before = np.concatenate(([0], np.cumsum(kept_tokens)))
        kept, labels = (before[tree.ends] > before[tree.starts]).tolist(), tree.labels.tolist()
        for node, children in self._rules(tree, discourse):
            if not kept[node]:
                continue
            parent, row = labels[node], [EDGE, *(labels[child] for child in children), EDGE]
            places = [0, *(place + 1 for place, child in enumerate(children) if kept[child]), len(row) - 1]
            for first, second in zip(places, places[1:], strict=False):
                self.tables["closed_gaps" if second == first + 1 else "filled_gaps"][
                    parent, row[first], row[second]
                ] += 1
                if second > first + 1:
                    steps = [*row[first:second], EDGE]
                    self.tables["inserted"].update(
                        (parent, *pair) for pair in zip(steps, steps[1:], strict=False)
                    )
            if discourse:
                self.tables["kept"][parent,] += 1
                if len(places) == 3 and len(children) > 1:
                    self.tables["projected"][parent, row[places[1]]] += 1


def train_grammar(
    corpus: Path, gum: list[GumDocument], pairs: list[tuple[SentencePair, Analysis]], bundle: Bundle
) -> None:
    by_edu = Pipeline(Options("classic"), bundle)
    documents = [(by_edu.analyse(*source.with_tree()), source.summaries) for source in gum]
    relations = {node.label for analysis, _ in documents for node in analysis.discourse_nodes}
    phrases = {label for chain in bundle.labels["span"] for label in chain.split("+")}
    labels = ["<edge>", "<unknown>", *sorted(relations | phrases | set(bundle.labels["tag"]))]
    numbers = {label: number for number, label in enumerate(labels)}
    counts = _Counts()
    treebank = [sentence.brackets for source in gum for sentence in source.sentences]
    treebank += [read_bracketing(record["tree"]) for record in records(corpus, "trees/masc")]
    for sentence in treebank:
        constituents = [(*span, label) for span, label in sentence.spans.items()]
        if constituents:
            counts.add_rules(
                DSTree.of([(0, len(sentence.tags), "Root")], constituents, sentence.tags, numbers), False
            )
    for analysis, summaries in documents:
        tree = build_ds_tree(analysis, numbers)
        counts.add_rules(tree, True)
        counts.add_rules(tree, False)  # EDUs are often fragments, which whole sentences do not show
        counts.add_templates(tree, automatic_stars(analysis, summaries), True)
    for pair, analysis in pairs:
        counts.add_templates(build_ds_tree(analysis, numbers), np.array(pair.kept), False)
    tables = {
        name: ints([(*key, count) for key, count in sorted(table.items())])
        for name, table in counts.tables.items()
    }
    np.savez_compressed(bundle.folder / "grammar.npz", labels=np.array(labels), **tables)  # type: ignore[arg-type]


def analyse_pairs(pairs: list[SentencePair], bundle: Bundle) -> list[tuple[SentencePair, Analysis]]:
    pipeline = Pipeline(Options("classic", "sentence"), bundle)
    analysed = []
    for pair in pairs:
        try:
            analysis = pipeline.analyse(read_text(pair.text))
        except DocumentSkipped:
            continue
        if len(analysis.tokens) == len(pair.kept):
            analysed.append((pair, analysis))
    return analysed
