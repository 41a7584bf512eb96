"""The fields that the LangChain and LlamaIndex adapters share. Both libraries build on pydantic."""

from collections.abc import Callable, Sequence
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from ..api import Compressor
from ..document.result import Result


class PassageSettings(BaseModel):
    """The keywords of `Compressor.compress_passages`, and the model's name."""

    model_config = ConfigDict(extra="forbid")  # a misspelt budget would otherwise be no budget

    max_words: int | None = None
    ratio: float | None = None
    max_chars: int | None = None
    max_tokens: int | None = None
    count_tokens: Callable[[str], int] | None = Field(default=None, exclude=True)
    keep: list[str] = []
    max_risk: float | None = None
    gaps: str | None = None
    model: str = "default"

    @model_validator(mode="after")
    def _refuse_wrong_settings(self) -> Self:
        self._compress([], None)
        return self

    def _compress(self, texts: Sequence[str], query: str | None) -> list[Result]:
        return Compressor(self.model).compress_passages(
            texts,
            self.max_words,
            ratio=self.ratio,
            max_chars=self.max_chars,
            max_tokens=self.max_tokens,
            count_tokens=self.count_tokens,
            keep=self.keep,
            focus=None if self.model == "classic" else query,
            max_risk=self.max_risk,
            gaps=self.gaps,
        )
