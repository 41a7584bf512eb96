"""Poolers, certificates, alarms, closed terminals and read-only folders."""

import os
import re
import shutil
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from by_hand import complete
from cluster import STORIES, on
from servers import PrivatePgbouncer, PrivatePostgresql, PrivateRedis, until

from dropleaf import DropleafError
from dropleaf.workers.queue.broker import check_broker


def test_run_with_no_input_behind_pgbouncer_and_among_a_users_foreign_keys(make_cluster):
    with PrivatePostgresql() as server:
        cluster = make_cluster(PrivatePgbouncer(server.url))
        cluster.fill_articles()
        cluster.sync()
        complete(cluster)
        cluster.refer(1, "dropleaf_results", "document_id")
        cluster.refer(2, "dropleaf_lengths", "document_id, words")
        cluster.execute("UPDATE articles SET body = 'The ferry was sold on Monday.'")
        assert "6 queued" in cluster.sync("--prune").out
        cluster.submit("--model", "classic", stories={"Alice": STORIES["Alice"]})
        cluster.execute("UPDATE dropleaf_models SET version = 'later', scoring = 999 WHERE name = 'classic'")
        cluster.post("7", STORIES["Alice"])

        assert cluster.run() == 1
        assert "6 done, 1 failed" in cluster.log()
        assert "news#2: the database refused the change" in cluster.log()
        assert "left 1 document for model classic at version later" in cluster.log()
        assert "Traceback" not in cluster.log()
        assert cluster.keys("summaries") == list("1234567")
        assert cluster.keys("summaries WHERE stale") == ["2"]


def assert_verifies(broker):
    trusted = f"ssl_ca_certs={broker.certificate}"
    for host, query, objection in (
        ("localhost", "", "self.signed certificate.*ssl_ca_certs=FILE"),
        ("127.0.0.1", trusted, "mismatch"),
        ("localhost", "ssl_cert_reqs=nope", "must be one of"),
        ("localhost", "ssl_ca_certs=typo.pem", "typo.pem, which is no file"),
    ):
        with pytest.raises(DropleafError, match=objection):
            check_broker(broker.tls_url(host, query))
    check_broker(broker.tls_url("127.0.0.1", f"{trusted}&ssl_check_hostname=false"))
    check_broker(broker.tls_url("127.0.0.1", "ssl_cert_reqs=none"))
    return broker.tls_url("localhost", trusted)


def test_redis_is_verified_by_the_command_and_by_celery(make_cluster):
    broker = PrivateRedis()
    cluster = make_cluster("sqlite", broker)
    url = assert_verifies(broker)
    cluster.start(
        "-A", "dropleaf.workers.app", "worker", "-c", 1, program="celery", broker=url.partition("?")[0]
    )
    until(lambda: "CERTIFICATE_VERIFY_FAILED" in cluster.log())


def test_rabbitmq_is_verified_and_its_alarm_is_named_and_outlasted(make_cluster, own_rabbitmq):
    broker = own_rabbitmq
    cluster = make_cluster("postgresql", broker)
    url = assert_verifies(broker)
    patient, stopped = cluster.worker(broker=url), cluster.worker(broker=url)
    until(lambda: cluster.log().count("INFO ready") == 2)
    broker.set_alarm(True)
    try:
        cluster.submit()
        until(lambda: len(set(re.findall(r"\[(\d+)\] WARNING .* memory or disk alarm", cluster.log()))) == 2)
        stopped.terminate()
        assert stopped.wait(60) == 0
        assert cluster.count("done") == 0
    finally:
        broker.set_alarm(False)
    cluster.assert_recovers()
    assert patient.poll() is None
    assert "Traceback" not in cluster.log()


@on("sqlite")
@pytest.mark.parametrize("under", [["nohup"], ["env", "--default-signal=HUP"]], ids=["nohup", "plain"])
def test_a_closed_terminal(cluster, under):
    cluster.write({name: STORIES[name] for name in ("Alice", "Bruno")})
    cluster.hold("decode")
    run = cluster.start("run", "in", "--workers", 1, under=under, message_words=1)
    cluster.held()
    os.killpg(run.pid, signal.SIGHUP)
    until(lambda: under == ["nohup"] or "stopping" in cluster.log())
    cluster.release()
    assert run.wait(120) == (0 if under == ["nohup"] else 130)
    assert cluster.count("done") == len(cluster.journal("decode"))
    assert cluster.rows("SELECT id FROM dropleaf_jobs WHERE state <> 'ready' OR failures > 0") == []
    assert "Traceback" not in cluster.log()
    assert "ended early" not in cluster.log()


@on("sqlite")
@pytest.mark.parametrize(
    ("locked", "files", "command"),
    [("folder", [""], "status"), ("file", [""], "export"), ("folder", ["", "-wal"], "show in/Alice.txt")],
)
def test_a_read_only_database_is_read_and_nothing_is_left_beside_it(cluster, locked, files, command):
    cluster.submit()
    complete(cluster)
    expected = cluster.command(*command.split()).out
    if "-wal" not in files:
        with closing(sqlite3.connect(cluster.database.url.database)) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    (folder := Path("a copy#")).mkdir()
    for suffix in files:
        shutil.copy(f"{cluster.database.url.database}{suffix}", folder / f"a.db{suffix}")
    (folder if locked == "folder" else folder / "a.db").chmod(0o555)
    as_any_user = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] * (os.geteuid() == 0)
    assert cluster.start(*command.split(), under=as_any_user, db="sqlite:///a copy#/a.db").wait(60) == 0
    assert cluster.log().splitlines() == expected.splitlines()
    assert sorted(os.listdir(folder)) == [f"a.db{suffix}" for suffix in files]
