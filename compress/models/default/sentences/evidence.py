"""What the document network is told of each token, sentence and pair of sentences, without syntax."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ....document.layout import BlockKind
from ....numeric.arrays import Flags, Floats, Ints, Singles, ints
from ..features import Features
from ..inputs import Labels
from .kernels import find_introducers, find_mentions, overlaps
from .names import ShortForm, short_forms

_STEPS = np.array([-5, -4, -3, -2, -1, 1, 2])  # to the neighbours that any sentence may need
_LONG = 1500  # tokens; longer documents look alike to the network


@dataclass(frozen=True)
class DocumentEvidence:
    bounds: Ints
    headings: Ints  # the heading above each sentence, or -1
    tokens: Singles
    sentences: Singles
    pairs: Ints  # rows of a sentence and one that it may need, in order
    pair_columns: Singles


def find_short_forms(features: Features, labels: Labels) -> list[ShortForm]:
    is_person = np.array([name == "person" for name in labels["entity"]])[
        features.discourse.annotations.entities
    ]
    return short_forms(features.discourse, features.tagged(("NNP",)), is_person)


def _nuclei(features: Features) -> Ints:
    """The sentence that each one attaches to in the discourse tree, or -1."""
    tree, opens = features.discourse.tree, features.discourse.segments.opens_sentence
    sentence_of, governors = (np.cumsum(opens) - 1).tolist(), [-1] * int(opens.sum())
    heads: dict[tuple[int, int], int] = {}
    for (start, split, end), label in zip(reversed(tree.splits.tolist()), reversed(tree.labels), strict=True):
        left, right = (
            heads.pop((start, split), sentence_of[start]),
            heads.pop((split, end), sentence_of[split]),
        )
        heads[start, end], other = (left, right) if label[0] == "N" else (right, left)
        if left != right:
            governors[other] = heads[start, end]
    return ints(governors)


def _latest(flags: Flags) -> Ints:
    """For each place, the last earlier one that is flagged, or -1."""
    return ints(np.append(-1, np.maximum.accumulate(np.where(flags, np.arange(len(flags)), -1))[:-1]))


def _table(columns: Sequence[ArrayLike]) -> Singles:
    return np.array(columns, np.float32).T.copy()


def _sentence_columns(features: Features, headings: Ints, short: Floats) -> Singles:
    tokens, bounds = features.discourse.tokens, features.discourse.segments.sentence_bounds
    starts, size, number = bounds[:-1], len(tokens), np.arange(len(bounds) - 1)
    rarity, blocks = features.vocabulary.rarity, features.blocks
    prose = features.in_block(BlockKind.PARAGRAPH) & features.has_clause
    rank: Ints = np.cumsum(prose) - prose
    usage = features.mean(np.array(list(features.usage.values())), rarity)
    relative = np.vstack([usage, np.log(np.diff(bounds).clip(1, 80)) / 2])
    last = np.array([tokens.forms[end - 1][-1] for end in bounds[1:].tolist()])
    columns = [
        *relative,
        *(relative - relative.mean(1, keepdims=True)) / (2 * relative.std(1, keepdims=True) + 0.1),
        *(features.in_block(kind) for kind in BlockKind),
        *(last == mark for mark in ".?:"),
        tokens.is_word[bounds[1:] - 1],
        features.has_clause,
        features.repeats,
        np.log(np.bincount(features.originals)[features.originals].clip(1, 8)),
        np.diff(blocks, prepend=-1) > 0,
        np.diff(blocks, append=blocks[-1] + 1) > 0,
        np.log(np.bincount(blocks)[blocks].clip(1, 12)) / 2,
        number == 0,
        prose & (rank == 0),
        1 / (1 + rank),
        1 / (len(number) - number),
        (headings >= 0) / (number - headings),
        np.log1p(starts.clip(0, _LONG) / 30) / 2,
        np.log1p((size - bounds[1:]).clip(0, _LONG) / 30) / 2,
        starts / size,
        np.full(len(starts), np.log(min(max(size, 100), 4 * _LONG) / 600)),
        np.log1p(np.add.reduceat(short, starts)),
    ]
    return _table([*columns, *features.place_in_tree.T / 2])


def gather_evidence(features: Features, shortened: list[ShortForm]) -> DocumentEvidence:
    discourse, vocabulary, sentence_of = features.discourse, features.vocabulary, features.sentence_of
    bounds, blocks = discourse.segments.sentence_bounds, features.blocks
    count, mentions = len(blocks), find_mentions(vocabulary.stems, sentence_of)
    refers = discourse.annotations.chance("refers_back")
    short = np.zeros(len(sentence_of))
    short[[form.token for form in shortened]] = 1
    was_seen = mentions[:, 1] >= 0
    token_columns = [
        vocabulary.rarity,
        *features.usage.values(),
        was_seen,
        was_seen / np.maximum(sentence_of - mentions[:, 1], 1),
        was_seen / (1 + np.maximum(mentions[:, 0], 0)),
        short,
        features.quoted,
        1 / (1 + np.arange(len(short)) - bounds[sentence_of]),
    ]

    headings, nuclei = _latest(features.in_block(BlockKind.HEADING)), _nuclei(features)
    number = np.arange(count)
    openers = np.searchsorted(blocks, blocks)
    introducers = find_introducers(bounds, ints(mentions[:, 0]), vocabulary.rarity * (0.3 + refers))
    targets = np.column_stack([number[:, None] + _STEPS, introducers, headings, nuclei, openers])
    is_pair = (targets >= 0) & (targets < count) & (targets != number[:, None])
    named = {
        int(sentence_of[form.token]) * count + int(sentence_of[form.introductions[0][-1]])
        for form in shortened
    }
    keys = named.union((number[:, None] * count + targets)[is_pair].tolist())
    ordered = sorted(key for key in keys if key // count != key % count)
    pairs = ints(np.stack(np.divmod(np.array(ordered, np.int64), count), 1))
    sources, targets = pairs.T
    distances = targets - sources
    weights = np.column_stack([vocabulary.rarity, refers])
    pair_columns: list[ArrayLike] = [
        *(distances == _STEPS[:, None]),
        np.log(np.abs(distances).clip(1, 60)) / 2,
        distances > 0,
        blocks[sources] == blocks[targets],
        np.abs(blocks[sources] - blocks[targets]) == 1,
        headings[sources] == headings[targets],
        headings[sources] == targets,
        openers[sources] == targets,
        *(targets == introducers[sources].T),
        [key in named for key in ordered],
        *np.log1p(overlaps(pairs, bounds, vocabulary.stems, mentions, weights)).T,
        nuclei[sources] == targets,
        nuclei[targets] == sources,
    ]
    return DocumentEvidence(
        bounds,
        headings,
        _table(token_columns),
        _sentence_columns(features, headings, short),
        pairs,
        _table(pair_columns),
    )
