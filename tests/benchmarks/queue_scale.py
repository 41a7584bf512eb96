"""A long queue against one a tenth as long: submitting, claiming, `status`, memory and the view.

PYTHONPATH=tests python tests/benchmarks/queue_scale.py ARCHIVE [--documents N]
"""

import argparse
import tempfile
from collections import Counter
from itertools import cycle
from pathlib import Path

from queue_meters import (
    DROPLEAF,
    ONE_LENGTH,
    measure,
    milliseconds,
    print_table,
    read_texts,
    time_one_length,
    write_archive,
)
from servers import ENGINES, scratch_database
from sqlalchemy import bindparam, insert, select, text

from dropleaf.schema.database import Database
from dropleaf.schema.tables import Status, documents, lengths, pieces, results
from dropleaf.schema.tallies import count_by_model, fold, total
from dropleaf.workers.archive.catalogue import list_models
from dropleaf.workers.archive.documents import set_status
from dropleaf.workers.archive.status import report
from dropleaf.workers.queue.dispatch import next_messages
from dropleaf.workers.queue.jobs import claim
from dropleaf.workers.queue.messages import Route
from dropleaf.workers.settings import Settings, Stage

COMPRESSED = 50  # documents that a real worker finishes


def counts(database) -> Counter[Status]:
    return total(database.read(count_by_model).values())


def copy_results(connection, count):
    """Finish the next `count` documents with the results of those that are done, to fill the tables."""
    queued = select(documents.c.id).filter_by(status=Status.QUEUED).order_by(documents.c.id).limit(count)
    originals = connection.scalars(select(results.c.document_id)).all()
    for copy, original in zip(connection.scalars(queued).all(), cycle(originals), strict=False):
        for table in (results, lengths, pieces):
            rows = select(bindparam("copy", copy), *table.c[1:]).where(table.c.document_id == original)
            connection.execute(insert(table).from_select(table.c.keys(), rows))
        set_status(connection, [copy], Status.DONE)
    fold(connection)


def time_claims(database):
    """Admit one document, send its job and claim it."""
    (model,) = database.read(list_models).values()
    routes, settings = [Route(Stage.DISCOURSE, model.id, model.token)], Settings(message_words=1)

    def claim_one(_):
        (message,) = database.write(next_messages, routes, 1, "benchmark", settings)
        assert database.write(claim, message, "benchmark", settings.lease)

    return milliseconds(claim_one, range(min(200, counts(database)[Status.QUEUED])))


def plan(connection):
    explain = "EXPLAIN QUERY PLAN" if connection.dialect.name == "sqlite" else "EXPLAIN (COSTS OFF)"
    request = {"name": connection.scalar(text("SELECT name FROM summaries LIMIT 1")), "words": 50}
    return "\n".join(row[-1] for row in connection.execute(text(f"{explain} {ONE_LENGTH}"), request))


def at_size(url, archive, size):
    database = Database(url, patience=60)
    submit = measure([*DROPLEAF, "submit", archive, "--db", url])
    worker = measure(
        [*DROPLEAF, "worker", "--concurrency", 1, "--db", url],
        stop_when=lambda: counts(database)[Status.DONE] >= COMPRESSED,
    )
    database.write(copy_results, max(size // 10 - counts(database)[Status.DONE], 0))
    if not database.is_sqlite:
        database.autocommit(lambda connection: connection.exec_driver_sql("ANALYZE"))  # as autovacuum would
    figures = {
        "`submit`, documents a second": f"{size / submit.seconds:,.0f}",
        "`submit`, MB": f"{max(map(sum, submit.samples)):.0f}",
        "Worker's main process and pool, MB": f"{max(map(sum, worker.samples)):.0f}",
        "Claim, ms": time_claims(database),
        "`status` queries, ms": milliseconds(lambda _: database.read(report), range(100)),
        "One length, ms": time_one_length(database),
    }
    found = database.read(plan)
    database.close()
    return figures, found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive")
    parser.add_argument("--documents", type=int, default=100_000, help="the longer queue; at least 2,000")
    arguments = parser.parse_args()
    texts, columns, plans = read_texts(arguments.archive), {}, {}
    for engine in ENGINES:
        for size in (arguments.documents // 10, arguments.documents):
            with tempfile.TemporaryDirectory() as folder, scratch_database(engine, folder) as url:
                write_archive(archive := Path(folder) / "archive.jsonl", texts, size)
                columns[f"{engine}, {size:,}"], plans[engine] = at_size(url, archive, size)
    print("Times are the median / the 99th percentile.\n")
    print_table(columns)
    for engine, found in plans.items():
        print(f"\nThe plan for one length on {engine}:\n{found}")


if __name__ == "__main__":
    main()
