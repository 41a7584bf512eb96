"""`dropleaf run`: queue the documents while a local worker compresses them, and wait for the last."""

import signal
import subprocess
import sys
from array import array
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
from sqlalchemy import Connection, func, select

from dropleaf.compress.cli.terminal import tell
from dropleaf.compress.errors import DropleafError
from dropleaf.schema.database import Database
from dropleaf.schema.sql import current_time
from dropleaf.schema.tables import Status, documents
from dropleaf.schema.tallies import count_by_model, unfinished

from ..archive.catalogue import Model, list_models, register_installed
from ..archive.inbox import count_arrivals
from ..archive.status import FAILURES_SHOWN, Failure, plural
from ..inputs.intake import Intake
from ..progress import ShowProgress, pacer, progress
from . import hangups


@dataclass
class Totals:
    """Of the documents that this run named or else finished, whatever else the database holds."""

    counts: Counter[Status] = field(default_factory=Counter)
    failures: list[Failure] = field(default_factory=list)
    stranded: list[str] = field(default_factory=list)


class LocalWorker:
    """A Celery worker in a process of its own, started only if there is work."""

    def __init__(self, concurrency: int | None) -> None:
        self._command = [sys.executable, "-P", "-m", f"{__package__}.serve", str(concurrency or 0)]
        self._process: subprocess.Popen[bytes] | None = None

    def keep_running(self) -> None:
        if self._process is None:
            self._process = subprocess.Popen(self._command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
        elif (status := self._process.poll()) is not None:
            raise DropleafError(f"the worker ended early, with status {status}; run this again to resume")

    def stop(self) -> None:
        """Let the tasks in hand finish, unless interrupted again."""
        if self._process is not None:
            try:
                self._process.communicate()
            finally:
                self._process.kill()


def run_locally(database: Database, intake: Intake | None, concurrency: int | None) -> Totals:
    """Without an intake, it works through whatever is queued."""
    worker = LocalWorker(concurrency)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if not hangups.is_ignored():
        hangups.stop_on_hangup()
    try:
        with progress() as show:
            if intake is None:
                return _work_through(database, worker, show)
            return _work_on(intake, database, worker, show)
    except KeyboardInterrupt:
        tell("stopping after the tasks in hand; run the same command again to resume")
        raise
    finally:
        worker.stop()


def _work_on(intake: Intake, database: Database, worker: LocalWorker, show: ShowProgress) -> Totals:
    model, ids, pause = intake.register(database), array("q"), pacer()

    def advance() -> bool:
        left = database.poll(_left, model)
        if left:
            worker.keep_running()
        show(max(len(ids) - left, 0), max(len(ids), left))
        return left > 0

    for batch in intake.batches(database, model):
        ids.extend(receipt.document_id for receipt in batch)
        advance()
    # Workers of a later release may have taken some of them over.
    while advance() or unfinished((totals := _totals(database, ids)).counts):
        pause()
    return totals


def _work_through(database: Database, worker: LocalWorker, show: ShowProgress) -> Totals:
    started, most, pause = database.read(current_time), 0, pacer()
    database.write(register_installed)
    while True:
        left, stranded = database.poll(_backlog)
        if not left:
            break
        worker.keep_running()
        most = max(most, left)
        show(most - left, most)
        pause()
    totals = database.read(_ended_since, started)
    totals.stranded = stranded
    return totals


def _left(connection: Connection, model: Model) -> int:
    """Under this version of the model, and under the earlier ones that it takes over."""
    counts, known = count_by_model(connection), list_models(connection).values()
    return sum(
        unfinished(counts.get(other.id, Counter()))
        for other in known
        if other.id == model.id or (other.name == model.name and other.successor(known))
    )


def _backlog(connection: Connection) -> tuple[int, list[str]]:
    """How many documents this machine can take, and why it cannot take the others."""
    left, stranded = count_arrivals(connection), []  # first, since rows move from there to the queue
    counts, known = count_by_model(connection), list_models(connection).values()
    for model in known:
        if waiting := unfinished(counts.get(model.id, Counter())):
            if model.is_taken_here(known):
                left += waiting
            else:
                stranded.append(
                    f"left {plural(waiting, 'document')} for model {model.name} at version {model.version}, "
                    "which this machine does not have"
                )
    return left, stranded


def _ended_since(connection: Connection, started: float) -> Totals:
    totals = Totals()
    recent = documents.c.model_id.in_(list_models(connection)), documents.c.changed_at >= started
    for status in (Status.DONE, Status.FAILED, Status.SKIPPED):
        count = select(func.count()).where(documents.c.status == status, *recent)
        totals.counts[status] = connection.execute(count).scalar_one()
    failed = select(*documents.c["name", "model", "reason"]).where(
        documents.c.status == Status.FAILED, *recent
    )
    totals.failures = [Failure(*row) for row in connection.execute(failed.limit(FAILURES_SHOWN))]
    return totals


def _totals(database: Database, ids: "array[int]") -> Totals:
    totals, distinct = Totals(), np.unique(ids)
    for start in range(0, len(distinct), 1000):
        _add_up(totals, database.read(_outcomes, distinct[start : start + 1000].tolist()))
    return totals


def _outcomes(connection: Connection, ids: list[int]) -> list[tuple[Status, Failure]]:
    query = select(*documents.c["status", "name", "model", "reason"]).where(documents.c.id.in_(ids))
    return [
        (Status(row.status), Failure(*row[1:])) for row in connection.execute(query.order_by(documents.c.id))
    ]


def _add_up(totals: Totals, outcomes: list[tuple[Status, Failure]]) -> None:
    for status, document in outcomes:
        totals.counts[status] += 1
        if status is Status.FAILED and len(totals.failures) < FAILURES_SHOWN:
            totals.failures.append(document)
