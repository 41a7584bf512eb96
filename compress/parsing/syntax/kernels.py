"""Span and arc scoring, CKY and Eisner's algorithm, for one sentence at a time."""

import numpy as np

from ...numeric.arrays import Flags, Floats, Ints, Singles
from ...numeric.compiled import kernel, summing_inner, summing_kernel
from ...numeric.signatures import FloatRows, IntRows, SingleRows

_ZERO = np.float32(0)


@summing_inner
def _best_label(
    left: Singles, right: Singles, bias: Singles, weights: SingleRows, offsets: Singles,
    hidden: Singles, scores: Singles,
) -> tuple[int, float]:  # fmt: skip
    """The likeliest label of a pair of tokens, and its probability."""
    for unit in range(len(hidden)):
        hidden[unit] = max(left[unit] + bias[unit] + right[unit] + left[unit] * right[unit], _ZERO)
    best = 0
    for label in range(len(scores)):
        total, row = _ZERO, weights[label]
        for unit in range(len(hidden)):
            total += hidden[unit] * row[unit]
        scores[label] = offsets[label] + total
        if scores[label] > scores[best]:
            best = label
    mass = 0.0
    for label in range(len(scores)):
        if scores[label] > scores[best] - 10:
            mass += np.exp(scores[label] - scores[best])
    return best, 1 / mass


def _layers(weights: Singles) -> tuple[Singles, Singles]:
    """Room for `_best_label` to work in."""
    return np.empty(weights.shape[1], np.float32), np.empty(len(weights), np.float32)


@summing_kernel
def _span_scores(
    lefts: SingleRows,
    rights: SingleRows,
    widths: SingleRows,
    weights: Singles,
    offset: float,
    scores: FloatRows,
) -> None:
    for start in range(len(lefts)):
        for last in range(start, len(lefts)):
            left, right, width = lefts[start], rights[last], widths[min(last - start, len(widths) - 1)]
            total = _ZERO
            for unit in range(len(weights)):
                total += weights[unit] * max(
                    left[unit] + right[unit] + left[unit] * right[unit] + width[unit], _ZERO
                )
            scores[start, last + 1] = total + np.float32(offset)


def span_scores(lefts: Singles, rights: Singles, widths: Singles, weights: Singles, offset: float) -> Floats:
    """Log-odds that tokens [start, end) are a constituent."""
    scores = np.zeros((len(lefts), len(lefts) + 1))
    _span_scores(lefts, rights, widths, weights, float(offset), scores)
    return scores


@kernel
def _cky(scores: FloatRows, best: FloatRows, splits: IntRows, ends: Ints, spans: IntRows) -> int:
    size = len(scores)
    for width in range(1, size + 1):
        for start in range(size - width + 1):
            end, inner = start + width, 0.0
            for split in range(start + 1, end):
                if split == start + 1 or best[start, split] + best[split, end] > inner:
                    inner, splits[start, end] = best[start, split] + best[split, end], split
            best[start, end] = inner + (scores[start, end] if scores[start, end] > 0 else 0.0)
    # The spans still to visit adjoin, so a stack of their ends describes them.
    count, start, depth, ends[0] = 0, 0, 0, size
    while depth >= 0:
        end = ends[depth]
        if scores[start, end] > 0 or count == 0:
            spans[count, 0], spans[count, 1] = start, end
            count += 1
        if end - start > 1:
            depth += 1
            ends[depth] = splits[start, end]
        else:
            start, depth = end, depth - 1
    return count


def cky(scores: Floats) -> Ints:
    """The nested spans with the greatest total score, in pre-order. The whole is always one."""
    best, splits = np.zeros(scores.shape), np.zeros(scores.shape, np.int32)
    spans = np.empty((2 * len(scores), 3), np.int32)
    return spans[: _cky(scores, best, splits, np.empty(len(scores), np.int32), spans)]


@kernel
def _label_spans(
    spans: IntRows, lefts: SingleRows, rights: SingleRows, widths: SingleRows, weights: SingleRows,
    offsets: Singles, hidden: Singles, scores: Singles,
) -> None:  # fmt: skip
    for span in range(len(spans)):
        first, last = spans[span, 0], spans[span, 1] - 1
        width = widths[min(last - first, len(widths) - 1)]
        spans[span, 2] = _best_label(lefts[first], rights[last], width, weights, offsets, hidden, scores)[0]


def label_spans(
    spans: Ints, lefts: Singles, rights: Singles, widths: Singles, weights: Singles, offsets: Singles
) -> None:
    _label_spans(spans, lefts, rights, widths, weights, offsets, *_layers(weights))


@summing_kernel
def _arc_log_probs(dependents: SingleRows, heads: SingleRows, distances: Singles, scores: FloatRows) -> None:
    size, reach = len(dependents), len(distances) // 2
    for dependent in range(size):
        row, best, mass = scores[dependent], -np.inf, 0.0
        for head in range(size):
            total = _ZERO
            for unit in range(heads.shape[1]):
                total += dependents[dependent, unit] * heads[head, unit]
            distance = min(max(head - dependent, -reach), reach)
            row[head] = total / np.sqrt(heads.shape[1]) + distances[distance + reach]
            best = row[head] if row[head] > best else best
        for head in range(size):
            row[head] -= best
            mass += np.exp(row[head])
        mass = np.log(mass)
        for head in range(size):
            row[head] -= mass


def arc_log_probs(dependents: Singles, heads: Singles, distances: Singles) -> Floats:
    """log P(head | dependent) at [dependent, head]. A root is its own head."""
    scores = np.empty((len(dependents), len(dependents)))
    _arc_log_probs(dependents, heads, distances, scores)
    return scores


@kernel
def _eisner(
    scores: FloatRows, whole: FloatRows, arc: FloatRows, whole_split: IntRows, arc_split: IntRows,
    pending: IntRows, heads: Ints,
) -> None:  # fmt: skip
    """Both charts are indexed [head, far end]; `arc` is a span whose far end depends on its head."""
    size = len(scores)
    for width in range(1, size):
        for left in range(size - width):
            right, best = left + width, -np.inf
            for split in range(left, right):
                score = whole[left, split] + whole[right, split + 1]
                if score > best:
                    best, arc_split[left, right] = score, split
            arc[left, right], arc[right, left] = best + scores[right, left], best + scores[left, right]
            rightward = leftward = -np.inf
            for split in range(left, right):
                score = arc[left, split + 1] + whole[split + 1, right]
                if score > rightward:
                    rightward, whole_split[left, right] = score, split + 1
                score = arc[right, split] + whole[split, left]
                if score > leftward:
                    leftward, whole_split[right, left] = score, split
            whole[left, right], whole[right, left] = rightward, leftward
    root, best = 0, -np.inf
    for token in range(size):
        score = scores[token, token] + whole[token, 0] + whole[token, size - 1]
        if score > best:
            root, best = token, score
    heads[root] = pending[0, 0] = pending[1, 0] = root
    pending[0, 1], pending[1, 1], depth = 0, size - 1, 2
    while depth:
        depth -= 1
        head, end = pending[depth, 0], pending[depth, 1]
        if head != end:
            dependent = whole_split[head, end]
            heads[dependent] = head
            left, right = (head, dependent) if head < dependent else (dependent, head)
            pending[depth, 0] = dependent
            pending[depth + 1, 0], pending[depth + 1, 1] = left, arc_split[left, right]
            pending[depth + 2, 0], pending[depth + 2, 1] = right, arc_split[left, right] + 1
            depth += 3


def eisner(scores: Floats) -> Ints:
    """The best projective tree with one root, as each token's head."""
    shape, heads = scores.shape, np.zeros(len(scores), np.int32)
    splits = np.zeros(shape, np.int32), np.zeros(shape, np.int32)
    _eisner(scores, np.zeros(shape), np.zeros(shape), *splits, np.empty((2 * len(heads), 2), np.int32), heads)
    return heads


@kernel
def _label_arcs(
    heads: Ints, dependents: SingleRows, governors: SingleRows, directions: SingleRows, weights: SingleRows,
    offsets: Singles, hidden: Singles, scores: Singles, labels: Ints, confidence: Singles,
) -> None:  # fmt: skip
    for token in range(len(heads)):
        head = heads[token]
        direction = directions[1 + (head > token) - (head < token)]
        labels[token], confidence[token] = _best_label(
            dependents[token], governors[head], direction, weights, offsets, hidden, scores
        )


def label_arcs(
    heads: Ints,
    dependents: Singles,
    governors: Singles,
    directions: Singles,
    weights: Singles,
    offsets: Singles,
) -> tuple[Ints, Singles]:
    labels, confidence = np.empty(len(heads), np.int32), np.empty(len(heads), np.float32)
    _label_arcs(
        heads, dependents, governors, directions, weights, offsets, *_layers(weights), labels, confidence
    )
    return labels, confidence


@kernel
def _subtree_confidence(
    log_probs: FloatRows, heads: Ints, labels: Ints, punctuation: int, optional: Flags,
    before: FloatRows, firsts: Ints, lasts: Ints, confidence: Singles,
) -> None:  # fmt: skip
    size = len(heads)
    for token in range(size):
        for head in range(size):
            outward = 0.0 if head == token else np.exp(log_probs[token, head])
            before[token, head + 1] = before[token, head] + outward
        ancestor = token
        while labels[token] != punctuation and heads[ancestor] != ancestor:
            ancestor = heads[ancestor]
            firsts[ancestor], lasts[ancestor] = min(firsts[ancestor], token), max(lasts[ancestor], token)
    for top in range(size):
        confidence[top] = 1
        for token in range(size):
            inside = before[token, lasts[top] + 1] - before[token, firsts[top]]
            if token == top:
                is_root = np.exp(log_probs[top, top])
                confidence[top] *= is_root if heads[top] == top else max(1 - inside - is_root, 0.0)
            elif labels[token] != punctuation and not firsts[top] <= token <= lasts[top]:
                confidence[top] *= 1 - inside
            elif labels[token] != punctuation and not (optional[labels[token]] and token > top):
                confidence[top] *= inside


def subtree_confidence(
    log_probs: Floats, heads: Ints, labels: Ints, punctuation: int, optional: Flags
) -> Singles:
    """For each token, the probability that its subtree hangs by that token alone and nothing hangs from it.

    This is what deleting the subtree relies on; where exactly it attaches does not matter, nor whether a
    modifier at its end, with one of the `optional` labels, belongs to it.
    """
    size = len(heads)
    before, confidence = np.zeros((size, size + 1)), np.empty(size, np.float32)
    firsts = np.arange(size, dtype=np.int32)
    _subtree_confidence(
        log_probs, heads, labels, punctuation, optional, before, firsts, firsts.copy(), confidence
    )
    return confidence
