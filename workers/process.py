"""What the parts of one worker share: its settings, its database and its name."""

import os
import socket
from functools import cache

import psutil

from dropleaf.schema.database import Database

from .settings import Settings


@cache
def settings() -> Settings:
    return Settings.from_environment()


@cache
def main_database() -> Database:
    """It never waits for an outage to end: the main process has an event loop to run, and asks again soon."""
    return Database(settings().db)


@cache
def pool_database() -> Database:
    """It waits, rather than throw away finished work."""
    return Database(settings().db, patience=120)


def worker_name(main_pid: int) -> str:
    return f"{_machine()}:{main_pid}"


def has_exited(worker: str) -> bool:
    """True only for a worker of this machine that is certainly gone."""
    machine, _, pid = worker.rpartition(":")
    return machine == _machine() and process_status(int(pid)) in (psutil.STATUS_DEAD, psutil.STATUS_ZOMBIE)


def process_status(pid: int) -> str:
    try:
        status: str = psutil.Process(pid).status()
    except psutil.NoSuchProcess:
        status = psutil.STATUS_DEAD
    except psutil.AccessDenied:
        status = psutil.STATUS_RUNNING
    return status


@cache
def _machine() -> str:
    """Containers may share a host name and yet number their processes apart."""
    namespace = "/proc/self/ns/pid"
    return f"{socket.gethostname()}:{os.stat(namespace).st_ino if os.path.exists(namespace) else 0}"
