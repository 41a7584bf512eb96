"""`dropleaf_inbox`, and `dropleaf run` with no input."""

import json

from by_hand import complete
from cluster import STORIES, on
from servers import until

from dropleaf.workers.archive import inbox

ALICE, BRUNO, *_ = STORIES.values()


def test_a_bad_row_fails_alone(cluster):
    cluster.command("migrate")
    cluster.post("good", ALICE, metadata='{"nul": "\\u0000", "huge": 1e999}', priority=None)
    bad = [
        ("dropleaf_inbox#2", "has no key", (None, ALICE)),
        ("dropleaf_inbox#3", "has no collection; its key is k", ("k", ALICE, None)),
        ("dropleaf_inbox#4", "no #", ("k", ALICE, "a#b")),
        ("news#null", "the text is NULL", ("null", None)),
        ("news#json", "not valid JSON", ("json", ALICE, "news", "{broken")),
        ("news#list", "not a JSON object", ("list", ALICE, "news", "[1]")),
        ("news#long", "longer than the limit", ("long", "word " * 100_001)),
    ]
    if cluster.database.is_sqlite:  # whose columns take any type
        bad.append(("news#rank", "the priority is not", ("rank", ALICE, "news", None, "high")))
        bad.append(("news#blob", "binary data", ("blob", b"\xff")))
    for _, _, row in bad:
        cluster.post(*row)
    assert json.loads(cluster.command("status", "--json").out)["queued"] == len(bad) + 1
    inbox.empty_inbox(cluster.database)
    found = cluster.by_name()
    for name, reason, _ in bad:
        assert found[name][0] == "failed"
        assert reason in found.pop(name)[1]
    assert found == {"news#good": ("queued", None)}


@on("sqlite")
def test_text_that_is_not_utf8_holds_nothing_up(cluster):
    cluster.command("migrate")
    cluster.execute(
        "INSERT INTO dropleaf_inbox (collection, key, text) VALUES ('a', 1, CAST(x'4869ff' AS text))"
    )
    inbox.empty_inbox(cluster.database)
    assert cluster.rows("SELECT text FROM dropleaf_sources") == [("Hi\ufffd",)]


def test_an_urgent_row_goes_first_and_an_older_one_does_not_undo_it(cluster, monkeypatch):
    monkeypatch.setattr(inbox, "BATCH_ROWS", 1)
    cluster.command("migrate")
    cluster.post("other", ALICE)
    cluster.post("edited", ALICE)
    cluster.post("edited", BRUNO, priority=5)
    inbox.take_batch(cluster.database)
    assert cluster.keys() == ["edited"]
    inbox.empty_inbox(cluster.database)
    assert cluster.rows("SELECT text FROM dropleaf_sources ORDER BY document_id") == [(BRUNO,), (ALICE,)]


def test_a_row_gets_the_models_and_options_of_its_collection(cluster):
    cluster.fill_articles()
    recipes = (["--keep", "ferry"], ["--model", "classic"])
    for recipe in recipes:
        cluster.sync(*recipe)
    cluster.execute("UPDATE articles SET body = :body WHERE article_id = 1", body=BRUNO)
    cluster.post("1", BRUNO, metadata='{"section": "local"}')
    for recipe in recipes:
        assert "6 unchanged" in cluster.sync(*recipe).out


@on("postgresql+redis")
def test_a_running_worker_takes_a_row_once_it_is_committed(cluster):
    cluster.worker()
    until(lambda: "ready" in cluster.log())
    with cluster.database.engine.connect() as application:
        application.exec_driver_sql("INSERT INTO dropleaf_inbox VALUES ('news', 1, %s)", (ALICE,))
        cluster.post("2", BRUNO)
        assert cluster.command("status", "--wait").status == 0
        assert cluster.keys("summaries") == ["2"]
        application.commit()  # with a lower id than the row that was taken
    assert cluster.command("status", "--wait").status == 0
    assert cluster.keys("summaries") == ["1", "2"]


@on("sqlite")
def test_run_with_no_input_finishes_what_it_can_and_names_the_rest(cluster):
    cluster.submit(stories={"Alice": ALICE})
    complete(cluster)
    cluster.submit("--model", "classic", stories={})
    cluster.execute("UPDATE dropleaf_models SET version = 'later', scoring = 999 WHERE name = 'classic'")
    cluster.submit(stories={"Bruno": BRUNO})
    cluster.post("1", ALICE)
    assert cluster.run() == 1
    assert "2 done, 0 failed" in cluster.log()
    assert "left 1 document for model classic at version later" in cluster.log()
    assert cluster.rows("SELECT count(*) FROM summaries") == [(3,)]
