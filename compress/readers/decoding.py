"""Bytes to text."""

import io
from collections.abc import Iterator
from typing import IO

from ..errors import DropleafError
from .items import ReadOptions

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
_SAMPLE_BYTES = 1 << 20


def decode(data: bytes, options: ReadOptions) -> str:
    encoding = options.encoding or _encoding_of(data)
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise wrong_encoding(encoding) from None


def decode_lines(stream: IO[bytes], options: ReadOptions) -> Iterator[str]:
    """Lines with their endings. Bad bytes become lone surrogates, and an overlong line is cut just past
    the limit, so that only the record that holds them need fail."""
    sample = stream.read(_SAMPLE_BYTES) + stream.readline(options.max_bytes)
    stream.seek(0)
    # In UTF-16 the sample can end halfway through a newline.
    encoding = options.encoding or _encoding_of(sample + b" " * (len(sample) % 2))
    text = io.TextIOWrapper(stream, encoding, "surrogateescape", newline="")
    while line := text.readline(options.max_bytes + 1):
        yield line.removeprefix("\ufeff")
        while len(line) > options.max_bytes and not line.endswith(("\n", "\r")):
            line = text.readline(options.max_bytes + 1)


def wrong_encoding(tried: str) -> DropleafError:
    return DropleafError(f"not text in {tried}; name the file's encoding with --encoding")


def _encoding_of(data: bytes) -> str:
    from charset_normalizer import from_bytes

    match = from_bytes(data, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    if match is None:
        raise wrong_encoding("UTF-8, UTF-16 or Windows-1252")
    return match.encoding
