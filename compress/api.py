"""The Python API."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from .document.budget import Budget, CountTokens, require_count
from .errors import DocumentSkipped, UsageError
from .forks import between_forks
from .options import Options, Unit
from .parsed import Parsed
from .readers import ReadOptions
from .readers.language import is_blank
from .readers.plain import read_text

if TYPE_CHECKING:
    from .document.result import Result
    from .pipeline import Pipeline

_log = logging.getLogger("dropleaf")


class Compressor:
    """Compresses texts with one model: "default", "fast", "classic", or the folder of a trained one.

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
        text: str | Parsed,
        max_words: int | None = None,
        *,
        ratio: float | None = None,
        max_chars: int | None = None,
        max_tokens: int | None = None,
        count_tokens: CountTokens | None = None,
        keep: Iterable[str] = (),
        focus: str | None = None,
        max_risk: float | None = None,
        gaps: str | None = None,
    ) -> Result:
        """The longest compression within `max_words`, or `ratio` of the text's length, within `max_chars`,
        and within `max_tokens` as `count_tokens` counts them. `BudgetError` if there is none.

        With no budget, the model chooses the length. Blank text gives an empty result.
        """
        from .document.result import Compressions, Result

        budget = Budget(max_words, ratio, max_chars, max_tokens, count_tokens)
        found = self.candidates(text, keep=keep, focus=focus, max_risk=max_risk, gaps=gaps)
        return budget.pick(found) if isinstance(found, Compressions) else Result("", 0, 0.0, ())

    @between_forks()
    def candidates(
        self,
        text: str | Parsed,
        *,
        keep: Iterable[str] = (),
        focus: str | None = None,
        max_risk: float | None = None,
        gaps: str | None = None,
    ) -> Sequence[Result]:
        """The best compression at each possible length, shortest first. Each is built when it is read."""
        pipeline = self._pipeline(keep, focus, max_risk, gaps)
        parsed = self._parsed(text)
        if parsed.analysis is None:
            return ()
        compressions = pipeline.decode(parsed.analysis, parsed.memo if parsed is text else None)
        for note in compressions.notes:
            _log.warning("%s", note)
        return compressions

    @between_forks()
    def n_best(
        self,
        text: str | Parsed,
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
        parsed = self._parsed(text)
        if parsed.analysis is None:
            return []
        return pipeline.n_best(parsed.analysis, words, count, parsed.memo if parsed is text else None)

    @between_forks()
    def compress_passages(
        self,
        texts: Iterable[str | Parsed],
        max_words: int | None = None,
        *,
        ratio: float | None = None,
        max_chars: int | None = None,
        max_tokens: int | None = None,
        count_tokens: CountTokens | None = None,
        keep: Iterable[str] = (),
        focus: str | None = None,
        max_risk: float | None = None,
        gaps: str | None = None,
    ) -> list[Result]:
        """One result for each text, in order. Their lengths add up to no more than the budget.

        A passage may get an empty result, and one that is blank or not English always does.
        """
        from .passages.sharing import share_budget

        if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
            raise UsageError("compress_passages takes a list of texts; for one text, use compress")
        budget = Budget(max_words, ratio, max_chars, max_tokens, count_tokens)
        pipeline, passages = self._pipeline(keep, focus, max_risk, gaps), []
        for number, text in enumerate(texts):
            try:
                passages.append(self._parsed(text))
            except DocumentSkipped as skipped:
                _log.warning("passage %d is left out: %s", number, skipped)
                passages.append(Parsed(str(text), "", None))
        return share_budget(pipeline, passages, budget, lambda note: _log.warning("%s", note))

    @between_forks()
    def parse(self, text: str | Parsed) -> Parsed:
        """The slow part of the work, done once. Every method takes the result in place of the text."""
        parsed = self._parsed(text)
        if parsed.analysis is not None:
            self._pipeline((), None, None, None).model.prepare(parsed.analysis, parsed.memo)
        return parsed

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

    def _parsed(self, text: str | Parsed) -> Parsed:
        from .stages import model_version

        pipeline = self._pipeline((), None, None, None)
        version = f"{model_version(self._options)} by {pipeline.unit}"
        if isinstance(text, Parsed):
            if text.version != version:
                raise UsageError(
                    f"the text was parsed with the model {text.version}, not {version}: parse it again"
                )
            self._limits.admit(text.text)
            return text
        if not isinstance(text, str):
            raise UsageError(f"the text must be a string, not {type(text).__name__}")
        self._limits.admit(text)
        return Parsed(text, version, None if is_blank(text) else pipeline.analyse(read_text(text)))


def compress_text(
    text: str | Parsed,
    max_words: int | None = None,
    *,
    ratio: float | None = None,
    max_chars: int | None = None,
    max_tokens: int | None = None,
    count_tokens: CountTokens | None = None,
    keep: Iterable[str] = (),
    focus: str | None = None,
    model: str | os.PathLike[str] = "default",
    unit: Unit | None = None,
    max_risk: float | None = None,
    gaps: str | None = None,
) -> Result:
    """`Compressor(model, unit).compress(...)` in one call. A model is loaded once for each process."""
    return Compressor(model, unit).compress(
        text,
        max_words,
        ratio=ratio,
        max_chars=max_chars,
        max_tokens=max_tokens,
        count_tokens=count_tokens,
        keep=keep,
        focus=focus,
        max_risk=max_risk,
        gaps=gaps,
    )
