"""Finds the files that a user named."""

import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import IO

from ..errors import DropleafError
from .files import Item, extension, is_hidden, read_file, read_found
from .items import STANDARD_INPUT, Ignored, ReadOptions, Rejected, unreadable


def read_paths(paths: Sequence[str], options: ReadOptions) -> Iterator[Item]:
    """Every document in `paths`, one at a time. A bad file or record is an item, never an exception."""
    for path in dict.fromkeys(os.path.normpath(path) if path else path for path in paths):
        name = _name_of(path)
        if path == STANDARD_INPUT:
            yield from read_file(name, options.input_format or "", _standard_input, options)
        elif os.path.isdir(path):
            yield from _read_folder(path, options)
        elif os.path.exists(path):
            yield from read_file(name, _stated_type(name, options), partial(_open, path), options)
        else:
            yield Rejected(name, DropleafError("no such file or folder"))


def _standard_input() -> AbstractContextManager[IO[bytes]]:
    return nullcontext(sys.stdin.buffer if sys.stdin else io.BytesIO())  # None if closed


def _open(path: str) -> IO[bytes]:
    return open(path, "rb")


def _stated_type(name: str, options: ReadOptions) -> str:
    if options.input_format is None:
        return extension(name)
    is_packed = name.lower().endswith(".gz") and not options.input_format.endswith(".gz")
    return options.input_format + ".gz" * is_packed


def _read_folder(folder: str, options: ReadOptions, above: tuple[str, ...] = ()) -> Iterator[Item]:
    real_path = os.path.realpath(folder)
    if real_path in above:
        yield Ignored(_name_of(folder), "link to a folder that holds it")
        return
    try:
        entries = sorted(os.listdir(folder))
    except OSError as error:
        yield Rejected(_name_of(folder), unreadable(error))
        return
    for entry in entries:
        path = os.path.normpath(os.path.join(folder, entry))
        if is_hidden(entry):
            yield Ignored(_name_of(path), "hidden")
        elif os.path.isdir(path):
            yield from _read_folder(path, options, (*above, real_path))
        elif os.path.exists(path) and not os.path.isfile(path):
            yield Ignored(_name_of(path), "not a regular file")
        else:
            yield from read_found(_name_of(path), partial(_open, path), options)


def _name_of(path: str) -> str:
    """Bytes that are not UTF-8 are spelled out, so that two such files keep two names."""
    return os.fsencode(path.replace(os.sep, "/")).decode("utf-8", "backslashreplace")
