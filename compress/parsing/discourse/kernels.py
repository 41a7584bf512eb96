"""Pools each EDU's tokens, and splits a document from the top down."""

import numpy as np

from ...numeric.arrays import Flags, Ints, Singles
from ...numeric.compiled import summing_inner, summing_kernel
from ...numeric.signatures import IntRows, SinglePlanes, SingleRows
from ..encoder.layout import SIZE_BUCKETS

# Past this many candidates only the middle half is searched, which keeps long documents at n log n.
_MAX_CANDIDATES = 200


@summing_kernel
def _add_means(vectors: SingleRows, bounds: Ints, pooled: SinglePlanes) -> None:
    for edu in range(len(pooled)):
        start, end = bounds[edu], bounds[edu + 1]
        mean, share = pooled[edu, 1], np.float32(1 / (end - start))
        for token in range(start, end):
            for unit in range(len(mean)):
                mean[unit] += vectors[token, unit] * share


def pool(vectors: Singles, bounds: Ints) -> Singles:
    """Each EDU's first, mean and last token."""
    pooled = np.zeros((len(bounds) - 1, 3, vectors.shape[1]), np.float32)
    pooled[:, 0], pooled[:, 2] = vectors[bounds[:-1]], vectors[bounds[1:] - 1]
    _add_means(vectors, bounds, pooled)
    return pooled.reshape(len(pooled), -1)


@summing_inner
def size_bucket(edus: int) -> int:
    return min(int(np.log2(edus) * 1.5), SIZE_BUCKETS - 1)


@summing_inner
def _hidden(
    views: SinglePlanes,
    sums: SinglePlanes,
    sizes: SinglePlanes,
    start: int,
    split: int,
    end: int,
    out: Singles,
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
    views: SinglePlanes, sums: SinglePlanes, sizes: SinglePlanes, scorer: Singles, opens_sentence: Flags,
    candidates: Ints, ends: Ints, splits: IntRows, hidden: SingleRows,
) -> None:  # fmt: skip
    # The spans still to split adjoin, so a stack of their ends describes them.
    start, depth, ends[0] = 0, 0, len(views)
    for row in range(len(splits)):
        while ends[depth] - start == 1:
            start, depth = start + 1, depth - 1
        end, count = ends[depth], 0
        for between_sentences in (True, False):
            for split in range(start + 1, start if count else end):
                if opens_sentence[split] or not between_sentences:
                    candidates[count] = split
                    count += 1
        margin = count // 4 if count > _MAX_CANDIDATES else 0
        best, best_score, out = candidates[margin], np.float32(-np.inf), hidden[row]
        for place in range(margin, count - margin):
            _hidden(views, sums, sizes, start, candidates[place], end, out)
            score = np.float32(0)
            for unit in range(len(scorer)):
                score += out[unit] * scorer[unit]
            if score > best_score:
                best, best_score = candidates[place], score
        _hidden(views, sums, sizes, start, best, end, out)
        splits[row, 0], splits[row, 1], splits[row, 2] = start, best, end
        depth += 1
        ends[depth] = best


def split_top_down(
    views: Singles, sums: Singles, sizes: Singles, scorer: Singles, opens_sentence: Flags
) -> tuple[Ints, Singles]:
    """Each split in pre-order, with the hidden layer that labels it."""
    candidates, ends = np.empty((2, len(views)), np.int32)
    splits = np.empty((len(views) - 1, 3), np.int32)
    hidden = np.empty((len(splits), len(scorer)), np.float32)
    _split_top_down(views, sums, sizes, scorer, opens_sentence, candidates, ends, splits, hidden)
    return splits, hidden
