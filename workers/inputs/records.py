"""The rows of a file of records, with the fields that --id-field and --carry name."""

import gzip
import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import tee
from typing import IO, Any, cast

from dropleaf.compress.errors import DropleafError
from dropleaf.compress.readers import ReadOptions, delimited, json_lines
from dropleaf.compress.readers.decoding import decode_lines
from dropleaf.compress.readers.formats import FORMATS, Holds
from dropleaf.compress.readers.items import STANDARD_INPUT
from dropleaf.compress.readers.records import Row, find_field

from .items import Fields, locate_field

Rows = Iterator[tuple[Row, dict[str, Any]]]


def holds_records(file_type: str) -> bool:
    form = FORMATS.get(file_type.removesuffix(".gz"))
    return form is not None and form.holds in (Holds.LINES, Holds.RECORDS)


def unit_of(file_type: str) -> str:
    return "line" if FORMATS[file_type.removesuffix(".gz")].holds is Holds.LINES else "record"


def read_records(path: str, file_type: str, fields: Fields, reading: ReadOptions) -> Rows:
    """A field that a record lacks is left out of its dictionary."""
    form = FORMATS[file_type.removesuffix(".gz")]
    wanted = dict.fromkeys(fields.carry, "--carry") | (
        {fields.id_field: "--id-field"} if fields.id_field else {}
    )
    with ExitStack() as stack:
        stream = sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(open(path, "rb"))
        if not (stream.seekable() and stream.tell() == 0):
            pipe, stream = stream, cast(Any, stack.enter_context(tempfile.TemporaryFile()))
            shutil.copyfileobj(pipe, stream)
            stream.seek(0)
        if file_type.endswith(".gz"):
            stream = cast(Any, stack.enter_context(gzip.open(stream)))
        if form.reader == "json_lines":
            yield from _json_rows(decode_lines(stream, reading), wanted, reading)
        elif form.reader == "delimited":
            yield from _delimited_rows(decode_lines(stream, reading), wanted, reading)
        elif not wanted:
            yield from ((row, {}) for row in form.module().read_rows(stream, reading))
        elif form.reader == "parquet":
            yield from zip(
                form.module().read_rows(stream, reading), _parquet_fields(stream, wanted), strict=True
            )
        else:
            raise DropleafError("--id-field and --carry need JSON Lines, CSV or Parquet")


def _json_rows(lines: Iterator[str], wanted: dict[str, str], reading: ReadOptions) -> Rows:
    line, unmet = "", dict(wanted)
    names: list[str] = []

    def watched() -> Iterator[str]:
        nonlocal line
        for line in lines:  # noqa: UP028
            yield line

    for row in json_lines.read_rows(watched(), reading):
        values = {}
        with suppress(ValueError, RecursionError):  # the row has the reason
            if wanted and isinstance(record := json.loads(line.strip(), strict=False), dict):
                names = list(record)
                places = {name: find_field(names, name) for name in wanted}
                values = {name: record[names[place]] for name, place in places.items() if place is not None}
        unmet = {name: option for name, option in unmet.items() if name not in values}
        yield row, values
    for name, option in unmet.items() if names else ():
        locate_field(names, name, option)  # raises, since no record had it


def _delimited_rows(lines: Iterator[str], wanted: dict[str, str], reading: ReadOptions) -> Rows:
    """The reader gives one column, so one runs for each, in step over the same lines."""

    def column(copy: Iterator[str], name: str) -> Iterator[Row]:
        try:
            yield from delimited.read_rows(copy, replace(reading, text_field=name))
        except DropleafError as error:
            raise DropleafError(str(error).replace("--text-field", wanted[name])) from None

    first, *copies = tee(lines, 1 + len(wanted))
    for row, *cells in zip(delimited.read_rows(first, reading), *map(column, copies, wanted), strict=True):
        if any(cell.line != row.line for cell in cells):
            raise DropleafError(f"the columns {', '.join(wanted)} are not in the header of the text's column")
        pairs = zip(wanted, cells, strict=True)
        yield row, {name: cell.text for name, cell in pairs if isinstance(cell.text, str)}


def _parquet_fields(stream: IO[bytes], wanted: dict[str, str]) -> Iterator[dict[str, Any]]:
    from pyarrow.parquet import ParquetFile

    table = ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
    names = table.schema_arrow.names
    columns = {name: names[locate_field(names, name, option)] for name, option in wanted.items()}
    for batch in table.iter_batches(64, columns=list(set(columns.values())), use_threads=False):
        for record in batch.to_pylist():
            yield {name: record[column] for name, column in columns.items()}
