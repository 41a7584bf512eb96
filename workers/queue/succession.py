"""Moves unfinished documents from an earlier release's model version to this one's.

They move only forward, and a few at a time, so workers of both releases can share a backlog.
"""

from sqlalchemy import Connection, exists, func, select, update

from dropleaf.schema.sql import Now
from dropleaf.schema.tables import JobState, Status, documents, jobs

from ..archive.catalogue import Model
from ..archive.documents import discard_work
from .dispatch import IN_LINE, IS_QUEUED

BATCH_DOCUMENTS = 500


def take_over(connection: Connection, earlier: Model, successor: Model) -> None:
    """They start again from the discourse stage, since parses do not carry over between versions."""
    ids = _abandoned(connection, earlier) + _next_in_line(connection, earlier, successor)
    if ids:
        discard_work(connection, ids)
        moved = update(documents).where(documents.c.id.in_(ids))
        connection.execute(moved.values(model_id=successor.id, status=Status.QUEUED))


def _abandoned(connection: Connection, earlier: Model) -> list[int]:
    """Half done, and in no live worker's hands."""
    held = (jobs.c.state != JobState.READY) & (jobs.c.due > Now())
    tended = exists().where(jobs.c.document_id == documents.c.id, held)
    query = select(documents.c.id).filter_by(status=Status.RUNNING, model_id=earlier.id).where(~tended)
    locked = query.limit(BATCH_DOCUMENTS).with_for_update(skip_locked=True, key_share=True)
    return list(connection.scalars(locked))


def _next_in_line(connection: Connection, earlier: Model, successor: Model) -> list[int]:
    """The head of the earlier queue, unless a whole batch is still ahead of it in the successor's."""
    queued = select(*documents.c["id", "priority", "changed_at"]).where(IS_QUEUED)
    head = queued.filter_by(model_id=earlier.id).order_by(*IN_LINE)
    if (first := connection.execute(head.limit(1)).first()) is None:
        return []
    older = (documents.c.priority == first.priority) & (documents.c.changed_at <= first.changed_at)
    ahead = queued.filter_by(model_id=successor.id).where((documents.c.priority > first.priority) | older)
    count = select(func.count()).select_from(ahead.limit(BATCH_DOCUMENTS).subquery())
    room = BATCH_DOCUMENTS - connection.execute(count).scalar_one()
    return list(connection.scalars(head.limit(room).with_for_update(skip_locked=True, key_share=True)))
