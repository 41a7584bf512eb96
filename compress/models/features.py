"""What the importance model knows of each word, discourse unit and sentence."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..analysis import Analysis
from ..arrays import Flags, Floats, Ints, Singles, ints, owners, sigmoid
from ..cuts.parse import Parse
from ..cuts.passages import Kind, Passages
from ..text.stems import content_stem
from .bigram import Bigram

DISCOURSE_FEATURES = 8  # the last columns of both tables
_RELATIONS = ("elaboration", "context", "attribution")
_FIRST_PERSON = frozenset(("i", "we", "you", "my", "our", "your", "me"))


@dataclass(frozen=True)
class Vocabulary:
    """A document's content words."""

    stems: Ints  # by token; 0 for any other token
    rarity: Floats  # by token, from 0 to 1
    names: dict[str, int]

    @staticmethod
    def of(lower: list[str], numbers: Ints, bigram: Bigram) -> "Vocabulary":
        names = {"": 0}
        stems = ints([names.setdefault(stem, len(names)) for stem in map(content_stem, lower)])
        surprise = np.where(numbers == 1, 13, -bigram.frequencies[numbers].astype(np.float64))
        return Vocabulary(stems, np.clip((surprise - 4) / 9, 0, 1) * (stems > 0), names)


def _discourse_columns(analysis: Analysis, across_sentences: bool) -> Floats:
    """For each EDU, its place among the satellites above the sentence, or among those within it."""
    opens = [*analysis.discourse.segments.opens_sentence.tolist(), True]
    nodes = analysis.discourse_nodes
    size = len(opens) - 1
    columns = np.zeros((size, DISCOURSE_FEATURES))
    paths: list[
        tuple[int, int, int, float, str]
    ] = []  # satellites, lists, depth, share led, nearest relation
    for node in nodes:
        satellites, lists, depth, led, relation = (
            paths[node.parent] if node.parent >= 0 else (0, 0, 0, 1.0, "")
        )
        if (opens[node.start] and opens[node.end]) == across_sentences:
            depth += 1
            if not node.nucleus:
                satellites, led, relation = satellites + 1, (node.end - node.start) / size, node.relation
            elif node.relation != "span" and node.start > nodes[node.parent].start:
                lists, led = lists + 1, (node.end - node.start) / size
        paths.append((satellites, lists, depth, led, relation))
        if node.end - node.start == 1:
            columns[node.start] = (
                satellites,
                lists,
                depth,
                led * size - 1,
                led,
                *map(relation.startswith, _RELATIONS),
            )
    columns[:, :4] = np.log1p(columns[:, :4].clip(0, 60))
    return columns


class Features:
    def __init__(self, parse: Parse, passages: Passages, vocabulary: Vocabulary) -> None:
        self._parse, self._analysis, self._vocabulary = parse, parse.analysis, vocabulary
        self._bounds = parse.analysis.sentence_bounds
        self.sentence_of = owners(self._bounds)
        self._kinds = np.array(passages.sentence_kinds)

    def _mean(self, values: Floats | Flags | Singles, weights: Floats | None = None) -> Floats:
        weights = self._analysis.tokens.is_word.astype(np.float64) if weights is None else weights
        means: Floats = np.add.reduceat(values * weights, self._bounds[:-1]) / (
            np.add.reduceat(weights, self._bounds[:-1]) + 0.5
        )
        return means

    @cached_property
    def originals(self) -> Ints:
        """For each sentence, the first that has the same words."""
        words, edges = self._parse.words, self._parse.sentence_bounds
        first: dict[tuple[str, ...], int] = {}
        keys = (tuple(filter(str.isalnum, words[a:b])) for a, b in zip(edges, edges[1:], strict=False))
        return ints([first.setdefault(key, index) for index, key in enumerate(keys)])

    @cached_property
    def repeats(self) -> Flags:
        return self.originals < np.arange(len(self.originals))

    @cached_property
    def _usage(self) -> dict[str, Floats]:
        """How each token's stem, and the pair that it starts, recur through the document."""
        stems, sentence_of = self._vocabulary.stems, self.sentence_of
        counted, content = ~self.repeats[sentence_of], stems > 0
        _, firsts, numbers = np.unique(stems, return_index=True, return_inverse=True)
        counts = np.bincount(numbers, counted)[numbers] * content
        places = np.flatnonzero(content)
        _, pair_numbers = np.unique(
            stems[places[:-1]].astype(np.int64) << 32 | stems[places[1:]], return_inverse=True
        )
        pair_counts = np.zeros(len(stems))
        pair_counts[places[:-1]] = np.bincount(pair_numbers, counted[places[:-1]])[pair_numbers]
        # Counts are scaled to a document of ordinary length, so that long ones stay in range.
        scale = min(1.0, (1000 / len(stems)) ** 0.7)
        is_first = (firsts[numbers] == np.arange(len(stems))) & content
        recurrence = np.log1p(np.maximum(counts - 1, 0) * scale)
        return {
            "recurrence": recurrence,
            "pair_recurrence": np.log1p(np.maximum(pair_counts - 1, 0) * scale),
            "first_mention": is_first.astype(np.float64),
            "introduces": is_first * recurrence,
            "earliness": content / np.sqrt(1 + firsts[numbers] / 20),
            "in_opening": (content & (firsts[numbers] < 40) & (counts > 1)).astype(np.float64),
        }

    @cached_property
    def _signals(self) -> dict[str, Floats]:
        annotations, parse = self._analysis.discourse.annotations, self._parse
        signals = {
            name: sigmoid(annotations.signal(name))
            for name in ("keep_headline", "keep_edited", "refers_back")
        }
        signals["quoted"] = (parse.quoted > 5).astype(np.float64)
        for tags in (("NNP", "NNPS"), ("CD",), ("PRP", "PRP$"), ("VBD",)):
            signals[tags[0]] = np.isin(self._analysis.labels["tag"], tags)[annotations.tags].astype(
                np.float64
            )
        return signals

    def words(self) -> Singles:
        rarity, discourse = self._vocabulary.rarity, self._analysis.discourse
        columns = [
            rarity,
            rarity > 0,
            *self._usage.values(),
            self._usage["recurrence"] * rarity,
            *self._signals.values(),
        ]
        columns += [
            discourse.annotations.salience[:, 0],
            np.log1p(np.arange(len(rarity)) - self._bounds[self.sentence_of]),
        ]
        within = _discourse_columns(self._analysis, False)[owners(discourse.segments.edu_bounds)]
        return np.column_stack([*columns, within]).astype(np.float32)

    def sentences(self) -> Singles:
        analysis, rarity, bounds = self._analysis, self._vocabulary.rarity, self._bounds
        starts, size = bounds[:-1], int(bounds[-1])
        prose = self._kinds == Kind.SENTENCE
        rank = np.cumsum(prose) - prose
        central = self._mean(self._usage["recurrence"], rarity)
        relative = [central, *(self._mean(values, rarity) for values in list(self._usage.values())[1:])]
        relative += [self._mean(probe) for probe in analysis.discourse.annotations.salience.T]
        relative.append(np.log(np.diff(bounds).clip(1, 80)))
        columns = [*relative, *((values - values.mean()) / (values.std() + 0.05) for values in relative)]
        columns += [self._mean(values) for values in (rarity, *self._signals.values())]
        columns += [self._kinds == kind for kind in (Kind.HEADING, Kind.ITEM, Kind.FRAGMENT)]
        words = self._parse.words
        columns += [
            self._mean(np.array([word in _FIRST_PERSON for word in words])),
            np.array([words[end - 1] == "?" for end in bounds[1:].tolist()]),
            np.isin(starts, analysis.tokens.block_bounds),
            rank == 0,
            1 / (1 + rank),
            np.log1p(starts.clip(0, 1500) / 30),
            starts / size,
            np.full(len(starts), np.log(min(max(size, 100), 1500) / 500)),
            np.append(central[1:], 0),
        ]
        across = _discourse_columns(analysis, True)[analysis.discourse.segments.opens_sentence]
        return np.column_stack([*columns, across]).astype(np.float32)
