"""Keeps a live worker's jobs its own, and takes back those of a worker that has gone."""

from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, Connection, select, update

from dropleaf.schema.sql import Now
from dropleaf.schema.tables import JobState, Status, jobs

from ..archive.documents import give_up, lock_documents

MAX_ATTEMPTS = 3
# A lost worker is seldom its job's fault. But a job that takes its whole container down must end too.
MAX_LOSSES = 10
SWEEP_LIMIT = 1000

_OUT = jobs.c.state.in_((JobState.SENT, JobState.RUNNING))
_READY = {"state": JobState.READY, "message_id": None, "worker": None}


def renew(connection: Connection, message_ids: Collection[str], lease: int) -> None:
    _update_unlocked(connection, jobs.c.message_id.in_(message_ids), due=Now() + lease)


def hand_back(connection: Connection, worker: str) -> None:
    """A worker that leaves in good order frees its jobs at once, and they lose no attempt."""
    _update_unlocked(connection, jobs.c.worker == worker, due=Now(), **_READY)


def recall(connection: Connection, sender: str) -> None:
    """Send again what the broker may have lost."""
    unclaimed = (jobs.c.worker == sender) & (jobs.c.state == JobState.SENT)
    _update_unlocked(connection, unclaimed, due=Now(), **_READY)


def holders(connection: Connection) -> list[str]:
    return list(connection.scalars(select(jobs.c.worker).where(_OUT).distinct()))


def expire(connection: Connection, workers: Collection[str]) -> None:
    _update_unlocked(connection, jobs.c.worker.in_(workers), due=0)


def sweep(connection: Connection) -> None:
    """Neither a message that nobody claimed nor a lease that ran out costs an attempt."""
    overdue = jobs.c.due < Now()
    _update_unlocked(connection, overdue & (jobs.c.state == JobState.SENT), **_READY)
    for job_id in _lock_jobs(connection, overdue & (jobs.c.state == JobState.RUNNING), wait=False):
        _count_loss(connection, job_id)


def fail_message(connection: Connection, message_id: str, reason: str) -> None:
    for job_id in _lock_jobs(connection, jobs.c.message_id == message_id, wait=True):
        count_failure(connection, job_id, reason)


def count_failure(connection: Connection, job_id: int, reason: str) -> bool:
    """Try the job again after a pause or, giving True, fail its document, which the caller has locked."""
    job = connection.execute(select(jobs.c.document_id, jobs.c.failures).where(jobs.c.id == job_id)).first()
    if job is None:  # another of its jobs has just failed the document
        return True
    if job.failures + 1 >= MAX_ATTEMPTS:
        give_up(connection, job.document_id, Status.FAILED, f"after {MAX_ATTEMPTS} attempts: {reason}")
        return True
    again = {"failures": job.failures + 1, "due": Now() + 4**job.failures, **_READY}
    connection.execute(update(jobs).where(jobs.c.id == job_id).values(again))
    return False


def _count_loss(connection: Connection, job_id: int) -> None:
    again = update(jobs).where(jobs.c.id == job_id).values(losses=jobs.c.losses + 1, **_READY)
    job = connection.execute(again.returning(jobs.c.document_id, jobs.c.losses)).first()
    if job is not None and job.losses >= MAX_LOSSES:
        reason = f"{MAX_LOSSES} workers stopped responding while they held it"
        give_up(connection, job.document_id, Status.FAILED, reason)


def _lock_jobs(connection: Connection, which: ColumnElement[bool], *, wait: bool) -> Sequence[int]:
    suspects = connection.scalars(select(jobs.c.document_id).where(_OUT, which).limit(SWEEP_LIMIT)).all()
    if not (locked := lock_documents(connection, suspects, wait=wait)):
        return []
    # Asked again, now that nobody can be finishing them.
    still = select(jobs.c.id).where(_OUT, which, jobs.c.document_id.in_(locked))
    return connection.scalars(still.with_for_update(skip_locked=not wait)).all()


def _update_unlocked(connection: Connection, which: ColumnElement[bool], **values: object) -> None:
    """A locked job is being claimed or finished. Waiting for it could cost the other jobs their leases."""
    unlocked = select(jobs.c.id).where(_OUT, which).with_for_update(skip_locked=True)
    connection.execute(update(jobs).where(jobs.c.id.in_(unlocked)).values(values))
