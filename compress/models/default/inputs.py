"""What the default model's two networks read of each token."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...numeric.arrays import Ints, Singles, ints
from ...parsing.analysis import Discourse
from ...parsing.encoder.layout import WIDTH
from ...parsing.encoder.pieces import Embeddings

Labels = dict[str, list[str]]
WORD_SCALE = WIDTH**0.5 / 2  # brings word vectors of unit length to the size of the encoder's


def one_hot(names: Sequence[str], known: list[str]) -> Singles:
    """By name, since each model folder numbers its labels in its own way. An unknown name is all zeros."""
    places = {name: place for place, name in enumerate(known)}
    return np.eye(len(known) + 1, len(known), dtype=np.float32)[[places.get(name, -1) for name in names]]


def token_columns(discourse: Discourse, own: Labels, known: Labels) -> Singles:
    """What every model folder says of a token. `own` are that folder's labels, and `known` the networks'."""
    tokens, annotations = discourse.tokens, discourse.annotations
    is_upper = np.fromiter(map(str.isupper, tokens.forms), np.bool_)
    is_upper[[at for at in np.flatnonzero(is_upper).tolist() if len(tokens.forms[at]) == 1]] = False
    columns: list[NDArray[Any]] = [
        one_hot(own["tag"], known["tag"])[annotations.tags],
        one_hot(own["entity"], known["entity"])[annotations.entities],
        annotations.chances,
        np.array([form[0].isupper() for form in tokens.forms]),
        is_upper,
        tokens.spaced,
    ]
    return np.concatenate([column.reshape(len(tokens), -1) for column in columns], 1, dtype=np.float32)


@dataclass(frozen=True)
class TokenInputs:
    vectors: Singles | None  # None where the encoder is not the one that the networks were trained on
    words: Ints  # rows of `word_vectors`
    word_vectors: Singles
    columns: Singles

    @staticmethod
    def of(
        discourse: Discourse, vectors: Singles | None, embeddings: Embeddings, own: Labels, known: Labels
    ) -> "TokenInputs":
        numbers: dict[str, int] = {}
        words = ints([numbers.setdefault(word, len(numbers)) for word in discourse.tokens.lower])
        word_vectors = embeddings.of_words(list(numbers))
        word_vectors *= np.float32(WORD_SCALE)
        return TokenInputs(vectors, words, word_vectors, token_columns(discourse, own, known))

    def rows(self, tokens: slice) -> Singles:
        words = self.word_vectors[self.words[tokens]]
        vectors = np.zeros_like(words) if self.vectors is None else self.vectors[tokens]
        is_blind = np.full((len(words), 1), self.vectors is None, np.float32)
        return np.concatenate([vectors, is_blind, words, self.columns[tokens]], 1, dtype=np.float32)
