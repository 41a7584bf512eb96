import subprocess
import sys

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from servers import scratch_database
from sqlalchemy import inspect

from dropleaf.schema import views
from dropleaf.schema.database import Database
from dropleaf.schema.errors import DatabaseError
from dropleaf.schema.migrate import (
    REVISION,
    VERSION_TABLE,
    alembic_config,
    create_if_empty,
    require_current,
    upgrade,
)
from dropleaf.schema.tables import metadata

PROMISED = {
    "document_status": {"name", "status", "reason", "source_words"},
    "summaries": {"name", "model", "words", "source_words", "log_prob", "text"},
    "compressions": {"name", "model", "words", "log_prob", "text"},
}


def execute(database, statement):
    database.write(lambda connection: connection.exec_driver_sql(statement))


def table_names(database):
    return set(database.read(lambda connection: inspect(connection).get_table_names()))


def test_the_named_revision_is_the_newest():
    assert ScriptDirectory.from_config(alembic_config()).get_heads() == [REVISION]


def test_migrations_reproduce_the_models(database):
    upgrade(database)
    with database.engine.connect() as connection:
        options = {"version_table": VERSION_TABLE, "compare_server_default": True}
        changes = compare_metadata(MigrationContext.configure(connection, opts=options), metadata)
        # SQLite has no identity columns, and numbers the key all the same.
        expected = [("modify_default", None, "dropleaf_inbox", "id")] if database.is_sqlite else []
        assert [change[0][:4] for change in changes] == expected, changes
        for table in metadata.tables.values():  # Alembic does not compare these
            assert inspect(connection).get_pk_constraint(table.name)["constrained_columns"] == [
                column.name for column in table.primary_key
            ]
            columns = inspect(connection).get_columns(table.name)
            assert [column["name"] for column in columns] == table.columns.keys()


@pytest.mark.parametrize("name", PROMISED)
def test_views_have_their_columns(database, name):
    upgrade(database)
    found = database.read(lambda connection: set(connection.exec_driver_sql(f"SELECT * FROM {name}").keys()))
    assert found == set(getattr(views, name).columns.keys()) >= PROMISED[name]


def test_downgrade_leaves_only_the_users_own_tables(database):
    execute(database, "CREATE TABLE documents (id integer)")
    upgrade(database)
    database.write(lambda connection: command.downgrade(alembic_config(connection), "base"))
    assert table_names(database) == {"documents", VERSION_TABLE}
    upgrade(database)
    require_current(database)


def test_a_clash_of_names_changes_nothing(database):
    execute(database, "CREATE TABLE summaries (id integer)")
    with pytest.raises(DatabaseError, match="summaries already exists.*(--from|CREATE SCHEMA)"):
        upgrade(database)
    assert table_names(database) == {"summaries"}


def test_processes_that_start_together_do_not_race(url, database):
    script = (
        "import sys, alembic.command, psycopg\n"
        "from dropleaf.schema import database, migrate\n"
        "print(flush=True); input()\n"
        "migrate.create_if_empty(database.Database(sys.argv[1], 60))"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    racers = [subprocess.Popen([sys.executable, "-P", "-c", script, url], **pipes) for _ in range(4)]
    for racer in racers:
        racer.stdout.readline()
    for racer in racers:
        racer.stdin.write(b"\n")
        racer.stdin.flush()
    for racer in racers:
        racer.communicate()
    assert [racer.returncode for racer in racers] == [0] * 4
    require_current(database)


@pytest.mark.parametrize("use", [upgrade, create_if_empty, require_current])
def test_a_newer_schema_is_refused(database, use):
    upgrade(database)
    execute(database, f"UPDATE {VERSION_TABLE} SET version_num = '9999'")
    with pytest.raises(DatabaseError, match="schema version 9999.*upgrade dropleaf"):
        use(database)


def test_an_older_schema_is_left_for_the_operator(database):
    upgrade(database)
    execute(database, f"UPDATE {VERSION_TABLE} SET version_num = '0000'")
    with pytest.raises(DatabaseError, match="run `dropleaf migrate`"):
        create_if_empty(database)


def test_a_database_that_cannot_hold_unicode_is_refused(tmp_path):
    with scratch_database("postgresql", tmp_path, "ENCODING 'LATIN1' LOCALE 'C'") as url:
        database = Database(url)
        with pytest.raises(DatabaseError, match="LATIN1; dropleaf needs UTF8"):
            upgrade(database)
        database.close()
