"""A thread in every worker's main process that renews its leases and recovers everybody's lost jobs.

It is a thread so that it goes on while Celery's event loop waits for the broker, or for the pool to drain.
"""

import logging
import os
import signal
import threading
import time
from collections import deque
from contextlib import suppress

import psutil
from celery.worker import state

from dropleaf.compress.errors import DropleafError
from dropleaf.schema import upkeep
from dropleaf.schema.errors import DatabaseError, DatabaseUnavailable
from dropleaf.schema.migrate import require_current
from dropleaf.schema.tallies import count_by_model, fold, total, unfinished

from ..process import has_exited, main_database, process_status, settings, worker_name
from ..queue import leases
from ..queue.transport import is_stopping

TICK_SECONDS = 0.25
ROUNDS_PER_LEASE = 6
MEGABYTE = 2**20

logger = logging.getLogger(__name__)


def stop_worker(error: Exception) -> None:
    """Drain, and exit with status 1."""
    if not is_stopping():
        foreseen = isinstance(error, DatabaseError | DropleafError)
        logger.error("%s; this worker stops", error, exc_info=None if foreseen else error)
        state.should_stop = 1


class Supervisor:
    def __init__(self) -> None:
        self._running: dict[int, str] = {}  # each busy process's message
        self._over_memory: set[str] = set()
        self._crashes: deque[tuple[str, str]] = deque()
        self._has_worked = False
        self._in_outage = False
        self._sweep_after = 0.0
        self._copies: upkeep.Copies = {}
        self._stopping = threading.Event()
        self._in_round = threading.Lock()
        self._thread = threading.Thread(target=self._run, name="supervisor", daemon=True)

    def guard_forks(self) -> None:
        """Celery forks to replace a process, which must inherit no connection and none of SQLite's locks."""

        def quiesce() -> None:
            self._in_round.acquire()
            main_database().close()

        release = self._in_round.release
        os.register_at_fork(before=quiesce, after_in_parent=release, after_in_child=release)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        if not self._thread.is_alive():
            return
        self._stopping.set()
        self._thread.join()
        with suppress(DatabaseError):  # then the leases run out
            require_current(main_database())
            self._report_crashes()
            main_database().write(leases.hand_back, worker_name(os.getpid()))
            self._tidy()
        main_database().close()

    def began(self, pid: int, message_id: str) -> None:
        self._running[pid] = message_id
        self._has_worked = True

    def ended(self, pid: int, message_id: str) -> None:
        if self._running.get(pid) == message_id:
            del self._running[pid]

    def crashed(self, message_id: str, cause: str) -> None:
        if is_stopping():
            return  # the signal reached the pool too; its jobs are handed back and lose no attempt
        if message_id in self._over_memory:
            self._over_memory.discard(message_id)
            reason = f"over the memory limit of {settings().memory_limit} MB (DROPLEAF_MEMORY_LIMIT)"
        elif signal.SIGALRM.name in cause:
            reason = f"over the time limit of {settings().time_limit} s (DROPLEAF_TIME_LIMIT)"
        else:
            reason = f"its worker process crashed ({cause})"
        logger.warning("a task ended early: %s", reason)
        self._crashes.append((message_id, reason))

    def _run(self) -> None:
        next_round = 0.0
        while not self._stopping.is_set():
            self._enforce_memory_limit()
            if time.monotonic() >= next_round or (self._crashes and not self._in_outage):
                next_round = time.monotonic() + settings().lease / ROUNDS_PER_LEASE
                with self._in_round:
                    self._try_round()
            self._stopping.wait(TICK_SECONDS)

    def _enforce_memory_limit(self) -> None:
        for pid, message_id in self._running.copy().items():
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                too_large = process.memory_info().rss > settings().memory_limit * MEGABYTE
                if too_large and process.ppid() == os.getpid():
                    self._over_memory.add(message_id)
                    process.kill()

    def _try_round(self) -> None:
        try:
            self._round()
        except DatabaseUnavailable as error:
            if not self._in_outage:
                logger.warning("%s; still trying", error)
            self._in_outage = True
        except Exception as error:  # above all, a schema that was upgraded under this worker
            stop_worker(error)

    def _round(self) -> None:
        database, lease = main_database(), settings().lease
        database.read(upkeep.end_stalled_transactions, lease)
        self._copies = database.read(upkeep.end_stalled_copies, lease, self._copies)
        require_current(database)
        if self._in_outage:
            logger.warning("the database %s is back", database.name)
            self._in_outage = False
            self._sweep_after = time.monotonic() + lease / 2  # nobody could renew a lease meanwhile
        halted = (psutil.STATUS_DEAD, psutil.STATUS_ZOMBIE, psutil.STATUS_STOPPED)
        if alive := [held for pid, held in self._running.copy().items() if process_status(pid) not in halted]:
            database.write(leases.renew, alive, lease)
        self._report_crashes()
        # SQLite's workers share a machine, so a killed run can resume without waiting for its leases.
        if database.is_sqlite and (gone := list(filter(has_exited, database.read(leases.holders)))):
            database.write(leases.expire, gone)
        if time.monotonic() >= self._sweep_after:
            database.write(leases.sweep)
        self._tidy()

    def _report_crashes(self) -> None:
        while self._crashes:
            main_database().write(leases.fail_message, *self._crashes[0])
            self._crashes.popleft()

    def _tidy(self) -> None:
        database = main_database()
        database.write(fold)
        if not self._has_worked:
            return
        if unfinished(total(database.read(count_by_model).values())):
            database.autocommit(upkeep.reuse_space)
        else:
            self._has_worked = False
            database.autocommit(upkeep.return_space)
