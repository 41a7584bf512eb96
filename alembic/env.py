"""Runs the migrations: on dropleaf's own connection or, under the `alembic` command, on DROPLEAF_DB."""

import os

from alembic import context
from sqlalchemy import Connection

from dropleaf.schema.database import Database
from dropleaf.schema.migrate import VERSION_TABLE
from dropleaf.schema.tables import PREFIX, metadata


def _is_ours(name: str | None, kind: str, _parents: object) -> bool:
    return kind != "table" or (name or "").startswith(PREFIX)


def _migrate(connection: Connection) -> None:
    context.configure(
        connection, target_metadata=metadata, version_table=VERSION_TABLE, include_name=_is_ours
    )
    context.run_migrations()


if (given := context.config.attributes.get("connection")) is not None:
    _migrate(given)
else:
    Database(os.environ.get("DROPLEAF_DB", "sqlite:///dropleaf.db")).write(_migrate)
