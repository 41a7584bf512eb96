"""Housekeeping that a busy queue needs sooner than the database would do it unasked."""

from sqlalchemy import Connection, text

from .database import APPLICATION_NAME
from .sql import is_sqlite
from .tables import jobs, parses, tallies

_SECONDS_BETWEEN_VACUUMS = 10
_CHURNING = ", ".join(table.name for table in (jobs, parses, tallies))


def end_stalled_transactions(connection: Connection, seconds: float) -> None:
    """Disconnect a dropleaf process that was paused or cut off while it held locks.

    PostgreSQL's own timeouts do not reach a client that stops in the middle of a COPY.
    """
    if is_sqlite(connection):
        return
    stalled = text("""
        SELECT pg_terminate_backend(pid) FROM pg_stat_activity
        WHERE datname = current_database() AND usename = current_user AND application_name = :application
          AND xact_start IS NOT NULL AND wait_event_type = 'Client'
          AND state_change < now() - make_interval(secs => :seconds)
    """)
    connection.execute(stalled, {"application": APPLICATION_NAME, "seconds": seconds})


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
