"""Has every worker look in the inbox."""

from typing import Any

from celery import bootsteps

from dropleaf.schema.errors import DatabaseUnavailable

from ..archive.inbox import take_batch
from ..process import main_database
from ..queue.transport import is_stopping
from .supervisor import stop_worker

IDLE_SECONDS = 0.5
BUSY_SECONDS = 0.02  # lets the event loop hand out work between two batches


class InboxWatch(bootsteps.StartStopStep):  # type: ignore[misc]
    requires = ("celery.worker.consumer.tasks:Tasks",)

    _timer: Any = None

    def start(self, consumer: Any) -> None:
        self._timer = consumer.hub.call_later(0, self._look, consumer.hub)

    def stop(self, consumer: Any) -> None:
        if self._timer is not None:
            self._timer.cancel()

    shutdown = stop

    def _look(self, hub: Any) -> None:
        if is_stopping():
            return
        busy = False
        try:
            busy = take_batch(main_database())
        except DatabaseUnavailable:
            pass  # the supervisor reports an outage
        except Exception as error:  # such as a missing grant; to carry on would leave the rows there unseen
            stop_worker(error)
        self._timer = hub.call_later(BUSY_SECONDS if busy else IDLE_SECONDS, self._look, hub)
