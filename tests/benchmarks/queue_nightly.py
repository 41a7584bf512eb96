"""A first run over a table, a second over the same rows, and an urgent row behind a backlog of them all.

PYTHONPATH=tests python tests/benchmarks/queue_nightly.py [--rows N] [--sentences N] [--model NAME] [...]
"""

import argparse
import random
import subprocess
import tempfile
import time
from contextlib import ExitStack

from queue_meters import DROPLEAF, measure, print_table, server_cpu, short_text
from servers import ENGINES, PrivatePostgresql, until
from sqlalchemy import text

from dropleaf.schema.database import Database

# Any parse goes through a change of status, and each of those sets `changed_at`.
CHANGED_SINCE = "SELECT count(*) FROM dropleaf_documents WHERE status <> 'done' OR changed_at > :since"


def row_text(choose, sentences):
    """Five words a sentence."""
    return " ".join(f"The ferry carried {choose.randrange(2, 10**6)} people." for _ in range(sentences))


def seconds_for_an_urgent_row(database, url):
    def done(key):
        query = text("SELECT count(*) FROM summaries WHERE collection = 'alerts' AND key = :key")
        return database.read(lambda connection: connection.scalar(query, {"key": key}))

    def seconds(key):
        started = time.perf_counter()
        row = text(
            "INSERT INTO dropleaf_inbox (collection, key, text, priority) VALUES ('alerts', :key, :text, 1)"
        )
        database.write(lambda link: link.execute(row, {"key": key, "text": short_text(random.Random(key))}))
        until(lambda: done(key))
        return time.perf_counter() - started

    worker = subprocess.Popen([*DROPLEAF, "worker", "--concurrency=1", "--db", url])
    try:
        seconds("warm-up")
        return ", ".join(f"{seconds(key):.1f}" for key in "abc")
    finally:
        worker.terminate()
        worker.wait()


def on_database(url, server, arguments):
    database, choose = Database(url, patience=60), random.Random(0)

    def execute(statement, values=None):
        database.write(lambda connection: connection.execute(text(statement), values))

    def ask(query, **values):
        return database.read(lambda connection: connection.scalar(text(query), values))

    def nightly(command, collection, *more):
        """Seconds, CPU seconds with the server's, and the most processes that the command had at once."""
        source = ["--from", url, "--query", "SELECT * FROM articles", "--carry=section", "--prune"]
        options = ["--db", url, "--collection", collection, "--model", arguments.model, *more]
        before = server_cpu(server) if server else 0
        used = measure([*DROPLEAF, command, *source, *options])
        served = server_cpu(server) - before if server else 0
        return used.seconds, used.cpu_seconds + served, max(map(len, used.samples))

    execute("CREATE TABLE articles (id integer PRIMARY KEY, text text, section text)")
    articles = [{"id": key, "text": row_text(choose, arguments.sentences)} for key in range(arguments.rows)]
    execute("INSERT INTO articles VALUES (:id, :text, 'local')", articles)
    first_seconds, first_cpu, _ = nightly("run", "news", "--workers=1")
    finished = ask("SELECT max(changed_at) FROM dropleaf_documents")
    seconds, cpu, processes = nightly("run", "news", "--workers=1")
    figures = {
        "Summaries": f"{ask('SELECT count(*) FROM summaries'):,}",
        "First run, CPU seconds / seconds": f"{first_cpu:,.0f} / {first_seconds:,.0f}",
        "Second run, CPU seconds / seconds": f"{cpu:.1f} / {seconds:.1f}",
        "Second against first, CPU / time": f"{cpu / first_cpu:.1%} / {seconds / first_seconds:.1%}",
        "Second run, documents queued / worker processes": (
            f"{ask(CHANGED_SINCE, since=finished)} / {processes - 1}"
        ),
    }
    if not arguments.no_backlog:
        seconds, cpu, _ = nightly("submit", "backlog")
        figures["`submit` alone, CPU seconds / seconds"] = f"{cpu:.1f} / {seconds:.1f}"
        urgent = seconds_for_an_urgent_row(database, url)
        figures["Three urgent rows, seconds from `INSERT` to summary"] = urgent
    database.close()
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--sentences", type=int, default=1, help="in each row")
    parser.add_argument("--model", default="default")
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=ENGINES)
    parser.add_argument("--no-backlog", action="store_true", help="end after the second run")
    arguments, columns = parser.parse_args(), {}
    for engine in arguments.engines:
        with ExitStack() as stack:
            server = stack.enter_context(PrivatePostgresql()) if engine == "postgresql" else None
            url = (
                server.url if server else f"sqlite:///{stack.enter_context(tempfile.TemporaryDirectory())}/db"
            )
            columns[engine] = on_database(url, server, arguments)
        print_table(columns)  # after each, since one can take hours


if __name__ == "__main__":
    main()
