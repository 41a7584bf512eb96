"""What the readers are told, and what they deliver."""

import io
import re
import zlib
from dataclasses import dataclass
from zipfile import BadZipFile

from ..document.layout import Document
from ..errors import DropleafError, UsageError
from .formats import FORMATS

STANDARD_INPUT = "-"
_CHARACTERS_PER_WORD = 30
_TOKENS_PER_WORD = 3  # prose has 1.2
_COUNTED_AT_ONCE = 20_000  # characters
LONE_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class ReadOptions:
    text_field: str = "text"
    encoding: str | None = None  # None: UTF-8, UTF-16 or Windows-1252
    max_source_words: int = 100_000
    max_bytes: int = 50_000_000  # of one document, packed or unpacked; a file of records may be any size
    input_format: str | None = None  # an extension, as in "csv" or "jsonl.gz"; None: each file's own

    def __post_init__(self) -> None:
        if self.max_source_words < 1 or self.max_bytes < 1:
            raise UsageError("--max-source-words and --max-bytes must be at least 1")
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding or "utf-8")
        except LookupError:
            raise UsageError(f"unknown encoding {self.encoding!r}") from None
        if self.input_format is not None:
            object.__setattr__(self, "input_format", stated := self.input_format.lower().lstrip("."))
            if stated.removesuffix(".gz") not in FORMATS:
                raise UsageError(f"--input-format takes one of {', '.join(FORMATS)}, not {stated!r}")

    def check_bytes(self, size: int) -> None:
        if size > self.max_bytes:
            raise DropleafError(f"larger than the limit of {self.max_bytes:,} bytes (--max-bytes)")

    def check_length(self, words: int, characters: int = 0) -> None:
        if words > self.max_source_words:
            raise DropleafError(
                f"longer than the limit of {self.max_source_words:,} words (--max-source-words)"
            )
        # Data with few spaces, such as Base64, would slip under a limit on words alone.
        if characters > (most := self._allowance(_CHARACTERS_PER_WORD)):
            raise DropleafError(f"longer than the limit of {most:,} characters (--max-source-words)")

    def admit(self, text: str) -> str:
        """`text`, fit to store, if it is within the limits."""
        text = storable(text)
        self.check_length(len(text.split(maxsplit=self.max_source_words)), len(text))
        self.check_tokens(text)
        return text

    def check_tokens(self, text: str) -> None:
        """Time and memory follow tokens, and a word such as "a,b;c,d" has many."""
        if len(text) <= (most := self._allowance(_TOKENS_PER_WORD)):
            return
        from ..document.tokenizer import token_spans

        tokens = 0
        for start in range(0, len(text), _COUNTED_AT_ONCE):
            tokens += len(token_spans(text[start : start + _COUNTED_AT_ONCE]))
            if tokens > most:
                raise DropleafError(
                    f"longer than the limit of {most:,} tokens, "
                    "which counts punctuation marks as well as words (--max-source-words)"
                )

    def _allowance(self, per_word: int) -> int:
        return per_word * max(self.max_source_words, ReadOptions.max_source_words)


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


def unreadable(error: Exception) -> DropleafError:
    """The reason for whatever a reader raised."""
    if isinstance(error, DropleafError):
        return error
    if isinstance(error, OSError | ImportError | EOFError | UnicodeError | zlib.error | BadZipFile):
        return DropleafError(
            f"cannot be read: {getattr(error, 'strerror', None) or str(error) or 'it is cut short'}"
        )
    return DropleafError(f"cannot be read, and may be damaged ({type(error).__name__}: {str(error)[:200]})")


def storable(text: str) -> str:
    """Replace what SQL and UTF-8 cannot hold, one character for one, so that offsets stay true."""
    text = text.replace("\0", " ")
    return text if text.isascii() else LONE_SURROGATE.sub("\ufffd", text)
