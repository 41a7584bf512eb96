"""kombu's RabbitMQ transport, made to give up where it would wait out an alarm.

Short of memory or disk, RabbitMQ stops reading from each connection that publishes. Celery publishes from
its event loop, which would then hear no signal until the alarm cleared.
"""

# Most of kombu has no annotations.
# mypy: allow-untyped-calls

import logging
from contextlib import suppress
from typing import Any

from amqp import ChannelError
from kombu.transport import TRANSPORT_ALIASES, pyamqp

logger = logging.getLogger(__name__)


class BrokerBlocked(ChannelError):  # type: ignore[misc]
    """Not an error of the connection, which kombu would replace with another that is blocked too."""


class Channel(pyamqp.Channel):
    def send_method(self, *args: Any, **kwargs: Any) -> Any:
        if self.connection is not None and self.connection.is_blocked():
            raise BrokerBlocked("RabbitMQ has a memory or disk alarm")
        return super().send_method(*args, **kwargs)


class Connection(pyamqp.Connection):
    Channel = Channel

    _blocked: set["Connection"] = set()  # in this process, so that one alarm is reported once

    def is_blocked(self) -> bool:
        with suppress(TimeoutError):
            while self in self._blocked:
                self.drain_events(timeout=0)
        return self in self._blocked

    def drain_events(self, timeout: float | None = None) -> None:
        if timeout is None and self in self._blocked:
            raise BrokerBlocked("RabbitMQ has a memory or disk alarm")
        super().drain_events(timeout)

    def close(self, *args: Any, **kwargs: Any) -> None:
        try:
            super().close(*args, **kwargs)
        except BrokerBlocked:
            self.collect()

    def collect(self) -> None:
        if self in self._blocked:
            self._blocked.discard(self)
            if self._transport and self._transport.sock:
                self._transport.sock.settimeout(0)  # TLS would wait for an answer to its goodbye
        super().collect()

    def _on_blocked(self) -> None:
        if not self._blocked:
            logger.warning(
                "RabbitMQ at %s has a memory or disk alarm and takes no messages; work waits until it clears",
                self.host,
            )
        self._blocked.add(self)

    def _on_unblocked(self) -> None:
        if self._blocked == {self}:
            logger.warning("the alarm of RabbitMQ at %s has cleared", self.host)
        self._blocked.discard(self)


class Transport(pyamqp.Transport):
    Connection = Connection


def install() -> None:
    """Before a process makes its first connection, since kombu remembers the class that it found."""
    TRANSPORT_ALIASES.update(dict.fromkeys(("amqp", "amqps", "pyamqp"), f"{__name__}:Transport"))
