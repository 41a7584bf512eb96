"""How long a compression may be."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from numbers import Integral, Real
from typing import TYPE_CHECKING

from ..errors import BudgetError, UsageError

if TYPE_CHECKING:
    from .result import Compressions, Result

CountTokens = Callable[[str], int]
_FURTHER = 8  # lengths tried past the first that is too long


@dataclass(frozen=True)
class Budget:
    """Every limit that is given holds."""

    max_words: int | None = None
    ratio: float | None = None
    max_chars: int | None = None
    max_tokens: int | None = None
    count_tokens: CountTokens | None = None

    def __post_init__(self) -> None:
        if self.max_words is not None and self.ratio is not None:
            raise UsageError("give a number of words or a ratio, not both")
        for name in ("max_words", "max_chars", "max_tokens"):
            if getattr(self, name) is not None:
                require_count(getattr(self, name), name)
        if self.max_tokens is not None and not callable(self.count_tokens):
            raise UsageError("max_tokens needs count_tokens, a function from a text to its number of tokens")
        if self.ratio is not None and not (isinstance(self.ratio, Real) and 0 < float(self.ratio) <= 1):
            raise UsageError(f"the ratio must be above 0 and at most 1, such as 0.3, not {self.ratio!r}")

    @property
    def is_open(self) -> bool:
        """Whether the choice of length is left to the model."""
        return (self.max_words, self.ratio, self.max_chars, self.max_tokens) == (None,) * 4

    def words(self, source_words: int) -> int | None:
        if self.ratio is None:
            return self.max_words
        return max(1, math.floor(self.ratio * source_words + 1e-9))  # 0.29 * 100 is 28.999…

    def tokens(self, text: str) -> int:
        if self.count_tokens is None or self.max_tokens is None:
            return 0
        count = self.count_tokens(text)
        if not isinstance(count, Integral):
            raise UsageError(f"count_tokens must return a whole number, not {type(count).__name__}")
        return int(count)

    def admits(self, text: str) -> bool:
        """Whether the text is within the limits in characters and in tokens."""
        return len(text) <= (self.max_chars or math.inf) and self.tokens(text) <= (self.max_tokens or 0)

    def describe(self) -> str:
        limits = ((self.max_words, "word"), (self.max_chars, "character"), (self.max_tokens, "token"))
        return " and ".join(_amount(limit, unit) for limit, unit in limits if limit is not None)

    def measure(self, words: int, text: str) -> str:
        """A text's length in the units of `describe`, which are named if there are several."""
        sizes = (
            (self.max_words, words, "word"),
            (self.max_chars, len(text), "character"),
            (self.max_tokens, self.tokens(text), "token"),
        )
        given = [(size, unit) for limit, size, unit in sizes if limit is not None]
        return str(given[0][0]) if len(given) == 1 else " and ".join(_amount(*each) for each in given)

    def pick(self, compressions: Compressions) -> Result:
        if self.is_open:
            return compressions.summary()
        words = self.words(compressions.source_words) or compressions.source_words
        if words < compressions.lengths[0]:
            return compressions.within(words)
        offered = int(compressions.lengths.searchsorted(min(words, compressions.source_words), "right"))
        narrow: Sequence[int] = range(offered)
        if self.max_chars is not None:
            chars = compressions.chars[:offered].tolist()
            if not (narrow := [at for at in narrow if chars[at] <= self.max_chars]):
                at = chars.index(min(chars))
                raise nothing_fits(
                    self.max_chars, "character", chars[at], compressions[at], compressions.keep
                )
        if self.max_tokens is None:
            return compressions[narrow[-1]]
        most = self.max_tokens
        tokens = cache(lambda at: self.tokens(compressions.text(at)))
        if (found := last_fitting(narrow, lambda at: tokens(at) <= most)) is None:
            at = min(narrow[:_FURTHER], key=tokens)
            raise nothing_fits(most, "token", tokens(at), compressions[at], compressions.keep)
        return compressions[found]


def last_fitting(lengths: Sequence[int], fits: Callable[[int], bool]) -> int | None:
    """The longest of increasing `lengths` that is seen to fit, in a few dozen tries at most.

    A text with more words can have fewer tokens, so the search looks a little past where bisection ends.
    """
    if not lengths or fits(lengths[-1]):
        return lengths[-1] if lengths else None
    low, high = -1, len(lengths) - 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if fits(lengths[middle]) else (low, middle)
    further = next(filter(fits, reversed(lengths[high + 1 : high + 1 + _FURTHER])), None)
    return lengths[low] if further is None and low >= 0 else further


def nothing_fits(limit: int, unit: str, least: int, shortest: Result, keep: Sequence[str]) -> BudgetError:
    holding = f" that holds {', '.join(map(repr, keep))}" if keep else ""
    return BudgetError(
        f"nothing fits in {_amount(limit, unit)}: the shortest compression{holding} has {least}", shortest
    )


def _amount(count: int, unit: str) -> str:
    return f"{count} {unit}{'s' * (count != 1)}"


def require_count(value: object, name: str) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < 1:
        raise UsageError(f"{name} must be a whole number of at least 1, not {value!r}")
    return int(value)
