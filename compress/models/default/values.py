"""What each token is worth to the default model, term by term."""

import numpy as np

from ...english.lexicon import FILLERS
from ...numeric.arrays import Flags, Floats, ints, owners, sigmoid
from ...options import Options
from .cuts.clutter import run_in_captions
from .cuts.passages import Kind
from .focus import relevance
from .importance import redundancy
from .reading import Reading

TERMS = (
    *("bigram", "keep_headline", "keep_edited", "word_importance", "sentence_importance", "novelty"),
    *("focus", "cuts", "cohesion"),
)
BIGRAM, HEADLINE, EDITED, WORD, SENTENCE, NOVELTY, FOCUS, CUTS, COHESION = range(len(TERMS))
_FOCUS_WEIGHT = 12.0
# For each word of a byline, a repetition or a sentence whose reference may dangle. It far outweighs content,
# so that these come last even where they would let other sentences in.
_FLAW_COST = 40.0
_MOSTLY_FRAGMENTS = 0.4
_SHORT_CUT = 4


def _flawed_passages(reading: Reading, repeats: Flags, dangling: Flags) -> Flags:
    passages = reading.permitted.passages
    kinds, sizes = np.array(passages.kinds), np.diff(passages.bounds)
    fragments = kinds == Kind.FRAGMENT
    flawed: Flags = fragments & (sizes[fragments].sum() < _MOSTLY_FRAGMENTS * sizes.sum())
    flawed |= (
        np.logical_and.reduceat(repeats, passages.sentences[:-1])
        & (kinds != Kind.HEADING)
        & (kinds != Kind.VERBATIM)
    )
    flawed |= np.logical_or.reduceat(run_in_captions(reading.parse), passages.sentences[:-1]) & (
        kinds == Kind.SENTENCE
    )
    return flawed | np.logical_or.reduceat(dangling, passages.bounds[:-1])


def _content_terms(reading: Reading, options: Options) -> tuple[Floats, Flags]:
    """Also returns the sentences that repeat a better one."""
    bundle, features, stems = reading.bundle, reading.features, reading.vocabulary.stems
    bounds, sentence_of = reading.analysis.sentence_bounds, features.sentence_of
    importance = bundle.sentence_importance(features.sentences())
    importance -= np.log(np.bincount(features.originals)[features.originals])  # boilerplate recurs
    worth, repeats = redundancy(stems, bounds, ints(np.lexsort((-importance, features.repeats))))
    salience = sigmoid(bundle.word_importance(features.words())) * (stems > 0)
    fresh, total = (np.add.reduceat(values, bounds[:-1]) for values in (salience * worth, salience))
    terms = np.zeros((len(stems), len(TERMS)))
    terms[:, HEADLINE], terms[:, EDITED] = reading.keep
    terms[:, WORD] = salience * worth
    terms[:, SENTENCE] = (importance - importance.min())[sentence_of]
    terms[:, NOVELTY] = (fresh / (total + 0.1))[sentence_of]
    if options.focus:
        words, vocabulary = reading.parse.words, reading.vocabulary
        terms[:, FOCUS] = _FOCUS_WEIGHT * relevance(
            options.focus, words, vocabulary, bounds, bundle.embeddings
        )
    # A word, however many tokens it has, is worth their mean; punctuation and "um" are worth nothing.
    tokens = reading.analysis.tokens
    counted, word_of = tokens.is_word & ~reading.permitted.clutter, np.cumsum(tokens.spaced) - 1
    counted[reading.parse.where(FILLERS)] = False
    terms *= (counted / np.maximum(np.bincount(word_of, counted)[word_of], 1))[:, None]
    return terms, repeats | features.repeats


def token_values(reading: Reading, options: Options, unmet: Flags) -> Floats:
    """What keeping each token adds to each term."""
    permitted, sentence_of = reading.permitted, reading.features.sentence_of
    passages = permitted.passages
    terms, repeats = _content_terms(reading, options)
    # A connective that may dangle is simply cut; anything else that may spoils its passage.
    optional = np.zeros(len(terms), np.bool_)
    for cut in permitted.cuts if unmet.any() else ():
        optional[cut.start : cut.end] |= cut.end - cut.start <= _SHORT_CUT
    flawed = _flawed_passages(reading, repeats, unmet & ~optional)
    repeats[passages.sentences[:-1]] = False
    flaws = flawed[owners(passages.bounds)] | permitted.clutter | repeats[sentence_of]
    terms[:, COHESION] = -_FLAW_COST * (flaws + _SHORT_CUT * (unmet & optional))
    return terms
