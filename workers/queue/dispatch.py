"""Chooses the next jobs to send, and admits queued documents when there are none."""

from collections.abc import Iterable, Sequence
from typing import Any
from uuid import uuid4

from sqlalchemy import Connection, Row, bindparam, func, insert, select, update

from dropleaf.schema.sql import Now
from dropleaf.schema.tables import JobState, Status, documents, jobs, tallies

from ..archive.documents import IDS, set_status
from ..settings import Settings, Stage
from .messages import Message, Route

MAX_JOBS_PER_MESSAGE = 64

_READY = (
    select(jobs.c.id, jobs.c.words, jobs.c.failures)
    .where(jobs.c.state == JobState.READY, jobs.c.queue == bindparam("queue"), jobs.c.due <= Now())
    .order_by(jobs.c.due, jobs.c.id)
    .limit(MAX_JOBS_PER_MESSAGE)
    .with_for_update(skip_locked=True)
)
# Ordered by a column that only the status index has: by id alone, PostgreSQL may walk the primary key
# past every finished document.
_QUEUED = (
    select(documents.c.id, documents.c.source_words.label("words"))
    .where(documents.c.status == Status.QUEUED, documents.c.model_id == bindparam("model_id"))
    .order_by(documents.c.changed_at, documents.c.id)
    .limit(MAX_JOBS_PER_MESSAGE)
    .with_for_update(skip_locked=True, key_share=True)
)
_IN_FLIGHT = select(func.coalesce(func.sum(tallies.c.documents), 0)).where(
    tallies.c.status == Status.RUNNING, tallies.c.model_id == bindparam("model_id")
)
_SENDING = {
    "state": JobState.SENT,
    "due": Now() + bindparam("lease"),
    "message_id": bindparam("message"),
    "worker": bindparam("sender"),
}
_SEND = update(jobs).where(jobs.c.id.in_(IDS)).values(_SENDING)
_ADMIT = insert(jobs).values(part=0, **_SENDING).returning(jobs.c.id)
_UNCLAIMED = select(func.count(jobs.c.message_id.distinct())).where(
    jobs.c.state == JobState.SENT, jobs.c.worker == bindparam("sender")
)


def next_messages(
    connection: Connection, routes: Iterable[Route], count: int, sender: str, settings: Settings
) -> list[Message]:
    """Up to `count` messages. Later stages go first, so that documents finish before others start."""
    messages: list[Message] = []
    for route in sorted(routes, key=lambda route: (-list(Stage).index(route.stage), route.model_id)):
        while len(messages) < count:
            message_id = str(uuid4())
            sending = {"message": message_id, "sender": sender, "lease": settings.lease}
            job_ids = _send_ready(connection, route, sending, settings)
            if not job_ids and route.stage is Stage.DISCOURSE:
                job_ids = _admit(connection, route, sending, settings)
            if not job_ids:
                break
            messages.append(Message(message_id, route, job_ids))
    return messages


def top_up(
    connection: Connection, routes: Iterable[Route], backlog: int, sender: str, settings: Settings
) -> list[Message]:
    """The messages that bring `sender`'s unclaimed ones up to `backlog`."""
    unclaimed = connection.execute(_UNCLAIMED, {"sender": sender}).scalar_one()
    return next_messages(connection, routes, backlog - unclaimed, sender, settings)


def _send_ready(
    connection: Connection, route: Route, sending: dict[str, Any], settings: Settings
) -> list[int]:
    ready = connection.execute(_READY, {"queue": route.queue}).all()
    if not ready:
        return []
    # A crash counts against every job in the message, so a job that has failed travels alone.
    eligible = ready[:1] if ready[0].failures else [job for job in ready if not job.failures]
    job_ids = [job.id for job in _fill(eligible, settings.message_words)]
    connection.execute(_SEND, {"ids": job_ids, **sending})
    return job_ids


def _admit(connection: Connection, route: Route, sending: dict[str, Any], settings: Settings) -> list[int]:
    model = {"model_id": route.model_id}
    room = settings.max_in_flight - connection.execute(_IN_FLIGHT, model).scalar_one()
    if room <= 0 or not (queued := connection.execute(_QUEUED, model).all()):
        return []
    admitted = _fill(queued[:room], settings.message_words)
    set_status(connection, [document.id for document in admitted], Status.RUNNING)
    rows = [{"document_id": row.id, "words": row.words, "queue": route.queue, **sending} for row in admitted]
    return sorted(connection.scalars(_ADMIT, rows))


def _fill(rows: Sequence[Row[*tuple[Any, ...]]], words: int) -> Sequence[Row[*tuple[Any, ...]]]:
    """The first rows that come to at most `words`, and always the very first."""
    for count, row in enumerate(rows):
        words -= max(row.words, 1)
        if words < 0:
            return rows[: max(count, 1)]
    return rows
