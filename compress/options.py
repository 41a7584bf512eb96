"""The choices that decide what a document's compressions are."""

from dataclasses import dataclass
from typing import Literal

from .errors import UsageError

Unit = Literal["sentence", "edu"]


@dataclass(frozen=True)
class Options:
    model: str = "default"  # "default", "classic" or a trained folder
    unit: Unit | None = None  # None: sentence for `default`, EDU for `classic`
    keep: tuple[str, ...] = ()
    focus: str | None = None

    def __post_init__(self) -> None:
        if self.unit not in (None, "sentence", "edu"):
            raise UsageError(f"the unit must be 'sentence' or 'edu', not {self.unit!r}")
        if not all(term.strip() for term in self.keep):
            raise UsageError("a term to keep cannot be empty")
