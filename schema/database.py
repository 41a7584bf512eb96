"""Transactions that ride out deadlocks, locks and restarts."""

import logging
import sqlite3
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import DBAPIError

from . import sqlite
from .errors import DatabaseError, DatabaseUnavailable, RowRefused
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
_BINARY_FORMAT = 1  # as libpq numbers it
# SQLSTATE: connection, read-only after a failover, idle too long, deadlock, resources, lock, shutdown, I/O.
_TRANSIENT_STATES = ("08", "25006", "25P03", "40", "53", "55P03", "57", "58")
_TRANSIENT_CODES = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
# SQLSTATE: data, integrity, a value too large, an exception in a trigger.
_REFUSAL_STATES = ("22", "23", "54", "P0")
_REFUSAL_CODES = (sqlite3.SQLITE_CONSTRAINT, sqlite3.SQLITE_TOOBIG)

Item = TypeVar("Item")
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
        self._path = self.url.database or ""
        self._is_read_only = self.is_sqlite and sqlite.is_read_only(self._path)
        if self._is_read_only:
            self.engine = sqlite.reading_engine(self._path)
        else:
            self.engine = sqlite.writing_engine(self.url) if self.is_sqlite else _postgresql_engine(self.url)
        self.patience = patience
        self.has_answered = self.is_sqlite

    def read(
        self,
        work: Callable[Concatenate[Connection, Arguments], Value],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Value:
        attempt = partial(self._attempt, lambda link: work(link, *args, **kwargs), "BEGIN")
        return self._persist(partial(self._undisturbed, attempt) if self._is_read_only else attempt)

    def poll(
        self,
        work: Callable[Concatenate[Connection, Arguments], Value],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Value:
        """`read`, without the two round trips of a transaction: PostgreSQL's gives no snapshot anyway."""
        run = self.read if self.is_sqlite else self.autocommit
        return run(lambda link: work(link, *args, **kwargs))

    def write(
        self,
        work: Callable[Concatenate[Connection, Arguments], Value],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Value:
        if self._is_read_only:
            raise DatabaseError(f"cannot change the database {self.name}: it or its folder is read-only")
        # SQLite fails a deferred transaction that turns into a write, whatever its busy timeout.
        attempt = partial(self._attempt, lambda link: work(link, *args, **kwargs), "BEGIN IMMEDIATE")
        return self._persist(attempt)

    def write_each(
        self,
        work: Callable[[Connection, Sequence[Item]], Value],
        items: Sequence[Item],
        instead: Callable[[Item, RowRefused], Value],
    ) -> list[Value]:
        """`work` on all the items at once or, if that is refused, in halves until the culprit is alone.

        Savepoints would not do: a user's deferred foreign key objects only at the commit.
        """
        try:
            return [self.write(work, items)]
        except RowRefused as refusal:
            if len(items) == 1:
                return [instead(items[0], refusal)]
        middle = len(items) // 2
        halves = (items[:middle], items[middle:])
        return [value for half in halves for value in self.write_each(work, half, instead)]

    def autocommit(self, work: Callable[[Connection], Value]) -> Value:
        """For statements such as VACUUM, which no transaction may hold."""

        def attempt() -> Value:
            with self.engine.connect() as connection:
                self.has_answered = True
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

    def _undisturbed(self, attempt: Callable[[], Value]) -> Value:
        while True:
            before = sqlite.unguarded_state(self._path)
            try:
                value = attempt()
            except DBAPIError:
                if sqlite.unguarded_state(self._path) == before:
                    raise
            else:
                if sqlite.unguarded_state(self._path) == before:
                    return value

    def _persist(self, attempt: Callable[[], Value]) -> Value:
        started, pause, warned = time.monotonic(), 0.02, False
        while True:
            try:
                return attempt()
            except (DBAPIError, self.engine.dialect.loaded_dbapi.Error) as error:  # COPY raises the latter
                cause = getattr(error, "orig", error)
                first_line = str(cause).strip().partition("\n")[0]
                message = f"cannot use the database {self.name}: {first_line}"
                if _is_refusal(cause):
                    raise RowRefused(message, first_line) from None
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


def _is_refusal(error: Any) -> bool:
    if isinstance(error, sqlite3.Error):
        return getattr(error, "sqlite_errorcode", 0) & 0xFF in _REFUSAL_CODES
    return bool((error.sqlstate or "").startswith(_REFUSAL_STATES))


def _postgresql_engine(url: URL) -> Engine:
    engine = create_engine(
        url.set(query={**_POSTGRESQL_DEFAULTS, **url.query, "client_encoding": "utf8"}),
        isolation_level="READ COMMITTED",
        hide_parameters=True,
    )

    @event.listens_for(engine, "connect", insert=True)
    def prepare_only_if_direct(connection: Any, _record: object) -> None:
        # A pooler makes up the process id in its greeting, and gives each transaction any of its sessions.
        (pid,) = connection.execute("SELECT pg_backend_pid()").fetchone()
        connection.rollback()
        if pid != connection.info.backend_pid:
            connection.prepare_threshold = None

    @event.listens_for(engine, "do_execute")
    def choose_format(cursor: Any, _statement: str, _parameters: object, context: Any) -> None:
        # For a query with this option, bytes come back as they are, and not in hexadecimal.
        if context is not None and context.execution_options.get("binary_rows"):
            cursor.format = _BINARY_FORMAT

    return engine
