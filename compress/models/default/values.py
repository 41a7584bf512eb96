"""What each sentence and token is worth to the default model, term by term."""

from dataclasses import dataclass

import numpy as np

from ...document.layout import BlockKind
from ...english.lexicon import FILLERS
from ...numeric.arrays import Flags, Floats, Ints, ints, sigmoid
from .kernels import redundancy
from .reading import Reading
from .weights import Weights

TERMS = (
    *("bigram", "keep_headline", "keep_edited", "word_importance", "sentence_importance", "novelty"),
    *("focus", "cuts", "cohesion", "junk"),
)
BIGRAM, HEADLINE, EDITED, WORD, SENTENCE, NOVELTY, FOCUS, CUTS, COHESION, JUNK = range(len(TERMS))
_TYPICAL_WORDS = 24  # of a sentence
_LABELLED_WORDS, _REPORT_WORDS = 700, 2500
_TOP_SENTENCES, _MOST_RAISED = 3, 2.0
_LIKELY_OUTCOME = 0.2
_OPENING_KEPT = 0.85
_SHARPNESS = 0.7
_LEAST_WORTH = 0.002  # of any word that is not junk
_FOCUS_WORTH = 1.0
_CLUTTER_COST = 0.1  # for each token
_REPEAT_COST = 2.0


@dataclass(frozen=True)
class Values:
    sentences: Floats
    tokens: Floats  # [token, TERMS]
    repeats: Flags  # by sentence
    chances: Floats  # that a short text has the sentence


def _longness(words: int) -> float:
    """From 0 to 1. The labels cover short texts and excerpts; only summaries teach what a report is for."""
    return float(
        np.clip(np.log(max(words, 1) / _LABELLED_WORDS) / np.log(_REPORT_WORDS / _LABELLED_WORDS), 0, 1)
    )


def _summary_worth(logits: Floats, words: Floats) -> Floats:
    """Scaled so that a typical sentence among the document's best is worth 1."""
    density, order = np.exp(_SHARPNESS * (logits - logits.max())), np.argsort(-logits, kind="stable")
    best = order[: np.searchsorted(np.cumsum(words[order]), 3 * words.sum() ** 0.5) + 1]
    worth: Floats = words * density / (np.average(density[best], weights=words[best] + 1e-9) * _TYPICAL_WORDS)
    return worth


def _outcome_worth(chances: Floats) -> Floats:
    """1 for the likeliest, unless even that is unlikely, and little for its rivals."""
    worth: Floats = (chances / max(chances.max(), _LIKELY_OUTCOME)) ** 3
    return worth


def _top_shares(chances: Floats, words: float) -> Floats:
    """Readers ask what share of the main points was kept, however many a document has."""
    usual = _TOP_SENTENCES * max(words / _LABELLED_WORDS, 1)
    shares: Floats = chances * min(usual / (chances.sum() + 0.3), _MOST_RAISED)
    return shares


def _opening_chances(junk: Floats, is_prose: Flags) -> Floats:
    """The chance that each sentence is the first that is neither junk nor a heading."""
    is_real = (1 - junk) * is_prose
    chances: Floats = is_real * np.append(1, np.cumprod(1 - is_real)[:-1])
    return chances


def _anchors(reading: Reading) -> Ints:
    """A word of each sentence that stays for as long as the sentence does, or else its root."""
    size, bounds = reading.parse.size, reading.analysis.sentence_bounds
    starts, ends = reading.stretches.ranges.T
    cuttable = (
        np.cumsum(np.bincount(starts, minlength=size + 1) - np.bincount(ends, minlength=size + 1))[:-1] > 0
    )
    fixed = np.append(np.flatnonzero(reading.is_spoken & ~cuttable), size)
    firsts = fixed[np.searchsorted(fixed, bounds[:-1])]
    return ints(np.where(firsts < bounds[1:], firsts, reading.parse.roots))


def find_values(reading: Reading, weights: Weights, relevance: Floats | None) -> Values:
    notes, parse, analysis = reading.notes, reading.parse, reading.analysis
    tokens, bounds, sentence_of = analysis.tokens, analysis.sentence_bounds, ints(parse.sentence_of)

    def totals(values: Floats | Flags) -> Floats:
        return np.add.reduceat(values, bounds[:-1], dtype=np.float64)

    # A word, however many tokens it has, counts once; punctuation and "um" count for nothing.
    counted, word_of = reading.is_spoken & ~reading.stretches.is_clutter, np.cumsum(tokens.spaced) - 1
    counted[parse.where(FILLERS)] = False
    counts = counted / np.maximum(np.bincount(word_of, counted)[word_of], 1)
    words, junk = totals(counts), sigmoid(notes.score("junk"))
    blocks = reading.passages.blocks[reading.passages.of_sentence]
    kinds = np.array([analysis.document.blocks[at].kind for at in blocks])
    long = _longness(int(tokens.spaced.sum()))
    top = np.minimum(sigmoid(notes.score("top")), 1 - junk)
    worth = (weights.top + weights.surely_top * top**2) * _top_shares(top, words.sum())
    worth += weights.digest * sigmoid(notes.score("digest"))
    worth += (
        (weights.summary + weights.report * long**2)
        * _summary_worth(notes.score("summary").astype(np.float64), words)
        * (1 - junk)
    )
    worth += weights.outcome * long**0.5 * _outcome_worth(sigmoid(notes.score("outcome")))
    worth += _LEAST_WORTH * words * (1 - junk)
    is_prose = (kinds != BlockKind.HEADING) & (kinds != BlockKind.VERBATIM)

    remaining, repeats = redundancy(
        notes.stems, bounds, ints(np.lexsort((-worth / (words + 6), notes.repeats)))
    )
    repeats = (repeats | notes.repeats) & is_prose
    salience = notes.word_importance * counts
    stale = totals(salience * (1 - remaining)) / (totals(salience) + 0.1)
    keep = [sigmoid(analysis.discourse.annotations.signal(name)) for name in ("keep_headline", "keep_edited")]
    shares = np.column_stack(
        [
            weights.keep_headline * keep[0],
            weights.keep_edited * keep[1],
            weights.word_importance * notes.word_importance,
        ]
    )
    shares *= counts[:, None]
    terms, anchors = np.zeros((parse.size, len(TERMS))), _anchors(reading)
    terms[:, HEADLINE : WORD + 1] = (
        shares * (weights.spread * worth / (totals(shares.sum(1)) + 1e-9))[sentence_of, None]
    )
    terms[anchors, SENTENCE] = (1 - weights.spread) * worth
    opening = _opening_chances(junk, is_prose)
    if relevance is None:
        terms[anchors, SENTENCE] += (weights.opening + weights.top_opening * top) * opening
    terms[anchors, NOVELTY] = -weights.novelty * worth * stale - _REPEAT_COST * repeats
    terms[anchors, JUNK] = -weights.junk * junk
    terms[anchors, COHESION] = -weights.sentence - weights.heading * ~is_prose
    # Paid by a paragraph's first sentence, and given back by its last.
    edges = np.diff(np.diff(blocks, prepend=-1, append=blocks[-1] + 1).clip(max=1))
    terms[anchors, COHESION] += weights.unfinished * edges
    terms[reading.stretches.is_clutter, JUNK] -= _CLUTTER_COST
    if relevance is not None:
        terms[:, FOCUS] = _FOCUS_WORTH * relevance * counts
    return Values(worth, terms, repeats, np.maximum(top, _OPENING_KEPT * opening))
