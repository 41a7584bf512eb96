"""Claims a message's jobs, and commits what came of them. Work may repeat; results commit once."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sqlalchemy import (
    BindParameter,
    Connection,
    bindparam,
    delete,
    exists,
    func,
    insert,
    literal,
    select,
    update,
)

from dropleaf.schema.sql import Now, bulk_insert
from dropleaf.schema.tables import JobState, Status, documents, jobs, parses, sources

from ..archive.documents import IDS, discard_work, give_up, lock_documents, set_status
from ..archive.results import ResultRows, store_results
from ..settings import Stage
from .leases import count_failure
from .messages import Message


@dataclass(frozen=True)
class Job:
    """A claimed job, with the inputs that its stage needs."""

    id: int
    document_id: int
    part: int
    options: str
    source_words: int
    text: str = ""
    layout: str = ""
    parses: list[bytes] = field(default_factory=list)


@dataclass(frozen=True)
class Analysed:
    analysis: bytes
    parts: list[bytes]


@dataclass(frozen=True)
class Refused:
    """The document cannot be compressed, however often it is tried."""

    status: Status
    reason: str


@dataclass(frozen=True)
class Faulted:
    """An unforeseen error, which another attempt may not meet."""

    reason: str


Outcome = Analysed | bytes | ResultRows | Refused | Faulted

_IN_MESSAGE = jobs.c.id.in_(IDS) & (jobs.c.message_id == bindparam("message"))
_CLAIM = (
    update(jobs)
    .where(_IN_MESSAGE, jobs.c.state == JobState.SENT)
    .values(state=JobState.RUNNING, due=Now() + bindparam("lease"), worker=bindparam("holder"))
    .returning(jobs.c.id, jobs.c.document_id)
)
# Each large table is given the documents' ids. Left to the join, PostgreSQL may read it from its first row,
# since its statistics on jobs are always out of date.
_DOCUMENT_IDS: BindParameter[list[int]] = bindparam("document_ids", expanding=True)
_JOBS = (
    select(jobs.c.id, jobs.c.document_id, jobs.c.part, documents.c.options, documents.c.source_words)
    .join_from(jobs, documents)
    .where(jobs.c.id.in_(IDS), documents.c.id.in_(_DOCUMENT_IDS))
    .order_by(jobs.c.id)
)
_WITH_SOURCE = (
    _JOBS.join(sources, sources.c.document_id == jobs.c.document_id)
    .where(sources.c.document_id.in_(_DOCUMENT_IDS))
    .add_columns(sources.c.text, sources.c.layout)
)
_WITH_PART = (
    _JOBS.join(parses, (parses.c.document_id == jobs.c.document_id) & (parses.c.part == jobs.c.part))
    .add_columns(parses.c.data)
    .execution_options(binary_rows=True)
)
_PARSES = select(parses).where(parses.c.document_id.in_(IDS)).execution_options(binary_rows=True)

_STILL_HELD = select(jobs.c.id).where(_IN_MESSAGE, jobs.c.state == JobState.RUNNING).with_for_update()
_DELETE_JOBS = delete(jobs).where(jobs.c.id.in_(IDS))
_NEW_JOB = ["document_id", "words", "priority", "part", "queue", "state", "due"]
_READY_NOW = (bindparam("next_queue", type_=jobs.c.queue.type), literal(JobState.READY.value), Now())
# A job for each stored part, with an equal share of its document's words.
_FAN_OUT = insert(jobs).from_select(
    _NEW_JOB,
    select(
        documents.c.id,
        documents.c.source_words // func.count().over(partition_by=documents.c.id),
        documents.c.priority,
        parses.c.part,
        *_READY_NOW,
    )
    .join_from(documents, parses)
    .where(documents.c.id.in_(IDS), parses.c.part > 0)
    .order_by(documents.c.id, parses.c.part),
)
_REPLACE_PARSES = update(parses).where(
    parses.c.document_id == bindparam("document"), parses.c.part == bindparam("number")
)
# The join. It is exact because the documents are locked: of two workers that finish a document's last
# parts at once, the second to get the lock sees what the first deleted.
_JOIN = insert(jobs).from_select(
    _NEW_JOB,
    select(*documents.c["id", "source_words", "priority"], literal(0), *_READY_NOW).where(
        documents.c.id.in_(IDS), ~exists().where(jobs.c.document_id == documents.c.id)
    ),
)


def claim(connection: Connection, message: Message, holder: str, lease: int) -> list[Job]:
    """None, if the message is a duplicate or its jobs have since been sent again."""
    values = {"ids": message.job_ids, "message": message.id, "holder": holder, "lease": lease}
    if not (won := connection.execute(_CLAIM, values).all()):
        return []
    ids = {"ids": [job.id for job in won], "document_ids": [job.document_id for job in won]}
    if message.route.stage is Stage.SYNTAX:
        parts = connection.execute(_WITH_PART, ids)
        return [replace(Job(*row[:-1]), parses=[row.data]) for row in parts]
    claimed = {row.document_id: Job(*row) for row in connection.execute(_WITH_SOURCE, ids)}
    if message.route.stage is Stage.DECODE:
        for document_id, _, data in sorted(connection.execute(_PARSES, {"ids": list(claimed)})):
            claimed[document_id].parses.append(data)
    return list(claimed.values())


def finish(connection: Connection, message: Message, outcomes: Sequence[tuple[Job, Outcome]]) -> None:
    """Commit the outcomes of the jobs that this message still holds, and drop the others."""
    lock_documents(connection, {job.document_id for job, _ in outcomes})
    held = set(connection.scalars(_STILL_HELD, {"ids": message.job_ids, "message": message.id}))
    ended = set()
    for job, outcome in outcomes:
        if job.id not in held or job.document_id in ended:
            continue
        if isinstance(outcome, Refused):
            give_up(connection, job.document_id, outcome.status, outcome.reason)
            ended.add(job.document_id)
        elif isinstance(outcome, Faulted) and count_failure(connection, job.id, outcome.reason):
            ended.add(job.document_id)
    live = [(job, outcome) for job, outcome in outcomes if job.id in held and job.document_id not in ended]
    if analysed := [(job, outcome) for job, outcome in live if isinstance(outcome, Analysed)]:
        _fan_out(connection, message, analysed)
    if parsed := [(job, outcome) for job, outcome in live if isinstance(outcome, bytes)]:
        _store_parts(connection, message, parsed)
    if decoded := {job.document_id: outcome for job, outcome in live if isinstance(outcome, ResultRows)}:
        discard_work(connection, decoded)
        store_results(connection, decoded)
        set_status(connection, decoded, Status.DONE)


def _fan_out(connection: Connection, message: Message, analysed: list[tuple[Job, Analysed]]) -> None:
    connection.execute(_DELETE_JOBS, {"ids": [job.id for job, _ in analysed]})
    rows = (
        (job.document_id, part, data)
        for job, outcome in analysed
        for part, data in enumerate((outcome.analysis, *outcome.parts))
    )
    bulk_insert(connection, parses, rows)
    ids = [job.document_id for job, _ in analysed]
    connection.execute(_FAN_OUT, {"ids": ids, "next_queue": message.route.to(Stage.SYNTAX).queue})
    if partless := {job.document_id for job, outcome in analysed if not outcome.parts}:
        _join(connection, message, partless)


def _store_parts(connection: Connection, message: Message, parsed: list[tuple[Job, bytes]]) -> None:
    connection.execute(_DELETE_JOBS, {"ids": [job.id for job, _ in parsed]})
    rows = [{"document": job.document_id, "number": job.part, "data": data} for job, data in parsed]
    connection.execute(_REPLACE_PARSES, rows)
    _join(connection, message, {job.document_id for job, _ in parsed})


def _join(connection: Connection, message: Message, document_ids: set[int]) -> None:
    connection.execute(_JOIN, {"ids": list(document_ids), "next_queue": message.route.to(Stage.DECODE).queue})
