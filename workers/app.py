"""The Celery application: `celery -A dropleaf.workers.app worker`."""

import re
import sys
from pkgutil import resolve_name
from typing import Any, NoReturn

from billiard.einfo import ExceptionWithTraceback
from celery import Celery, bootsteps, signals
from celery.concurrency import get_implementation
from celery.exceptions import Terminated, WorkerLostError
from celery.worker.request import Request
from kombu.entity import Queue
from kombu.transport import TRANSPORT_ALIASES

from dropleaf.compress.cli.terminal import tell
from dropleaf.compress.errors import DropleafError
from dropleaf.schema.errors import DatabaseError
from dropleaf.schema.migrate import create_if_empty

from .archive.catalogue import ModelUnavailable
from .process import main_database, settings
from .queue import rabbitmq, transport
from .queue.broker import CONNECT_SECONDS, describe_broker
from .queue.messages import task_name
from .queue.tls import split_tls
from .runtime import hangups
from .runtime.feeder import Feeder, task_ended
from .runtime.inbox_watch import InboxWatch
from .runtime.supervisor import Supervisor, stop_worker
from .runtime.tasks import run_jobs
from .settings import Stage

RECYCLE_KILOBYTES = 2**20  # a process that grew this large on a long document is replaced

supervisor = Supervisor()


class App(Celery):  # type: ignore[misc]
    def __reduce__(self) -> tuple[Any, ...]:
        """A spawned pool process imports the application: Celery's own copy would have no tasks."""
        return resolve_name, (f"{__name__}:app",)


class SupervisedRequest(Request):  # type: ignore[misc]
    """Tells the supervisor, in the main process, what each pool process is doing."""

    def on_accepted(self, pid: int, time_accepted: float) -> None:
        supervisor.began(pid, self.id)
        super().on_accepted(pid, time_accepted)

    def on_failure(self, exc_info: Any, send_failed_event: bool = True, return_ok: bool = False) -> Any:
        error = exc_info.exception
        error = error.exc if isinstance(error, ExceptionWithTraceback) else error
        if isinstance(error, WorkerLostError | Terminated):
            cause = re.search(r"SIG\w+|exitcode -?\d+", str(error))
            supervisor.crashed(self.id, cause[0] if cause else str(error))
            return_ok = True  # spares the log a traceback of Celery's own code
        elif isinstance(error, ModelUnavailable):
            stop_worker(error)
        return super().on_failure(exc_info, send_failed_event, return_ok)

    def acknowledge(self) -> None:
        supervisor.ended(self.worker_pid, self.id)
        super().acknowledge()
        task_ended.send(self)


class Supervision(bootsteps.StartStopStep):  # type: ignore[misc]
    """It is stopped by a signal and not as a step, since steps stop before the pool has drained."""

    requires = ("celery.worker.components:Pool",)

    def start(self, worker: Any) -> None:
        supervisor.start()


def _refuse(error: Exception | str) -> NoReturn:
    tell(str(error))
    sys.exit(1)  # Celery would log any other exception and carry on


def _prepare_worker(sender: Any, **_: Any) -> None:
    if get_implementation(sender.pool_cls) is not get_implementation("prefork"):
        _refuse("workers need Celery's prefork pool, to survive a crash and to enforce limits")
    if not set(Stage) & set(sender.app.amqp.queues.consume_from):
        _refuse(f"a worker must serve at least one of the queues {', '.join(Stage)}")
    try:
        main_database().patience = 60  # others may be creating the same file just now
        create_if_empty(main_database())
        main_database().patience = 0
    except DatabaseError as error:
        _refuse(error)
    supervisor.guard_forks()


def _stop_supervisor(**_: Any) -> None:
    supervisor.stop()


def _add_task(app: Any, stage: Stage) -> None:
    def task(self: Any, model_id: int, job_ids: list[int]) -> None:
        run_jobs(stage, self.request.id, model_id, job_ids)

    options = {"bind": True, "shared": False, "lazy": False, "throws": (ModelUnavailable,)}
    app.task(task, name=task_name(stage), Request=SupervisedRequest, **options)


def _create_app() -> Any:
    try:
        if broker := settings().broker:
            describe_broker(broker)
        broker, tls = split_tls(broker)
    except DropleafError as error:
        _refuse(error)
    TRANSPORT_ALIASES[transport.SCHEME] = f"{transport.__name__}:Transport"
    rabbitmq.install()
    app = App("dropleaf", broker=broker or f"{transport.SCHEME}://database")
    app.conf.update(
        accept_content=["json"],
        task_serializer="json",
        task_queues=[Queue(stage.value, routing_key=stage.value) for stage in Stage],  # type: ignore[no-untyped-call]
        task_default_queue=Stage.DISCOURSE.value,
        task_ignore_result=True,
        # A process takes a message only when it is free, so none waits behind a long job.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        # Leases recover a crashed job, and count its attempts; redelivery would loop for ever.
        task_reject_on_worker_lost=False,
        worker_lost_wait=0.5,
        worker_proc_alive_timeout=60,
        worker_max_memory_per_child=RECYCLE_KILOBYTES,
        # A job can commit without the broker.
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_enable_prefetch_count_reduction=False,
        broker_use_ssl=tls,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,
        broker_transport_options={
            "confirm_publish": True,
            "socket_connect_timeout": CONNECT_SECONDS,
            "socket_timeout": 30,
            "socket_keepalive": True,
        },
    )
    for stage in Stage:
        _add_task(app, stage)
    app.steps["worker"].add(Supervision)
    app.steps["consumer"].update((Feeder, InboxWatch))
    signals.worker_process_init.connect(hangups.ignore)  # the main process decides what a hangup means
    signals.worker_init.connect(_prepare_worker)
    signals.worker_shutdown.connect(_stop_supervisor)
    return app


app = _create_app()
