"""Bytes to text."""

import io
import math
import re
from collections.abc import Iterator
from typing import IO

from ..errors import DropleafError
from .items import ReadOptions

_CONTROL = re.compile(r"[\x00-\x07\x0e-\x1a]")
# Text that declares one of these and is not Unicode is in Windows-1252, as browsers assume.
_WESTERN = re.compile("ascii|latin_1|utf.*|unknown.*")
_SAMPLE_BYTES = 1 << 20


def decode(data: bytes, options: ReadOptions, declared: str | None = None) -> str:
    """`declared`, by a page or a message, takes the place of Windows-1252. It does not outrank UTF-8,
    because an editor that converts a file leaves its declaration as it was."""
    encoding = options.encoding or _encoding_of(data, declared)
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise wrong_encoding(encoding) from None
    if _is_binary(text):
        raise wrong_encoding(encoding)
    return text


def decode_lines(stream: IO[bytes], options: ReadOptions) -> Iterator[str]:
    """Lines with their endings. Bad bytes become lone surrogates, and an overlong line is cut just past
    the limit, so that only the record that holds them need fail."""
    sample = stream.read(_SAMPLE_BYTES) + stream.readline(options.max_bytes)
    stream.seek(0)
    # In UTF-16 the sample can end halfway through a newline.
    encoding = options.encoding or _encoding_of(sample + b" " * (len(sample) % 2))
    if _is_binary(sample.decode(encoding, "replace")):
        raise wrong_encoding(encoding)
    text = io.TextIOWrapper(stream, encoding, "surrogateescape", newline="")
    while line := text.readline(options.max_bytes + 1):
        yield line.removeprefix("\ufeff")
        while len(line) > options.max_bytes and not line.endswith(("\n", "\r")):
            line = text.readline(options.max_bytes + 1)


def wrong_encoding(tried: str) -> DropleafError:
    return DropleafError(f"not text in {tried.replace('_', '-')}; name the file's encoding with --encoding")


def _is_binary(text: str) -> bool:
    """A stray control character is let through; UTF-16 read as UTF-8, or a picture, is full of them."""
    sample = text[:_SAMPLE_BYTES].rstrip("\0")
    return len(_CONTROL.findall(sample)) > 4 + len(sample) // 20


def _encoding_of(data: bytes, declared: str | None = None) -> str:
    from charset_normalizer import from_bytes

    legacy = declared if declared and not _WESTERN.fullmatch(declared) else "cp1252"
    # With no text to judge by, the library takes the first that decodes. Left to judge, it takes short
    # UTF-8 such as "(£10.6bn)" for Windows-1252.
    match = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", legacy],
        preemptive_behaviour=False,
        steps=1,
        chunk_size=1,
        threshold=math.inf,
    ).best()
    if match is None:
        raise wrong_encoding(f"UTF-8, UTF-16 or {legacy.replace('cp125', 'Windows-125')}")
    return match.encoding
