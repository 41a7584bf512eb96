"""CSV and TSV, as spreadsheets save them."""

import csv
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from ..errors import DropleafError
from .items import ReadOptions
from .records import Row, check_raw, find_field, missing_field

_DELIMITERS = ",;\t|"
_ONE_COLUMN = "\x1f"  # a delimiter that text does not hold: with one column, a comma is just a comma
_HEADER_WITHIN_LINES = 50


@dataclass(frozen=True)
class _Header:
    line: int
    delimiter: str
    names: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(name.strip()) for name in self.names)


def read_rows(lines: Iterator[str], options: ReadOptions) -> Iterator[Row]:
    csv.field_size_limit(2**31 - 1)  # `max_bytes` is the limit
    head = list(islice(lines, _HEADER_WITHIN_LINES))
    if not any(line.strip() for line in head):
        return
    header = _find_header(head, options)
    id_column, text_column = find_field(header.names, "id"), find_field(header.names, options.text_field)
    assert text_column is not None
    for line, cells in _split(chain(head[header.line :], lines), header, options):
        if isinstance(cells, DropleafError):
            yield Row(line, "", cells)
        elif any(cell.strip() for cell in cells) and cells != header.names:  # joined files repeat the header
            if len(cells) <= text_column or any(cell.strip() for cell in cells[len(header.names) :]):
                reason = f"the header has {len(header.names)} columns but this row has {len(cells)}"
                yield Row(line, "", DropleafError(f"{reason}; is a cell missing its quotes?"))
            else:
                has_id = id_column is not None and id_column < len(cells)
                yield Row(line, cells[id_column or 0].strip() if has_id else "", cells[text_column])


def _find_header(head: list[str], options: ReadOptions) -> _Header:
    """The first row that names the text column, under whichever delimiter. Rows above it are a title."""
    tables = [_rows_of(head, delimiter) for delimiter in _DELIMITERS]
    found = []
    for rows in tables:
        widest_names = 0
        for row in rows:
            if find_field(row.names, options.text_field) is not None:
                # Below a full row of names, "text" is a value, as in a column of media types.
                if row.filled > widest_names or widest_names == 1 or find_field(row.names, "id") is not None:
                    found.append(row)
                break
            if not row.filled:
                widest_names = 0
            elif not any(character.isdigit() for name in row.names for character in name[:40]):
                widest_names = max(widest_names, row.filled)
    if not found:
        likeliest = max(chain(*tables), key=lambda row: (min(row.filled, 2), -row.line, row.filled))
        raise missing_field("column", likeliest.names, options)
    header = min(found, key=lambda row: (-row.filled, row.line, -len(row.names)))
    if [name.strip().lower() for name in header.names].count(options.text_field.lower()) > 1:
        raise DropleafError(f"line {header.line}: more than one column is named {options.text_field!r}")
    return header if len(header.names) > 1 else _Header(header.line, _ONE_COLUMN, header.names)


def _rows_of(head: list[str], delimiter: str) -> list[_Header]:
    reader = csv.reader(head, delimiter=delimiter, skipinitialspace=True)
    return [_Header(reader.line_num, delimiter, cells) for cells in reader]


def _split(
    lines: Iterator[str], header: _Header, options: ReadOptions
) -> Iterator[tuple[int, list[str] | DropleafError]]:
    """Each row's first line and cells. After a broken row, reading goes on from that row's second line,
    so that an unclosed quote swallows no other row."""
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        size = 0
        while line := again.popleft() if again else next(lines, ""):
            size = size + len(line) if taken else len(line)
            taken.append(line)
            options.check_bytes(size)
            yield line

    number = header.line + 1
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=header.delimiter, skipinitialspace=True, strict=True):
                yield number, _checked(cells, "".join(taken), options)
                number += len(taken)
                taken.clear()
            return
        except DropleafError as error:
            yield number, error
        except csv.Error:
            if header.delimiter == "\t":  # TSV is often written with no quoting at all
                yield number, _checked(taken[0].rstrip("\r\n").split("\t"), taken[0], options)
            else:
                yield (
                    number,
                    DropleafError("a quoted cell is not closed, or holds a quote that is not doubled"),
                )
        again.extendleft(reversed(taken[1:]))
        number += 1
        taken.clear()


def _checked(cells: list[str], raw: str, options: ReadOptions) -> list[str] | DropleafError:
    try:
        check_raw(raw, options)
    except DropleafError as error:
        return error
    return cells
