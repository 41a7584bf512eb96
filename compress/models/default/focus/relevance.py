"""What a query makes each token worth."""

from collections.abc import Sequence

import numpy as np

from ....numeric.arrays import Floats, sigmoid
from ....parsing.analysis import Analysis
from ...bundle import Bundle
from .features import sentence_features, word_features
from .matching import Matching, query_words

_ANSWER_WORTH = 40.0  # of a sentence that surely answers, against about 1 for an important one
_ON_ANSWER, _ON_QUERY = 0.45, 0.15  # its shares for the likely answer and the query's words; the rest is even
_TOPIC_WORTH = 0.1  # of each word in the best match, so that a long budget stays on the subject
_LEAST_MATCH = 0.15  # a query that the texts cover less than this is, by degrees, not about them


def _shares(matching: Matching, values: Floats) -> Floats:
    shares: Floats = values / (matching.totals(values) + 1e-9)[matching.sentence_of]
    return shares


def find_relevance(query: str, analyses: Sequence[Analysis], bundle: Bundle) -> list[Floats]:
    """By text and token."""
    if not query_words(query):
        return [np.zeros(len(analysis.tokens)) for analysis in analyses]
    matching = Matching(query, analyses, bundle.embeddings)
    find_words, find_sentences = bundle.focus
    word_scores = find_words(word_features(matching))
    chances = sigmoid(find_sentences(sentence_features(matching, word_scores)))
    coverage = matching.coverage(matching.by_sentence)
    chances *= min(coverage.max() / _LEAST_MATCH, 1) / max(min(chances.sum(), 1), 1e-6)
    is_word = matching.joined(lambda each: each.tokens.is_word) * 1.0
    shares = (
        _ON_ANSWER * _shares(matching, sigmoid(word_scores) * is_word)
        + _ON_QUERY * _shares(matching, matching.matches.max(1) * is_word)
        + (1 - _ON_ANSWER - _ON_QUERY) * _shares(matching, is_word)
    )
    topic = coverage / max(coverage.max(), 0.5 * matching.weights.max())
    worth = (
        _ANSWER_WORTH * chances[matching.sentence_of] * shares + _TOPIC_WORTH * topic[matching.sentence_of]
    )
    return np.split(worth, matching.starts[1:-1])
