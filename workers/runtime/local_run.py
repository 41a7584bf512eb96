"""`dropleaf run`: queue the documents while a local worker compresses them, and wait for the last."""

import signal
import subprocess
import sys
import time
from array import array
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
from sqlalchemy import Connection, select

from dropleaf.compress.cli.terminal import tell
from dropleaf.compress.errors import DropleafError
from dropleaf.schema.database import Database
from dropleaf.schema.tables import Status, documents
from dropleaf.schema.tallies import count_by_model, unfinished

from ..archive.catalogue import Model, list_models
from ..archive.intake import Intake
from ..archive.status import FAILURES_SHOWN, Failure
from ..progress import POLL_SECONDS, progress


@dataclass
class Totals:
    """Of the documents that this run named, whatever else the database holds."""

    counts: Counter[Status] = field(default_factory=Counter)
    failures: list[Failure] = field(default_factory=list)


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


def run_locally(database: Database, intake: Intake, concurrency: int | None) -> Totals:
    model, ids = intake.register(database), array("q")
    worker = LocalWorker(concurrency)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with progress() as show:

            def advance() -> bool:
                left = database.read(_left, model)
                if left:
                    worker.keep_running()
                show(max(len(ids) - left, 0), max(len(ids), left))
                return left > 0

            for batch in intake.batches(database, model):
                ids.extend(receipt.document_id for receipt in batch)
                advance()
            # Workers of a later release may have taken some of them over.
            while advance() or unfinished((totals := _totals(database, ids)).counts):
                time.sleep(POLL_SECONDS)
    except KeyboardInterrupt:
        tell("stopping after the tasks in hand; run the same command again to resume")
        raise
    finally:
        worker.stop()
    return totals


def _left(connection: Connection, model: Model) -> int:
    """Under this version of the model, and under the earlier ones that it takes over."""
    counts, known = count_by_model(connection), list_models(connection).values()
    return sum(
        unfinished(counts.get(other.id, Counter()))
        for other in known
        if other.id == model.id or (other.name == model.name and other.successor(known))
    )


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
