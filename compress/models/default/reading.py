"""What the default model works out from an analysis before it scores anything."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...numeric.arrays import Floats, Ints, ints, sigmoid
from ...parsing.analysis import Analysis
from ..bigram import BOUNDARY
from ..bundle import Bundle
from .cuts.parse import Parse
from .cuts.permitted import Permitted, find_cuts
from .features import Features, Vocabulary


@dataclass(frozen=True)
class Reading:
    analysis: Analysis
    bundle: Bundle

    @cached_property
    def parse(self) -> Parse:
        return Parse(self.analysis)

    @cached_property
    def numbers(self) -> Ints:
        """In the bigram model, with the boundary last, where NONE indexes it."""
        return ints(np.append(self.bundle.bigram.numbers(self.parse.words), BOUNDARY))

    @cached_property
    def keep(self) -> tuple[Floats, Floats]:
        """The chance that a headline writer, and an editor, would keep each token."""
        annotations = self.analysis.discourse.annotations
        return sigmoid(annotations.signal("keep_headline")), sigmoid(annotations.signal("keep_edited"))

    def association(self, before: Ints, after: Ints) -> Floats:
        bigram, words = self.bundle.bigram, self.numbers[after]
        return bigram.log_probs(self.numbers[before], words) - bigram.frequencies[words]

    @cached_property
    def permitted(self) -> Permitted:
        syntax, functions = self.analysis.syntax, self.analysis.labels["function"]
        cases = ints(np.flatnonzero(syntax.functions == functions.index("case")))
        adjectives = ints(np.flatnonzero(syntax.functions == functions.index("amod")))
        association = np.zeros(self.parse.size)
        association[cases] = self.association(syntax.heads[syntax.heads[cases]], cases)
        association[adjectives] = self.association(adjectives, adjectives + 1)
        return find_cuts(self.parse, self.keep, association)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary.of(self.parse.words, self.numbers[:-1], self.bundle.bigram)

    @cached_property
    def features(self) -> Features:
        return Features(self.parse, self.permitted.passages, self.vocabulary)
