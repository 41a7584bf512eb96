"""Scores the parsers against GUM's annotations. Everything is matched by character offsets."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable

import numpy as np

from ..document.tokens import read_tokens
from ..models.bundle import Bundle
from ..options import Options
from ..parsing.analysis import Analysis
from ..parsing.discourse.parser import edu_inputs
from ..parsing.discourse.segmenter import Segments, segment_as_given
from ..parsing.discourse.tree import DiscourseTree
from ..pipeline import Pipeline
from .gum import GumDocument


class _Tally:
    def __init__(self) -> None:
        self._counts: dict[str, list[int]] = defaultdict(lambda: [0, 0])

    def add(self, name: str, found: Iterable[Hashable], gold: Iterable[Hashable]) -> None:
        ours, theirs = Counter(found), Counter(gold)
        self._counts[name][0] += 2 * (ours & theirs).total()
        self._counts[name][1] += ours.total() + theirs.total()

    def f1(self) -> dict[str, float]:
        return {name: round(100 * matched / total, 1) for name, (matched, total) in self._counts.items()}


def _syntax(tally: _Tally, source: GumDocument, analysis: Analysis, offsets: list[tuple[int, int]]) -> None:
    starts, ends = analysis.tokens.starts.tolist(), analysis.tokens.ends.tolist()
    sentences, edus, brackets, arcs = [], [], [], []
    first = 0
    for sentence in source.sentences:
        own = offsets[first : first + len(sentence.tokens)]
        first += len(own)
        sentences.append(own[0][0])
        edus += [own[token][0] for token in sentence.edus]
        arcs += [
            (own[token][0], own[head][0], sentence.functions[token])
            for token, head in enumerate(sentence.heads)
        ]
        for (start, end), chain in sentence.brackets.spans.items():
            brackets += [(own[start][0], own[min(end, len(own)) - 1][1], label) for label in chain.split("+")]
    tally.add("sentence starts", (starts[token] for token in analysis.sentence_bounds[:-1]), sentences)
    tally.add("EDU starts", (starts[token] for token in analysis.discourse.segments.edu_bounds[:-1]), edus)
    syntax = analysis.syntax
    chains = zip(syntax.brackets.tolist(), analysis.names("span", syntax.brackets[:, 2]), strict=True)
    found = [
        (starts[start], ends[end - 1], label)
        for (start, end, _), chain in chains
        for label in chain.split("+")
    ]
    tally.add("labelled brackets", found, brackets)
    heads = (starts[head] for head in syntax.heads)
    tally.add(
        "labelled dependencies",
        zip(starts, heads, analysis.names("function", syntax.functions), strict=True),
        arcs,
    )


def _parseval(tally: _Tally, name: str, found: DiscourseTree, gold: DiscourseTree) -> None:
    """Original Parseval: the inner nodes of binary trees. Relations are GUM's 15 classes."""

    def rows(tree: DiscourseTree) -> list[tuple[int, int, str, str]]:
        return [
            (start, end, label[:2], label[3:].split("-")[0])
            for (start, _, end), label in zip(tree.splits.tolist(), tree.labels, strict=True)
        ]

    for measure, columns in (("span", (0, 1)), ("nuclearity", (0, 1, 2)), ("relation", (0, 1, 3))):
        tally.add(
            f"{name} {measure}",
            *([tuple(row[column] for column in columns) for row in rows(tree)] for tree in (found, gold)),
        )


def _discourse(tally: _Tally, source: GumDocument, bundle: Bundle) -> None:
    document, given = source.with_tree()
    tokens = read_tokens(document)
    encoding = bundle.encoder.encode(tokens)
    fitted, _ = segment_as_given(tokens, encoding, given)
    # Exactly the annotators' EDUs, even where the sentence splitter would add one.
    starts = np.searchsorted(tokens.ends, given.edu_offsets, "right")
    bounds = np.append(
        np.maximum.accumulate(starts - np.arange(len(starts))) + np.arange(len(starts)), len(tokens)
    ).astype(np.int32)
    opens = Segments(np.intersect1d(fitted.sentence_bounds, bounds), fitted.continues, bounds).opens_sentence
    parsed = bundle.discourse_parser.parse(
        *edu_inputs(document, tokens, encoding.vectors, bounds, opens), opens
    )
    _parseval(tally, "discourse", parsed, given.tree)
    count = len(starts) - 1
    _parseval(
        tally,
        "right-branching",
        DiscourseTree.from_ranks([(0, 0)] * count, ["NS:elaboration"] * count),
        given.tree,
    )


def parser_scores(documents: list[GumDocument], bundle: Bundle) -> dict[str, float]:
    tally, pipeline = _Tally(), Pipeline(Options(), bundle)
    for source in documents:
        _syntax(tally, source, pipeline.analyse(source.with_tree()[0]), source.text_and_offsets()[1])
        _discourse(tally, source, bundle)
    return tally.f1()
