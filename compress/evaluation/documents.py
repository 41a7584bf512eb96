"""Scores a compression against a document's labels: its essentials, its junk and what dangles."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ..document.layout import Span

_ESSENTIAL_SHARE, _USED_SHARE = 0.4, 0.05  # of a sentence's characters


class DocumentLabels(Protocol):
    @property
    def text(self) -> str: ...
    @property
    def sentences(self) -> list[Span]: ...
    @property
    def top(self) -> list[int]: ...
    @property
    def junk(self) -> list[int]: ...
    @property
    def needs(self) -> list[tuple[int, int]]: ...
    @property
    def misleads(self) -> list[tuple[int, int]]: ...


class Tally(NamedTuple):
    essentials: float  # the share of the top sentences that it keeps
    used: int  # sentences
    junk: int
    dangling: int


def tally(labels: DocumentLabels, spans: Sequence[Span]) -> Tally:
    kept = np.zeros(len(labels.text), np.bool_)
    for start, end in spans:
        kept[start:end] = True
    shares = [kept[start:end].mean() for start, end in labels.sentences]
    used = {number for number, share in enumerate(shares) if share > _USED_SHARE}
    return Tally(
        sum(shares[number] >= _ESSENTIAL_SHARE for number in labels.top) / max(len(labels.top), 1),
        len(used),
        len(used.intersection(labels.junk)),
        len({a for a, b in labels.needs + labels.misleads if a in used and b not in used}),
    )
