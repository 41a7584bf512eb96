"""`delete`, `cancel`, and what a user's foreign keys do to them."""

import pytest
from by_hand import commit, complete, fan_out, results, send, take
from cluster import STORIES

from dropleaf.schema.tables import metadata
from dropleaf.workers.queue import leases
from dropleaf.workers.settings import Stage

SOLD = "The ferry was sold on Monday."


def test_delete_leaves_nothing_even_while_a_worker_is_on_it(cluster):
    cluster.fill_articles()
    cluster.sync()
    complete(cluster)
    cluster.sync("--lengths", 99)
    fan_out(cluster, parts=0)
    (message,) = send(cluster, Stage.DECODE)
    held = take(cluster, message)
    cluster.sync("--model", "classic")
    cluster.post("1", STORIES["Alice"])

    finished = cluster.command("delete", "news#1", "news#typo")
    assert finished == (1, "2 documents deleted\n", "dropleaf: no document is named news#typo\n")
    commit(cluster, message, held, results(cluster))
    assert cluster.keys() == cluster.keys("summaries") == list("23456")
    assert not [name for name in metadata.tables if "Alice" in repr(cluster.rows(f"SELECT * FROM {name}"))]

    assert cluster.command("delete", "--collection", "news").out == "10 documents deleted\n"
    left = {name for name in metadata.tables if cluster.rows(f"SELECT * FROM {name}")}
    assert left <= {"dropleaf_models", "dropleaf_tallies"}
    assert cluster.command("delete", "--collection", "news").status == 1


def test_cancel_keeps_what_is_stored_and_can_be_undone(cluster):
    cluster.fill_articles()
    cluster.sync(query="SELECT * FROM articles WHERE article_id < 3")
    complete(cluster)
    cluster.execute("UPDATE articles SET body = :body WHERE article_id = 1", body=SOLD)
    cluster.sync()
    fan_out(cluster, parts=2)
    cluster.submit(stories={"Other": SOLD})
    cluster.post("7", SOLD)
    assert cluster.command("cancel", "--collection", "news").out == "6 documents cancelled\n"
    assert cluster.by_name() == {
        "news#1": ("skipped", "cancelled; its earlier results are kept"),
        "news#2": ("done", None),
        "in/Other.txt": ("queued", None),
    }
    assert cluster.rows("SELECT key FROM summaries WHERE stale") == [("1",)]
    assert cluster.rows("SELECT id FROM dropleaf_jobs") == []
    assert "5 queued, 1 unchanged" in cluster.sync().out


def test_a_document_that_crashes_keeps_its_earlier_results(cluster):
    cluster.submit(stories={"Alice": STORIES["Alice"]})
    complete(cluster)
    earlier = cluster.stored("compressions", "in/Alice.txt")
    cluster.submit(stories={"Alice": SOLD})
    for _ in range(leases.MAX_ATTEMPTS):
        (message,) = send(cluster, Stage.DISCOURSE)
        cluster.database.write(leases.fail_message, message.id, "crashed")
        cluster.execute("UPDATE dropleaf_jobs SET due = 0")
    assert cluster.statuses() == {
        "Alice": ("failed", "after 3 attempts: crashed; its earlier results are kept")
    }
    assert cluster.stored("compressions", "in/Alice.txt") == earlier
    assert cluster.rows("SELECT stale FROM summaries") == [(True,)]


@pytest.mark.parametrize("timing", ["", "DEFERRABLE INITIALLY DEFERRED"])
def test_a_foreign_key_holds_back_only_its_own_document(cluster, timing):
    cluster.fill_articles()
    cluster.sync()
    complete(cluster)
    cluster.refer(2, "dropleaf_results", "document_id", timing)
    cluster.execute(f"CREATE TABLE held (id bigint REFERENCES dropleaf_sources (document_id) {timing})")
    cluster.execute("INSERT INTO held SELECT id FROM dropleaf_documents WHERE key = '2'")
    cluster.execute("UPDATE articles SET body = ''")
    assert "1 failed, 5 skipped" in cluster.sync().out
    for key in ("1", "2"):
        cluster.post(key, "")
    assert cluster.sync("--prune", query="SELECT * FROM articles WHERE article_id = 6").status == 1
    finished = cluster.command("delete", "--collection", "news")
    assert (finished.status, finished.out) == (1, "1 document deleted\n")
    assert "news#2: the database refused the change" in finished.err
    assert cluster.keys() == cluster.keys("summaries") == ["2"]
