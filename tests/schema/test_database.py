from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from servers import free_port, until
from sqlalchemy import delete, func, insert, select, update

from dropleaf.schema import upkeep
from dropleaf.schema.database import Database
from dropleaf.schema.errors import DatabaseError, DatabaseUnavailable, InvalidDatabaseUrl
from dropleaf.schema.migrate import upgrade
from dropleaf.schema.tables import documents, models, tallies
from dropleaf.schema.tallies import count_by_model, fold
from dropleaf.schema.urls import describe, parse_url

only_postgresql = pytest.mark.parametrize("url", ["postgresql"], indirect=True)


@pytest.mark.parametrize("scheme", ["postgresql", "postgres", "postgresql+psycopg2"])
def test_any_spelling_of_postgresql_gets_the_installed_driver(scheme):
    url = parse_url(f"{scheme}://me:secret@host/name?password=secret&sslmode=require")
    assert url.drivername == "postgresql+psycopg"
    assert describe(url) == "postgresql://me:***@host/name"


@pytest.mark.parametrize(
    "text",
    [
        "secret.db",
        "sqlite://secret.db",
        "sqlite:///:memory:",
        "mysql://me:secret@host/name",
        "postgresql://me:secret/name",
        "postgresql://me:top@secret@host/name",
    ],
)
def test_a_bad_url_is_refused_without_being_repeated(text):
    with pytest.raises(InvalidDatabaseUrl) as refusal:
        parse_url(text)
    assert "secret" not in str(refusal.value)


def test_a_server_that_never_answered_is_not_waited_for():
    place = f"127.0.0.1:{free_port()}/name"
    with pytest.raises(DatabaseUnavailable, match=rf"^[^\n]*postgresql://me:\*\*\*@{place}: [^\n]*$"):
        upgrade(Database(f"postgresql://me:secret@{place}", patience=3600))


def test_a_file_that_is_no_database_is_left_alone(tmp_path):
    (path := tmp_path / "notes.txt").write_text("Not a database. " * 100)
    with pytest.raises(DatabaseError, match="notes.txt: file is not a database"):
        upgrade(Database(f"sqlite:///{path}"))
    assert path.read_text() == "Not a database. " * 100


def add_model(connection):
    connection.execute(insert(models).values(id=1, name="m", version="1", location="m", token="t"))


@only_postgresql
def test_a_transaction_that_lost_its_connection_is_run_again(database):
    upgrade(database)
    attempts = []

    def work(connection):
        add_model(connection)
        attempts.append(None)
        if len(attempts) == 1:
            connection.exec_driver_sql("SELECT pg_terminate_backend(pg_backend_pid())")

    database.write(work)
    assert len(attempts) == 2
    assert database.read(lambda connection: connection.scalars(select(models.c.id)).all()) == [1]


def test_a_write_after_a_poll_is_still_one_transaction(database):
    upgrade(database)
    assert database.poll(count_by_model) == {}
    with pytest.raises(ZeroDivisionError):
        database.write(lambda connection: (add_model(connection), 1 / 0))
    assert database.poll(lambda connection: connection.scalars(select(models.c.id)).all()) == []


@only_postgresql
def test_a_client_that_stalls_with_locks_is_disconnected(database):
    upgrade(database)
    with database.engine.connect() as stalled, ThreadPoolExecutor() as pool:
        add_model(stalled)
        blocked = pool.submit(database.write, add_model)
        until(lambda: database.read(upkeep.end_stalled_transactions, 0.5) or blocked.done())
        blocked.result()
        stalled.invalidate()


@only_postgresql
def test_a_copy_is_disconnected_only_once_it_stands_still(database):
    upgrade(database)
    copies = {}

    def look():
        nonlocal copies
        database.read(upkeep.end_stalled_transactions, 0)
        copies = database.read(upkeep.end_stalled_copies, 0, copies)
        return taken()

    def taken():
        query = "SELECT bytes_processed FROM pg_stat_progress_copy WHERE datname = current_database()"
        return database.read(lambda connection: connection.exec_driver_sql(query).scalar())

    with database.engine.connect() as slow, pytest.raises(psycopg.OperationalError):
        driver = slow.connection.driver_connection
        slow.detach()
        with driver.cursor().copy("COPY dropleaf_inbox (text) FROM STDIN") as copy:
            for step in range(1, 4):
                copy.write(b"x" * 1000)
                driver.pgconn.flush()
                until(lambda step=step: taken() == 1000 * step)
                assert look() == 1000 * step
            until(lambda: look() is None)


def test_tallies_follow_every_change(database):
    upgrade(database)
    with database.engine.begin() as connection:
        add_model(connection)
        for number in range(120):
            same = {"model": "m", "model_id": 1, "options": "", "status": "queued", "changed_at": 0}
            connection.execute(insert(documents).values(name=str(number), **same))
        connection.execute(update(documents).where(documents.c.id <= 50).values(status="done"))
        connection.execute(update(documents).where(documents.c.id <= 60).values(reason="no change"))
        connection.execute(delete(documents).where(documents.c.id > 110))
        assert count_by_model(connection) == {1: Counter(queued=60, done=50)}
        fold(connection)
        assert count_by_model(connection) == {1: Counter(queued=60, done=50)}
        assert connection.scalar(select(func.count()).select_from(tallies)) == 2
