"""Tokens to the encoder's inputs: word pieces, and the capitalisation that they lose."""

from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from ...numeric.arrays import Singles

MAX_PIECES_PER_TOKEN = 6
UNKNOWN, OPEN, CLOSE, MASK = 100, 101, 102, 103

_PLAIN_FORMS = {
    **dict.fromkeys(("“", "”", "``", "''", "„", "«", "»"), '"'),
    **dict.fromkeys(("--", "---"), "—"),
    "`": "'",
    "…": "...",
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
}


class Shape(IntEnum):
    OTHER = 0
    CAPITALISED = 1
    UPPER = 2
    CONTINUATION = 3


def shape_of(token: str) -> int:
    """A `Shape`, as a plain number, which NumPy reads several times faster."""
    return 1 + (len(token) > 1 and token.isupper()) if token[:1].isupper() else 0


class Vocabulary:
    def __init__(self, path: Path) -> None:
        self._tokenizer = Tokenizer(models.WordPiece.from_file(str(path), unk_token="[UNK]"))
        self._tokenizer.normalizer = normalizers.BertNormalizer(lowercase=True)
        self._tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        self.pieces = lru_cache(maxsize=60_000)(self._pieces)

    def _pieces(self, token: str) -> tuple[int, ...]:
        if token == "<unk>":
            return (UNKNOWN,)
        # Most words are one piece, and looking that up is many times quicker than encoding it.
        if token.isascii() and token.isalnum() and (whole := self._tokenizer.token_to_id(token.lower())):
            return (whole,)
        plain = _PLAIN_FORMS.get(token, token[:60]).replace("’", "'").replace("‘", "'")
        ids = self._tokenizer.encode(plain.encode("utf-8", "replace").decode(), add_special_tokens=False).ids
        if len(ids) > MAX_PIECES_PER_TOKEN:
            ids = ids[: MAX_PIECES_PER_TOKEN - 1] + ids[-1:]
        return tuple(ids) or (UNKNOWN,)


class Embeddings:
    """The pretrained vectors of word pieces, which also tell how alike two words are out of context."""

    def __init__(self, folder: Path) -> None:
        self.vocabulary = Vocabulary(folder / "vocabulary.txt")
        self._table = np.asarray(np.load(folder / "piece_vectors.npy", mmap_mode="r"))
        self._scales = np.load(folder / "piece_scales.npy")

    def of_pieces(self, pieces: NDArray[np.int64]) -> Singles:
        vectors: Singles = self._table[pieces].astype(np.float32)
        vectors *= self._scales[pieces]
        return vectors

    def of_words(self, words: Sequence[str]) -> Singles:
        """Vectors of unit length."""
        rows = [self.vocabulary.pieces(word) for word in words]
        sums = self.of_pieces(np.array([row[0] for row in rows]))
        if several := [at for at, row in enumerate(rows) if len(row) > 1]:
            vectors = self.of_pieces(np.array([piece for at in several for piece in rows[at]]))
            sums[several] = np.add.reduceat(vectors, np.cumsum([0, *(len(rows[at]) for at in several[:-1])]))
        sums /= np.linalg.norm(sums, axis=1, keepdims=True)
        return sums
