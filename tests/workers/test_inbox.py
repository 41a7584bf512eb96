"""`dropleaf_inbox`."""

import json

from cluster import STORIES, on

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
