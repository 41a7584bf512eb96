"""Why each part of a document is kept or cut, at any length. Ranges are half-open, in tokens."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..numeric.arrays import Flags


class Ground(NamedTuple):
    start: int
    end: int
    kind: str
    reason: str
    risk: float | None = None


class Link(NamedTuple):
    """Sentence `source` needs sentence `target`."""

    source: int
    target: int
    risk: float  # of doing without; 0 for a rule
    is_likely: bool


@dataclass(frozen=True)
class Grounds:
    chosen: str  # why the summary has its length
    dropped: Sequence[Ground]  # by sentence, for the lengths that drop it
    kept: Sequence[str]  # by sentence, for the lengths that keep it
    cuts: Sequence[Sequence[Ground]]  # by variant: what it cuts from the sentences that it keeps
    phrases: Sequence[Ground]  # the parts of sentences, each with why it stays where it does
    links: Sequence[Link]
    spoken: Flags  # by token: its presence makes its sentence a kept one
    required: Flags  # by token: part of a term to keep
    focused: Flags  # by token: it matches the focus
