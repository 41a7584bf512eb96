"""Estimates the bigram model."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..document.tokenizer import tokenize
from ..models.bigram import BOUNDARY, UNKNOWN, word_key
from .corpora import records, split_records

_VOCABULARY = 40_000
_DISCOUNT = 0.75


def _texts(corpus: Path) -> Iterator[str]:
    for path in sorted((corpus / "text").glob("*.jsonl.gz")):
        yield from (record["text"] for record in records(corpus, f"text/{path.name.split('.')[0]}"))
    for name in ("documents/cnn", "sentence_pairs/google_cased"):
        yield from (record["text"] for record in split_records(corpus, name, "train"))
    for record in records(corpus, "sentence_pairs/google_train_lower"):
        yield re.sub("#+", "1", record["text"]).replace("<unk>", "UNK")


def train_bigram(corpus: Path, folder: Path) -> None:
    keys: dict[str, int] = {"<boundary>": BOUNDARY, "unk": UNKNOWN}
    stream = [BOUNDARY]
    for text in _texts(corpus):
        for token in tokenize(text.replace("’", "'")):
            stream.append(keys.setdefault(word_key(token.lower()), len(keys)))
            if token in (".", "?", "!"):
                stream.append(BOUNDARY)
        if stream[-1] != BOUNDARY:
            stream.append(BOUNDARY)
    names = list(keys)
    ranked = [BOUNDARY, UNKNOWN] + [
        key for key, _ in Counter(stream).most_common(_VOCABULARY) if key > UNKNOWN
    ]
    numbers = np.full(len(keys), UNKNOWN, np.uint32)
    numbers[ranked] = np.arange(len(ranked))
    words = numbers[stream]
    pairs, counts = np.unique(words[:-1] << 16 | words[1:], return_counts=True)
    histories = (pairs >> 16).astype(np.int64)
    totals = np.maximum(np.bincount(histories, counts, len(ranked)), 1)
    continuations = np.bincount((pairs & 0xFFFF).astype(np.int64), minlength=len(ranked)) + 1.0
    # Pairs seen once are left out for size; their mass joins the back-off.
    stored = counts > 1
    shares = (counts[stored] - _DISCOUNT) / totals[histories[stored]]
    np.savez_compressed(
        folder / "bigram.npz",
        words=np.frombuffer(
            "\n".join(["<boundary>", "<unknown>", *(names[key] for key in ranked[2:])]).encode(), np.uint8
        ),
        frequencies=np.log(totals / totals.sum()).astype(np.float32),
        continuations=(continuations / continuations.sum()).astype(np.float32),
        backoffs=(1 - np.bincount(histories[stored], shares, len(ranked))).astype(np.float32),
        pairs=pairs[stored],
        discounted=np.log(shares).astype(np.float16),
    )
