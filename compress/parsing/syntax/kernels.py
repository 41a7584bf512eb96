"""Span and arc scoring, CKY and Eisner's algorithm, for one sentence at a time."""

import numpy as np

from ...numeric.arrays import Flags, Floats, Ints, Singles
from ...numeric.compiled import kernel, summing_kernel

_ZERO = np.float32(0)


@summing_kernel
def _best_label(
    left: Singles, right: Singles, bias: Singles, weights: Singles, offsets: Singles
) -> tuple[int, float]:
    """The likeliest label of a pair of tokens, and its probability."""
    hidden = np.maximum(left + right + left * right + bias, _ZERO)
    scores = offsets.copy()
    for label in range(len(scores)):
        total, row = _ZERO, weights[label]
        for unit in range(len(hidden)):
            total += hidden[unit] * row[unit]
        scores[label] += total
    best = int(np.argmax(scores))
    mass = 0.0
    for score in scores:
        if score > scores[best] - 10:
            mass += np.exp(score - scores[best])
    return best, 1 / mass


@summing_kernel
def span_scores(lefts: Singles, rights: Singles, widths: Singles, weights: Singles, offset: float) -> Floats:
    """Log-odds that tokens [start, end) are a constituent."""
    size = len(lefts)
    scores = np.zeros((size, size + 1))
    for start in range(size):
        for last in range(start, size):
            left, right, width = lefts[start], rights[last], widths[min(last - start, len(widths) - 1)]
            total = _ZERO
            for unit in range(len(weights)):
                total += weights[unit] * max(
                    left[unit] + right[unit] + left[unit] * right[unit] + width[unit], _ZERO
                )
            scores[start, last + 1] = total + offset
    return scores


@kernel
def cky(scores: Floats) -> Ints:
    """The nested spans with the greatest total score, in pre-order. The whole is always one."""
    size = len(scores)
    best = np.zeros((size, size + 1))
    splits = np.zeros((size, size + 1), np.int32)
    for width in range(1, size + 1):
        for start in range(size - width + 1):
            end, inner = start + width, 0.0
            for split in range(start + 1, end):
                if split == start + 1 or best[start, split] + best[split, end] > inner:
                    inner, splits[start, end] = best[start, split] + best[split, end], split
            best[start, end] = inner + max(scores[start, end], 0.0)
    spans = np.empty((2 * size, 3), np.int32)
    count = 0
    pending = [(0, size)]
    while pending:
        start, end = pending.pop()
        if scores[start, end] > 0 or count == 0:
            spans[count, 0], spans[count, 1] = start, end
            count += 1
        if end - start > 1:
            pending.append((int(splits[start, end]), end))
            pending.append((start, int(splits[start, end])))
    return spans[:count]


@kernel
def label_spans(
    spans: Ints, lefts: Singles, rights: Singles, widths: Singles, weights: Singles, offsets: Singles
) -> None:
    for span in spans:
        width = widths[min(span[1] - span[0] - 1, len(widths) - 1)]
        span[2] = _best_label(lefts[span[0]], rights[span[1] - 1], width, weights, offsets)[0]


@summing_kernel
def arc_log_probs(dependents: Singles, heads: Singles, distances: Singles) -> Floats:
    """log P(head | dependent) at [dependent, head]. A root is its own head."""
    size, reach = len(dependents), len(distances) // 2
    scores = np.empty((size, size))
    for dependent in range(size):
        for head in range(size):
            total = _ZERO
            for unit in range(heads.shape[1]):
                total += dependents[dependent, unit] * heads[head, unit]
            distance = min(max(head - dependent, -reach), reach)
            scores[dependent, head] = total / np.sqrt(heads.shape[1]) + distances[distance + reach]
        row = scores[dependent]
        row -= row.max()
        row -= np.log(np.exp(row).sum())
    return scores


@kernel
def eisner(scores: Floats) -> Ints:
    """The best projective tree with one root, as each token's head."""
    size = len(scores)
    # Both charts are indexed [head, far end]; `arc` is a span whose far end depends on its head.
    whole, arc = np.zeros((size, size)), np.zeros((size, size))
    whole_split, arc_split = np.zeros((size, size), np.int32), np.zeros((size, size), np.int32)
    for width in range(1, size):
        for left in range(size - width):
            right, best = left + width, -np.inf
            for split in range(left, right):
                if whole[left, split] + whole[right, split + 1] > best:
                    best, arc_split[left, right] = whole[left, split] + whole[right, split + 1], split
            arc[left, right], arc[right, left] = best + scores[right, left], best + scores[left, right]
            whole[left, right] = whole[right, left] = -np.inf
            for split in range(left, right):
                if arc[left, split + 1] + whole[split + 1, right] > whole[left, right]:
                    whole[left, right] = arc[left, split + 1] + whole[split + 1, right]
                    whole_split[left, right] = split + 1
                if arc[right, split] + whole[split, left] > whole[right, left]:
                    whole[right, left], whole_split[right, left] = (
                        arc[right, split] + whole[split, left],
                        split,
                    )
    root = 0
    for token in range(size):
        gain = scores[token, token] + whole[token, 0] + whole[token, size - 1]
        if gain > scores[root, root] + whole[root, 0] + whole[root, size - 1]:
            root = token
    heads = np.full(size, root, np.int32)
    pending = [(root, 0), (root, size - 1)]
    while pending:
        head, end = pending.pop()
        if head != end:
            dependent = int(whole_split[head, end])
            heads[dependent] = head
            left, right = min(head, dependent), max(head, dependent)
            split = int(arc_split[left, right])
            pending.extend([(dependent, end), (left, split), (right, split + 1)])
    return heads


@kernel
def label_arcs(
    heads: Ints,
    dependents: Singles,
    governors: Singles,
    directions: Singles,
    weights: Singles,
    offsets: Singles,
) -> tuple[Ints, Singles]:
    labels, confidence = np.empty(len(heads), np.int32), np.empty(len(heads), np.float32)
    for token, head in enumerate(heads):
        direction = directions[np.sign(head - token) + 1]
        labels[token], confidence[token] = _best_label(
            dependents[token], governors[head], direction, weights, offsets
        )
    return labels, confidence


@kernel
def subtree_confidence(
    log_probs: Floats, heads: Ints, labels: Ints, punctuation: int, optional: Flags
) -> Singles:
    """For each token, the probability that its subtree hangs by that token alone and nothing hangs from it.

    This is what deleting the subtree relies on; where exactly it attaches does not matter, nor whether a
    modifier at its end, with one of the `optional` labels, belongs to it.
    """
    size = len(heads)
    before = np.zeros((size, size + 1))
    firsts, lasts = np.arange(size), np.arange(size)
    for token in range(size):
        for head in range(size):
            outward = 0.0 if head == token else np.exp(log_probs[token, head])
            before[token, head + 1] = before[token, head] + outward
        ancestor = token
        while labels[token] != punctuation and heads[ancestor] != ancestor:
            ancestor = heads[ancestor]
            firsts[ancestor], lasts[ancestor] = min(firsts[ancestor], token), max(lasts[ancestor], token)
    confidence = np.ones(size, np.float32)
    for top in range(size):
        for token in range(size):
            inside = before[token, lasts[top] + 1] - before[token, firsts[top]]
            if token == top:
                is_root = np.exp(log_probs[top, top])
                confidence[top] *= is_root if heads[top] == top else max(1 - inside - is_root, 0.0)
            elif labels[token] != punctuation and not firsts[top] <= token <= lasts[top]:
                confidence[top] *= 1 - inside
            elif labels[token] != punctuation and not (optional[labels[token]] and token > top):
                confidence[top] *= inside
    return confidence
