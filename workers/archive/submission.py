"""Puts documents in the queue: a batch at a time, and only those that have changed."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, exists, insert, select, update

from dropleaf.compress.errors import DocumentSkipped, DropleafError
from dropleaf.compress.options import Options
from dropleaf.compress.readers import Record, Rejected
from dropleaf.compress.stages import model_version
from dropleaf.schema.database import Database
from dropleaf.schema.sql import Now, Turn, bulk_insert, take_turn
from dropleaf.schema.tables import Status, documents, models, results, sources
from dropleaf.schema.tallies import count_by_model, fold

from .catalogue import Model, list_models, register_model
from .documents import discard_work, lock_documents, storable_reason
from .recipe import dump_layout
from .results import delete_results, having_results

BATCH_DOCUMENTS = 500
BATCH_CHARACTERS = 4_000_000
MAX_NAME_BYTES = 2000  # PostgreSQL cannot index much more

_EXISTING = (
    select(*documents.c["name", "id", "model_id", "fingerprint"], models.c.scoring)
    .join_from(documents, models)
    .where(documents.c.name.in_(bindparam("names", expanding=True)), documents.c.model == bindparam("model"))
)
_ADD = insert(documents).values(changed_at=Now()).returning(documents.c.name, documents.c.id)
_REPLACE = update(documents).where(documents.c.id == bindparam("document")).values(changed_at=Now())


@dataclass(frozen=True)
class Entry:
    """A document as it will be stored. One that could not be read has a reason and no text."""

    name: str
    status: Status
    reason: str | None = None
    text: str = ""
    layout: str = ""
    source_words: int | None = None
    fingerprint: bytes | None = None


@dataclass(frozen=True)
class Receipt:
    document_id: int
    entry: Entry
    unchanged: bool


def submit(
    database: Database, items: Iterable[Record | Rejected], model: Model, options: str
) -> Iterator[list[Receipt]]:
    """Yields each batch once it is committed."""
    batch: dict[str, Entry] = {}
    characters = 0
    for item in items:
        entry = _entry(item, options)
        batch[entry.name] = entry
        characters += len(entry.text)
        if len(batch) >= BATCH_DOCUMENTS or characters >= BATCH_CHARACTERS:
            yield database.write(_store, batch, model, options)
            batch, characters = {}, 0
    if batch:
        yield database.write(_store, batch, model, options)


def _entry(item: Record | Rejected, options: str) -> Entry:
    if len(name := item.name.encode()) > MAX_NAME_BYTES:
        short_name = f"{item.name[:200]}...{hashlib.sha256(name).hexdigest()[:16]}"
        return Entry(short_name, Status.FAILED, f"the name is longer than {MAX_NAME_BYTES:,} bytes")
    if isinstance(item, Rejected):
        status = Status.SKIPPED if isinstance(item.error, DocumentSkipped) else Status.FAILED
        return Entry(item.name, status, storable_reason(str(item.error)))
    text, layout = item.document.text, dump_layout(item.document)
    fingerprint = hashlib.sha256(f"{options}{layout}{text}".encode()).digest()[:16]
    return Entry(item.name, Status.QUEUED, None, text, layout, len(text.split()), fingerprint)


def _store(connection: Connection, batch: dict[str, Entry], model: Model, options: str) -> list[Receipt]:
    take_turn(connection, Turn.SUBMISSION)
    existing = connection.execute(_EXISTING, {"names": list(batch), "model": model.name}).all()
    ids = {row.name: row.id for row in existing}
    unchanged = {row.name for row in existing if _is_current(row, batch[row.name], model)}

    def columns(entry: Entry) -> dict[str, object]:
        read = {"fingerprint": entry.fingerprint, "source_words": entry.source_words}
        return {
            "model_id": model.id,
            "options": options,
            "status": entry.status,
            "reason": entry.reason,
            **read,
        }

    if changed := {ids[name]: columns(batch[name]) for name in ids.keys() - unchanged}:
        _replace(connection, changed)
    if new := [
        {"name": name, "model": model.name, **columns(batch[name])} for name in batch if name not in ids
    ]:
        ids.update(connection.execute(_ADD, new).all())
    queued = (entry for entry in batch.values() if entry.fingerprint and entry.name not in unchanged)
    bulk_insert(connection, sources, ((ids[entry.name], entry.text, entry.layout) for entry in queued))
    fold(connection)
    return [Receipt(ids[name], entry, name in unchanged) for name, entry in batch.items()]


def _is_current(row: Row[*tuple[Any, ...]], entry: Entry, model: Model) -> bool:
    """In a mixed cluster, an earlier release leaves alone what a later one has taken."""
    same_text = entry.fingerprint is not None and row.fingerprint == entry.fingerprint
    return same_text and bool(row.model_id == model.id or row.scoring > model.scoring)


def _replace(connection: Connection, changed: dict[int, dict[str, object]]) -> None:
    """Old results stay until new ones replace them. A file that cannot be read may not have changed."""
    lock_documents(connection, changed)
    discard_work(connection, changed)
    connection.execute(delete(sources).where(sources.c.document_id.in_(changed)))
    delete_results(connection, [key for key, row in changed.items() if row["status"] is Status.SKIPPED])
    for key in having_results(connection, [key for key, row in changed.items() if row["reason"]]):
        changed[key]["reason"] = f"{changed[key]['reason']}; its earlier results are kept"
    connection.execute(_REPLACE, [{"document": key, **row} for key, row in changed.items()])


def forget_mended(connection: Connection, paths: Sequence[str], model: Model, since: float) -> None:
    """Drop the reading errors under `paths` that did not come up again.

    They may be filed under a name that no document has: a whole file of records, or a broken line.
    """
    take_turn(connection, Turn.SUBMISSION)
    stale = select(documents.c.id, documents.c.name).where(
        documents.c.status == Status.FAILED,
        documents.c.model == model.name,
        documents.c.fingerprint.is_(None),
        documents.c.changed_at < since,
        ~exists().where(results.c.document_id == documents.c.id),
    )
    roots = {os.path.normpath(path) for path in paths}
    if mended := [{"document": key} for key, name in connection.execute(stale) if _is_under(name, roots)]:
        connection.execute(delete(documents).where(documents.c.id == bindparam("document")), mended)


def _is_under(name: str, roots: set[str]) -> bool:
    if name in roots or ("." in roots and not name.startswith(("/", "../"))):
        return True
    return any(character in "/#" and name[:index] in roots for index, character in enumerate(name))


def requeue_failed(connection: Connection) -> int:
    """Those whose text is stored. They move to this machine's version of their model, if it has another."""
    take_turn(connection, Turn.SUBMISSION)
    counts, requeued = count_by_model(connection), 0
    for model in list_models(connection).values():
        if model.id in counts and counts[model.id][Status.FAILED]:
            failed = (documents.c.status == Status.FAILED) & (documents.c.model_id == model.id)
            again = update(documents).where(failed, documents.c.fingerprint.is_not(None))
            values = {"status": Status.QUEUED, "reason": None, "model_id": _successor(connection, model).id}
            requeued += connection.execute(again.values(changed_at=Now(), **values)).rowcount
    return requeued


def _successor(connection: Connection, model: Model) -> Model:
    try:
        version = model_version(Options(model=model.location))
    except DropleafError:
        return model
    return register_model(connection, model.name, version, model.location)
