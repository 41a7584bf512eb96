"""Turns the rows of a JSON Lines or CSV file into documents, each under a name of its own."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

from ..errors import DocumentSkipped, DropleafError
from .decoding import wrong_encoding
from .items import LONE_SURROGATE, ReadOptions, Record, Rejected, storable
from .plain import read_text


@dataclass(frozen=True)
class Row:
    line: int
    id: str  # empty if the row has none, or is too broken to tell
    text: str | DropleafError


def name_rows(file_name: str, rows: Iterable[Row], options: ReadOptions) -> Iterator[Record | Rejected]:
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
                reason = f"the id {key!r} is already used on line {first}"
                yield _failed(f"{file_name}#{key} (line {row.line})", row.line, reason)
            else:
                yield _document(f"{file_name}#{key}", row, options)
        for key, line, reason in seen.execute("SELECT * FROM broken"):
            suffix = "" if first_line(key, line) == line else f" (line {line})"
            yield _failed(f"{file_name}#{key}{suffix}", line, reason)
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


def _document(name: str, row: Row, options: ReadOptions) -> Record | Rejected:
    if isinstance(row.text, DropleafError):
        return _failed(name, row.line, str(row.text))
    try:
        document = read_text(options.admit(row.text))
    except DropleafError as error:
        return _failed(name, row.line, str(error))
    return Record(name, document) if document.blocks else Rejected(name, DocumentSkipped("empty"))


def _failed(name: str, line: int, reason: str) -> Rejected:
    return Rejected(name, DropleafError(f"line {line}: {reason}"))
