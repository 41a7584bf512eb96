"""Keeps a live worker's jobs its own, and takes back those of a worker that has gone."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, Connection, select, update

from dropleaf.schema.sql import Now
from dropleaf.schema.tables import JobState, Status, jobs

from ..archive.documents import give_up, lock_documents

MAX_ATTEMPTS = 3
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
    """A message that nobody claimed costs no attempt. A lease that ran out does: the job may be the cause."""
    overdue = jobs.c.due < Now()
    _update_unlocked(connection, overdue & (jobs.c.state == JobState.SENT), **_READY)
    lapsed = overdue & (jobs.c.state == JobState.RUNNING)
    _count_failures(connection, lapsed, "its worker stopped responding", wait=False)


def fail_message(connection: Connection, message_id: str, reason: str) -> None:
    _count_failures(connection, jobs.c.message_id == message_id, reason, wait=True)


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


def _count_failures(connection: Connection, which: ColumnElement[bool], reason: str, *, wait: bool) -> None:
    suspects = connection.scalars(select(jobs.c.document_id).where(_OUT, which).limit(SWEEP_LIMIT)).all()
    if locked := lock_documents(connection, suspects, wait=wait):
        # Asked again, now that nobody can be finishing them.
        still = select(jobs.c.id).where(_OUT, which, jobs.c.document_id.in_(locked))
        for job_id in connection.scalars(still.with_for_update(skip_locked=not wait)).all():
            count_failure(connection, job_id, reason)


def _update_unlocked(connection: Connection, which: ColumnElement[bool], **values: object) -> None:
    """A locked job is being claimed or finished. Waiting for it could cost the other jobs their leases."""
    unlocked = select(jobs.c.id).where(_OUT, which).with_for_update(skip_locked=True)
    connection.execute(update(jobs).where(jobs.c.id.in_(unlocked)).values(values))
