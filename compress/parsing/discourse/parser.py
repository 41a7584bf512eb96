"""A top-down RST parser: each span is split where a learned scorer says, between sentences first."""

import json
from pathlib import Path

import numpy as np

from ...document.layout import BlockKind, Document
from ...document.tokens import Tokens
from ...numeric.arrays import Flags, Ints, Singles, ints
from ..encoder.layout import DISCOURSE_SIZE
from ..encoder.session import open_session
from .kernels import pool, split_top_down
from .tree import DiscourseTree

LAYOUT_FEATURES = 12


def _cohesion(stems: list[set[str]], reach: int) -> list[float]:
    """At each EDU, how much vocabulary the text before it shares with the text from it on."""
    windows = [set().union(*stems[max(end - reach, 0) : end]) for end in range(len(stems) + reach)]
    return [
        4 * len(before & after) / (1 + min(len(before), len(after)))
        for before, after in zip(windows, windows[reach:], strict=False)
    ]


def edu_inputs(
    document: Document, tokens: Tokens, vectors: Singles, edu_bounds: Ints, opens_sentence: Flags
) -> tuple[Singles, Singles]:
    """The encoder's view of each EDU, and its place in the layout."""
    starts = edu_bounds[:-1]
    blocks = np.searchsorted(tokens.block_bounds, starts, "right") - 1
    opens_block = tokens.block_bounds[blocks] == starts
    block_sizes = np.diff(tokens.block_bounds)[blocks]
    unfinished = tokens.is_word[tokens.block_bounds[blocks + 1] - 1]
    is_item = np.array([block.kind is BlockKind.ITEM for block in document.blocks])[blocks]
    edges = edu_bounds.tolist()
    stems = [
        {word[:5] for word in tokens.lower[a:b] if len(word) > 4}
        for a, b in zip(edges, edges[1:], strict=False)
    ]
    columns = (
        opens_sentence,
        np.append(opens_sentence[1:], True),
        opens_block,
        np.append(opens_block[1:], True),
        unfinished & (block_sizes < 15),
        is_item,
        np.log(block_sizes) / 4,
        np.log(np.diff(edu_bounds)) / 2,
        1 / (1 + np.arange(len(starts))),
        1 / (1 + blocks),
        _cohesion(stems, 2),
        _cohesion(stems, 6),
    )
    return pool(vectors, edu_bounds), np.array(columns, np.float32).T.copy()


class DiscourseParser:
    def __init__(self, folder: Path) -> None:
        self._session = open_session(folder / "discourse.onnx", is_batched=False)
        self._labels = json.loads((folder / "relations.json").read_text("utf-8"))
        with np.load(folder / "discourse.npz") as arrays:
            self._weights = dict(arrays)

    def parse(self, pooled: Singles, layout: Singles, opens_sentence: Flags) -> DiscourseTree:
        if len(pooled) == 1:
            return DiscourseTree(ints([]).reshape(0, 3), [])
        weights = self._weights
        views = self._session.run(None, {"pooled": pooled, "layout": layout})[0].reshape(len(pooled), 6, -1)
        sums = np.zeros((len(pooled) + 1, 2, 2 * DISCOURSE_SIZE), np.float32)
        np.cumsum(views[:, 4:], 0, out=sums[1:])
        splits, hidden = split_top_down(views, sums, weights["sizes"], weights["scorer"], opens_sentence)
        scores = np.einsum("nh,lh->nl", hidden, weights["label_weights"]) + weights["label_offsets"]
        return DiscourseTree(splits, [self._labels[label] for label in scores.argmax(1).tolist()])
