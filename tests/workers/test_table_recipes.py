"""The recipes of docs/sql.md that go from table to table, as they are written there."""

import re
import shlex
from pathlib import Path

from by_hand import complete
from cluster import STORIES
from sqlalchemy import text

from dropleaf import Compressor
from dropleaf.workers.archive.inbox import empty_inbox

PAGE = (Path(__file__).parents[2] / "docs" / "sql.md").read_text(encoding="utf-8")
SECTIONS = PAGE.partition("## From table to table")[2].partition("## Reading results")[0].split("\n### ")[1:]
RECIPES = {part.splitlines()[0]: re.findall(r"(?s)```(\w+)\n(.*?)```", part) for part in SECTIONS}


def follow(cluster, blocks):
    """The rows of the last query, if there is one."""
    rows = None
    for language, block in blocks:
        if "PostgreSQL" in block and cluster.database.is_sqlite:
            continue
        if language == "sql":
            rows = (cluster.rows if block.startswith("SELECT") else cluster.execute)(block)
            continue
        typed = re.sub(r"(?m)^#.*|\\\n", "", block).replace("$DB", cluster.url)
        _, command, *arguments = shlex.split(typed)
        if command == "run":  # its worker's part is played by hand, which spares the start-up
            assert not arguments or cluster.command("submit", *arguments).status == 0
            empty_inbox(cluster.database)
            complete(cluster)
        else:
            assert cluster.command(command, *arguments).status == 0
    return rows


def test_every_recipe(cluster):
    recipes, compressor = dict(RECIPES), Compressor()
    cluster.fill_articles()
    follow(cluster, recipes.pop("The nightly job"))
    summaries = [
        (key, "local", compressor.compress(story).text) for key, story in enumerate(STORIES.values(), 1)
    ]
    assert follow(cluster, recipes.pop("Join back")) == summaries
    fitting = [result.text for result in compressor.candidates(STORIES["Alice"]) if len(result.text) <= 160]
    assert follow(cluster, recipes.pop("Fit a column")) == [(fitting[-1],)]
    follow(cluster, recipes.pop("Queue from an application"))
    assert "1001" in cluster.keys("summaries")
    follow(cluster, recipes.pop("Pass the backlog"))
    assert cluster.rows("SELECT priority FROM dropleaf_documents WHERE status = 'queued'") == [(100,)]
    follow(cluster, recipes.pop("Cancel"))
    follow(cluster, recipes.pop("Delete"))
    assert cluster.keys() == ["1", "1001", "4", "5", "6"]
    del recipes["A schema of its own"]
    assert not recipes, "a recipe is not checked"


def test_a_schema_of_its_own(make_cluster):
    cluster = make_cluster("postgresql")
    cluster.execute("CREATE TABLE summaries (mine integer)")
    advice = re.search(r"\?\S+", cluster.command("migrate").err)[0]
    follow(cluster, RECIPES["A schema of its own"])
    cluster.fill_articles()
    assert "6 queued" in cluster.sync("--db", cluster.url + advice).out
    assert cluster.rows("SELECT count(*) FROM dropleaf.document_status") == [(6,)]
    assert cluster.rows("SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1") == [
        ("articles",),
        ("summaries",),
    ]


def test_a_key_is_found_through_the_index(cluster):
    cluster.command("migrate")
    ((_, query),) = RECIPES["Fit a column"]
    explain = "EXPLAIN QUERY PLAN" if cluster.database.is_sqlite else "EXPLAIN"
    with cluster.database.engine.connect() as connection:
        plan = "\n".join(row[-1] for row in connection.execute(text(f"{explain} {query}")))
    assert "dropleaf_documents_collection_idx" in plan
