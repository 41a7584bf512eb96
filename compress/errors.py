"""Errors whose message is meant for the user."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .document.result import Result


class DropleafError(Exception):
    """A document or a request that dropleaf cannot serve. The message names the cause."""


class UsageError(DropleafError):
    """The options themselves are wrong, whatever the document."""


class BudgetError(DropleafError):
    """Nothing fits the budget. `shortest` is the result that comes nearest."""

    def __init__(self, message: str, shortest: Result) -> None:
        super().__init__(message)
        self.shortest = shortest

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (str(self), self.shortest), vars(self)  # so that it can leave a process pool


class DocumentSkipped(DropleafError):
    """Nothing to compress: the document is empty, or not English. The message is the reason."""
