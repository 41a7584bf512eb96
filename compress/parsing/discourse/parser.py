"""A top-down RST parser: each span is split where a learned scorer says, between sentences first."""

import json
from pathlib import Path

import numpy as np

from ...document.layout import BlockKind, Document
from ...document.tokens import Tokens
from ...numeric.arrays import Flags, Ints, Singles, ints
from ...numeric.compiled import summing_kernel
from ..encoder.layout import DISCOURSE_SIZE, SIZE_BUCKETS
from ..encoder.session import open_session
from .tree import DiscourseTree

LAYOUT_FEATURES = 12
# Past this many candidates only the middle half is searched, which keeps long documents at n log n.
_MAX_CANDIDATES = 200


@summing_kernel
def _pool(vectors: Singles, bounds: Ints) -> Singles:
    """Each EDU's first, mean and last token."""
    pooled = np.zeros((len(bounds) - 1, 3, vectors.shape[1]), np.float32)
    for edu in range(len(pooled)):
        start, end = bounds[edu], bounds[edu + 1]
        pooled[edu, 0], pooled[edu, 2] = vectors[start], vectors[end - 1]
        mean, share = pooled[edu, 1], np.float32(1 / (end - start))
        for token in range(start, end):
            for unit in range(len(mean)):
                mean[unit] += vectors[token, unit] * share
    return pooled.reshape(len(pooled), -1)


def _cohesion(stems: list[set[str]], reach: int) -> list[float]:
    """At each EDU, how much vocabulary the text before it shares with the text from it on."""
    shared = []
    for edu in range(len(stems)):
        before, after = set().union(*stems[max(edu - reach, 0) : edu]), set().union(*stems[edu : edu + reach])
        shared.append(4 * len(before & after) / (1 + min(len(before), len(after))))
    return shared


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
    return _pool(vectors, edu_bounds), np.stack(columns, 1).astype(np.float32)


@summing_kernel
def size_bucket(edus: int) -> int:
    return min(int(np.log2(edus) * 1.5), SIZE_BUCKETS - 1)


@summing_kernel
def _hidden(
    views: Singles, sums: Singles, sizes: Singles, start: int, split: int, end: int, out: Singles
) -> None:
    left_size, right_size = sizes[0, size_bucket(split - start)], sizes[1, size_bucket(end - split)]
    left_share, right_share = np.float32(1 / (split - start)), np.float32(1 / (end - split))
    for unit in range(len(out)):
        left = views[start, 0, unit] + views[split - 1, 1, unit] + left_size[unit]
        left += (sums[split, 0, unit] - sums[start, 0, unit]) * left_share
        right = views[split, 2, unit] + views[end - 1, 3, unit] + right_size[unit]
        right += (sums[end, 1, unit] - sums[split, 1, unit]) * right_share
        out[unit] = max(left + right + left * right, np.float32(0))


@summing_kernel
def _split_top_down(
    views: Singles, sums: Singles, sizes: Singles, scorer: Singles, opens_sentence: Flags
) -> tuple[Ints, Singles]:
    """Each split in pre-order, with the hidden layer that labels it."""
    splits = np.empty((len(views) - 1, 3), np.int32)
    hidden = np.empty((len(splits), len(scorer)), np.float32)
    pending = [(0, len(views))]
    row = 0
    while pending:
        start, end = pending.pop()
        if end - start == 1:
            continue
        candidates = np.flatnonzero(opens_sentence[start + 1 : end]) + start + 1
        if len(candidates) == 0:
            candidates = np.arange(start + 1, end)
        if len(candidates) > _MAX_CANDIDATES:
            candidates = candidates[len(candidates) // 4 : -(len(candidates) // 4)]
        best, best_score = int(candidates[0]), np.float32(-np.inf)
        for candidate in candidates:
            split = int(candidate)
            _hidden(views, sums, sizes, start, split, end, hidden[row])
            score = np.float32(0)
            for unit in range(len(scorer)):
                score += hidden[row, unit] * scorer[unit]
            if score > best_score:
                best, best_score = split, score
        _hidden(views, sums, sizes, start, best, end, hidden[row])
        splits[row, 0], splits[row, 1], splits[row, 2] = start, best, end
        row += 1
        pending.extend([(best, end), (start, best)])
    return splits, hidden


class DiscourseParser:
    def __init__(self, folder: Path) -> None:
        self._session = open_session(folder / "discourse.onnx")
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
        splits, hidden = _split_top_down(views, sums, weights["sizes"], weights["scorer"], opens_sentence)
        scores = np.einsum("nh,lh->nl", hidden, weights["label_weights"]) + weights["label_offsets"]
        return DiscourseTree(splits, [self._labels[label] for label in scores.argmax(1).tolist()])
