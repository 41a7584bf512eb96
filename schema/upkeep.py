"""Housekeeping that a busy queue needs sooner than the database would do it unasked."""

from datetime import datetime

from sqlalchemy import Connection, func, select, text

from .database import APPLICATION_NAME
from .sql import is_sqlite
from .tables import jobs, parses, tallies

_SECONDS_BETWEEN_VACUUMS = 10
_CHURNING = ", ".join(table.name for table in (jobs, parses, tallies))
_WAITING_FOR_US = """
    datname = current_database() AND usename = current_user AND application_name = :application
    AND xact_start IS NOT NULL AND wait_event_type = 'Client'"""
# How far a large value has travelled cannot be seen, so a statement in progress gets this much longer.
_STATEMENT_ALLOWANCE = 10

# For each COPY, by its process, its start and the bytes that it has taken: since when it has stood there.
Copies = dict[tuple[int, datetime, int], datetime]


def end_stalled_transactions(connection: Connection, seconds: float) -> None:
    """Disconnect a dropleaf process that was paused or cut off while it held locks."""
    if is_sqlite(connection):
        return
    stalled = text(f"""
        SELECT pg_terminate_backend(pid) FROM pg_stat_activity
        WHERE {_WAITING_FOR_US} AND NOT (state = 'active' AND query LIKE 'COPY %')
          AND state_change < now() - make_interval(secs => :seconds)
            * CASE state WHEN 'active' THEN {_STATEMENT_ALLOWANCE} ELSE 1 END
    """)
    connection.execute(stalled, {"application": APPLICATION_NAME, "seconds": seconds})


def end_stalled_copies(connection: Connection, seconds: float, earlier: Copies) -> Copies:
    """The same for a COPY that has not moved since `earlier`, which the last call gave.

    PostgreSQL's own timeouts do not reach a client that stops in the middle of one.
    """
    if is_sqlite(connection) or (connection.dialect.server_version_info or ()) < (14,):
        return {}
    progress = text(f"""
        SELECT pid, query_start, bytes_processed, now() FROM pg_stat_activity
        JOIN (SELECT pid, bytes_processed FROM pg_stat_progress_copy) AS copies USING (pid)
        WHERE {_WAITING_FOR_US}
    """)
    copies: Copies = {}
    for pid, start, size, now in connection.execute(progress, {"application": APPLICATION_NAME}).all():
        since = copies[pid, start, size] = earlier.get((pid, start, size), now)
        if (now - since).total_seconds() > seconds:
            connection.execute(select(func.pg_terminate_backend(pid)))
    return copies


def reuse_space(connection: Connection) -> None:
    """Parses are larger than results and last for seconds; autovacuum comes once a minute at best."""
    if is_sqlite(connection):
        return
    recent = text("SELECT pg_stat_get_last_vacuum_time(to_regclass(:table)) > now() - :wait * interval '1s'")
    if not connection.scalar(recent, {"table": parses.name, "wait": _SECONDS_BETWEEN_VACUUMS}):
        connection.exec_driver_sql(f"VACUUM (SKIP_LOCKED, TRUNCATE false) {_CHURNING}")


def return_space(connection: Connection) -> None:
    """Give the room that parses took back to the file system."""
    if is_sqlite(connection):
        # As a script: `execute` would take one step, which frees one page.
        connection.connection.executescript("PRAGMA incremental_vacuum")
    else:
        connection.exec_driver_sql(f"VACUUM (SKIP_LOCKED) {_CHURNING}")
