"""Changes to a document's status.

Whoever changes a document's jobs, parses or results first locks its row, in order of id. That one rule
keeps transactions from deadlocking, and makes the join exact.
"""

import os
from collections.abc import Collection

from sqlalchemy import BindParameter, Connection, bindparam, delete, select, update

from dropleaf.compress.readers.items import storable
from dropleaf.schema.sql import Now, is_sqlite
from dropleaf.schema.tables import Status, documents, jobs, parses

from .results import delete_results, having_results

MAX_REASON_LENGTH = 1000
RESULTS_KEPT = "; its earlier results are kept"
UNFINISHED = (Status.QUEUED, Status.RUNNING)

IDS: BindParameter[list[int]] = bindparam("ids", expanding=True)

# Not FOR UPDATE, which would conflict with the locks that foreign keys take.
_LOCK = select(documents.c.id).where(documents.c.id.in_(IDS)).order_by(documents.c.id)
_LOCK_ALL = _LOCK.with_for_update(key_share=True)
_LOCK_FREE = _LOCK.with_for_update(key_share=True, skip_locked=True)
_SET_STATUS = update(documents).where(documents.c.id.in_(IDS)).values(changed_at=Now())
_DELETE_WORK = [delete(table).where(table.c.document_id.in_(IDS)) for table in (jobs, parses)]


def lock_documents(connection: Connection, ids: Collection[int], *, wait: bool = True) -> set[int]:
    """The documents that are now locked. Without `wait`, those that others hold are left out."""
    if is_sqlite(connection) or not ids:
        return set(ids)
    return set(connection.scalars(_LOCK_ALL if wait else _LOCK_FREE, {"ids": list(ids)}))


def set_status(
    connection: Connection, ids: Collection[int], status: Status, reason: str | None = None
) -> None:
    connection.execute(_SET_STATUS, {"ids": list(ids), "status": status, "reason": reason})


def discard_work(connection: Connection, ids: Collection[int]) -> None:
    """A worker that still runs one of the deleted jobs finds nothing to commit to."""
    for statement in _DELETE_WORK:
        connection.execute(statement, {"ids": list(ids)})


def give_up(connection: Connection, document_id: int, status: Status, reason: str) -> None:
    """End a document as failed, which keeps any earlier results, or as skipped, which drops them."""
    discard_work(connection, [document_id])
    reason = storable_reason(reason)
    if status is Status.SKIPPED:
        delete_results(connection, [document_id])
    elif having_results(connection, [document_id]):
        reason += RESULTS_KEPT
    set_status(connection, [document_id], status, reason)


def spellings(name: str) -> list[str]:
    """A name as typed, and then with its path normalised."""
    path, mark, record = name.partition("#")
    return list(dict.fromkeys((name, os.path.normpath(path) + mark + record)))


def storable_reason(reason: str) -> str:
    return storable(reason[:MAX_REASON_LENGTH])
