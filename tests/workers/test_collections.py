"""A collection kept in step with a query or with files."""

import json
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest
from by_hand import complete
from cluster import STORIES, on
from servers import PrivateMariadb, free_port
from sqlalchemy import NullPool, create_engine

from dropleaf.workers.archive import entries, inbox, submission
from dropleaf.workers.archive.metadata import as_json
from dropleaf.workers.inputs import query

ALL = list("123456")
SOLD = "The ferry was sold on Monday."


def metadata(cluster, view="document_status"):
    rows = cluster.rows(f"SELECT DISTINCT name, CAST(metadata AS text) FROM {view}")
    return {name: text and json.loads(text) for name, text in rows}


def test_only_changes_cost_work(cluster, monkeypatch):
    monkeypatch.setattr(submission, "BATCH_DOCUMENTS", 4)  # so that it writes while the query is open
    monkeypatch.setattr(query, "FETCH_ROWS", 2)
    cluster.fill_articles()
    assert "6 queued" in cluster.sync().out
    complete(cluster)
    with monkeypatch.context() as patched:
        patched.delattr(entries, "read_text")
        patched.delattr(submission, "store")
        assert "6 unchanged" in cluster.sync().out

    cluster.execute("UPDATE articles SET body = :body WHERE article_id = 1", body=SOLD)
    cluster.execute("UPDATE articles SET section = 'sport' WHERE article_id = 2")
    cluster.execute("UPDATE articles SET body = NULL WHERE article_id = 3")
    cluster.execute("DELETE FROM articles WHERE article_id = 4")
    assert cluster.sync().out == "5 documents: 1 queued, 3 unchanged, 0 failed, 1 skipped\n"
    assert cluster.keys() == ALL
    assert "pruned 1 document" in cluster.sync("--prune").err
    assert cluster.rows("SELECT key FROM summaries WHERE stale") == [("1",)]
    complete(cluster)
    expected = {f"news#{key}": {"section": "sport" if key == "2" else "local"} for key in "1256"}
    assert metadata(cluster, "summaries") == metadata(cluster, "compressions") == expected
    assert cluster.command("show", "news#1", "--max-words", 99).out == f"{SOLD}\n"
    assert "4 queued" in cluster.sync("--keep", "ferry").out
    assert cluster.rows("SELECT key FROM summaries WHERE stale") == []  # the source is the same


def test_nothing_is_pruned_after_an_error_or_an_empty_input(cluster, monkeypatch):
    monkeypatch.setattr(submission, "BATCH_DOCUMENTS", 1)
    monkeypatch.setattr(query, "FETCH_ROWS", 1)
    cluster.fill_articles()
    cluster.sync()
    some = "SELECT * FROM articles WHERE article_id < 3"
    overflow = "abs(-9223372036854775805 - article_id) AS section"  # on the third row
    for sql, message in (
        (f"{some} AND 1 = 0", "nothing was pruned"),
        (
            f"{some} UNION ALL SELECT 2, 'Again.', ''",
            "row 3: the key '2' is a duplicate, first used in row 2",
        ),
        (f"{some} UNION ALL SELECT NULL, 'None.', ''", "row 3: the key 'article_id' is NULL"),
        (f"SELECT article_id, body, {overflow} FROM articles", "cannot read from"),
        ("SELECT article_id, body FROM articles", "no column named 'section'; the columns are 'article_id'"),
        ("SELECT *, body FROM articles", "more than one column is named 'body'"),
        ("SELECT * FROM typo", "typo"),
        ("DELETE FROM articles RETURNING *", "cannot read from"),
    ):
        finished = cluster.sync("--prune", query=sql)
        assert (finished.status, cluster.keys()) == (1, ALL), sql
        assert message in finished.err
    assert cluster.rows("SELECT count(*) FROM articles") == [(6,)]


def test_a_query_and_its_values_stay_text(cluster):
    key = "x'; DROP TABLE dropleaf_jobs; -- 100% :name #\\"
    quoted = key.replace("'", "''")
    cluster.command("migrate")
    sql = f"SELECT '{quoted}' AS id, '{SOLD}' AS text UNION SELECT '{'k' * 3000}', 'x';"
    for _ in range(2):
        finished = cluster.command(
            "submit", "--from", cluster.url, "--query", sql, "--collection", "c", "--prune"
        )
        assert "the name is longer than" in finished.err
        assert "pruned 0" in finished.err
    assert cluster.by_name()[f"c#{key}"] == ("queued", None)


def test_a_long_query_undoes_nothing_that_the_inbox_brought_meanwhile(cluster, monkeypatch):
    cluster.fill_articles()
    cluster.sync()
    read = query.Query.read

    def read_then_fall_behind(self):
        snapshot = list(read(self))
        cluster.post("1", SOLD)
        cluster.post("7", SOLD)
        inbox.empty_inbox(cluster.database)
        yield from snapshot

    monkeypatch.setattr(query.Query, "read", read_then_fall_behind)
    assert cluster.sync("--prune").status == 0
    assert cluster.rows("SELECT key FROM document_status WHERE source_words = 6 ORDER BY 1") == [
        ("1",),
        ("7",),
    ]


@on("postgresql")
def test_rows_from_mariadb(cluster):
    with PrivateMariadb() as server:
        with create_engine(server.url, poolclass=NullPool).begin() as connection:
            connection.exec_driver_sql(
                "CREATE TABLE articles (article_id int, body mediumtext, section date)"
            )
            rows = [(number, f"Café {number} sold 5% more ☕.", date(2024, 2, 29)) for number in range(600)]
            connection.exec_driver_sql("INSERT INTO articles VALUES (%s, %s, %s)", rows)
        url = server.url.replace("mariadb+pymysql", "mysql")
        assert (
            "600 queued" in cluster.sync(source=url, query="SELECT * FROM articles WHERE body LIKE '%5%'").out
        )
        assert "READ ONLY" in cluster.sync(source=url, query="DROP TABLE articles").err
        refused = cluster.sync(source=url.replace(server.password, "wrong-s3cret"))
    assert "Access denied" in refused.err
    assert "s3cret" not in refused.err
    assert metadata(cluster)["news#599"] == {"section": "2024-02-29"}
    assert cluster.rows("SELECT count(*) FROM dropleaf_sources WHERE text = 'Café 7 sold 5% more ☕.'") == [
        (1,)
    ]


@on("sqlite")
@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("submit --query q --from postgresql://me:s3cret@127.0.0.1:PORT/a", 1, "postgresql://me:***@"),
        ("submit --query q --from postgresql://127.0.0.1:PORT/a?password=s3cret", 1, "cannot read from"),
        ("submit --query q --from postgresql://me:top@s3cret@127.0.0.1:PORT/a", 2, "write @ as %40"),
        ("submit --query q --from s3cret", 2, "--from takes a URL"),
        ("submit --query q --from nosuch://me:s3cret@127.0.0.1:PORT/a", 2, "knows no database called nosuch"),
        ("submit --query q --from sqlite:///typo.db", 1, "there is no database"),
        ("run postgresql://me:s3cret@127.0.0.1:PORT/a", 2, "a URL is no path"),
        ("submit --query q", 2, "--from and --query go together"),
        ("submit . --prune", 2, "--prune needs --collection"),
        ("submit . --collection a#b", 2, "no #"),
        ("submit", 2, "name the documents"),
        ("run --collection news --prune", 2, "--collection needs an input"),
        ("delete", 2, "either names or --collection"),
    ],
)
def test_a_mistake_shows_no_password_and_creates_nothing(cluster, arguments, status, message):
    finished = cluster.command(*arguments.replace("PORT", str(free_port())).split())
    assert (finished.status, list(cluster.folder.iterdir())) == (status, [])
    assert message in finished.err
    assert "s3cret" not in finished.err


def write_records(path, records):
    if path.suffix == ".parquet":
        parquet, pyarrow = pytest.importorskip("pyarrow.parquet"), pytest.importorskip("pyarrow")
        parquet.write_table(pyarrow.Table.from_pylist(records), path)
    elif path.suffix == ".csv":
        rows = [records[0], *(record.values() for record in records)]
        path.write_text("".join(";".join(cell or "" for cell in row) + "\n" for row in rows))
    else:
        path.write_text("".join(json.dumps(record) + "\n" for record in records))


@on("sqlite")
@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
def test_a_dump_may_be_renamed(cluster, suffix):
    records = [{"id": "0", "ref": ref, "text": SOLD, "desk": f"desk {ref}"} for ref in "abc"]
    fields = ("--id-field", "ref", "--carry", "desk")
    Path("later").mkdir()

    def submit(path, some, *more):
        write_records(Path(f"{path}.{suffix}"), some)
        named = "later" if "/" in path else f"{path}.{suffix}"
        return cluster.command("submit", named, *fields, "--collection", "news", "--prune", *more)

    assert "3 queued" in submit("monday", records).out
    for broken, more, message in (
        ([records[0], records[0]], (), "the key 'a' is a duplicate"),
        ([records[0], {**records[1], "ref": None}], (), "the key 'ref' is missing or null"),
        (records[:1], ("--carry", "typo"), "no column named 'typo'"),
    ):
        finished = submit("tuesday", broken, *more)
        assert (finished.status, cluster.keys()) == (1, list("abc"))
        assert message in finished.err
    assert "2 unchanged" in submit("later/#1", records[:2]).out
    assert cluster.command("submit", f"monday.{suffix}", *fields).status == 0
    names = ["news#a", "news#b", *(f"monday.{suffix}#{ref}" for ref in "abc")]
    assert metadata(cluster) == {name: {"desk": f"desk {name[-1]}"} for name in names}


@on("sqlite")
def test_a_folder_may_be_moved(cluster):
    cluster.submit("--collection", "letters")
    Path("in").rename("moved")
    Path("moved/Alice.txt").unlink()
    again = ("submit", "./moved/", "--collection", "letters", "--prune")
    assert "nothing was pruned" in cluster.command(*again, "typo").err
    assert "5 unchanged" in cluster.command(*again).out
    assert cluster.keys() == [f"{name}.txt" for name in list(STORIES)[1:]]
    for empty in ("dump.jsonl", "dump"):
        Path(empty).touch()
        assert "nothing was pruned" in cluster.command("submit", empty, *again[2:]).err
        assert cluster.count("queued") == 5


def test_any_value_becomes_json_that_postgresql_accepts():
    values = [
        Decimal("19.90"),
        Decimal("2.00"),
        Decimal("0.1234567890123456789"),
        float("nan"),
        b"\xff",
        "a\0",
    ]
    assert as_json({"\0": values}) == {" ": [19.9, 2, "0.1234567890123456789", None, "ff", "a "]}
