"""What the weights and the user's options make of a reading: values, needs, limits and the costs of cuts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...numeric.arrays import Flags, Floats, ints, owners, sigmoid
from ...options import Options
from ..terms import required_tokens
from .networks import VERDICTS
from .reading import Reading
from .sentences.needs import Needs, find_needs
from .sentences.structure import structural_needs
from .sentences.topics import pointing_back, unrelated_chances
from .values import Values, find_values
from .weights import Weights

# Without `max_risk`: the most for a cut inside a sentence, for a dropped sentence that a kept one may need,
# and for one without which a kept one may mislead.
CUT_LIMIT, NEED_LIMIT, MISLEADING_LIMIT = 0.2, 0.6, 0.2
_SURE_NEED = 0.75  # the sum of its risks
_LEAST_HANG = 0.12  # a lesser chance is not worth a link's room in the search
_TERM_LIMIT = 0.25  # for the needs of a sentence that holds a term to keep


@dataclass(frozen=True)
class Scoring:
    reading: Reading
    options: Options
    weights: Weights
    relevance: Floats | None = None  # to the focus, by token

    @cached_property
    def is_hard(self) -> Flags:
        """By need."""
        needs = self.needs
        if self.options.max_risk is not None:
            return np.isinf(needs.costs) | (needs.risks > self.options.max_risk)
        # A sentence that surely needs something gets the likeliest thing, though none is sure by itself.
        count = len(self.reading.notes.scores)
        likeliest = np.zeros(count)
        np.maximum.at(likeliest, needs.sources, needs.risks)
        surely_needs = np.bincount(needs.sources, needs.risks, count) > _SURE_NEED
        is_likeliest = surely_needs[needs.sources] & (needs.risks == likeliest[needs.sources])
        is_hard: Flags = (
            is_likeliest
            | np.isinf(needs.costs)
            | (needs.risks > NEED_LIMIT)
            | (needs.misleading > MISLEADING_LIMIT)
        )
        return is_hard

    @cached_property
    def stray_costs(self) -> Floats:
        """By sentence, for keeping it without the one before."""
        notes, weights = self.reading.notes, self.weights
        unrelated = unrelated_chances(notes.stems, self.reading.analysis.sentence_bounds, self.values.chances)
        costs = weights.stray * sigmoid(notes.score("strays")) ** 2 + weights.unrelated * unrelated
        costs[pointing_back(self.reading.parse)] += weights.pointer
        return costs

    @cached_property
    def hang_costs(self) -> Floats:
        """By sentence, for keeping it without the next."""
        chances = sigmoid(self.reading.notes.score("hangs"))
        return np.where(chances >= _LEAST_HANG, self.weights.hang * chances, 0)

    @cached_property
    def values(self) -> Values:
        return find_values(self.reading, self.weights, self.relevance)

    @cached_property
    def needs(self) -> Needs:
        return find_needs(self.reading.parse, self.reading.notes, self.weights)

    @cached_property
    def is_junk(self) -> Flags:
        """By passage."""
        return np.minimum.reduceat(self.reading.notes.score("junk"), self.reading.passages.sentences[:-1]) > 0

    @cached_property
    def structure(self) -> list[tuple[int, int]]:
        return list(dict.fromkeys(structural_needs(self.reading.parse, self.reading.passages, self.is_junk)))

    @cached_property
    def required(self) -> tuple[Flags, tuple[str, ...]]:
        analysis, needs = self.reading.analysis, self.needs
        merit = self.values.sentences - np.bincount(
            needs.sources, needs.costs.clip(max=1), len(self.values.sentences)
        )
        merit -= sigmoid(self.reading.notes.score("junk")) + self.values.repeats
        by_token = merit[owners(analysis.sentence_bounds)]
        return required_tokens(analysis.document.text, analysis.tokens, self.options.keep, by_token)

    @cached_property
    def certain_sentences(self) -> Flags:
        """Those that hold a term to keep, and all that they need in turn."""
        needs, bounds = self.needs, self.reading.analysis.sentence_bounds
        certain: Flags = np.logical_or.reduceat(self.required[0], bounds[:-1])
        own = certain[needs.sources] & ((needs.risks >= _TERM_LIMIT) | (needs.risks == 0))
        while not certain[wanted := needs.targets[own | (certain[needs.sources] & self.is_hard)]].all():
            certain[wanted] = True
        return certain

    @cached_property
    def certain(self) -> frozenset[int]:
        passages = self.reading.passages
        return frozenset(passages.of_sentence[self.certain_sentences].tolist() if len(passages) > 1 else [0])

    @cached_property
    def connectives(self) -> dict[int, int]:
        """For each passage after the first that opens with one, its token."""
        firsts, found = self.reading.passages.sentences[1:-1].tolist(), self.reading.stretches.connectives
        return {
            passage: found[sentence].start for passage, sentence in enumerate(firsts, 1) if sentence in found
        }

    @cached_property
    def cut_costs(self) -> Floats:
        """By stretch; infinite for one that may not be made."""
        reading, weights = self.reading, self.weights
        starts, ends = reading.stretches.ranges.T
        worth = self.values.sentences[ints(reading.parse.sentence_of)[starts]]
        central = reading.verdicts[:, VERDICTS.index("central")]
        costs = (
            weights.cut
            + weights.risk * reading.risks
            + (weights.central + weights.central_share * worth) * central
        )
        is_held = np.isinf(self.needs.antecedents)
        sums, held = (
            np.append(0, np.cumsum(values))
            for values in (np.where(is_held, 0, self.needs.antecedents), is_held)
        )
        limit = CUT_LIMIT if self.options.max_risk is None else self.options.max_risk
        return np.where(
            (reading.risks > limit) | (held[ends] > held[starts]), np.inf, costs + sums[ends] - sums[starts]
        )
