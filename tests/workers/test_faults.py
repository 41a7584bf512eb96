"""Whatever happens to a worker or a server, the results are an undisturbed run's."""

import os
import signal
import time

import kombu
import psutil
import pytest
from celery import Celery
from cluster import SHORT_LEASE, STORIES, on
from servers import PrivatePostgresql, PrivateRedis, until

from dropleaf.workers.queue.dispatch import next_messages
from dropleaf.workers.settings import Settings, Stage


def worker_held_in(cluster, stage, **settings):
    cluster.submit()
    cluster.hold(stage)
    worker = cluster.worker(**settings)
    return worker, cluster.held()


@on("sqlite", "postgresql+rabbitmq")
def test_a_child_killed(cluster):
    _, child = worker_held_in(cluster, "syntax", lease=3600)
    os.kill(child, signal.SIGKILL)
    cluster.assert_recovers()
    assert cluster.stories("discourse") == cluster.stories("decode") == list(STORIES)
    assert "its worker process crashed (SIGKILL)" in cluster.log()


@on("sqlite")
def test_a_child_killed_before_it_reads_its_message(cluster):
    worker = cluster.worker(lease=SHORT_LEASE)
    until(lambda: "ready" in cluster.log())
    (child,) = psutil.Process(worker.pid).children()
    child.suspend()
    cluster.submit()
    until(lambda: cluster.count("running"))
    time.sleep(0.5)
    child.kill()
    cluster.assert_recovers()


@on("postgresql", "postgresql+redis", "postgresql+rabbitmq")
def test_a_whole_worker_killed(cluster):
    worker, _ = worker_held_in(cluster, "decode", lease=SHORT_LEASE)
    os.killpg(worker.pid, signal.SIGKILL)
    cluster.worker(lease=SHORT_LEASE)
    cluster.assert_recovers()


@on("postgresql+redis")
def test_a_worker_paused_past_its_lease_commits_nothing(cluster):
    paused, _ = worker_held_in(cluster, "decode", lease=SHORT_LEASE)
    os.killpg(paused.pid, signal.SIGSTOP)
    other = cluster.worker(lease=SHORT_LEASE)
    cluster.finish()
    other.terminate()
    other.wait()
    finished = "SELECT id, changed_at FROM dropleaf_documents WHERE name <> 'in/Later.txt' ORDER BY id"
    before = cluster.rows(finished)

    os.killpg(paused.pid, signal.SIGCONT)
    cluster.release()
    cluster.submit(stories={"Later": STORIES["Alice"]})  # done only after the stale job, by the same process
    cluster.finish()
    assert cluster.rows(finished) == before
    cluster.assert_as_in_process()
    assert "a job raised an error" not in cluster.log()


@on("postgresql")
def test_a_long_job_is_not_mistaken_for_a_dead_one_even_while_its_worker_drains(cluster):
    draining, _ = worker_held_in(cluster, "discourse", lease=SHORT_LEASE)
    draining.terminate()
    cluster.worker(lease=SHORT_LEASE)
    until(lambda: cluster.count("done") == len(STORIES) - 1)
    time.sleep(SHORT_LEASE + 1)
    assert draining.poll() is None
    cluster.release()
    assert draining.wait(60) == 0
    cluster.assert_recovers()
    assert cluster.stories("discourse") == list(STORIES)


@on("sqlite", "postgresql+redis")
def test_sigterm_commits_the_task_in_hand_and_frees_the_rest(cluster):
    worker, _ = worker_held_in(cluster, "decode")
    worker.terminate()
    time.sleep(1)
    cluster.release()
    assert worker.wait(60) == 0
    assert cluster.count("done") == len(cluster.journal("decode")) == 1
    assert cluster.rows("SELECT id FROM dropleaf_jobs WHERE state <> 'ready' OR failures > 0") == []
    assert "Traceback" not in cluster.log()


@on("sqlite")
def test_sigterm_to_the_whole_group_costs_no_attempt(cluster):
    worker, _ = worker_held_in(cluster, "decode")
    os.killpg(worker.pid, signal.SIGTERM)
    assert worker.wait(60) == 0
    assert cluster.rows("SELECT DISTINCT state, failures FROM dropleaf_jobs") == [("ready", 0)]


@on("postgresql+redis", "postgresql+rabbitmq")
def test_duplicated_messages_repeat_no_work(cluster):
    cluster.submit()
    settings = Settings(message_words=1, lease=3600)
    messages = cluster.database.write(next_messages, cluster.routes(Stage.DISCOURSE), 99, "test", settings)
    with Celery(broker=cluster.broker, set_as_current=False) as app:
        for message in messages:
            for _ in range(3):
                app.send_task(message.task, message.arguments, task_id=message.id, queue=message.route.queue)
    cluster.worker("--concurrency", 2)
    cluster.assert_recovers()
    assert cluster.stories("discourse") == cluster.stories("decode") == list(STORIES)


@on("postgresql+rabbitmq")
def test_messages_are_json_and_carry_only_ids(cluster):
    worker_held_in(cluster, "discourse")
    (route,) = cluster.routes(Stage.DISCOURSE)
    with kombu.Connection(cluster.broker) as connection:
        message = until(lambda: connection.default_channel.basic_get(route.queue))
    ((job,),) = cluster.rows("SELECT id FROM dropleaf_jobs WHERE message_id = :id", id=message.headers["id"])
    assert message.content_type == "application/json"
    assert message.body.startswith(f"[[{route.model_id}, [{job}]], {{}}")


@pytest.mark.parametrize("server", ["redis", "rabbitmq"])
def test_the_broker_restarted_empty(make_cluster, request, server):
    broker = PrivateRedis() if server == "redis" else request.getfixturevalue("own_rabbitmq")
    cluster = make_cluster("postgresql", broker)
    worker, _ = worker_held_in(cluster, "syntax", lease=3600)  # so that it must notice the loss itself
    until(lambda: cluster.rows("SELECT id FROM dropleaf_jobs WHERE state = 'sent'"))
    broker.kill()
    cluster.release()
    broker.start()
    cluster.assert_recovers()
    assert worker.poll() is None
    assert broker.password not in cluster.log()


def test_a_worker_without_the_broker_finishes_when_it_is_lost_for_good(make_cluster):
    broker = PrivateRedis()
    cluster = make_cluster("postgresql", broker)
    stranded, _ = worker_held_in(cluster, "syntax", lease=SHORT_LEASE)
    broker.kill()
    cluster.release()
    cluster.worker(broker="")
    cluster.assert_recovers()
    stranded.terminate()
    assert stranded.wait(60) == 0


def test_postgresql_restarted(make_cluster):
    server = PrivatePostgresql()
    cluster = make_cluster(server, "redis")
    worker, _ = worker_held_in(cluster, "decode", lease=SHORT_LEASE)
    server.kill()
    cluster.release()
    until(lambda: "still trying" in cluster.log())
    server.start()
    cluster.assert_recovers()
    assert worker.poll() is None
    assert server.password not in cluster.log()
    assert "Traceback" not in cluster.log()


def poisoned(name, word):
    return {name: f"{name} {word} whenever somebody tries to read this short and harmless letter.\n"}


@on("postgresql+redis")
def test_poison_documents_fail_alone_and_can_be_retried(cluster):
    cluster.submit(stories=STORIES | poisoned("Crash", "CRASHES") | poisoned("Error", "RAISES"))
    cluster.worker(message_words=8000)  # all in one message
    cluster.finish()
    statuses = cluster.statuses()
    assert statuses.pop("Error") == ("failed", "after 3 attempts: ZeroDivisionError: poisoned")
    assert statuses.pop("Crash")[1].startswith("after 3 attempts: its worker")
    assert statuses == dict.fromkeys(STORIES, ("done", None))
    assert cluster.stories("discourse").count("Crash") == 3
    waited = cluster.command("status", "--wait")
    assert waited.status == 1
    assert "in/Crash.txt: after 3 attempts" in waited.out

    (cluster.folder / "cured").touch()
    assert cluster.command("retry").out == "2 documents queued again\n"
    assert cluster.command("status", "--wait").status == 0
    cluster.assert_as_in_process()


@on("sqlite")
def test_time_and_memory_limits(cluster):
    cluster.submit(stories=poisoned("Hang", "HANGS"))
    cluster.submit(stories=poisoned("Swell", "SWELLS"))
    # Two attempts are spent beforehand, since each costs a process its start.
    cluster.database.write(next_messages, cluster.routes(Stage.DISCOURSE), 1, "test", Settings())
    cluster.execute("UPDATE dropleaf_jobs SET failures = 2, state = 'ready', due = 0")
    cluster.worker("--concurrency", 2, time_limit=8, memory_limit=800)
    cluster.finish()
    assert cluster.statuses() == {
        "Hang": ("failed", "after 3 attempts: over the time limit of 8 s (DROPLEAF_TIME_LIMIT)"),
        "Swell": ("failed", "after 3 attempts: over the memory limit of 800 MB (DROPLEAF_MEMORY_LIMIT)"),
    }
