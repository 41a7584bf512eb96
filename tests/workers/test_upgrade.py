"""Databases that release 0.1 wrote, and queues that outlive a release."""

import gzip
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import psycopg
import pytest
from by_hand import commit, send, take
from cluster import STORIES, on

from dropleaf.compress.models.manifest import SHIPPED
from dropleaf.compress.options import Options
from dropleaf.compress.stages import model_version
from dropleaf.workers.archive.catalogue import list_models, register_model
from dropleaf.workers.archive.recipe import Recipe
from dropleaf.workers.queue import succession
from dropleaf.workers.queue.jobs import Analysed
from dropleaf.workers.settings import Stage

VIEWS = ("document_status", "summaries", "compressions")


@pytest.fixture
def old(cluster):
    """As a killed worker of 0.1 left it: see release_0_1/make_dumps.py."""
    engine = "sqlite" if cluster.database.is_sqlite else "postgresql"
    script = gzip.decompress((Path(__file__).parent / "release_0_1" / f"{engine}.sql.gz").read_bytes())
    if engine == "sqlite":
        with closing(sqlite3.connect(cluster.database.url.database)) as connection:
            connection.executescript(script.decode())
    else:
        with psycopg.connect(cluster.url) as connection:
            connection.execute(script)
    cluster.execute("UPDATE dropleaf_jobs SET due = 0")  # whatever this machine's clock says
    cluster.write()
    return cluster


def contents(cluster):
    return {view: cluster.rows(f"SELECT * FROM {view} ORDER BY 1, 2, 3") for view in VIEWS}


def test_every_row_survives_and_the_queue_finishes_under_a_later_model(old):
    before = contents(old)
    assert {row[2] for row in before["document_status"]} == {"queued", "running", "done", "failed", "skipped"}
    old.execute("CREATE VIEW mine AS SELECT name, text FROM summaries")
    assert "run `dropleaf migrate`" in old.command("status").err
    assert old.command("migrate").status == 0
    for view, rows in contents(old).items():
        assert [row[: len(before[view][0])] for row in rows] == before[view]
    assert old.rows("SELECT risk FROM summaries UNION SELECT risk FROM compressions") == [(None,)]
    assert len(old.rows("SELECT * FROM mine")) == 2
    assert old.rows("SELECT DISTINCT stale, collection, key, metadata FROM summaries") == [
        (False, None, None, None)
    ]
    assert old.rows("SELECT DISTINCT chars - length(text) FROM compressions") == [(0,)]

    finished = "SELECT * FROM summaries WHERE name = 'in/Alice.txt' ORDER BY model"
    kept = old.rows(finished)
    Path("model").symlink_to(SHIPPED)
    assert old.run(releases_ahead=1) == 0
    assert old.rows(finished) == kept
    assert old.stories("discourse") == list(STORIES)[1:]
    old.assert_as_in_process("in/Bruno.txt", "in/Clara.txt")
    old.assert_as_in_process("in/David.txt", keep=("public meeting",), focus="cost", unit="edu")
    old.assert_as_in_process("in/Elena.txt", model="classic")
    old.assert_as_in_process("in/Farid.txt", model="model")
    assert "ERROR" not in old.log()
    # This process is now the earlier release, and must not take a document back.
    assert "1 unchanged" in old.command("submit", "in/Bruno.txt").out


def test_a_migration_that_was_killed_changed_nothing_and_runs_again(old):
    before = contents(old)
    script = (
        "import os, sys, sqlalchemy\n"
        "from dropleaf.schema import database, migrate\n"
        "opened = database.Database(sys.argv[1])\n"
        "@sqlalchemy.event.listens_for(opened.engine, 'after_cursor_execute')\n"
        "def die(connection, cursor, statement, *_):\n"
        "    if 'CREATE VIEW dropleaf_backlog' in statement: os.kill(os.getpid(), 9)\n"
        "migrate.upgrade(opened)"
    )
    assert subprocess.run([sys.executable, "-P", "-c", script, old.url]).returncode == -9
    assert contents(old) == before
    assert old.command("migrate").status == 0
    assert old.command("show", "in/Alice.txt").status == 0


@on("sqlite")
def test_recipes_are_written_as_0_1_wrote_them(old):
    dumps = {dumped for (dumped,) in old.rows("SELECT options FROM dropleaf_documents")}
    recipes = {Recipe(Options()), Recipe(Options("default", "edu", ("public meeting",), "cost"))}
    assert {Recipe.load(dumped, "default") for dumped in dumps} == recipes
    assert {recipe.dump() for recipe in recipes} == dumps


@on("sqlite")
def test_new_weights_take_over_once_they_are_registered_and_never_from_a_later_release(cluster):
    cluster.submit()
    cluster.execute("UPDATE dropleaf_models SET version = 'default-other'")
    (earlier,) = cluster.database.read(list_models).values()
    assert earlier.successor([earlier]) is None
    cluster.command("migrate")
    known = cluster.database.read(list_models).values()
    assert earlier.successor(known) == ("default", model_version(Options()))
    assert replace(earlier, scoring=earlier.scoring + 1).successor(known) is None


def test_two_releases_share_a_backlog(cluster, monkeypatch):
    monkeypatch.setattr(succession, "BATCH_DOCUMENTS", 2)
    cluster.submit()
    (message,) = send(cluster, Stage.DISCOURSE, max_in_flight=1)
    held = take(cluster, message)
    (earlier,) = cluster.database.read(list_models).values()
    later = cluster.database.write(register_model, "default", "later", "default")
    moved = f"SELECT name FROM dropleaf_documents WHERE model_id = {later.id} ORDER BY name"

    for _ in range(2):
        cluster.database.write(succession.take_over, earlier, later)
        assert cluster.rows(moved) == [("in/Bruno.txt",), ("in/Clara.txt",)]

    cluster.execute("UPDATE dropleaf_jobs SET due = 0")
    cluster.database.write(succession.take_over, earlier, later)
    commit(cluster, message, held, lambda _: Analysed(b"of the earlier format", []))
    assert ("in/Alice.txt",) in cluster.rows(moved)
    assert cluster.rows("SELECT data FROM dropleaf_parses") == []
