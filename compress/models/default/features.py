"""What the importance perceptrons know of each word and sentence. Stored folders fix these columns."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...document.layout import BlockKind, Document
from ...document.marks import BRACKETS
from ...english.lexicon import FIRST_PERSON
from ...english.stems import content_stem
from ...numeric.arrays import Flags, Floats, Ints, Singles, ints, owners
from ...parsing.analysis import Discourse
from ..bigram import Bigram
from .parse import FINITE

DISCOURSE_FEATURES = 8  # the last columns of both tables
_RELATIONS = {"elaboration": 1, "context": 2, "attribution": 3}


@dataclass(frozen=True)
class Vocabulary:
    """A document's content words."""

    stems: Ints  # by token; 0 for any other token
    rarity: Floats  # by token, from 0 to 1

    @staticmethod
    def of(lower: list[str], numbers: Ints, bigram: Bigram) -> "Vocabulary":
        names = {"": 0}
        by_word = {word: names.setdefault(content_stem(word), len(names)) for word in dict.fromkeys(lower)}
        stems = ints([by_word[word] for word in lower])
        surprise = np.where(numbers == 1, 13, -bigram.frequencies[numbers].astype(np.float64))
        return Vocabulary(stems, np.clip((surprise - 4) / 9, 0, 1) * (stems > 0))


def _discourse_columns(discourse: Discourse) -> Floats:
    """Each EDU's place among the satellites within its sentence, at [0], and above it, at [1]."""
    opens = [*discourse.segments.opens_sentence.tolist(), True]
    nodes, size = discourse.nodes, len(opens) - 1
    # Satellites and later list members on the path, its depth, and the nearest one's EDUs and relation.
    top = (0, 0, 0, size, 0)
    paths: list[list[tuple[int, int, int, int, int]]] = []
    flat: list[int] = []
    for parent, start, end, nucleus, relation in nodes:
        both, across = list(paths[parent]) if parent >= 0 else [top, top], opens[start] and opens[end]
        satellites, lists, depth, led, kind = both[across]
        if not nucleus:
            satellites, led, kind = satellites + 1, end - start, _RELATIONS.get(relation.partition("-")[0], 0)
        elif relation != "span" and start > nodes[parent].start:
            lists, led = lists + 1, end - start
        both[across] = (satellites, lists, depth + 1, led, kind)
        paths.append(both)
        if end - start == 1:
            flat += both[0] + both[1]
    leaves = np.array(flat).reshape(size, 2, -1)
    counts, led, kinds = leaves[..., :4] - [0, 0, 0, 1], leaves[..., 3:4] / size, leaves[..., 4:] == [1, 2, 3]
    return np.concatenate([np.log1p(counts.clip(0, 60)), led, kinds], -1).swapaxes(0, 1)


class Features:
    def __init__(self, document: Document, discourse: Discourse, tags: list[str], bigram: Bigram) -> None:
        tokens = discourse.tokens
        self.document, self.discourse, self._tags = document, discourse, tags
        self.vocabulary = Vocabulary.of(tokens.lower, bigram.numbers(tokens.lower), bigram)
        self._bounds = discourse.segments.sentence_bounds
        self._discourse = _discourse_columns(discourse)
        self._is_word = tokens.is_word.astype(np.float64)
        self.sentence_of = owners(self._bounds)
        self.blocks = np.searchsorted(tokens.block_bounds, self._bounds[:-1], "right") - 1

    def tagged(self, tags: Collection[str]) -> Flags:
        return np.array([tag in tags for tag in self._tags])[self.discourse.annotations.tags]

    def in_block(self, kind: BlockKind) -> Flags:
        """By sentence."""
        return np.array([block.kind is kind for block in self.document.blocks])[self.blocks]

    @cached_property
    def has_clause(self) -> Flags:
        return np.logical_or.reduceat(self.tagged(FINITE | {"VB"}), self._bounds[:-1])

    @property
    def place_in_tree(self) -> Floats:
        """By sentence."""
        return self._discourse[1, self.discourse.segments.opens_sentence]

    @cached_property
    def quoted(self) -> Flags:
        """Within a quotation that is longer than a term."""
        sizes, partner = np.zeros(len(self.sentence_of), np.int32), self.discourse.marks.partner
        for opener in np.flatnonzero(partner > np.arange(len(partner))).tolist():
            if self.discourse.tokens.forms[opener] not in BRACKETS:
                sizes[opener + 1 : partner[opener]] = partner[opener] - opener - 1
        return sizes > 5

    def mean(self, values: Floats | Flags | Singles, weights: Floats | None = None) -> Floats:
        """By sentence, along the last axis."""
        weights = self._is_word if weights is None else weights
        means: Floats = np.add.reduceat(values * weights, self._bounds[:-1], -1) / (
            np.add.reduceat(weights, self._bounds[:-1]) + 0.5
        )
        return means

    @cached_property
    def originals(self) -> Ints:
        """For each sentence, the first that has the same words."""
        words, edges = self.discourse.tokens.lower, self._bounds.tolist()
        first: dict[tuple[str, ...], int] = {}
        keys = (tuple(filter(str.isalnum, words[a:b])) for a, b in zip(edges, edges[1:], strict=False))
        return ints([first.setdefault(key, index) for index, key in enumerate(keys)])

    @cached_property
    def repeats(self) -> Flags:
        return self.originals < np.arange(len(self.originals))

    @cached_property
    def usage(self) -> dict[str, Floats]:
        """How each token's stem, and the pair that it starts, recur through the document."""
        stems, sentence_of = self.vocabulary.stems, self.sentence_of
        counted, content = ~self.repeats[sentence_of], stems > 0
        # Stems are numbered as they first appear.
        firsts = np.searchsorted(np.maximum.accumulate(stems), stems)
        counts = np.bincount(stems, counted)[stems] * content
        places = np.flatnonzero(content)
        _, pair_numbers = np.unique(
            stems[places[:-1]].astype(np.int64) << 32 | stems[places[1:]], return_inverse=True
        )
        pair_counts = np.zeros(len(stems))
        pair_counts[places[:-1]] = np.bincount(pair_numbers, counted[places[:-1]])[pair_numbers]
        # Counts are scaled to a document of ordinary length, so that long ones stay in range.
        scale = min(1.0, (1000 / len(stems)) ** 0.7)
        is_first = (firsts == np.arange(len(stems))) & content
        recurrence = np.log1p(np.maximum(counts - 1, 0) * scale)
        return {
            "recurrence": recurrence,
            "pair_recurrence": np.log1p(np.maximum(pair_counts - 1, 0) * scale),
            "first_mention": is_first.astype(np.float64),
            "introduces": is_first * recurrence,
            "earliness": content / np.sqrt(1 + firsts / 20),
            "in_opening": (content & (firsts < 40) & (counts > 1)).astype(np.float64),
        }

    @cached_property
    def _signals(self) -> dict[str, Floats]:
        annotations = self.discourse.annotations
        signals = {name: annotations.chance(name) for name in ("keep_headline", "keep_edited", "refers_back")}
        signals["quoted"] = self.quoted.astype(np.float64)
        for tags in (("NNP", "NNPS"), ("CD",), ("PRP", "PRP$"), ("VBD",)):
            signals[tags[0]] = self.tagged(tags).astype(np.float64)
        return signals

    def words(self) -> Singles:
        rarity, discourse = self.vocabulary.rarity, self.discourse
        columns = [
            rarity,
            rarity > 0,
            *self.usage.values(),
            self.usage["recurrence"] * rarity,
            *self._signals.values(),
        ]
        columns += [
            discourse.annotations.salience[:, 0],
            np.log1p(np.arange(len(rarity)) - self._bounds[self.sentence_of]),
        ]
        within = self._discourse[0, owners(discourse.segments.edu_bounds)]
        return np.array([*columns, *within.T], np.float32).T.copy()

    def sentences(self) -> Singles:
        """Only a model folder of format 1 reads these."""
        discourse, rarity, bounds = self.discourse, self.vocabulary.rarity, self._bounds
        starts, size = bounds[:-1], int(bounds[-1])
        paragraphs = self.in_block(BlockKind.PARAGRAPH)
        prose = paragraphs & self.has_clause
        rank: Ints = np.cumsum(prose) - prose
        central = self.mean(self.usage["recurrence"], rarity)
        relative = [central, *(self.mean(values, rarity) for values in list(self.usage.values())[1:])]
        relative += [self.mean(probe) for probe in discourse.annotations.salience.T]
        relative.append(np.log(np.diff(bounds).clip(1, 80)))
        columns = [*relative, *((values - values.mean()) / (values.std() + 0.05) for values in relative)]
        columns += [self.mean(values) for values in (rarity, *self._signals.values())]
        columns += [self.in_block(BlockKind.HEADING), self.in_block(BlockKind.ITEM), paragraphs & ~prose]
        words = discourse.tokens.lower
        columns += [
            self.mean(np.array([word in FIRST_PERSON for word in words])),
            np.array([words[end - 1] == "?" for end in bounds[1:].tolist()]),
            np.isin(starts, discourse.tokens.block_bounds),
            rank == 0,
            1 / (1 + rank),
            np.log1p(starts.clip(0, 1500) / 30),
            starts / size,
            np.full(len(starts), np.log(min(max(size, 100), 1500) / 500)),
            np.append(central[1:], 0),
        ]
        return np.column_stack([*columns, self.place_in_tree]).astype(np.float32)
