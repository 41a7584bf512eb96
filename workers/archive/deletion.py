"""Erases documents. A worker that is on one finds its job gone, and commits nothing."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from sqlalchemy import ColumnElement, Connection, Delete, delete, exists, or_, select, tuple_, update

from dropleaf.compress.readers.items import storable
from dropleaf.schema.database import Database
from dropleaf.schema.errors import RowRefused
from dropleaf.schema.sql import Turn, take_turn
from dropleaf.schema.tables import Status, collections, documents, inbox, results, sources
from dropleaf.schema.tallies import fold

from .documents import RESULTS_KEPT, UNFINISHED, discard_work, lock_documents, set_status, spellings
from .results import delete_results, having_results
from .status import FAILURES_SHOWN, Failure
from .submission import Order

BATCH_DOCUMENTS = 500


@dataclass(frozen=True)
class _Document:
    id: int
    name: str
    model: str
    key: str


_DOCUMENTS = select(*documents.c["id", "name", "model", "key"])


@dataclass
class Removed:
    """How many documents went, and how many a user's foreign key or trigger held back."""

    count: int = 0
    refused: int = 0
    failures: list[Failure] = field(default_factory=list)


def delete_named(database: Database, names: Sequence[str]) -> tuple[Removed, list[str]]:
    """Under every model. Also gives the names that nothing had."""
    removed, unknown = Removed(), []
    for name in dict.fromkeys(map(storable, names)):
        collection, _, key = name.partition("#")
        arriving = _empty_inbox(database, delete(inbox).filter_by(collection=collection, key=key))
        if found := database.read(_find_named, name):
            _remove(database, found, _erase, removed)
        elif arriving:
            removed.count += 1
        else:
            unknown.append(name)
    return removed, unknown


def delete_collection(database: Database, collection: str) -> Removed:
    removed = Removed(_empty_inbox(database, delete(inbox).filter_by(collection=collection)))
    for page in _pages(database, collection):
        _remove(database, page, _erase, removed)
    if not removed.refused:
        database.write(lambda link: link.execute(delete(collections).filter_by(name=collection)))
    return removed


def cancel_collection(database: Database, collection: str) -> Removed:
    removed = Removed(_empty_inbox(database, delete(inbox).filter_by(collection=collection)))
    for page in _pages(database, collection):
        _remove(database, page, _withdraw, removed)
    return removed


def prune(database: Database, collection: str, is_wanted: Callable[[str], bool], read_at: float) -> Removed:
    """Erase the documents that an input lacked, but none that arrived after its reading began."""
    earlier = or_(documents.c.read_at.is_(None), documents.c.read_at <= read_at)

    def erase_earlier(connection: Connection, ids: list[int]) -> int:
        return _erase(connection, _those(connection, ids, earlier))

    removed = Removed()
    for page in _pages(database, collection):
        _remove(
            database, [document for document in page if not is_wanted(document.key)], erase_earlier, removed
        )
    return removed


def forget_mended(database: Database, paths: Sequence[str], order: Order) -> None:
    """Drop the reading errors under `paths` that did not come up again.

    They may be filed under a name that no document has: a whole file of records, or a broken line.
    """
    unread = (
        documents.c.status == Status.FAILED,
        documents.c.model == order.model.name,
        documents.c.collection.is_(None),
        documents.c.fingerprint.is_(None),
        documents.c.changed_at < order.read_at,
        ~exists().where(results.c.document_id == documents.c.id),
    )
    roots = {os.path.normpath(path) for path in paths}

    def find(connection: Connection) -> list[_Document]:
        rows = connection.execute(_DOCUMENTS.where(*unread))
        return [_Document(*row) for row in rows if _is_under(row.name, roots)]

    _remove(
        database, database.read(find), lambda link, ids: _erase(link, _those(link, ids, *unread)), Removed()
    )


def _is_under(name: str, roots: set[str]) -> bool:
    if name in roots or ("." in roots and not name.startswith(("/", "../"))):
        return True
    return any(character in "/#" and name[:index] in roots for index, character in enumerate(name))


def _find_named(connection: Connection, name: str) -> list[_Document]:
    for spelling in spellings(name):
        if found := [_Document(*row) for row in connection.execute(_DOCUMENTS.filter_by(name=spelling))]:
            return found
    return []


def _pages(database: Database, collection: str) -> Iterator[list[_Document]]:
    place = documents.c["key", "id"]
    first = _DOCUMENTS.filter_by(collection=collection).order_by(*place).limit(BATCH_DOCUMENTS)
    query = first

    def read(connection: Connection) -> list[_Document]:
        return [_Document(*row) for row in connection.execute(query)]

    while page := database.read(read):
        yield page
        last = page[-1]
        query = first.where(documents.c.key >= last.key, tuple_(*place) > (last.key, last.id))


def _empty_inbox(database: Database, statement: Delete) -> int:
    def work(connection: Connection) -> int:
        take_turn(connection, Turn.SUBMISSION)  # so that no row is on its way out of the inbox
        return connection.execute(statement).rowcount

    return database.write(work)


def _remove(
    database: Database,
    found: list[_Document],
    action: Callable[[Connection, list[int]], int],
    removed: Removed,
) -> None:
    def work(connection: Connection, some: Sequence[_Document]) -> int:
        take_turn(connection, Turn.SUBMISSION)
        return action(connection, list(lock_documents(connection, [document.id for document in some])))

    def keep(document: _Document, refusal: RowRefused) -> int:
        removed.refused += 1
        if len(removed.failures) < FAILURES_SHOWN:
            removed.failures.append(Failure(document.name, document.model, refusal.reason))
        return 0

    for start in range(0, len(found), BATCH_DOCUMENTS):
        removed.count += sum(database.write_each(work, found[start : start + BATCH_DOCUMENTS], keep))


def _those(connection: Connection, ids: list[int], *conditions: ColumnElement[bool]) -> list[int]:
    return list(connection.scalars(select(documents.c.id).where(documents.c.id.in_(ids), *conditions)))


def _erase(connection: Connection, ids: list[int]) -> int:
    discard_work(connection, ids)
    delete_results(connection, ids)
    connection.execute(delete(sources).where(sources.c.document_id.in_(ids)))
    count = connection.execute(delete(documents).where(documents.c.id.in_(ids))).rowcount
    fold(connection)
    return count


def _withdraw(connection: Connection, ids: list[int]) -> int:
    """One with earlier results keeps them, and loses its fingerprint so that it can be submitted again."""
    ids = _those(connection, ids, documents.c.status.in_(UNFINISHED))
    kept = having_results(connection, ids)
    discard_work(connection, kept)
    set_status(connection, kept, Status.SKIPPED, "cancelled" + RESULTS_KEPT)
    connection.execute(update(documents).where(documents.c.id.in_(kept)).values(fingerprint=None))
    return len(kept) + _erase(connection, [key for key in ids if key not in kept])
