"""A database, perhaps a broker, and the real commands and workers that a test runs against them."""

import io
import os
import subprocess
import sys
from collections import namedtuple
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from unittest.mock import patch

import kombu
import pytest
from servers import BROKERS, kill_tree, until
from sqlalchemy import text

from dropleaf.__main__ import main
from dropleaf.compress.options import Options
from dropleaf.compress.pipeline import Pipeline
from dropleaf.compress.readers import ReadOptions, Record, read_paths
from dropleaf.schema.database import Database
from dropleaf.workers.archive.catalogue import list_models
from dropleaf.workers.queue.messages import Route
from dropleaf.workers.settings import Stage

# Each opens with its own name, which is how the journal of stages refers to it.
STORIES = {
    name: f"{name} said on Monday that the old ferry, which was built in {1960 + number}, would be sold. "
    f"The council had hoped to repair it, but the work would cost {number + 2} million pounds.\n\n"
    "Islanders, who depend on the boat for food and post, have asked for a public meeting.\n"
    for number, name in enumerate(("Alice", "Bruno", "Clara", "David", "Elena", "Farid"))
}
SHORT_LEASE = 3

Finished = namedtuple("Finished", "status out err")
Step = namedtuple("Step", "stage worker story")


@cache
def in_process(document, options):
    pipeline = Pipeline(options)
    return pipeline.decode(pipeline.analyse(document))


class Cluster:
    """Its folder must be the working directory. `release` is another checkout, for `start` to run."""

    def __init__(self, folder, url, broker="", release=None):
        self.folder, self.url, self.broker = folder, url, broker
        self.database = Database(url, patience=60)
        self._processes = []
        self._source = str(release / "src") if release else os.environ.get("PYTHONPATH")

    def close(self):
        for process in self._processes:
            kill_tree(process)
        print(self.log())  # shown if the test failed
        if self.broker in BROKERS.values():
            with kombu.Connection(self.broker) as connection:
                for queue in (route.queue for stage in Stage for route in self.routes(stage)):
                    connection.default_channel.queue_delete(queue)
        self.database.close()

    def _environment(self, **settings):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("DROPLEAF_")}
        settings = {"db": self.url, "broker": self.broker, **settings}
        return inherited | {f"DROPLEAF_{name.upper()}": str(value) for name, value in settings.items()}

    def command(self, *arguments, **settings):
        """In this process, for the commands that start no worker."""
        out, err = io.TextIOWrapper(io.BytesIO(), "utf-8"), io.StringIO()
        with (
            patch.dict(os.environ, self._environment(**settings), clear=True),
            patch.object(sys, "argv", ["dropleaf", *map(str, arguments)]),
            redirect_stdout(out),
            redirect_stderr(err),
        ):
            try:
                main()
            except SystemExit as stop:
                status = stop.code
        return Finished(status, out.buffer.getvalue().decode(), err.getvalue())

    def start(self, *arguments, program="dropleaf", under=(), **settings):
        """In a process group of its own, writing to the cluster's log."""
        path = filter(None, (str(Path(__file__).parent / "faults"), self._source))
        faults = {"PYTHONPATH": os.pathsep.join(path), "FAULTS_FOLDER": str(self.folder)}
        with (self.folder / "log").open("ab") as log:
            process = subprocess.Popen(
                [*under, sys.executable, "-m", program, *map(str, arguments)],
                env=self._environment(**settings) | faults | {"OPENBLAS_NUM_THREADS": "1"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._processes.append(process)
        return process

    def worker(self, *arguments, **settings):
        """One process, and a message for each job, so that a few short documents make many tasks."""
        return self.start("worker", "--concurrency", 1, *arguments, **{"message_words": 1, **settings})

    def run(self, *arguments, **settings):
        return self.start("run", "--workers", 1, *arguments, **settings).wait(300)

    def log(self):
        return self._read("log")

    def journal(self, stage=None):
        """Every stage that a worker has begun."""
        steps = [Step(*line.split()) for line in self._read("journal").splitlines()]
        return [step for step in steps if stage in (None, step.stage)]

    def stories(self, stage):
        return sorted(step.story for step in self.journal(stage))

    def _read(self, name):
        return (self.folder / name).read_text() if (self.folder / name).exists() else ""

    def hold(self, stage):
        """Have the next job of `stage` wait, in the middle of its work, for `release`."""
        (self.folder / f"hold-{stage}").touch()

    def held(self):
        """The id of the process that waits, once one does."""
        return int(until(lambda: list(self.folder.glob("held-*")))[0].name.removeprefix("held-"))

    def release(self):
        for path in self.folder.glob("held-*"):
            path.unlink()

    def write(self, stories=STORIES):
        (self.folder / "in").mkdir(exist_ok=True)
        for name, story in stories.items():
            (self.folder / "in" / f"{name}.txt").write_text(story, encoding="utf-8")

    def submit(self, *arguments, stories=STORIES):
        self.write(stories)
        finished = self.command("submit", "in", *arguments)
        assert finished.status == 0, finished
        return finished.out

    def rows(self, query, **values):
        return self.database.read(lambda link: [tuple(row) for row in link.execute(text(query), values)])

    def execute(self, statement, **values):
        self.database.write(lambda link: link.execute(text(statement), values))

    def fill_articles(self, stories=STORIES):
        """A user's table, in the results' own database."""
        self.execute("CREATE TABLE articles (article_id integer, body text, section text)")
        for number, story in enumerate(stories.values(), 1):
            self.execute("INSERT INTO articles VALUES (:id, :body, 'local')", id=number, body=story)

    def sync(self, *arguments, query="SELECT * FROM articles", source=None):
        fields = ["--collection=news", "--id-field=article_id", "--text-field=body", "--carry=section"]
        return self.command("submit", "--from", source or self.url, "--query", query, *fields, *arguments)

    def post(self, key, body, collection="news", metadata=None, priority=0):
        columns = "dropleaf_inbox (collection, key, text, metadata, priority)"
        values = {"a": collection, "b": key, "c": body, "d": metadata, "e": priority}
        self.execute(f"INSERT INTO {columns} VALUES (:a, :b, :c, :d, :e)", **values)

    def refer(self, key, table, columns, timing=""):
        """A user's foreign key to a row of one document."""
        definition = f"FOREIGN KEY ({columns}) REFERENCES {table} ({columns}) {timing}"
        self.execute(f"CREATE TABLE mine_{key} (document_id bigint, words integer, {definition})")
        rows = f"SELECT document_id, max(words) FROM {table} JOIN dropleaf_documents ON id = document_id"
        self.execute(f"INSERT INTO mine_{key} {rows} WHERE key = '{key}' GROUP BY 1")

    def keys(self, view="document_status"):
        return sorted(key for (key,) in self.rows(f"SELECT DISTINCT key FROM {view}"))

    def by_name(self):
        rows = self.rows("SELECT name, status, reason FROM document_status")
        return {name: (status, reason) for name, status, reason in rows}

    def routes(self, stage):
        return [Route(stage, model.id, model.token) for model in self.database.read(list_models).values()]

    def statuses(self):
        rows = self.rows("SELECT name, status, reason FROM document_status")
        return {Path(name).stem: (status, reason) for name, status, reason in rows}

    def count(self, *statuses):
        return sum(status in statuses for (status,) in self.rows("SELECT status FROM document_status"))

    def finish(self):
        until(lambda: not self.count("queued", "running"))

    def stored(self, view, name, model="default"):
        query = f"SELECT words, log_prob, text, risk FROM {view} WHERE name = :name AND model = :model"
        return self.rows(f"{query} ORDER BY words", name=name, model=model)

    def assert_as_in_process(self, *paths, **options):
        """Every length and the summary are stored, each once, and no work is left behind."""
        options = Options(**options)
        records = [item for item in read_paths(paths or ["in"], ReadOptions()) if isinstance(item, Record)]
        assert records
        for record in records:
            found = in_process(record.document, options)
            for view, results in (("compressions", found), ("summaries", [found.summary()])):
                expected = [(result.words, result.log_prob, result.text, result.risk) for result in results]
                assert self.stored(view, record.name, options.model) == expected, record.name
        assert self.rows("SELECT name FROM compressions WHERE chars <> length(text) OR chars IS NULL") == []
        assert self.rows("SELECT part FROM dropleaf_jobs UNION SELECT part FROM dropleaf_parses") == []

    def assert_recovers(self):
        self.finish()
        assert self.statuses() == dict.fromkeys(STORIES, ("done", None))
        self.assert_as_in_process()
        assert "a job raised an error" not in self.log()  # as a second commit would


def on(*setups):
    """Choose what the `cluster` fixture runs on."""
    return pytest.mark.parametrize("cluster", setups, indirect=True)
