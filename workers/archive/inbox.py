"""Moves the rows that applications put in `dropleaf_inbox` to the queue, each in one transaction."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import accumulate
from typing import Any

from sqlalchemy import Connection, Row, bindparam, case, delete, func, select

from dropleaf.compress.errors import DropleafError
from dropleaf.compress.readers import ReadOptions
from dropleaf.schema.database import Database
from dropleaf.schema.errors import RowRefused
from dropleaf.schema.sql import Turn, current_time, is_sqlite, take_turn, try_turn
from dropleaf.schema.tables import inbox

from ..settings import MAX_PRIORITY
from .collections import check_collection, recipes_of
from .entries import Content, Filing, laid_out, make_entry
from .metadata import as_json, as_key
from .submission import Order, refused, store

# Small, since a worker takes them in its event loop.
BATCH_ROWS = 200
BATCH_CHARACTERS = 500_000

_READING = ReadOptions()
_SIZE = func.coalesce(func.length(inbox.c.text), 0)
_NEXT = select(inbox.c.id).order_by(inbox.c.priority.desc(), inbox.c.id).limit(bindparam("rows"))
_ROWS = select(
    *inbox.c["id", "collection", "key", "metadata", "priority"],
    case((_READING.max_bytes >= _SIZE, inbox.c.text)).label("text"),
    _SIZE.label("size"),
).order_by(inbox.c.id)

Arrival = Row[*tuple[Any, ...]]


def count_arrivals(connection: Connection) -> int:
    return connection.execute(select(func.count()).select_from(inbox)).scalar_one()


def empty_inbox(database: Database) -> None:
    """Of the rows that are in it now, however fast others arrive."""
    if (last := database.read(lambda link: link.scalar(select(func.max(inbox.c.id))))) is not None:
        while take_batch(database, last):
            pass


def take_batch(database: Database, last: int | None = None) -> bool:
    """Whether any row was dealt with. Without `last`, it gives way to a submission in progress."""

    def work(connection: Connection, ids: Sequence[int]) -> bool:
        if last is None and not try_turn(connection, Turn.SUBMISSION):
            return False
        return _take(connection, ids, None)

    def fail(row_id: int, refusal: RowRefused) -> bool:
        return database.write(_take, [row_id], refusal)

    ids = database.poll(_next_ids, last)
    return bool(ids) and any(database.write_each(work, ids, fail))


def _next_ids(connection: Connection, last: int | None) -> list[int]:
    query = _NEXT if last is None else _NEXT.where(inbox.c.id <= last)
    if not (ids := connection.scalars(query, {"rows": BATCH_ROWS}).all()):
        return []
    sizes = dict(connection.execute(select(inbox.c.id, _SIZE).where(inbox.c.id.in_(ids))).all())
    before = accumulate((sizes.get(key, 0) for key in ids), initial=0)
    return [key for key, size in zip(ids, before, strict=False) if size < BATCH_CHARACTERS]


def _take(connection: Connection, ids: Sequence[int], refusal: RowRefused | None) -> bool:
    take_turn(connection, Turn.SUBMISSION)
    with _any_bytes(connection):
        rows = connection.execute(_ROWS.where(inbox.c.id.in_(ids))).all()
    by_collection: dict[str | None, dict[str, tuple[Filing, Content]]] = {}
    for filing, content in map(_read, rows):
        by_collection.setdefault(filing.collection, {})[filing.name] = filing, content  # the last row wins
    now = current_time(connection)
    for collection, arrivals in by_collection.items():
        for model, options in recipes_of(connection, collection):
            entries = [laid_out(make_entry(*arrival, options), _READING) for arrival in arrivals.values()]
            if refusal:
                entries = [refused(entry, refusal) for entry in entries]
            store(connection, entries, Order(model, options, now))
    connection.execute(delete(inbox).where(inbox.c.id.in_(ids)))
    _drop_overtaken(connection, rows)
    return True


def _drop_overtaken(connection: Connection, taken: Sequence[Arrival]) -> None:
    """An urgent row may have passed an older one for the same document, which must not now undo it."""
    latest = {(row.collection, row.key): row.id for row in taken if row.collection and row.key}
    if latest:
        keys = [key for _, key in latest if isinstance(key, str)]
        older = select(*inbox.c["id", "collection", "key"]).where(
            inbox.c.id < taken[-1].id, inbox.c.key.in_(keys)
        )
        with _any_bytes(connection):
            found = connection.execute(older).all()
        for row in found:
            if row.id < latest.get((row.collection, row.key), 0):
                connection.execute(delete(inbox).filter_by(id=row.id))


@contextmanager
def _any_bytes(connection: Connection) -> Iterator[None]:
    """SQLite stores text that is not UTF-8, and Python would then refuse every row of the query."""
    if not is_sqlite(connection):
        yield
        return
    driver: Any = connection.connection.driver_connection
    driver.text_factory = lambda data: data.decode(errors="replace")
    try:
        yield
    finally:
        driver.text_factory = str


def _read(row: Arrival) -> tuple[Filing, Content]:
    """A row that names no document is filed under the inbox's own name."""
    filing = Filing(f"{inbox.name}#{row.id}")
    try:
        if not isinstance(row.collection, str):
            raise DropleafError(f"a row has no collection; its key is {as_key(row.key)[:200] or 'NULL'}")
        collection = check_collection(row.collection)
        if not (key := as_key(row.key)):
            raise DropleafError(f"a row of the collection {collection} has no key")
        filing = Filing.under(collection, key)
        filing = replace(filing, metadata=_metadata(row.metadata))
        if row.priority is not None and not (
            isinstance(row.priority, int) and abs(row.priority) <= MAX_PRIORITY
        ):
            raise DropleafError(f"the priority is not a whole number within ±{MAX_PRIORITY:,}")
        _READING.check_bytes(row.size)
        if not isinstance(row.text, str):
            raise DropleafError("the text is NULL" if row.text is None else "the text is binary data")
    except DropleafError as error:
        return filing, error
    return replace(filing, priority=row.priority or None), row.text


def _metadata(text: str | bytes | None) -> dict[str, Any] | None:
    try:
        value = None if text is None else json.loads(text)
    except (ValueError, RecursionError):
        raise DropleafError("the metadata is not valid JSON") from None
    if not isinstance(value, dict | None):
        raise DropleafError('the metadata is not a JSON object, such as {"section": "sport"}')
    metadata: dict[str, Any] | None = as_json(value)
    return metadata
