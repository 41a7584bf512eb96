"""Runs one Celery worker in this process. As a module, it is the worker that `dropleaf run` starts."""

import logging
import os
import signal
import socket
import sys
import threading
import warnings
from collections.abc import Sequence

from dropleaf.compress.cli.terminal import explain_waits

from ..settings import Stage
from . import hangups

LOG_FORMAT = "%(asctime)s dropleaf[%(process)d] %(levelname)s %(message)s"


def serve(concurrency: int | None, stages: Sequence[Stage], log_level: int) -> int:
    """Work until told to stop, and give the exit status. Settings come from the environment."""
    for name in ("URL", "READ_URL", "WRITE_URL"):
        os.environ.pop(f"CELERY_BROKER_{name}", None)  # another project's, which Celery would prefer to ours

    from celery import signals
    from celery.exceptions import SecurityWarning

    from ..app import app
    from ..process import main_database, settings

    def set_up_logging(**_: object) -> None:
        logging.basicConfig(format=LOG_FORMAT, level=logging.WARNING, force=True)
        logging.getLogger("dropleaf").setLevel(log_level)

    def announce(**_: object) -> None:
        logging.getLogger("dropleaf").info(
            "ready: %s on %s, concurrency %d", ", ".join(stages), main_database().name, worker.concurrency
        )

    class Worker(app.Worker):  # type: ignore[misc]
        def install_platform_tweaks(self, worker: object) -> None:
            """Celery would answer a hangup by executing the command again, even under nohup."""
            detached = hangups.is_ignored()
            super().install_platform_tweaks(worker)
            (hangups.ignore if detached else hangups.stop_on_hangup)()

    signals.setup_logging.connect(set_up_logging, weak=False)
    signals.worker_ready.connect(announce, weak=False)
    warnings.filterwarnings("ignore", category=SecurityWarning)  # about root and pickle; messages are JSON
    worker = Worker(
        hostname=f"dropleaf-{os.getpid()}@{socket.gethostname()}",
        concurrency=concurrency or "auto",
        queues=[stage.value for stage in stages],
        quiet=True,
        without_mingle=True,
        without_gossip=True,
        without_heartbeat=not settings().broker,  # nobody could hear it
    )
    worker.start()
    return int(worker.exitcode or 0)


def _drain_when_input_closes() -> None:
    """The parent holds the other end, so this worker outlives it by one task at most, however it ends."""
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # until Celery takes it over
    hangups.ignore()  # the parent decides what it means
    explain_waits()
    threading.Thread(target=_drain_when_input_closes, daemon=True).start()
    sys.exit(serve(int(sys.argv[1]), list(Stage), logging.WARNING))
