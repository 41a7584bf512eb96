"""Parquet: one document a row, a few rows at a time."""

from collections.abc import Iterator
from typing import IO, Any

from ..errors import DropleafError
from .decoding import decode
from .items import ReadOptions
from .records import Row, find_field, missing_field

try:
    import pyarrow
    from pyarrow.parquet import ParquetFile
except ImportError:
    raise DropleafError("reading Parquet needs pyarrow: install dropleaf with its [parquet] extra") from None

_BATCH_ROWS = 64
_BUFFER_BYTES = 1 << 20  # without one, a whole row group's column is loaded


def read_rows(stream: IO[bytes], options: ReadOptions) -> Iterator[Row]:
    try:
        yield from _rows(ParquetFile(stream, buffer_size=_BUFFER_BYTES, pre_buffer=False), options)
    except (pyarrow.ArrowException, OSError):
        raise DropleafError("not a Parquet file, or a damaged one") from None


def _rows(table: ParquetFile, options: ReadOptions) -> Iterator[Row]:
    names = table.schema_arrow.names
    if (text_column := find_field(names, options.text_field)) is None:
        raise missing_field("column", names, options)
    id_column = find_field(names, "id")
    text_name, id_name = names[text_column], None if id_column is None else names[id_column]
    columns = list({text_name, id_name or text_name})
    batches = table.iter_batches(_BATCH_ROWS, columns=columns, use_threads=False)
    for number, fields in enumerate((fields for batch in batches for fields in batch.to_pylist()), 1):
        text = fields[text_name]
        if not isinstance(text, str | bytes | None):
            raise DropleafError(f"the column {text_name!r} does not hold strings")
        yield _row(number, _spelled(fields.get(id_name)), text or "", options)


def _row(number: int, key: str, text: str | bytes, options: ReadOptions) -> Row:
    try:
        options.check_bytes(len(text if isinstance(text, bytes) else text.encode()))
        # Older writers, such as Hive and Impala, store strings as plain bytes.
        return Row(number, key, decode(text, options) if isinstance(text, bytes) else text)
    except DropleafError as error:
        return Row(number, key, error)


def _spelled(key: Any) -> str:
    """pandas stores whole numbers as floats once one is missing."""
    if isinstance(key, float):
        return "" if key != key else str(key).removesuffix(".0")
    if isinstance(key, bytes):
        return key.decode("utf-8", "backslashreplace")
    return "" if key is None else str(key).strip()
