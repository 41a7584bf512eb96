"""`status`, `show`, `export`, and the queries in docs/sql.md."""

import csv
import io
import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from by_hand import complete
from cluster import STORIES
from promises import EXAMPLES
from sqlalchemy import text

from dropleaf import Compressor
from dropleaf.workers.archive import export

SQL_PAGE = (Path(__file__).parents[2] / "docs" / "sql.md").read_text(encoding="utf-8")


def test_status(cluster):
    cluster.submit()
    assert "Is a `dropleaf worker` running?" in cluster.command("status").out
    complete(cluster)
    cluster.write({"Empty": "", "Long": "word " * 101, "New": STORIES["Alice"]})
    cluster.command("submit", "in", "--max-source-words", 100)
    report = json.loads(cluster.command("status", "--json").out)
    assert report.pop("documents_per_second") > 0
    assert report.pop("seconds_left") >= 0
    reason = "longer than the limit of 100 words (--max-source-words)"
    failures = [{"name": "in/Long.txt", "model": "default", "reason": reason}]
    counts = {"queued": 1, "running": 0, "done": 6, "failed": 1, "skipped": 1, "total": 9}
    assert report == {**counts, "failures": failures}
    assert f"in/Long.txt: {reason}" in cluster.command("status").out


def test_show_says_why_it_has_nothing(cluster):
    cluster.submit("--model", "classic", stories={"Empty": ""})
    cluster.submit(stories={"Table": "| a | b |\n|---|---|\n| 1 | 2 |\n"})
    complete(cluster)
    for arguments, message in (
        (["in/typo.txt"], "no document is named in/typo.txt"),
        (["in/Empty.txt"], "has no results: skipped (empty)"),
        (["in/Table.txt", "--model", "classic"], "is stored under default"),
        (["in/Table.txt", "--max-words", 1], "nothing fits in 1 word: the shortest stored compression has"),
    ):
        finished = cluster.command("show", *arguments)
        assert (finished.status, finished.out) == (1, "")
        assert message in finished.err
    exported = cluster.command("export", "--max-words", 1)
    assert exported.status == 1
    assert "left out 1 document with nothing in 1 word, such as in/Table.txt" in exported.err


@pytest.mark.parametrize("max_words", [None, 25])
def test_export_gives_every_document_once_across_pages(cluster, monkeypatch, max_words):
    monkeypatch.setattr(export, "PAGE_DOCUMENTS", 4)
    cluster.submit()
    complete(cluster)
    budget = ["--max-words", max_words] if max_words else []
    expected = [
        (f"in/{name}.txt", Compressor().compress(story, max_words).text) for name, story in STORIES.items()
    ]
    as_json = map(json.loads, cluster.command("export", "--format", "jsonl", *budget).out.splitlines())
    as_csv = csv.DictReader(io.StringIO(cluster.command("export", "--format", "csv", *budget).out))
    for rows in (as_json, as_csv):
        assert [(row["name"], row["text"]) for row in rows] == expected


def test_exported_csv_holds_no_formula(cluster):
    texts = [f"{mark}SUM(A1) is the total that we wrote in the book." for mark in ("=", "+", "-", "@", " =")]
    (cluster.folder / "=a.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))
    cluster.command("submit", "=a.jsonl")
    complete(cluster)
    rows = list(csv.DictReader(io.StringIO(cluster.command("export", "--max-words", 99).out)))
    assert [row["text"] for row in rows] == [f"'{text}" for text in texts]
    assert all(row["name"].startswith("'=a.jsonl") for row in rows)
    as_json = cluster.command("export", "--format", "jsonl", "--max-words", 99).out
    assert [json.loads(line)["text"] for line in as_json.splitlines()] == texts


def run_recipes(cluster):
    """The rows of the last statement under each heading. A block may be for one engine only."""
    other = "-- PostgreSQL" if cluster.database.is_sqlite else "-- SQLite"
    found = {}
    for section in re.split(r"(?m)^#+ ", SQL_PAGE.partition("## Reading results")[2]):
        for block in re.findall(r"```sql\n(.*?)```", section, re.DOTALL):
            if not block.startswith(other):
                *preparation, query, _ = block.split(";")
                for statement in preparation:
                    cluster.execute(statement)
                found[section.splitlines()[0]] = cluster.rows(query)
    return found


def test_the_recipes_in_the_docs(cluster):
    shutil.copytree(EXAMPLES, "examples", ignore=shutil.ignore_patterns("*.md"))
    sources = {str(path): path.read_text(encoding="utf-8") for path in sorted(Path("examples").iterdir())}
    Path("examples/broken.pdf").write_text("no PDF")
    cluster.command("submit", "examples")
    complete(cluster)
    compress = Compressor().compress
    recipes = run_recipes(cluster)

    assert recipes.pop("The longest under a limit") == [(compress(sources["examples/harbour.txt"], 50).text,)]
    shares = {name: compress(source, ratio=0.3) for name, source in sources.items()}
    assert recipes.pop("A ratio for all documents") == [(name, r.words, r.text) for name, r in shares.items()]
    assert [row[:2] for row in recipes.pop("Failures")] == [("examples/broken.pdf", "failed")]
    assert recipes.pop("Queue depth") == [(0,)]
    mentions = [
        (name,) for name, source in sources.items() if re.search(r"(?i)\bharbour", compress(source).text)
    ]
    assert [row[:1] for row in recipes.pop("Full-text search")] == mentions != []
    assert not recipes, "a recipe is not checked"


def test_one_length_is_read_through_indexes_alone(cluster):
    cluster.command("migrate")
    query = re.search(r"### The longest under a limit.*?```sql\n(.*?);", SQL_PAGE, re.DOTALL)[1]
    explain = "EXPLAIN QUERY PLAN" if cluster.database.is_sqlite else "EXPLAIN"
    with cluster.database.engine.connect() as connection:
        plan = "\n".join(row[-1] for row in connection.execute(text(f"{explain} {query}")))
    assert "dropleaf_documents" in plan
    assert not re.search(r"Seq Scan|SCAN [dlpr]\b|AUTOMATIC", plan), plan


def test_the_risk_is_that_of_the_length_asked_for(cluster):
    cluster.submit(stories={"Alice": STORIES["Alice"]})
    complete(cluster, lambda found: replace(found, risks=1 / found.lengths))
    ((words, risk),) = cluster.rows("SELECT words, risk FROM summaries")
    assert risk == 1 / words
    for budget in ([], ["--max-words", 25], ["--max-words", 99]):
        row = json.loads(cluster.command("export", "--format", "jsonl", *budget).out)
        assert row["risk"] == 1 / row["words"]


def test_budgets_in_characters_and_tokens(cluster, tokenizer_file):
    path, count = tokenizer_file
    story = STORIES["Alice"]
    cluster.submit(stories={"Alice": story})
    complete(cluster)
    for flags, budget in (
        (["--max-chars", 150], {"max_chars": 150}),
        (["--max-tokens", 30, "--tokenizer", path], {"max_tokens": 30, "count_tokens": count}),
        (["--max-chars", 150, "--max-words", 20], {"max_chars": 150, "max_words": 20}),
    ):
        wanted = Compressor().compress(story, **budget).text
        assert cluster.command("show", "in/Alice.txt", *flags).out == wanted + "\n"
        assert json.loads(cluster.command("export", "--format", "jsonl", *flags).out)["text"] == wanted
    shortest = len(Compressor().candidates(story)[0].text)
    refused = cluster.command("show", "in/Alice.txt", "--max-chars", 5)
    assert f"nothing fits in 5 characters: the shortest stored compression has {shortest}" in refused.err
    assert "nothing in 2 tokens" in cluster.command("export", "--max-tokens", 2, "--tokenizer", path).err


def test_the_apostrophe_that_guards_a_cell_counts_toward_the_budget(make_cluster):
    cluster, story = make_cluster(), "- The ferry will be sold.\n- The pier will be repaired."
    cluster.submit(stories={"List": story})
    complete(cluster)
    (row,) = csv.DictReader(io.StringIO(cluster.command("export", "--max-chars", len(story)).out))
    assert row["text"].startswith("'-") and len(row["text"]) <= len(story)
