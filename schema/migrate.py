"""Creates, upgrades and checks the schema."""

import os
import sqlite3
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect

from . import views
from .database import Database
from .errors import DatabaseError
from .sql import Turn, is_sqlite, take_turn

if TYPE_CHECKING:
    from alembic.config import Config

# The newest migration, named here so that checking the schema need not import Alembic. Revisions count up.
REVISION = "0003"
VERSION_TABLE = "dropleaf_schema_version"


def upgrade(database: Database) -> None:
    """Create the schema or bring it up to date. Any number of processes may do so at once."""
    if database.read(_revision) != REVISION:
        database.write(_upgrade, database.name)


def create_if_empty(database: Database) -> None:
    """Upgrading is left to the operator, since it stops the workers that are still on the old release."""
    if database.read(_revision) is None:
        database.write(_upgrade, database.name)
    require_current(database)


def require_current(database: Database) -> None:
    if database.is_sqlite and not os.path.exists(database.url.database or ""):
        raise DatabaseError(f"there is no database {database.name}; name one with --db")
    revision = database.read(_revision)
    if revision != REVISION:
        raise _mismatch(database.name, revision)


def alembic_config(connection: Connection | None = None) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "dropleaf:migrations")
    return config


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table(VERSION_TABLE):
        return None
    return connection.exec_driver_sql(f"SELECT version_num FROM {VERSION_TABLE}").scalar()


def _upgrade(connection: Connection, name: str) -> None:
    from alembic import command

    if not is_sqlite(connection):
        encoding = connection.exec_driver_sql("SHOW server_encoding").scalar()
        if encoding not in ("UTF8", "SQL_ASCII"):
            raise DatabaseError(f"the database {name} is encoded in {encoding}; dropleaf needs UTF8")
    elif sqlite3.sqlite_version_info < (3, 35):
        raise DatabaseError(f"this Python has SQLite {sqlite3.sqlite_version}; dropleaf needs 3.35 or later")
    take_turn(connection, Turn.MIGRATION)
    revision = _revision(connection)
    if revision is not None and revision > REVISION:
        raise _mismatch(name, revision)
    if revision is None:
        _require_free_names(connection, name)
    command.upgrade(alembic_config(connection), "head")


def _require_free_names(connection: Connection, name: str) -> None:
    inspector = inspect(connection)
    schema = None if is_sqlite(connection) else inspector.default_schema_name
    for view in (views.document_status, views.summaries, views.compressions):
        if inspector.has_table(view.name, schema):
            remedy = (
                "give dropleaf a file of its own with --db, and read this one with --from"
                if is_sqlite(connection)
                else "CREATE SCHEMA dropleaf, and end the URL with ?options=-csearch_path%3Ddropleaf"
            )
            raise DatabaseError(f"a table or view named {view.name} already exists in {name}; {remedy}")


def _mismatch(name: str, revision: str | None) -> DatabaseError:
    if revision is None:
        return DatabaseError(f"the database {name} has no dropleaf tables; `dropleaf migrate` creates them")
    remedy = "run `dropleaf migrate`" if revision < REVISION else "upgrade dropleaf"
    return DatabaseError(
        f"the database {name} has schema version {revision}, and this dropleaf needs {REVISION}; {remedy}"
    )
