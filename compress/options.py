"""The choices that decide what a document's compressions are."""

from dataclasses import dataclass
from numbers import Real
from typing import Literal

from .errors import UsageError

Unit = Literal["sentence", "edu"]
_MAX_MARK = 40


@dataclass(frozen=True)
class Options:
    model: str = "default"  # "default", "fast", "classic" or a trained folder
    unit: Unit | None = None  # None: sentence for `default`, EDU for `classic`
    keep: tuple[str, ...] = ()
    focus: str | None = None
    max_risk: float | None = None  # None: the model's own limit
    gaps: str | None = None  # written where whole sentences were left out

    def __post_init__(self) -> None:
        if self.unit not in (None, "sentence", "edu"):
            raise UsageError(f"the unit must be 'sentence' or 'edu', not {self.unit!r}")
        if not all(term.strip() for term in self.keep):
            raise UsageError("a term to keep cannot be empty")
        if self.max_risk is not None and not _is_chance(self.max_risk):
            raise UsageError(f"max_risk must be from 0 to 1, such as 0.1, not {self.max_risk!r}")
        if self.gaps is not None and not _is_mark(self.gaps):
            raise UsageError(
                f"the mark for gaps must be one line of 1 to {_MAX_MARK} characters, such as '[...]', "
                f"not {self.gaps!r}"
            )


def _is_chance(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and 0 <= float(value) <= 1


def _is_mark(value: object) -> bool:
    return isinstance(value, str) and value.strip().isprintable() and 0 < len(value.strip()) <= _MAX_MARK
