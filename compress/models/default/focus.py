"""How much each word and sentence bears on a user's query."""

import numpy as np

from ...document.tokenizer import tokenize
from ...english.stems import content_stem
from ...numeric.arrays import Floats, Ints, owners
from ...parsing.encoder.pieces import Embeddings

_UNRELATED, _SYNONYMOUS = 0.35, 0.75  # cosines between word vectors
_MAX_QUERY_WORDS = 64


def relevance(
    query: str, lower: list[str], stems: Ints, sentence_bounds: Ints, embeddings: Embeddings
) -> Floats:
    """By token, from 0 to about 1.5: its sentence's match to the query, and its own."""
    wanted = list(
        {content_stem(word): word for word in tokenize(query.lower()) if content_stem(word)}.items()
    )[:_MAX_QUERY_WORDS]
    if not wanted:
        return np.zeros(len(lower))
    _, firsts, numbers = np.unique(stems, return_index=True, return_inverse=True)
    own = embeddings.of_words([lower[token] for token in firsts.tolist()])
    cosines = np.einsum("dw,qw->dq", own, embeddings.of_words([word for _, word in wanted]))
    matches = 0.8 * np.clip((cosines - _UNRELATED) / (_SYNONYMOUS - _UNRELATED), 0, 1)[numbers].astype(
        np.float64
    )
    spelt = np.array([content_stem(lower[token]) for token in firsts.tolist()], object)
    matches[(spelt[:, None] == np.array([stem for stem, _ in wanted], object))[numbers]] = 1
    matches[stems == 0] = 0
    by_sentence = np.maximum.reduceat(matches, sentence_bounds[:-1])
    # A query word that is everywhere tells the sentences apart least.
    weights = np.log(1 + len(by_sentence) / (1 + by_sentence.sum(0)))
    scores = (by_sentence * weights).sum(1)
    result: Floats = (scores / max(scores.max(), 0.5 * weights.max()))[
        owners(sentence_bounds)
    ] + 0.5 * matches.max(1)
    return result
