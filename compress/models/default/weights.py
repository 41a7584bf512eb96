"""The default model's weights, in points of a reader's rating of coherence plus quality."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Weights:
    """As blind reading set them. A model folder's `tuning.json` has its own."""

    # What a sentence is worth, for each unit of the document network's three measures of importance.
    top: float = 1.15
    surely_top: float = 1.2  # more for `top`, by the square of its chance
    digest: float = 0.03
    summary: float = 0.36
    report: float = 1.1  # more for `summary` in a long document
    outcome: float = 5.0  # of the sentence that says what a long document decided or found
    opening: float = 0.25  # more for the first sentence that is not junk
    top_opening: float = 0.8  # and more again, if that is a top sentence
    novelty: float = 0.25  # the share that it loses if a better sentence has all its words
    # How that worth is shared among its words. The rest goes with the sentence, however short.
    spread: float = 0.9
    keep_headline: float = 0.6
    keep_edited: float = 0.6
    word_importance: float = 1.2
    # What it costs to keep a sentence at all, so that a few full ones beat many scraps; and more for some.
    sentence: float = 0.1
    heading: float = 0.45
    junk: float = 1.0
    # Costs between sentences.
    need: float = 0.95
    promise: float = 1.3  # a need of a later sentence
    misleading: float = 2.0
    name: float = 2.5
    jump: float = 0.03
    far: float = 0.38  # more for a jump to a sentence well into the document
    stray: float = 1.6  # more by the square of how stray it then reads
    unrelated: float = 0.4  # more if it shares no word with what is likely to be kept before it
    pointer: float = 0.3  # more if it opens with a word such as "these"
    hang: float = 1.2  # of a jump from one that leaves the reader waiting
    unfinished: float = 0.12  # for a paragraph that is begun and not ended
    list_end: float = 0.25  # for an item without the next
    section: float = 0.03  # more for a jump into any section but the first
    # Costs of a cut inside a sentence.
    cut: float = 0.06
    risk: float = 1.3
    central: float = 0.7
    central_share: float = 0.1  # more, as a share of the sentence's worth
    bigram: float = 0.005
