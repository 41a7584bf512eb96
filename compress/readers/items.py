"""What the readers are told, and what they deliver."""

import io
import re
from dataclasses import dataclass

from ..document.layout import Document
from ..errors import DropleafError, UsageError

_CHARACTERS_PER_WORD = 30
LONE_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class ReadOptions:
    text_field: str = "text"
    encoding: str | None = None  # None: UTF-8, UTF-16 or Windows-1252
    max_source_words: int = 100_000
    max_bytes: int = 50_000_000  # of one document, packed or unpacked; a file of records may be any size

    def __post_init__(self) -> None:
        if self.max_source_words < 1 or self.max_bytes < 1:
            raise UsageError("--max-source-words and --max-bytes must be at least 1")
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding or "utf-8")
        except LookupError:
            raise UsageError(f"unknown encoding {self.encoding!r}") from None

    def check_bytes(self, size: int) -> None:
        if size > self.max_bytes:
            raise DropleafError(f"larger than the limit of {self.max_bytes:,} bytes (--max-bytes)")

    def check_length(self, words: int, characters: int = 0) -> None:
        if words > self.max_source_words:
            raise DropleafError(
                f"longer than the limit of {self.max_source_words:,} words (--max-source-words)"
            )
        # Data with few spaces, such as Base64, would slip under a limit on words alone.
        most = _CHARACTERS_PER_WORD * max(self.max_source_words, ReadOptions.max_source_words)
        if characters > most:
            raise DropleafError(f"longer than the limit of {most:,} characters (--max-source-words)")

    def admit(self, text: str) -> str:
        """`text`, fit to store, if it is within the word limit."""
        text = storable(text)
        self.check_length(len(text.split(maxsplit=self.max_source_words)), len(text))
        return text


@dataclass(frozen=True)
class Record:
    name: str
    document: Document


@dataclass(frozen=True)
class Rejected:
    """A document that is skipped, if `error` is a `DocumentSkipped`, or else has failed."""

    name: str
    error: DropleafError


@dataclass(frozen=True)
class Ignored:
    """A file that is no document: hidden, or of an unsupported type."""

    name: str
    reason: str


def storable(text: str) -> str:
    """Replace what SQL and UTF-8 cannot hold, one character for one, so that offsets stay true."""
    text = text.replace("\0", " ")
    return text if text.isascii() else LONE_SURROGATE.sub("\ufffd", text)
