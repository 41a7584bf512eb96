"""The default model's inner loops: over trees, networks, words and lengths."""

import numpy as np
from numpy.typing import NDArray

from ...numeric.arrays import Flags, Floats, Ints, Singles, ints
from ...numeric.compiled import kernel, summing_kernel
from ...numeric.signatures import ByteRows, IntRows, SinglePlanes, SingleRows
from .cuts.kernels import AFTER, BEFORE, FIRST, GOVERNOR, LAST, ROLES, TOP

SPAN_VIEWS = ROLES + 6
_SAME = 0.8  # the share of word pairs in common that makes a sentence a repetition
_FADE = 0.6  # what a word is worth in each further sentence that has it


@kernel
def _extents(heads: Ints, counts: Flags, partner: Ints, is_mark: Flags, starts: Ints, ends: Ints) -> None:
    for token in range(len(heads)):
        ancestor = token
        while counts[token] and heads[ancestor] != ancestor:
            ancestor = heads[ancestor]
            starts[ancestor], ends[ancestor] = min(starts[ancestor], token), max(ends[ancestor], token + 1)
    for token in range(len(heads)):
        start, end = starts[token], ends[token]
        while True:
            after = end
            while after < len(partner) and is_mark[after] and partner[after] < 0:
                after += 1
            if start > 0 and start <= partner[start - 1] < end:
                start -= 1
            elif after < len(partner) and max(start - 1, 0) <= partner[after] < end:
                start, end = min(partner[after], start), after + 1
            else:
                break
        starts[token], ends[token] = start, end


def extents(heads: Ints, counts: Flags, partner: Ints, is_mark: Flags) -> tuple[Ints, Ints]:
    """Each subtree's range of tokens that count, with the brackets and quotes it opens, closes or fills."""
    starts = np.arange(len(heads), dtype=np.int32)
    ends = starts + 1
    _extents(heads, counts, partner, is_mark, starts, ends)
    return starts, ends


@summing_kernel
def _span_views(
    states: ByteRows, state_step: float, roles: IntRows, sentences: IntRows, views: SinglePlanes
) -> None:
    step, units = np.float32(state_step), states.shape[1]
    for row in range(len(roles)):
        view, first, limit = views[row], sentences[row, 0], sentences[row, 1]
        start, end = roles[row, FIRST], roles[row, LAST] + 1
        for role in range(ROLES):
            token = roles[row, role]
            for unit in range(units if token >= 0 else 0):
                view[role, unit] = states[token, unit] * step
        for unit in range(units):
            view[ROLES + 1, unit] = view[ROLES + 3, unit] = -1  # the least that a state can be
        for token in range(first, limit):
            inside = start <= token < end
            mean, most = view[ROLES + 2 * (not inside)], view[ROLES + 1 + 2 * (not inside)]
            share = np.float32(1 / (end - start if inside else limit - first - end + start))
            for unit in range(units):
                value = states[token, unit] * step
                mean[unit] += value * share
                most[unit] = max(most[unit], value)
        for unit in range(units):
            view[ROLES + 4, unit] = view[TOP, unit] * view[GOVERNOR, unit]
            view[ROLES + 5, unit] = view[BEFORE, unit] * view[AFTER, unit]


def span_views(states: NDArray[np.int8], state_step: float, roles: Ints, sentences: Ints) -> Singles:
    """The states in each role, the mean and maximum inside and outside, and two products."""
    views = np.zeros((len(roles), SPAN_VIEWS, states.shape[1]), np.float32)
    _span_views(states, state_step, roles, sentences, views)
    return views.reshape(len(roles), SPAN_VIEWS * states.shape[1])


@summing_kernel
def _forward(
    features: SingleRows,
    weights: SingleRows,
    offsets: Singles,
    output: Singles,
    hidden: Singles,
    scores: Floats,
) -> None:
    for row in range(len(features)):
        for unit in range(len(hidden)):
            hidden[unit] = offsets[unit]
        for feature in range(features.shape[1]):
            value = features[row, feature]
            for unit in range(len(hidden)):
                hidden[unit] += value * weights[feature, unit]
        score = 0.0
        for unit in range(len(hidden)):
            score += max(hidden[unit], 0) * output[unit]
        scores[row] = score


def forward(features: Singles, weights: Singles, offsets: Singles, output: Singles) -> Floats:
    """A perceptron with one hidden layer."""
    scores = np.empty(len(features))
    _forward(features, weights, offsets, output, np.empty(len(offsets), np.float32), scores)
    return scores


@kernel
def _redundancy(
    stems: Ints, bounds: Ints, order: Ints, content_bounds: Ints, pairs: Ints, uses: Floats, last_user: Ints,
    source: Ints, shared: Ints, worth: Floats, repeats: Flags,
) -> None:  # fmt: skip
    """`pairs` numbers each content word with the next, and `source` has the first sentence to use each."""
    for place in range(len(order)):
        sentence = order[place]
        for token in range(bounds[sentence], bounds[sentence + 1]):
            worth[token] = _FADE ** uses[stems[token]]
        for token in range(bounds[sentence], bounds[sentence + 1]):
            if stems[token] > 0 and last_user[stems[token]] != sentence:
                uses[stems[token]] += 1
                last_user[stems[token]] = sentence
        first, limit, most = content_bounds[sentence], content_bounds[sentence + 1] - 1, 0
        for word in range(first, limit):
            earlier = source[pairs[word]]
            if earlier < 0:
                source[pairs[word]] = sentence
            elif earlier != sentence:
                shared[earlier] += 1
                most = max(shared[earlier], most)
        for word in range(first, limit):
            shared[source[pairs[word]]] = 0
        repeats[sentence] = limit - first > 2 and most >= _SAME * (limit - first)


def redundancy(stems: Ints, bounds: Ints, order: Ints) -> tuple[Floats, Flags]:
    """Taking sentences in `order`, best first: each word's remaining worth, and which add nothing."""
    places, kinds = np.flatnonzero(stems > 0), stems.max() + 1
    content = stems[places].astype(np.int64)
    pairs = ints(np.unique(content[:-1] << 32 | content[1:], return_inverse=True)[1])
    worth, repeats = np.ones(len(stems)), np.zeros(len(order), np.bool_)
    _redundancy(
        stems, bounds, order, ints(np.searchsorted(places, bounds)), pairs, np.zeros(kinds),
        np.full(kinds, -1, np.int32), np.full(len(pairs), -1, np.int32), np.zeros(len(order), np.int32),
        worth, repeats,
    )  # fmt: skip
    return worth, repeats


@kernel
def _sweep(
    events: IntRows, variant_levels: Ints, held_bounds: Ints, held: IntRows, link_bounds: Ints,
    links: IntRows, tally: Ints, users: Ints, highest: Ints,
) -> None:  # fmt: skip
    event = 0
    for length in range(len(highest)):
        while event < len(events) and events[event, 0] == length:
            change, variant = events[event, 1], events[event, 2]
            tally[variant_levels[variant]] += change
            for span in range(held_bounds[variant], held_bounds[variant + 1]):
                for sentence in range(held[span, 0], held[span, 1]):
                    users[sentence] += change
                    if users[sentence] != (change > 0):
                        continue
                    for link in range(link_bounds[sentence], link_bounds[sentence + 1]):
                        others, level, is_needed = users[links[link, 0]], links[link, 1], links[link, 2]
                        tally[level] += change * (others == 0) if is_needed else -change * (others > 0)
            event += 1
        for level in range(len(tally)):
            if tally[level]:
                highest[length] = level


def highest_levels(
    events: Ints, count: int, variant_levels: Ints, held_bounds: Ints, held: Ints, link_bounds: Ints,
    links: Ints, top_level: int,
) -> Ints:  # fmt: skip
    """`events` are rows of length, change and variant. `links` are rows of other sentence, level and whether
    that one is the needed one, grouped by sentence."""
    tally, users = np.zeros(top_level + 1, np.int32), np.zeros(len(link_bounds), np.int32)
    highest = np.zeros(count, np.int32)
    _sweep(events, variant_levels, held_bounds, held, link_bounds, links, tally, users, highest)
    return highest
