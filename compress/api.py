"""The Python API."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from .document.budget import Budget, require_count
from .errors import UsageError
from .forks import between_forks
from .options import Options, Unit
from .readers import ReadOptions
from .readers.language import is_blank
from .readers.plain import read_text

if TYPE_CHECKING:
    from .document.result import Result
    from .pipeline import Pipeline

_log = logging.getLogger("dropleaf")


class Compressor:
    """Compresses texts with one model: "default", "classic", or the folder of a trained one.

    In every method, each term in `keep` appears in every result, and `focus` favours the parts that bear
    on it. No cut is riskier than `max_risk`, and `gaps` is a mark to write where sentences were left out.
    Text that is not English raises `DocumentSkipped`; every other refusal is a `DropleafError` too.
    """

    @between_forks()
    def __init__(
        self,
        model: str | os.PathLike[str] = "default",
        unit: Unit | None = None,
        *,
        max_source_words: int = ReadOptions.max_source_words,
    ) -> None:
        self._options = Options(os.fspath(model), unit)
        self._limits = ReadOptions(max_source_words=require_count(max_source_words, "max_source_words"))
        self._pipeline((), None, None, None)  # a wrong model is refused here, not at the first text

    @between_forks()
    def compress(
        self,
        text: str,
        max_words: int | None = None,
        *,
        ratio: float | None = None,
        keep: Iterable[str] = (),
        focus: str | None = None,
        max_risk: float | None = None,
        gaps: str | None = None,
    ) -> Result:
        """The longest compression within `max_words`, or within `ratio` of the text's length.

        With neither, the model chooses the length. Blank text gives an empty result.
        """
        from .document.result import Compressions, Result

        budget = Budget(max_words, ratio)
        found = self.candidates(text, keep=keep, focus=focus, max_risk=max_risk, gaps=gaps)
        return budget.pick(found) if isinstance(found, Compressions) else Result("", 0, 0.0, ())

    @between_forks()
    def candidates(
        self,
        text: str,
        *,
        keep: Iterable[str] = (),
        focus: str | None = None,
        max_risk: float | None = None,
        gaps: str | None = None,
    ) -> Sequence[Result]:
        """The best compression at each possible length, shortest first. Each is built when it is read."""
        pipeline = self._pipeline(keep, focus, max_risk, gaps)
        if not self._has_words(text):
            return ()
        compressions = pipeline.decode(pipeline.analyse(read_text(text)))
        for note in compressions.notes:
            _log.warning("%s", note)
        return compressions

    @between_forks()
    def n_best(
        self,
        text: str,
        words: int,
        count: int,
        *,
        keep: Iterable[str] = (),
        focus: str | None = None,
        max_risk: float | None = None,
        gaps: str | None = None,
    ) -> list[Result]:
        """Up to `count` compressions of exactly `words` words, best first."""
        words, count = require_count(words, "words"), require_count(count, "count")
        pipeline = self._pipeline(keep, focus, max_risk, gaps)
        return (
            pipeline.n_best(pipeline.analyse(read_text(text)), words, count) if self._has_words(text) else []
        )

    def _pipeline(
        self, keep: Iterable[str], focus: str | None, max_risk: float | None, gaps: str | None
    ) -> Pipeline:
        from .pipeline import Pipeline

        if isinstance(keep, str):
            raise UsageError(f"keep takes a list of terms: keep=[{keep!r}]")
        terms = tuple(keep or ())
        if not all(isinstance(term, str) for term in terms) or not isinstance(focus, str | None):
            raise UsageError("focus, and each term in keep, must be a string")
        return Pipeline(replace(self._options, keep=terms, focus=focus, max_risk=max_risk, gaps=gaps))

    def _has_words(self, text: str) -> bool:
        if not isinstance(text, str):
            raise UsageError(f"the text must be a string, not {type(text).__name__}")
        self._limits.admit(text)
        return not is_blank(text)


def compress_text(
    text: str,
    max_words: int | None = None,
    *,
    ratio: float | None = None,
    keep: Iterable[str] = (),
    focus: str | None = None,
    model: str | os.PathLike[str] = "default",
    unit: Unit | None = None,
    max_risk: float | None = None,
    gaps: str | None = None,
) -> Result:
    """`Compressor(model, unit).compress(...)` in one call. A model is loaded once for each process."""
    return Compressor(model, unit).compress(
        text, max_words, ratio=ratio, keep=keep, focus=focus, max_risk=max_risk, gaps=gaps
    )
