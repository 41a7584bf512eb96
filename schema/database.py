"""Transactions that ride out deadlocks, locks and restarts."""

import logging
import sqlite3
import time
from collections.abc import Callable
from functools import partial
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import DBAPIError

from .errors import DatabaseError, DatabaseUnavailable
from .urls import describe, parse_url

APPLICATION_NAME = "dropleaf"

_POSTGRESQL_DEFAULTS = {
    "application_name": APPLICATION_NAME,
    "connect_timeout": "10",
    # Notice within a minute that the server's machine is gone.
    "keepalives_idle": "20",
    "keepalives_interval": "10",
    "keepalives_count": "3",
    "tcp_user_timeout": "60000",
}
# SQLSTATE: connection, read-only after a failover, idle too long, deadlock, resources, lock, shutdown, I/O.
_TRANSIENT_STATES = ("08", "25006", "25P03", "40", "53", "55P03", "57", "58")
_TRANSIENT_CODES = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")

logger = logging.getLogger(__name__)


class Database:
    """Runs a function in a transaction, again if need be, so the function must have no other effect.

    `patience` is how many seconds to keep trying. A server that has never answered is not waited for.
    """

    def __init__(self, url: str, patience: float = 0) -> None:
        self.url = parse_url(url)
        self.name = describe(self.url)
        self.is_sqlite = self.url.drivername == "sqlite"
        self.engine = _sqlite_engine(self.url) if self.is_sqlite else _postgresql_engine(self.url)
        self.patience = patience
        self.has_answered = self.is_sqlite

    def read(
        self,
        work: Callable[Concatenate[Connection, Arguments], Value],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Value:
        return self._persist(partial(self._attempt, lambda link: work(link, *args, **kwargs), "BEGIN"))

    def write(
        self,
        work: Callable[Concatenate[Connection, Arguments], Value],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Value:
        # SQLite fails a deferred transaction that turns into a write, whatever its busy timeout.
        attempt = partial(self._attempt, lambda link: work(link, *args, **kwargs), "BEGIN IMMEDIATE")
        return self._persist(attempt)

    def autocommit(self, work: Callable[[Connection], Value]) -> Value:
        """For statements such as VACUUM, which no transaction may hold."""

        def attempt() -> Value:
            with self.engine.connect() as connection:
                if not self.is_sqlite:
                    connection.execution_options(isolation_level="AUTOCOMMIT")
                return work(connection)

        return self._persist(attempt)

    def close(self) -> None:
        """Close idle connections. The next transaction opens a new one."""
        self.engine.dispose()

    def _attempt(self, work: Callable[[Connection], Value], sqlite_begin: str) -> Value:
        with self.engine.begin() as connection:
            self.has_answered = True
            if self.is_sqlite:
                connection.exec_driver_sql(sqlite_begin)
            return work(connection)

    def _persist(self, attempt: Callable[[], Value]) -> Value:
        started, pause, warned = time.monotonic(), 0.02, False
        while True:
            try:
                return attempt()
            except (DBAPIError, self.engine.dialect.loaded_dbapi.Error) as error:  # COPY raises the latter
                cause = getattr(error, "orig", error)
                message = f"cannot use the database {self.name}: {str(cause).strip().partition(chr(10))[0]}"
                if not self._is_transient(cause):
                    raise DatabaseError(message) from None
                waited = time.monotonic() - started
                if not self.has_answered or waited >= self.patience:
                    raise DatabaseUnavailable(message) from None
                if waited > 2 and not warned:
                    logger.warning("%s; still trying", message)
                    warned = True
            time.sleep(pause)
            pause = min(2 * pause, 2)

    def _is_transient(self, error: Any) -> bool:
        if self.is_sqlite:
            return getattr(error, "sqlite_errorcode", 0) & 0xFF in _TRANSIENT_CODES
        if error.sqlstate is None:
            return isinstance(error, self.engine.dialect.loaded_dbapi.OperationalError)
        return bool(error.sqlstate.startswith(_TRANSIENT_STATES))


def _postgresql_engine(url: URL) -> Engine:
    return create_engine(
        url.set(query={**_POSTGRESQL_DEFAULTS, **url.query, "client_encoding": "utf8"}),
        isolation_level="READ COMMITTED",
        hide_parameters=True,
    )


def _sqlite_engine(url: URL) -> Engine:
    engine = create_engine(url, connect_args={"timeout": 10, "isolation_level": None}, hide_parameters=True)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: object) -> None:
        if not connection.execute("PRAGMA page_count").fetchone()[0]:
            connection.execute("PRAGMA auto_vacuum = INCREMENTAL")  # only an empty file can choose it
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA secure_delete = OFF")  # some builds would write each parse twice
        connection.execute("PRAGMA foreign_keys = ON")

    return engine
