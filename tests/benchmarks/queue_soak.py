"""A table that keeps changing, and workers that keep being killed. Afterwards the views must match it.

PYTHONPATH=tests python tests/benchmarks/queue_soak.py [--documents N] [--seed N]
"""

import argparse
import os
import random
import signal
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import suppress

import psutil
import psycopg
from queue_meters import DROPLEAF, short_text
from servers import kill_tree, scratch_database

from dropleaf import Compressor

CHECKED_IN_PROCESS = 200
LEASE_SECONDS = 6
SECTIONS = ("local", "sport", "trade")
NIGHTLY = ["--collection=news", "--id-field=article_id", "--text-field=body", "--carry=section", "--prune"]
# The longest compression is the source itself.
MISMATCHES = """
    SELECT count(*) FROM articles a
    FULL JOIN document_status d ON d.key = CAST(a.article_id AS text)
    LEFT JOIN summaries s ON s.name = d.name
    LEFT JOIN compressions c ON c.name = d.name AND c.words = d.source_words
    WHERE (d.status = 'done' AND NOT s.stale AND c.text = a.body AND c.chars = length(a.body)
        AND s.metadata = jsonb_build_object('section', a.section)) IS NOT TRUE"""
LEFTOVERS = """
    SELECT (SELECT count(*) FROM dropleaf_jobs) + (SELECT count(*) FROM dropleaf_parses)
        + (SELECT count(*) FROM dropleaf_inbox)
        + (SELECT count(*) FROM dropleaf_lengths l WHERE NOT EXISTS (
            SELECT FROM dropleaf_results WHERE document_id = l.document_id))
        + (SELECT count(*) FROM dropleaf_pieces p WHERE NOT EXISTS (
            SELECT FROM dropleaf_results WHERE document_id = p.document_id))
        + abs((SELECT sum(documents) FROM dropleaf_tallies) - (SELECT count(*) FROM dropleaf_documents))"""


class Soak:
    def __init__(self, url, connection, seed):
        self.url, self.connection, self.random = url, connection, random.Random(seed)
        self.events, self.keys, self.next_key = Counter(), [], 0
        self.nightly = ["--from", url, "--query", "SELECT * FROM articles", *NIGHTLY]

    def start(self, *arguments):
        environment = {**os.environ, "DROPLEAF_DB": self.url, "DROPLEAF_LEASE": str(LEASE_SECONDS)}
        command = [*DROPLEAF, *arguments]
        return subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, start_new_session=True)

    def ask(self, query, *values):
        return self.connection.execute(query, values or None).fetchone()[0]

    def write_row(self, key=None):
        if key is None:
            key = self.next_key = self.next_key + 1
            self.keys.append(key)
        self.connection.execute(
            "INSERT INTO articles VALUES (%s, %s, %s) ON CONFLICT (article_id) "
            "DO UPDATE SET body = excluded.body, section = excluded.section",
            (key, short_text(self.random), self.random.choice(SECTIONS)),
        )
        return key

    def change_a_row(self):
        """Half of the changes are announced. The others wait for the next submission to find them."""
        kind, announced = self.random.choice(("inserts", "edits", "deletes")), self.random.random() < 0.5
        self.events[kind] += 1
        index = self.random.randrange(len(self.keys))
        with self.connection.transaction():
            if kind == "deletes":
                self.connection.execute("DELETE FROM articles WHERE article_id = %s", (self.keys.pop(index),))
                return
            key = self.write_row(self.keys[index] if kind == "edits" else None)
            if announced:
                self.connection.execute(
                    "INSERT INTO dropleaf_inbox SELECT 'news', article_id, body, "
                    "json_build_object('section', section), %s FROM articles WHERE article_id = %s",
                    (self.random.randrange(2), key),
                )

    def kill(self, workers, submission):
        index = self.random.randrange(len(workers))
        kind = self.random.choice(("workers killed", "pool processes killed", "connections cut"))
        if kind == "workers killed":
            os.killpg(workers[index].pid, signal.SIGKILL)
            workers[index].wait()
            workers[index] = self.start("worker", "--concurrency=1")
        elif kind == "pool processes killed":
            for child in psutil.Process(workers[index].pid).children():
                with suppress(psutil.NoSuchProcess):
                    child.kill()
        else:
            self.ask(
                "SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity "
                "WHERE datname = current_database() AND application_name = 'dropleaf'"
            )
        self.events[kind] += 1
        if submission.poll() is None and self.random.random() < 0.5:
            submission.kill()
            self.events["submissions killed"] += 1

    def disturb(self, documents, seconds_between_kills):
        """Until nine tenths of the table are done."""
        workers = [self.start("worker", "--concurrency=1") for _ in range(2)]
        submission, next_kill = self.start("submit", *self.nightly), time.monotonic() + seconds_between_kills
        try:
            while self.ask("SELECT count(*) FROM dropleaf_results") < 0.9 * documents:
                time.sleep(0.5)
                for _ in range(3):
                    self.change_a_row()
                assert all(worker.poll() is None for worker in workers), "a worker exited by itself"
                if submission.poll() is not None and self.random.random() < 0.5 / seconds_between_kills:
                    assert submission.returncode in (0, -signal.SIGKILL), "a submission failed"
                    submission = self.start("submit", *self.nightly)
                if time.monotonic() >= next_kill:
                    self.kill(workers, submission)
                    next_kill = time.monotonic() + self.random.uniform(0.5, 1.5) * seconds_between_kills
        finally:
            for process in (*workers, submission):
                kill_tree(process)

    def differences(self):
        compressor, differing = Compressor(), 0
        for key in self.random.sample(self.keys, min(CHECKED_IN_PROCESS, len(self.keys))):
            body = self.ask("SELECT body FROM articles WHERE article_id = %s", key)
            stored = self.ask(
                "SELECT array_agg(text ORDER BY words) FROM compressions WHERE name = %s", f"news#{key}"
            )
            differing += stored != [result.text for result in compressor.candidates(body)]
        return {
            "rows that the views do not match": self.ask(MISMATCHES),
            "rows left behind": self.ask(LEFTOVERS),
            "sampled documents that differ from a run in process": differing,
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=20_000)
    parser.add_argument("--seconds-between-kills", type=float, default=40)
    parser.add_argument("--seed", type=int, default=0)
    arguments, started = parser.parse_args(), time.monotonic()
    with (
        scratch_database("postgresql", tempfile.gettempdir()) as url,
        psycopg.connect(url, autocommit=True) as connection,
    ):
        soak = Soak(url, connection, arguments.seed)
        connection.execute("CREATE TABLE articles (article_id integer PRIMARY KEY, body text, section text)")
        with connection.transaction():
            for _ in range(arguments.documents):
                soak.write_row()
        assert soak.start("migrate").wait() == 0
        soak.disturb(arguments.documents, arguments.seconds_between_kills)
        status = soak.start("run", "--workers=2", *soak.nightly).wait()
        differences = soak.differences()
    print(
        f"{len(soak.keys):,} rows after {time.monotonic() - started:.0f} s; the last run exited with {status}"
    )
    for name, count in (*sorted(soak.events.items()), *differences.items()):
        print(f"{count:>8,} {name}")
    raise SystemExit(int(bool(status or any(differences.values()))))


if __name__ == "__main__":
    main()
