"""A second run over an unchanged table, and an urgent row behind a long backlog.

PYTHONPATH=tests python tests/benchmarks/queue_nightly.py [--rows N] [--compressed N] [--engines ...]

Only --compressed rows go through the model. The others are marked as done, and the first run is scaled up.
"""

import argparse
import random
import subprocess
import tempfile
import time

from queue_meters import DROPLEAF, measure, print_table, short_text
from servers import ENGINES, scratch_database, until
from sqlalchemy import text

from dropleaf.schema.database import Database
from dropleaf.schema.tallies import fold

SENTENCES = 4


def seconds_for_an_urgent_row(database, url):
    def done(condition):
        query = f"SELECT count(*) FROM (SELECT 1 FROM summaries WHERE {condition} LIMIT 1) AS found"
        return database.read(lambda connection: connection.scalar(text(query)))

    def seconds(key):
        started = time.perf_counter()
        row = text(
            "INSERT INTO dropleaf_inbox (collection, key, text, priority) VALUES ('alerts', :key, :text, 1)"
        )
        database.write(lambda link: link.execute(row, {"key": key, "text": short_text(random.Random(key))}))
        until(lambda: done(f"collection = 'alerts' AND key = '{key}'"))
        return time.perf_counter() - started

    worker = subprocess.Popen([*DROPLEAF, "worker", "--concurrency=1", "--db", url])
    try:
        seconds("warm-up")
        return ", ".join(f"{seconds(key):.1f}" for key in "abc")
    finally:
        worker.terminate()
        worker.wait()


def on_engine(url, rows, compressed):
    database, choose = Database(url, patience=60), random.Random(0)

    def execute(statement, values=None):
        database.write(lambda connection: connection.execute(text(statement), values))

    def nightly(command, count, *more):
        query = f"SELECT * FROM articles WHERE id < {count}"
        source = ["--from", url, "--query", query, "--collection=news", "--carry=section", "--prune"]
        return measure([*DROPLEAF, command, "--db", url, *source, *more])

    execute("CREATE TABLE articles (id integer PRIMARY KEY, text text, section text)")
    articles = [{"id": key, "text": short_text(choose, SENTENCES)} for key in range(rows)]
    execute("INSERT INTO articles VALUES (:id, :text, 'local')", articles)
    start_up = nightly("run", 1, "--workers=1")
    sample = nightly("run", compressed + 1, "--workers=1")
    first = start_up.cpu_seconds + (sample.cpu_seconds - start_up.cpu_seconds) * rows / compressed
    submit = nightly("submit", rows)
    urgent = seconds_for_an_urgent_row(database, url) if rows > compressed else ""
    execute("UPDATE dropleaf_documents SET status = 'done' WHERE status <> 'done'")
    database.write(fold)  # as the workers would have
    second = nightly("run", rows)
    database.close()
    return {
        "First run, CPU seconds, scaled up": f"{first:,.0f}",
        "`submit` alone, CPU seconds / MB": f"{submit.cpu_seconds:.1f} / {max(map(sum, submit.samples)):.0f}",
        "Second run, CPU seconds / seconds": f"{second.cpu_seconds:.1f} / {second.seconds:.1f}",
        "Second run against the first, CPU": f"{second.cpu_seconds / first:.1%}",
        "Three urgent rows, seconds from `INSERT` to summary": urgent,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--compressed", type=int, default=1000)
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=ENGINES)
    arguments, columns = parser.parse_args(), {}
    for engine in arguments.engines:
        with tempfile.TemporaryDirectory() as folder, scratch_database(engine, folder) as url:
            columns[engine] = on_engine(url, arguments.rows, min(arguments.compressed, arguments.rows))
    print_table(columns)


if __name__ == "__main__":
    main()
