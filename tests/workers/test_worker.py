"""`dropleaf worker`, and the same worker under Celery's own tools."""

import json
import shutil
from contextlib import suppress
from urllib.request import ProxyHandler, build_opener

import pytest
from cluster import SHORT_LEASE, STORIES, on
from servers import PrivateRedis, free_port, until

from dropleaf.compress.models.manifest import SHIPPED
from dropleaf.schema.migrate import VERSION_TABLE
from dropleaf.workers.settings import Stage

CELERY = ("-A", "dropleaf.workers.app")


@on("postgresql+redis")
def test_workers_start_together_on_an_empty_database_and_serve_one_stage_each(cluster):
    workers = {(stage, str(cluster.worker("--queues", stage).pid)) for stage in Stage}
    until(lambda: cluster.log().count("ready") == len(Stage))
    cluster.submit()
    cluster.assert_recovers()
    assert {(step.stage, step.worker) for step in cluster.journal()} == workers

    # They also take a row from the inbox once it is committed, even behind one with a higher id.
    with cluster.database.engine.connect() as application:
        application.exec_driver_sql("INSERT INTO dropleaf_inbox VALUES ('news', 1, %s)", (STORIES["Alice"],))
        cluster.post("2", STORIES["Bruno"])
        assert cluster.command("status", "--wait").status == 0
        assert cluster.keys("summaries WHERE collection = 'news'") == ["2"]
        application.commit()
    assert cluster.command("status", "--wait").status == 0
    assert cluster.keys("summaries WHERE collection = 'news'") == ["1", "2"]


@on("postgresql+redis")
def test_a_worker_without_the_model_says_so_and_serves_the_others(cluster):
    cluster.submit("--model", "classic")
    cluster.execute("UPDATE dropleaf_models SET version = 'classic-other'")
    cluster.submit()
    cluster.worker()
    until(lambda: cluster.rows("SELECT count(*) FROM summaries") == [(len(STORIES),)])
    assert cluster.rows("SELECT DISTINCT status FROM document_status WHERE model = 'classic'") == [
        ("queued",)
    ]
    assert cluster.log().count("wait for model classic at version classic-other") == 1
    assert cluster.rows("SELECT words FROM dropleaf_backlog") == [(0,)]


@on("sqlite")
def test_a_damaged_model_stops_the_worker_and_fails_no_document(cluster):
    shutil.copytree(SHIPPED, "model")
    cluster.submit("--model", "model")
    next((cluster.folder / "model").glob("*.onnx")).write_bytes(b"")
    assert cluster.worker().wait(120) == 1
    assert "is missing or damaged" in cluster.log()
    assert "Traceback" not in cluster.log()
    assert cluster.rows("SELECT DISTINCT state, failures FROM dropleaf_jobs") == [("ready", 0)]


@on("postgresql")
def test_a_worker_takes_no_work_from_another_schema(cluster):
    running = cluster.worker(lease=SHORT_LEASE)
    until(lambda: "ready" in cluster.log())
    cluster.execute(f"UPDATE {VERSION_TABLE} SET version_num = '9999'")
    assert running.wait(60) == 1
    assert cluster.worker().wait(60) == 1
    assert cluster.log().count("has schema version 9999") == 2
    assert "Traceback" not in cluster.log()


@on("sqlite")
@pytest.mark.parametrize(
    ("option", "url"),
    [
        ("--db", "postgresql://me:s3cret@{}/name"),
        ("--broker", "redis://:s3cret@{}"),
        ("--broker", "amqp://me:s3cret@{}"),
    ],
)
def test_an_unreachable_server_is_named_in_one_line(cluster, option, url):
    place = f"127.0.0.1:{free_port()}"
    assert cluster.worker(option, url.format(place)).wait(60) == 1
    (line,) = cluster.log().splitlines()
    assert place in line
    assert "s3cret" not in line


@on("sqlite")
def test_celery_runs_the_app_without_a_broker(cluster):
    cluster.submit()
    cluster.start(*CELERY, "worker", "--concurrency", 1, program="celery")
    cluster.assert_recovers()


def test_flower_shows_the_tasks(make_cluster, monkeypatch):
    broker, port = PrivateRedis(), free_port()
    cluster = make_cluster("postgresql", broker)
    monkeypatch.setenv("FLOWER_UNAUTHENTICATED_API", "true")
    cluster.start(*CELERY, "flower", "--address=127.0.0.1", f"--port={port}", program="celery")
    cluster.start(*CELERY, "worker", "--concurrency", 1, "--task-events", "-l", "info", program="celery")

    def ask(path):
        with (
            suppress(OSError),
            build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}{path}") as reply,
        ):
            return json.load(reply)

    until(lambda: ask("/api/workers?status=1"))
    cluster.submit()
    cluster.assert_recovers()
    names = {f"dropleaf.{stage}" for stage in Stage}
    until(lambda: {task["name"] for task in ask("/api/tasks?state=SUCCESS").values()} == names)
    assert broker.password not in cluster.log() + json.dumps(ask("/api/workers?refresh=1"))
