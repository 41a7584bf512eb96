"""Hands one file to the reader for its type. Whatever the reader raises, only that file fails."""

import gzip
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack
from pathlib import PurePosixPath
from typing import IO, cast

from ..errors import DocumentSkipped, DropleafError
from .decoding import decode_lines
from .formats import FORMATS, Format, Holds, binary_look, records_look
from .items import Ignored, ReadOptions, Record, Rejected, unreadable
from .records import name_rows

Item = Record | Rejected | Ignored
Opener = Callable[[], AbstractContextManager[IO[bytes]]]


def extension(name: str) -> str:
    """As in "txt", "jsonl.gz", or "" for none."""
    plain = name.lower().removesuffix(".gz")
    return PurePosixPath(plain).suffix[1:] + name.lower().removeprefix(plain)


def is_hidden(entry: str) -> bool:
    return entry.startswith((".", "~$")) or entry == "__MACOSX"  # "~$" opens Word's lock files


def read_found(name: str, opener: Opener, options: ReadOptions) -> Iterator[Item]:
    """A file in a folder or an archive, which is not taken for text unless something says so."""
    file_type = extension(name)
    if file_type in ("", ".gz"):
        if options.input_format is None:
            yield Ignored(name, "no file extension")
            return
        file_type = options.input_format.removesuffix(file_type) + file_type
    yield from read_file(name, file_type, opener, options)


def read_file(name: str, file_type: str, opener: Opener, options: ReadOptions) -> Iterator[Item]:
    stated = file_type.removesuffix(".gz")
    if (form := FORMATS.get(stated or "txt")) is None:
        yield Ignored(name, f"unsupported type .{stated}")
        return
    try:
        with ExitStack() as stack:
            stream = stack.enter_context(opener())
            if form.holds is not Holds.DOCUMENT and not (stream.seekable() and stream.tell() == 0):
                stream, pipe = stack.enter_context(tempfile.TemporaryFile()), stream
                shutil.copyfileobj(pipe, stream)
                stream.seek(0)
            if stated != file_type:
                stream = cast(IO[bytes], stack.enter_context(gzip.open(stream)))
            if form.holds is Holds.DOCUMENT:
                data = stream.read(options.max_bytes + 1)
                if not stated:
                    _require_plain_text(data, options)
                yield _document(name, form, data, options)
            elif form.holds is Holds.FILES:
                yield from _unpacked(name, form.module().members(stream, options), options)
            else:
                by_line = form.holds is Holds.LINES
                rows = form.module().read_rows(decode_lines(stream, options) if by_line else stream, options)
                yield from name_rows(name, rows, options, "line" if by_line else "record")
    except Exception as error:
        yield Rejected(name, unreadable(error))


def _require_plain_text(data: bytes, options: ReadOptions) -> None:
    # Only the opening is decoded, and loosely: records may run past the limit on one document.
    opening = data[:4000].decode(
        "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace"
    )
    if look := binary_look(data) or records_look(opening, options.text_field):
        raise DropleafError(f"this does not look like plain text; pass --input-format {look}")


def _document(name: str, form: Format, data: bytes, options: ReadOptions) -> Record:
    options.check_bytes(len(data))
    if not data or not (document := form.module().read(data, options)).blocks:
        raise DocumentSkipped("empty")
    return Record(name, document)


def _unpacked(archive: str, members: Iterator[tuple[str, Opener]], options: ReadOptions) -> Iterator[Item]:
    seen: set[str] = set()
    for path, opener in members:
        name = f"{archive}/{path}"
        if any(is_hidden(entry) for entry in path.split("/") if entry != ".."):
            yield Ignored(name, "hidden")
        elif path.lower().endswith((".zip", ".gz")):  # the limit on expansion could not see into it
            yield Ignored(name, "packed again inside an archive")
        elif path in seen:
            yield Rejected(f"{name} (again)", DropleafError("the archive has two files of this name"))
        elif not extension(name) and options.input_format in ("zip", "zip.gz"):
            yield Ignored(name, "no file extension")
        else:
            seen.add(path)
            yield from read_found(name, opener, options)
