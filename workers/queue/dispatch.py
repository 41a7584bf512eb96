"""Chooses the next jobs to send, and admits queued documents when there are none."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple
from uuid import uuid4

from sqlalchemy import Connection, Row, Select, bindparam, func, insert, literal_column, select, update

from dropleaf.schema.sql import Now
from dropleaf.schema.tables import JobState, Status, documents, jobs, tallies

from ..archive.documents import IDS, set_status
from ..settings import Settings, Stage
from .messages import Message, Route

MAX_JOBS_PER_MESSAGE = 64

# A literal, since a prepared statement cannot match a parameter to the condition of a partial index.
IS_QUEUED = documents.c.status == literal_column(f"'{Status.QUEUED}'")
IN_LINE = (documents.c.priority.desc(), documents.c.changed_at, documents.c.id)

_IS_READY = (jobs.c.state == JobState.READY) & (jobs.c.due <= Now())
_READY = (
    select(jobs.c.id, jobs.c.words, jobs.c.priority, (jobs.c.failures + jobs.c.losses).label("setbacks"))
    .where(_IS_READY, jobs.c.queue == bindparam("queue"))
    .order_by(jobs.c.priority.desc(), jobs.c.due, jobs.c.id)
    .limit(MAX_JOBS_PER_MESSAGE)
    .with_for_update(skip_locked=True)
)
_QUEUED = (
    select(documents.c.id, documents.c.source_words.label("words"), documents.c.priority)
    .where(IS_QUEUED, documents.c.model_id == bindparam("model_id"))
    .order_by(*IN_LINE)
    .limit(MAX_JOBS_PER_MESSAGE)
    .with_for_update(skip_locked=True, key_share=True)
)
_IN_FLIGHT_AS_URGENT = select(func.count()).where(
    documents.c.status == Status.RUNNING,
    documents.c.model_id == bindparam("model_id"),
    documents.c.priority >= bindparam("priority"),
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


class _Lane(NamedTuple):
    """Where a message's work comes from: a route's ready jobs, or its model's queued documents."""

    route: Route
    admits: bool


def next_messages(
    connection: Connection, routes: Iterable[Route], count: int, sender: str, settings: Settings
) -> list[Message]:
    """Up to `count` messages, the most urgent first."""
    messages: list[Message] = []
    lanes, heads = _lanes(frozenset(routes))
    while lanes and len(messages) < count:
        message_id = str(uuid4())
        sending = {"message": message_id, "sender": sender, "lease": settings.lease}
        priorities = zip(lanes, connection.execute(heads).one(), strict=True)
        waiting = {lane: priority for lane, priority in priorities if priority is not None}
        for lane in sorted(waiting, key=lambda lane: -waiting[lane]):
            if job_ids := (_admit if lane.admits else _send_ready)(connection, lane.route, sending, settings):
                messages.append(Message(message_id, lane.route, job_ids))
                break
        else:
            break
    return messages


@lru_cache(maxsize=16)
def _lanes(routes: frozenset[Route]) -> tuple[list[_Lane], Select[*tuple[Any, ...]]]:
    """Later stages first, so that documents finish before others start. The query gives top priorities."""
    ordered = sorted(routes, key=lambda route: (-list(Stage).index(route.stage), route.model_id))
    lanes = [_Lane(route, False) for route in ordered]
    lanes += [_Lane(route, True) for route in ordered if route.stage is Stage.DISCOURSE]
    heads = []
    for route, admits in lanes:
        if admits:
            head = select(documents.c.priority).where(IS_QUEUED, documents.c.model_id == route.model_id)
        else:
            head = select(jobs.c.priority).where(_IS_READY, jobs.c.queue == route.queue)
        heads.append(head.order_by(head.selected_columns.priority.desc()).limit(1).scalar_subquery())
    return lanes, select(*heads)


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
    eligible = ready[:1] if ready[0].setbacks else [job for job in ready if not job.setbacks]
    job_ids = [job.id for job in _fill(eligible, settings.message_words)]
    connection.execute(_SEND, {"ids": job_ids, **sending})
    return job_ids


def _admit(connection: Connection, route: Route, sending: dict[str, Any], settings: Settings) -> list[int]:
    model = {"model_id": route.model_id}
    if not (queued := connection.execute(_QUEUED, model).all()):
        return []
    room = settings.max_in_flight - connection.execute(_IN_FLIGHT, model).scalar_one()
    if room <= 0:  # what is less urgent does not stand in the way
        as_urgent = connection.execute(_IN_FLIGHT_AS_URGENT, {**model, "priority": queued[0].priority})
        room = settings.max_in_flight - as_urgent.scalar_one()
    if room <= 0:
        return []
    admitted = _fill(queued[:room], settings.message_words)
    set_status(connection, [document.id for document in admitted], Status.RUNNING)
    same = {"queue": route.queue, "priority": queued[0].priority, **sending}
    rows = [{"document_id": row.id, "words": row.words, **same} for row in admitted]
    return sorted(connection.scalars(_ADMIT, rows))


def _fill(rows: Sequence[Row[*tuple[Any, ...]]], words: int) -> Sequence[Row[*tuple[Any, ...]]]:
    """The first rows of one priority that come to at most `words`, and always the very first."""
    for count, row in enumerate(rows):
        words -= max(row.words, 1)
        if words < 0 or row.priority != rows[0].priority:
            return rows[: max(count, 1)]
    return rows
