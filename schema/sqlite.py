"""Opens SQLite files: for many writers or, where this user cannot write, without leaving a trace."""

import os
import sqlite3
from pathlib import Path

from sqlalchemy import URL, Engine, NullPool, create_engine, event

_BUSY_SECONDS = 10


def is_read_only(path: str) -> bool:
    file = Path(path).resolve()
    return file.exists() and not (os.access(file, os.W_OK) and os.access(file.parent, os.W_OK))


def writing_engine(url: URL) -> Engine:
    options = {"timeout": _BUSY_SECONDS, "isolation_level": None}
    engine = create_engine(url, connect_args=options, hide_parameters=True)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: object) -> None:
        if not connection.execute("PRAGMA page_count").fetchone()[0]:
            connection.execute("PRAGMA auto_vacuum = INCREMENTAL")  # only an empty file can choose it
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA secure_delete = OFF")  # some builds would write each parse twice
        connection.execute("PRAGMA foreign_keys = ON")

    return engine


def reading_engine(path: str) -> Engine:
    """Each transaction opens the file anew, since a writer may have come or gone."""
    return create_engine("sqlite://", creator=lambda: _open(path), poolclass=NullPool, hide_parameters=True)


def unguarded_state(path: str) -> object:
    """A reader that cannot lock must find this the same after its transaction as before it."""
    file = Path(path).resolve()
    return None if _has_writers_locks(file) else (file.stat().st_mtime_ns, file.stat().st_size)


def _open(path: str) -> sqlite3.Connection:
    """Left to itself, even a reader creates the log and its index, and then cannot remove them."""
    file = Path(path).resolve()

    def connect(query: str) -> sqlite3.Connection:
        return sqlite3.connect(f"{file.as_uri()}?{query}", _BUSY_SECONDS, isolation_level=None, uri=True)

    if _has_writers_locks(file) or not _is_in_wal_mode(file):
        return connect("mode=ro")
    if not Path(f"{file}-wal").exists():
        return connect("immutable=1")
    # A copy with a log and no index. In exclusive mode SQLite builds the index in memory.
    connection = connect("mode=ro&vfs=unix-none")
    connection.execute("PRAGMA locking_mode = EXCLUSIVE")
    return connection


def _has_writers_locks(file: Path) -> bool:
    return all(Path(f"{file}-{suffix}").exists() for suffix in ("wal", "shm"))


def _is_in_wal_mode(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(19).endswith(b"\2")
