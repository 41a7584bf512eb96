"""Tokens to the encoder's inputs: word pieces, and the capitalisation that they lose."""

from enum import IntEnum
from functools import lru_cache
from pathlib import Path

from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

MAX_PIECES_PER_TOKEN = 6
UNKNOWN, OPEN, CLOSE, MASK = 100, 101, 102, 103

_PLAIN_FORMS = {
    **dict.fromkeys(("“", "”", "``", "''", "„", "«", "»"), '"'),
    **dict.fromkeys(("--", "---"), "—"),
    **{"`": "'", "…": "...", "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]"},
}


class Shape(IntEnum):
    OTHER = 0
    CAPITALISED = 1
    UPPER = 2
    CONTINUATION = 3


def shape_of(token: str) -> Shape:
    if not token[:1].isupper():
        return Shape.OTHER
    return Shape.UPPER if len(token) > 1 and token.isupper() else Shape.CAPITALISED


class Vocabulary:
    def __init__(self, path: Path) -> None:
        self._tokenizer = Tokenizer(models.WordPiece.from_file(str(path), unk_token="[UNK]"))
        self._tokenizer.normalizer = normalizers.BertNormalizer(lowercase=True)
        self._tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        self.pieces = lru_cache(maxsize=60_000)(self._pieces)

    def _pieces(self, token: str) -> tuple[int, ...]:
        if token == "<unk>":
            return (UNKNOWN,)
        plain = _PLAIN_FORMS.get(token, token[:60]).replace("’", "'").replace("‘", "'")
        ids = self._tokenizer.encode(plain.encode("utf-8", "replace").decode(), add_special_tokens=False).ids
        if len(ids) > MAX_PIECES_PER_TOKEN:
            ids = ids[: MAX_PIECES_PER_TOKEN - 1] + ids[-1:]
        return tuple(ids) or (UNKNOWN,)
