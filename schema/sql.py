"""What SQLite and PostgreSQL spell differently."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import Any

from sqlalchemy import ARRAY, Connection, Double, Table, func, select
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

_LOCKS = int.from_bytes(b"dleaf") * 256


class Now(FunctionElement[float]):
    """Seconds since 1970 by the database's clock, the only one that all workers share."""

    type = Double()
    inherit_cache = True


@compiles(Now, "sqlite")
def _sqlite_now(*_: Any, **__: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400)"


@compiles(Now, "postgresql")
def _postgresql_now(*_: Any, **__: Any) -> str:
    return "date_part('epoch', statement_timestamp())"


class Turn(IntEnum):
    MIGRATION = 1
    SUBMISSION = 2


def is_sqlite(connection: Connection) -> bool:
    return connection.dialect.name == "sqlite"


def take_turn(connection: Connection, turn: Turn) -> None:
    """Exclude others who want the same turn until this transaction ends. SQLite's writers already do."""
    if not is_sqlite(connection):
        connection.execute(select(func.pg_advisory_xact_lock(_LOCKS + turn)))


def try_turn(connection: Connection, turn: Turn) -> bool:
    """Take the turn only if nobody has it."""
    return is_sqlite(connection) or bool(
        connection.scalar(select(func.pg_try_advisory_xact_lock(_LOCKS + turn)))
    )


def current_time(connection: Connection) -> float:
    return connection.execute(select(Now())).scalar_one()


def integer_list(integers: list[int], *, sqlite: bool) -> str:
    """As `bulk_insert` takes it: a JSON array or a PostgreSQL array."""
    items = repr(integers)[1:-1].replace(" ", "")
    return f"[{items}]" if sqlite else f"{{{items}}}"


def bulk_insert(connection: Connection, table: Table, rows: Iterable[Sequence[object]]) -> None:
    """Write whole rows straight through the driver, in the connection's transaction."""
    driver: Any = connection.connection.driver_connection
    columns = ", ".join(table.columns.keys())
    if is_sqlite(connection):
        marks = ", ".join("?" * len(table.columns))
        driver.executemany(f"INSERT INTO {table.name} ({columns}) VALUES ({marks})", rows)
        return
    # Binary spares both ends the spelling of numbers and bytes. But psycopg packs an array in Python.
    binary = not any(isinstance(column.type, ARRAY) for column in table.columns)
    statement = f"COPY {table.name} ({columns}) FROM STDIN (FORMAT {'binary' if binary else 'text'})"
    with driver.cursor() as cursor, cursor.copy(statement) as copy:
        if binary:
            copy.set_types([column.type.compile(connection.dialect).lower() for column in table.columns])
        for row in rows:
            copy.write_row(row)
