"""Subscribes a worker to the queues of the models that it has and, given a broker, keeps them supplied."""

import logging
import os
import time
from contextlib import suppress
from typing import Any

from celery import bootsteps
from celery.utils.dispatch import Signal

from dropleaf.schema.errors import DatabaseError
from dropleaf.schema.tallies import count_by_model, unfinished

from ..archive.catalogue import Model, ModelUnavailable, list_models, record_availability, register_successor
from ..process import main_database, settings, worker_name
from ..queue.broker import describe_broker
from ..queue.dispatch import top_up
from ..queue.leases import recall
from ..queue.messages import Message, Route
from ..queue.rabbitmq import BrokerBlocked
from ..queue.succession import take_over
from ..queue.transport import POLL_SECONDS, SCHEME, is_stopping
from ..settings import Stage

REFRESH_SECONDS = 1
REPORT_SECONDS = 15  # well within the minute that the view dropleaf_backlog allows

logger = logging.getLogger(__name__)

task_ended = Signal(name="task_ended")  # in the main process, where Celery sends no such signal


class Feeder(bootsteps.StartStopStep):  # type: ignore[misc]
    """Every worker publishes for itself, so there is no scheduler to run, and none to lose.

    It keeps one unclaimed message in the broker for each of its processes. Any worker may take them.
    Celery starts this step again whenever it reconnects.
    """

    requires = ("celery.worker.consumer.tasks:Tasks",)

    def __init__(self, consumer: Any, **options: Any) -> None:
        super().__init__(consumer, **options)
        self.consumer = consumer
        self.stages = [stage for stage in Stage if stage in consumer.app.amqp.queues.consume_from]
        self.has_broker = consumer.conninfo.transport.driver_type != SCHEME
        self.routes: set[Route] = set()
        self._timers: list[Any] = []
        self._producer: Any = None
        self._messages_may_be_lost = False
        self._refused: set[int] = set()
        self._successors: dict[int, Model | None] = {}
        self._next_report: dict[int, float] = {}
        task_ended.connect(self.supply)

    def start(self, consumer: Any) -> None:
        self._messages_may_be_lost = True
        hub = consumer.hub
        # Not now: until the event loop runs, a message that RabbitMQ delivers finds no handler.
        self._timers = [hub.call_later(0, self._refresh), hub.call_repeatedly(REFRESH_SECONDS, self._refresh)]
        if self.has_broker:
            self._timers.append(hub.call_repeatedly(POLL_SECONDS, self.supply))

    def stop(self, consumer: Any) -> None:
        while self._timers:
            self._timers.pop().cancel()
        self._disconnect()

    shutdown = stop

    def supply(self, **_: object) -> None:
        if not (self.has_broker and self._timers and self.routes) or is_stopping() or self._is_blocked():
            return
        database, sender = main_database(), worker_name(os.getpid())
        try:
            if self._messages_may_be_lost:
                database.write(recall, sender)
                self._messages_may_be_lost = False
            messages = database.write(
                top_up, self.routes, self.consumer.pool.num_processes, sender, settings()
            )
        except DatabaseError:
            return  # the supervisor reports an outage
        try:
            for message in messages:
                self._publish(message)
        except BrokerBlocked:  # the connection stays, to hear when the alarm clears
            self._messages_may_be_lost = True
        except Exception as error:  # each transport has errors of its own
            self._lose_connection(error)

    def _is_blocked(self) -> bool:
        if self._producer is None or self._producer.connection.transport.driver_type != "amqp":
            return False
        try:
            return bool(self._producer.connection.connection.is_blocked())
        except Exception as error:
            self._lose_connection(error)
            return False

    def _lose_connection(self, error: Exception) -> None:
        logger.warning("cannot publish to the broker %s: %s", describe_broker(settings().broker), error)
        self._messages_may_be_lost = True
        self._disconnect()

    def _publish(self, message: Message) -> None:
        app = self.consumer.app
        if self._producer is None:
            connection = app.connection_for_write()
            connection.ensure_connection(max_retries=0)
            self._producer = app.amqp.Producer(connection, auto_declare=False)
        app.send_task(
            message.task,
            message.arguments,
            task_id=message.id,
            queue=message.route.queue,
            producer=self._producer,
            ignore_result=True,
            retry=False,
        )

    def _disconnect(self) -> None:
        producer, self._producer = self._producer, None
        if producer is not None:
            with suppress(Exception):  # it may be broken already
                producer.connection.collect()

    def _refresh(self) -> None:
        if is_stopping():
            return
        self.consumer.pool.maintain_pool()  # Celery itself takes up to five seconds to report a crash
        try:
            models, counts = main_database().poll(lambda link: (list_models(link), count_by_model(link)))
        except DatabaseError:
            return
        for model in models.values():
            if model.id not in counts or not unfinished(counts[model.id]):
                continue
            self._report(model, served=model.is_taken_here(models.values()))
            if model.successor(models.values()):
                with suppress(DatabaseError):
                    self._take_over(model)
            elif self._can_serve(model):
                for route in {Route(stage, model.id, model.token) for stage in self.stages} - self.routes:
                    self.consumer.add_task_queue(route.queue)
                    self.routes.add(route)

    def _report(self, model: Model, *, served: bool) -> None:
        if time.monotonic() >= self._next_report.get(model.id, 0):
            self._next_report[model.id] = time.monotonic() + REPORT_SECONDS
            with suppress(DatabaseError):
                main_database().write(record_availability, model.id, served=served)

    def _take_over(self, earlier: Model) -> None:
        database = main_database()
        if self._successors.get(earlier.id) is None:
            logger.info("documents of model version %s move to this worker's", earlier.version)
            self._successors[earlier.id] = database.write(register_successor, earlier)
        if successor := self._successors[earlier.id]:
            database.write(take_over, earlier, successor)

    def _can_serve(self, model: Model) -> bool:
        """Asked again and again, since a missing folder may yet be mounted; it objects only once."""
        try:
            model.locate()
        except ModelUnavailable as objection:
            if model.id not in self._refused:
                logger.error("%s", objection)
                self._refused.add(model.id)
            return False
        return True
