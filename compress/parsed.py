"""A text that has been parsed, to be compressed any number of times."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .models.model import Memo
    from .parsing.analysis import Analysis


@dataclass(frozen=True, eq=False)
class Parsed:
    text: str = field(repr=False)
    version: str  # of the model that parsed it
    analysis: Analysis | None = field(repr=False)  # None where there is nothing to compress
    memo: Memo = field(default_factory=dict, repr=False)

    def __reduce__(self) -> tuple[object, ...]:
        return Parsed, (self.text, self.version, self.analysis)  # the memo refers to the loaded model
