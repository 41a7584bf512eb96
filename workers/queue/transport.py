"""A kombu transport over the job table, for running without a broker.

A job's row is its message: there is nothing to publish, and nothing to restore when a worker dies.
It joins Celery's event loop, because the pool that blocking transports get can hang when a process is killed.
"""

# Most of kombu has no annotations.
# mypy: allow-untyped-calls

import os
from contextlib import suppress
from queue import Empty
from typing import Any

from celery import current_app
from celery.worker import state
from kombu.serialization import dumps
from kombu.transport import virtual

from dropleaf.schema.errors import DatabaseError

from ..process import main_database, settings, worker_name
from .dispatch import next_messages
from .messages import Message, Route

SCHEME = "jobtable"
POLL_SECONDS = 0.25


def is_stopping() -> bool:
    return state.should_stop is not None or state.should_terminate is not None


class Channel(virtual.Channel):
    do_restore = False

    def _put(self, queue: str, message: object, **_: object) -> None:
        """Only the job table feeds these queues; events and remote control have nowhere to go."""

    def _get(self, queue: str, timeout: float | None = None) -> None:
        raise Empty

    def _purge(self, queue: str) -> int:
        return 0

    def basic_ack(self, delivery_tag: str, multiple: bool = False) -> None:
        super().basic_ack(delivery_tag, multiple)
        self.fetch()

    def fetch(self) -> None:
        """Deliver a message for each idle process."""
        if is_stopping() or not (idle := self.qos.can_consume_max_estimate()):
            return
        if not (routes := list(filter(None, map(Route.parse, self._active_queues)))):
            return
        with suppress(DatabaseError):  # the supervisor reports an outage
            sender = worker_name(os.getpid())
            for message in main_database().write(next_messages, routes, idle, sender, settings()):
                self.connection._deliver(self._envelope(message), message.route.queue)

    def _envelope(self, message: Message) -> Any:
        headers, properties, body, _ = current_app.amqp.as_task_v2(
            message.id, message.task, message.arguments, argsrepr=repr(message.arguments)
        )
        content_type, encoding, data = dumps(body, "json")
        envelope = self.prepare_message(data, None, content_type, encoding, headers, properties)
        self._inplace_augment_message(envelope, "", message.route.queue)
        return envelope


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = SCHEME
    implements = virtual.Transport.implements.extend(asynchronous=True, exchange_type=frozenset(["direct"]))

    _polling: Any = None

    def register_with_event_loop(self, connection: object, hub: Any) -> None:
        if self._polling is None:
            self._polling = hub.call_repeatedly(POLL_SECONDS, self._fetch)

    def _fetch(self) -> None:
        for channel in self.channels:
            channel.fetch()
