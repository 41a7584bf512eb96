"""Turns the rows of a file of records into documents, each under a name of its own."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

from ..errors import DocumentSkipped, DropleafError
from .decoding import wrong_encoding
from .items import LONE_SURROGATE, ReadOptions, Record, Rejected, storable
from .notes import with_notes
from .plain import read_text


@dataclass(frozen=True)
class Row:
    line: int  # or its place among the records, in a format that has no lines
    id: str  # empty if the row has none, or is too broken to tell
    text: str | DropleafError
    notes: tuple[str, ...] = ()


def name_rows(
    file_name: str, rows: Iterable[Row], options: ReadOptions, unit: str = "line"
) -> Iterator[Record | Rejected]:
    # A temporary database spills to disk, so memory stays flat over millions of ids.
    with closing(sqlite3.connect("", check_same_thread=False)) as seen:
        seen.execute("CREATE TABLE ids (id TEXT PRIMARY KEY, line INTEGER) WITHOUT ROWID")
        seen.execute("CREATE TABLE broken (number TEXT, line INTEGER, reason TEXT)")

        def first_line(key: str, line: int) -> int:
            if seen.execute("INSERT OR IGNORE INTO ids VALUES (?, ?)", (key, line)).rowcount:
                return line
            return int(seen.execute("SELECT line FROM ids WHERE id = ?", (key,)).fetchone()[0])

        number = 0
        for number, row in enumerate(rows, 1):
            key = storable(row.id) or str(number)
            if isinstance(row.text, DropleafError) and not row.id:
                # Named last: its row number may be the id of a good record further on.
                seen.execute("INSERT INTO broken VALUES (?, ?, ?)", (key, row.line, storable(str(row.text))))
            elif (first := first_line(key, row.line)) != row.line:
                reason = f"the id {key!r} is already used on {unit} {first}"
                yield _failed(f"{file_name}#{key} ({unit} {row.line})", f"{unit} {row.line}", reason)
            else:
                yield _document(f"{file_name}#{key}", f"{unit} {row.line}", row, options)
        for key, line, reason in seen.execute("SELECT * FROM broken"):
            suffix = "" if first_line(key, line) == line else f" ({unit} {line})"
            yield _failed(f"{file_name}#{key}{suffix}", f"{unit} {line}", reason)
        if not number:
            raise DocumentSkipped("empty")


def find_field(names: Sequence[str], wanted: str) -> int | None:
    """Where `wanted` is among `names`: spelled exactly or, failing that, in any case."""
    if wanted in names:
        return names.index(wanted)
    matches = [index for index, name in enumerate(names) if name.strip().lower() == wanted.strip().lower()]
    return matches[0] if matches else None


def missing_field(noun: str, names: Sequence[str], options: ReadOptions) -> DropleafError:
    present = ", ".join(repr(name[:40]) for name in names[:30] if name) or "none"
    return DropleafError(
        f"no {noun} named {options.text_field!r}; the {noun}s are {present} (choose one with --text-field)"
    )


def check_raw(raw: str, options: ReadOptions) -> None:
    """Refuse a record, as `decode_lines` gave it, that is too large or held undecodable bytes."""
    if raw.isascii():
        options.check_bytes(len(raw))
    elif LONE_SURROGATE.search(raw):
        raise wrong_encoding(options.encoding or "the encoding of the first lines")
    else:
        options.check_bytes(len(raw.encode()))


def _document(name: str, place: str, row: Row, options: ReadOptions) -> Record | Rejected:
    if isinstance(row.text, DropleafError):
        return _failed(name, place, str(row.text))
    try:
        document = read_text(options.admit(row.text))
    except DropleafError as error:
        return _failed(name, place, str(error))
    return (
        Record(name, with_notes(document, row.notes))
        if document.blocks
        else Rejected(name, DocumentSkipped("empty"))
    )


def _failed(name: str, place: str, reason: str) -> Rejected:
    return Rejected(name, DropleafError(f"{place}: {reason}"))
