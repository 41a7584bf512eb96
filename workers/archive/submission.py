"""Puts documents in the queue: a batch at a time, and only those that have changed."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, exists, insert, select, update

from dropleaf.compress.readers import ReadOptions
from dropleaf.schema.database import Database
from dropleaf.schema.errors import RowRefused
from dropleaf.schema.sql import Now, Turn, bulk_insert, take_turn
from dropleaf.schema.tables import Status, documents, jobs, models, results, sources
from dropleaf.schema.tallies import fold

from .catalogue import Model
from .documents import RESULTS_KEPT, UNFINISHED, discard_work, lock_documents, storable_reason
from .entries import Entry, Filing, laid_out
from .results import delete_results, having_results

BATCH_DOCUMENTS = 500
BATCH_CHARACTERS = 4_000_000

Stored = Row[*tuple[Any, ...]]

_STORED = (
    select(
        *documents.c["name", "id", "model_id", "fingerprint", "status", "priority", "read_at"],
        *documents.c["collection", "metadata"],
        models.c.scoring,
        Now().label("now"),
    )
    .join_from(documents, models)
    .where(documents.c.name.in_(bindparam("names", expanding=True)), documents.c.model == bindparam("model"))
)
_ADD = insert(documents).values(changed_at=Now()).returning(documents.c.name, documents.c.id)
_REFILE = update(documents).where(documents.c.id == bindparam("document"))
_REPLACE = _REFILE.values(changed_at=Now())
_RERANK = update(jobs).where(jobs.c.document_id == bindparam("document"))
_MARK_STALE = (
    update(results)
    .where(results.c.document_id == bindparam("document"))
    .where(
        ~exists().where(sources.c.document_id == bindparam("document"), sources.c.text == bindparam("new"))
    )
    .values(stale=True)
)


@dataclass(frozen=True)
class Order:
    """What the documents of one submission share."""

    model: Model
    options: str
    read_at: float  # when the reading of the input began


@dataclass(frozen=True)
class Receipt:
    document_id: int
    entry: Entry
    unchanged: bool


def submit(
    database: Database, entries: Iterable[Entry], order: Order, reading: ReadOptions
) -> Iterator[list[Receipt]]:
    """Yields each batch once it is committed. A batch that is stored already takes no lock."""

    def work(connection: Connection, some: Sequence[Entry]) -> list[Receipt]:
        return store(connection, some, order)

    def fail(entry: Entry, refusal: RowRefused) -> list[Receipt]:
        return database.write(store, [refused(entry, refusal)], order)

    for batch in _batches(entries):
        stored = database.read(_find, batch, order)
        settled = {name for name, row in stored.items() if _is_settled(row, batch[name], order)}
        receipts = {name: Receipt(stored[name].id, batch[name], True) for name in settled}
        if rest := [laid_out(entry, reading) for name, entry in batch.items() if name not in settled]:
            for written in database.write_each(work, rest, fail):
                receipts.update((receipt.entry.filing.name, receipt) for receipt in written)
        yield [receipts[name] for name in batch]


def refused(entry: Entry, refusal: RowRefused) -> Entry:
    """Without the metadata, which may be what was refused."""
    filing = Filing(entry.filing.name, entry.filing.collection, entry.filing.key)
    return Entry(filing, Status.FAILED, storable_reason(refusal.reason))


def _batches(entries: Iterable[Entry]) -> Iterator[dict[str, Entry]]:
    batch: dict[str, Entry] = {}
    characters = 0
    for entry in entries:
        batch[entry.filing.name] = entry
        characters += len(entry.text)
        if len(batch) >= BATCH_DOCUMENTS or characters >= BATCH_CHARACTERS:
            yield batch
            batch, characters = {}, 0
    if batch:
        yield batch


def store(connection: Connection, entries: Sequence[Entry], order: Order) -> list[Receipt]:
    """The entries have distinct names, and are laid out."""
    take_turn(connection, Turn.SUBMISSION)
    batch = {entry.filing.name: entry for entry in entries}
    stored = _find(connection, batch, order)
    ids = {name: row.id for name, row in stored.items()}
    overtaken = {name for name, row in stored.items() if _is_overtaken(row, order)}
    same = {name for name, row in stored.items() if _has_same_text(row, batch[name], order.model)}
    unchanged = overtaken | same
    lock_documents(connection, [ids[name] for name in ids.keys() - overtaken])
    _refile(connection, [(stored[name], batch[name].filing) for name in same - overtaken], order)
    _replace(connection, {ids[name]: batch[name] for name in ids.keys() - unchanged}, order)
    if new := [name for name in batch if name not in ids]:
        rows = [{"name": name, "model": order.model.name, **_columns(batch[name], order)} for name in new]
        ids.update(connection.execute(_ADD, rows).all())
    queued = {name: entry for name, entry in batch.items() if entry.fingerprint and name not in unchanged}
    bulk_insert(
        connection, sources, ((ids[name], entry.text, entry.layout) for name, entry in queued.items())
    )
    fold(connection)
    return [Receipt(ids[name], entry, name in unchanged) for name, entry in batch.items()]


def _find(connection: Connection, names: Iterable[str], order: Order) -> dict[str, Stored]:
    rows = connection.execute(_STORED, {"names": list(names), "model": order.model.name})
    return {row.name: row for row in rows}


def _has_same_text(row: Stored, entry: Entry, model: Model) -> bool:
    """In a mixed cluster, an earlier release leaves alone what a later one has taken."""
    same_text = entry.fingerprint is not None and row.fingerprint == entry.fingerprint
    return same_text and bool(row.model_id == model.id or row.scoring > model.scoring)


def _is_overtaken(row: Stored, order: Order) -> bool:
    """A long query's snapshot must not undo an edit that has since come through the inbox."""
    return row.collection is not None and bool(order.read_at < (row.read_at or 0) <= row.now)


def _is_settled(row: Stored, entry: Entry, order: Order) -> bool:
    filing = entry.filing
    return (
        _has_same_text(row, entry, order.model)
        and row.collection == filing.collection
        and json.dumps(row.metadata, sort_keys=True) == json.dumps(filing.metadata, sort_keys=True)
        and (filing.priority in (None, row.priority) or row.status not in UNFINISHED)
    )


def _filed(filing: Filing, order: Order) -> dict[str, object]:
    filed = {"collection": filing.collection, "key": filing.key, "metadata": filing.metadata}
    return {**filed, "read_at": order.read_at}


def _columns(entry: Entry, order: Order) -> dict[str, object]:
    return {
        "model_id": order.model.id,
        "options": order.options,
        "status": entry.status,
        "reason": entry.reason,
        "fingerprint": entry.fingerprint,
        "source_words": len(entry.text.split()) if entry.fingerprint else None,
        "priority": entry.filing.priority or 0,
        **_filed(entry.filing, order),
    }


def _refile(connection: Connection, same: list[tuple[Stored, Filing]], order: Order) -> None:
    """New metadata or a new priority costs no parsing."""
    if same:
        connection.execute(_REFILE, [{"document": row.id, **_filed(filing, order)} for row, filing in same])
    ranks = [(row.id, filing.priority) for row, filing in same if filing.priority not in (None, row.priority)]
    for statement in (_REFILE, _RERANK) if ranks else ():
        connection.execute(statement, [{"document": key, "priority": priority} for key, priority in ranks])


def _replace(connection: Connection, changed: dict[int, Entry], order: Order) -> None:
    """Old results stay until new ones replace them. A file that cannot be read may not have changed."""
    if not changed:
        return
    discard_work(connection, changed)
    delete_results(connection, [key for key, entry in changed.items() if entry.status is Status.SKIPPED])
    rows = {key: {"document": key, **_columns(entry, order)} for key, entry in changed.items()}
    if kept := having_results(connection, changed):
        connection.execute(_MARK_STALE, [{"document": key, "new": changed[key].text} for key in kept])
    for key in kept:
        if reason := changed[key].reason:
            rows[key]["reason"] = reason + RESULTS_KEPT
    # A failure deletes nothing that a user's foreign key could hold, so it can always be recorded.
    superseded = [key for key, entry in changed.items() if entry.status is not Status.FAILED]
    connection.execute(delete(sources).where(sources.c.document_id.in_(superseded)))
    connection.execute(_REPLACE, list(rows.values()))
