"""What the default model works out from an analysis before any weight comes in."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...document.render import Renderer
from ...numeric.arrays import Flags, Floats, Ints
from ...parsing.analysis import Analysis
from ..bundle import Bundle
from .cuts.evidence import gather_evidence, word_numbers
from .cuts.stretches import Stretches, find_stretches, only_clutter
from .networks import VERDICTS
from .notes import Notes
from .parse import Parse
from .passages import Passages, find_passages

LEAST_RISK = 0.01  # risks are in hundredths, and no cut is quite without one


@dataclass(frozen=True)
class Reading:
    analysis: Analysis
    bundle: Bundle
    gap_mark: str | None = None

    @cached_property
    def notes(self) -> Notes:
        return Notes(**self.analysis.discourse.notes)

    @cached_property
    def parse(self) -> Parse:
        return Parse(self.analysis)

    @cached_property
    def passages(self) -> Passages:
        return find_passages(self.analysis)

    @cached_property
    def renderer(self) -> Renderer:
        analysis, passages = self.analysis, self.passages
        labels = sorted(passages.labels.values())
        return Renderer(
            analysis.document,
            analysis.tokens,
            analysis.marks,
            analysis.sentence_bounds,
            passages.bounds,
            labels,
            self.gap_mark,
        )

    @cached_property
    def is_spoken(self) -> Flags:
        """The words, less the labels that introduce others."""
        spoken = self.analysis.tokens.is_word.copy()
        for sentence, end in self.passages.labels.items():
            if end < self.parse.sentence_range(end - 1).stop:
                spoken[self.parse.sentence_bounds[sentence] : end] = False
        return spoken

    @cached_property
    def numbers(self) -> Ints:
        return word_numbers(self.parse, self.bundle.bigram)

    @cached_property
    def stretches(self) -> Stretches:
        return find_stretches(self.parse, self.passages, self.renderer)

    def judge(self, ranges: Ints) -> Floats:
        networks = self.bundle.networks
        evidence = gather_evidence(
            self.parse, ranges, self.bundle.bigram, networks.labels["function"], self.numbers
        )
        return networks.judge(self.notes.states, evidence)

    @cached_property
    def verdicts(self) -> Floats:
        """[stretch, VERDICTS]. A citation or a dateline alone is dispensable."""
        ranges = self.stretches.ranges
        verdicts = self.judge(ranges)
        verdicts[only_clutter(self.parse, ranges, self.stretches.is_clutter)] = np.eye(len(VERDICTS))[0]
        return verdicts

    @cached_property
    def risks(self) -> Floats:
        """By stretch."""
        unsafe: Floats = self.verdicts[:, VERDICTS.index("broken") :].sum(1)
        return np.maximum(unsafe.round(2), LEAST_RISK)
