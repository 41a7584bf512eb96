"""The corpus folder's JSON Lines files, and their division into training and held-out parts."""

import gzip
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..document.tokenizer import tokenize
from ..evaluation.examples import Split, split_of


def records(corpus: Path, name: str) -> Iterator[dict[str, Any]]:
    with gzip.open(corpus / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def split_records(corpus: Path, name: str, split: Split) -> list[dict[str, Any]]:
    return [record for record in records(corpus, name) if split_of(record) == split]


@dataclass(frozen=True)
class SentencePair:
    text: str
    tokens: list[str]
    kept: list[bool]


def keep_mask(tokens: list[str], compression: list[str]) -> list[bool] | None:
    """The alignment with the fewest gaps, or None if the compression is not a subsequence."""
    source = [token.lower() for token in tokens]
    paths: list[tuple[int, tuple[int, ...]]] = [(0, (-1,))]
    for word in compression:
        extended = []
        for position in (index for index, token in enumerate(source) if token == word.lower()):
            options = [
                (gaps + (path[-1] + 1 < position), path) for gaps, path in paths if path[-1] < position
            ]
            if options:
                gaps, path = min(options)
                extended.append((gaps, (*path, position)))
        paths = extended
    if not paths:
        return None
    kept = set(min(paths)[1])
    return [index in kept for index in range(len(tokens))]


def sentence_pairs(corpus: Path, name: str, split: Split) -> list[SentencePair]:
    pairs = []
    for record in split_records(corpus, f"sentence_pairs/{name}", split):
        tokens = tokenize(record["text"])
        kept = keep_mask(tokens, tokenize(record["compression"]))
        if kept is not None and any(kept):
            pairs.append(SentencePair(record["text"], tokens, kept))
    return pairs
