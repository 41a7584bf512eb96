"""The default model's weights, in points of a reader's rating of coherence plus quality."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Weights:
    """These are where tuning starts. A model folder's `tuning.json` has the fitted values."""

    # What a sentence is worth, for each unit of the document network's three measures of importance.
    top: float = 1.5
    digest: float = 0.25
    summary: float = 0.3
    report: float = 3.0  # more for `summary` in a long document
    opening: float = 0.9  # more for the first sentence that is not junk
    novelty: float = 0.4  # the share that it loses if a better sentence has all its words
    # How that worth is shared among its words. The rest goes with the sentence, however short.
    spread: float = 0.9
    keep_headline: float = 0.6
    keep_edited: float = 0.6
    word_importance: float = 1.2
    # What it costs to keep a sentence at all, so that a few full ones beat many scraps; and more for some.
    sentence: float = 0.2
    heading: float = 0.55
    junk: float = 1.5
    # Costs between sentences.
    need: float = 1.5
    promise: float = 2.5  # a need of a later sentence
    misleading: float = 2.0
    name: float = 2.5
    jump: float = 0.5
    section: float = 0.45  # more for a jump into any section but the first
    # Costs of a cut inside a sentence.
    cut: float = 0.03
    risk: float = 1.5
    central: float = 0.3  # as a share of the sentence's worth
    bigram: float = 0.005
