"""Files the records of one file under their keys, with their metadata."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from dropleaf.compress.errors import DocumentSkipped, DropleafError
from dropleaf.compress.readers import ReadOptions
from dropleaf.compress.readers.items import storable, unreadable
from dropleaf.compress.readers.records import Row, name_rows

from ..archive.entries import Filing
from ..archive.metadata import as_json, as_key
from .items import Fields, Found, Unfiled, content_of
from .records import Rows, read_records, unit_of


def file_records(
    path: str, file_type: str, fields: Fields, reading: ReadOptions
) -> Iterator[Found | Unfiled]:
    name, unit = storable(path), unit_of(file_type)
    rows = (_keyed(row, values, fields) for row, values in read_records(path, file_type, fields, reading))
    try:
        if fields.collection is None:
            yield from _under_path(name, unit, rows, reading)
        else:
            yield from _under_collection(fields.collection, f"{name}, {unit}", rows, reading)
    except Exception as error:  # whatever a reader raises, only this file fails
        if fields.collection is None:
            yield Found(Filing(name), unreadable(error), name)
        elif not isinstance(error, DocumentSkipped):
            yield Unfiled(f"{name}: {unreadable(error)}")


def _keyed(row: Row, values: dict[str, Any], fields: Fields) -> tuple[Row, dict[str, Any]]:
    if fields.id_field:
        row = replace(row, id=_spelled(values.get(fields.id_field)))
        if not row.id and isinstance(row.text, str):
            row = replace(row, text=DropleafError(f"the key {fields.id_field!r} is missing or null"))
    try:
        return row, as_json({name: values.get(name) for name in fields.carry})
    except DropleafError as error:
        return replace(row, text=error), {}


def _spelled(key: object) -> str:
    """pandas stores whole numbers as floats once one is missing."""
    return as_key(as_json(key)).removesuffix(".0") if isinstance(key, float) else as_key(key).strip()


def _under_path(name: str, unit: str, rows: Rows, reading: ReadOptions) -> Iterator[Found]:
    metadata: dict[str, Any] = {}

    def watched() -> Iterator[Row]:
        nonlocal metadata
        for row, metadata in rows:  # noqa: B007
            yield row
        metadata = {}  # the records that are too broken to name come last

    for item in name_rows(name, watched(), reading, unit):
        yield Found(Filing(item.name, metadata=metadata or None), content_of(item), item.name)


def _under_collection(
    collection: str, where: str, rows: Rows, reading: ReadOptions
) -> Iterator[Found | Unfiled]:
    """Records are numbered only if the first has no id: among ids, a number could replace another's text."""
    has_ids = None
    for number, (row, metadata) in enumerate(rows, 1):
        place = f"{where} {row.line}"
        if not row.id and isinstance(row.text, DropleafError):
            yield Unfiled(f"{place}: {row.text}")
            continue
        has_ids = bool(row.id) if has_ids is None else has_ids
        if has_ids and not row.id:
            yield Unfiled(f"{place}: the key 'id' is missing or null")
        else:
            filing = Filing.under(collection, storable(row.id) or str(number), metadata or None)
            # Plain text is laid out only if it has changed, but notes need a document to travel on.
            yield Found(
                filing, content_of(next(name_rows("", [row], reading))) if row.notes else row.text, place
            )
