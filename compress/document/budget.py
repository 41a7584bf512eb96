"""How long a compression may be."""

from __future__ import annotations

import math
from dataclasses import dataclass
from numbers import Integral, Real
from typing import TYPE_CHECKING

from ..errors import UsageError

if TYPE_CHECKING:
    from .result import Compressions, Result


@dataclass(frozen=True)
class Budget:
    max_words: int | None = None
    ratio: float | None = None

    def __post_init__(self) -> None:
        if self.max_words is not None and self.ratio is not None:
            raise UsageError("give a number of words or a ratio, not both")
        if self.max_words is not None:
            require_count(self.max_words, "max_words")
        if self.ratio is not None and not (isinstance(self.ratio, Real) and 0 < float(self.ratio) <= 1):
            raise UsageError(f"the ratio must be above 0 and at most 1, such as 0.3, not {self.ratio!r}")

    def words(self, source_words: int) -> int | None:
        if self.ratio is None:
            return self.max_words
        return max(1, math.floor(self.ratio * source_words + 1e-9))  # 0.29 * 100 is 28.999…

    def pick(self, compressions: Compressions) -> Result:
        words = self.words(compressions.source_words)
        return compressions.summary() if words is None else compressions.within(words)


def require_count(value: object, name: str) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < 1:
        raise UsageError(f"{name} must be a whole number of at least 1, not {value!r}")
    return int(value)
