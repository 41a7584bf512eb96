"""Finds the files, and hands each to the reader for its type."""

import gzip
import os
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from pathlib import PurePath

from ..document.layout import Document
from ..errors import DocumentSkipped, DropleafError
from .decoding import decode_lines
from .items import Ignored, ReadOptions, Record, Rejected
from .records import name_rows

STANDARD_INPUT = "-"

# The module that reads each type. It is imported on first use, and its library with it.
_DOCUMENT_READERS = {
    **dict.fromkeys(("", ".txt", ".text"), "plain"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "web_page"),
    ".docx": "word",
    ".pdf": "pdf",
}
_RECORD_READERS = {".jsonl": "json_lines", ".ndjson": "json_lines", ".csv": "delimited", ".tsv": "delimited"}

Item = Record | Rejected | Ignored


def read_paths(paths: Sequence[str], options: ReadOptions) -> Iterator[Item]:
    """Every document in `paths`, one at a time. A bad file or record is an item, never an exception."""
    for path in dict.fromkeys(os.path.normpath(path) if path else path for path in paths):
        if path != STANDARD_INPUT and os.path.isdir(path):
            yield from _read_folder(path, options)
        elif path == STANDARD_INPUT or os.path.exists(path):
            yield from _read_file(path, options)
        else:
            yield Rejected(_name_of(path), DropleafError("no such file or folder"))


def _read_folder(folder: str, options: ReadOptions, above: tuple[str, ...] = ()) -> Iterator[Item]:
    real_path = os.path.realpath(folder)
    if real_path in above:
        yield Ignored(_name_of(folder), "link to a folder that holds it")
        return
    try:
        entries = sorted(os.listdir(folder))
    except OSError as error:
        yield Rejected(_name_of(folder), _unreadable(error))
        return
    for entry in entries:
        path = os.path.normpath(os.path.join(folder, entry))
        if entry.startswith((".", "~$")) or entry == "__MACOSX":  # "~$" opens Word's lock files
            yield Ignored(_name_of(path), "hidden")
        elif os.path.isdir(path):
            yield from _read_folder(path, options, (*above, real_path))
        elif not _type_of(path):
            yield Ignored(_name_of(path), "no file extension")
        elif os.path.exists(path) and not os.path.isfile(path):
            yield Ignored(_name_of(path), "not a regular file")
        else:
            yield from _read_file(path, options)


def _read_file(path: str, options: ReadOptions) -> Iterator[Item]:
    name, file_type = _name_of(path), _type_of(path)
    reader = _DOCUMENT_READERS.get(file_type) or _RECORD_READERS.get(file_type)
    if reader is None:
        yield Ignored(name, f"unsupported type {_name_of(file_type)}")
        return
    module = import_module(f".{reader}", __package__)
    try:
        if path == STANDARD_INPUT:
            data = sys.stdin.buffer.read(options.max_bytes + 1) if sys.stdin else b""  # None if closed
            yield _document(name, module.read, data, options)
            return
        with gzip.open(path) if path.lower().endswith(".gz") else open(path, "rb") as stream:
            if file_type in _RECORD_READERS:
                yield from name_rows(name, module.read_rows(decode_lines(stream, options), options), options)
            else:
                yield _document(name, module.read, stream.read(options.max_bytes + 1), options)
    except DropleafError as error:
        yield Rejected(name, error)
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        yield Rejected(name, _unreadable(error))


def _document(
    name: str, read: Callable[[bytes, ReadOptions], Document], data: bytes, options: ReadOptions
) -> Record:
    options.check_bytes(len(data))
    if not data or not (document := read(data, options)).blocks:
        raise DocumentSkipped("empty")
    return Record(name, document)


def _type_of(path: str) -> str:
    return PurePath(path.lower().removesuffix(".gz")).suffix


def _name_of(path: str) -> str:
    """Bytes that are not UTF-8 are spelled out, so that two such files keep two names."""
    return os.fsencode(path.replace(os.sep, "/")).decode("utf-8", "backslashreplace")


def _unreadable(error: Exception) -> DropleafError:
    return DropleafError(f"cannot be read: {getattr(error, 'strerror', None) or error}")
