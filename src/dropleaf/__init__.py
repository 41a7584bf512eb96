"""Shortens English documents by deleting words, and finds the best compression at every length."""

from typing import TYPE_CHECKING

from dropleaf.compress.api import Compressor, compress_text
from dropleaf.compress.errors import BudgetError, DocumentSkipped, DropleafError

if TYPE_CHECKING:
    from dropleaf.compress.document.result import Result
else:

    def __getattr__(name: str) -> object:
        # `Result` brings NumPy with it, which `dropleaf --help` should not wait for.
        if name != "Result":
            raise AttributeError(f"module 'dropleaf' has no attribute {name!r}")
        from dropleaf.compress.document.result import Result

        return Result


__all__ = ["BudgetError", "Compressor", "DocumentSkipped", "DropleafError", "Result", "compress_text"]
