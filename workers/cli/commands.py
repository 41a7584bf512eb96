"""The queue's commands. Each imports what it needs when it runs, so that `--help` is quick."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from dropleaf.compress.cli.options import (
    EncodingOption,
    FocusOption,
    GapsOption,
    KeepOption,
    MaxBytesOption,
    MaxRiskOption,
    MaxSourceWordsOption,
    ModelOption,
    TextFieldOption,
    UnitOption,
)
from dropleaf.compress.cli.terminal import printable, tell
from dropleaf.compress.errors import DropleafError, UsageError
from dropleaf.compress.options import Options
from dropleaf.compress.readers.items import ReadOptions

from .. import settings
from ..settings import DEFAULT_DATABASE, Settings, Stage

if TYPE_CHECKING:
    from dropleaf.schema.database import Database

    from ..archive.intake import Intake

PATIENCE_SECONDS = 600  # for a database that goes away while a command runs

app = typer.Typer()

Paths = Annotated[list[str], typer.Argument(metavar="PATH...", help="Files or folders; - is standard input.")]
DbOption = Annotated[
    str, typer.Option("--db", envvar="DROPLEAF_DB", metavar="URL", help="sqlite:///FILE or postgresql://...")
]
BrokerOption = Annotated[
    str | None,
    typer.Option(
        "--broker",
        envvar="DROPLEAF_BROKER",
        metavar="URL",
        help="redis://... or amqp://... Without one, the database carries the messages.",
    ),
]
# Accepted, so that a script can give every command the same pair of options.
UnusedBrokerOption = Annotated[str | None, typer.Option("--broker", hidden=True)]
LengthsOption = Annotated[
    str | None,
    typer.Option("--lengths", metavar="LIST", help="Store only the summary and these, as in 50,100,10%."),
]
BatchSizeOption = Annotated[
    int | None,
    typer.Option("--batch-size", metavar="N", min=1, help=f"EDUs in a syntax job [{Settings.batch_size}]."),
]
MaxWordsOption = Annotated[
    int | None,
    typer.Option("--max-words", metavar="N", min=1, help="The longest within N words, not the summary."),
]
StoredModelOption = Annotated[
    str | None, typer.Option("--model", metavar="NAME", help="Only the results of this model.")
]
_PROCESSES = "How many processes. By default, one for each core."


@app.command()
def run(
    context: typer.Context,
    paths: Paths,
    workers: Annotated[int | None, typer.Option("--workers", metavar="N", min=1, help=_PROCESSES)] = None,
    model: ModelOption = "default",
    unit: UnitOption = None,
    keep: KeepOption = None,
    focus: FocusOption = None,
    max_risk: MaxRiskOption = None,
    gaps: GapsOption = None,
    lengths: LengthsOption = None,
    text_field: TextFieldOption = ReadOptions.text_field,
    encoding: EncodingOption = None,
    max_source_words: MaxSourceWordsOption = ReadOptions.max_source_words,
    max_bytes: MaxBytesOption = ReadOptions.max_bytes,
    batch_size: BatchSizeOption = None,
    db: DbOption = DEFAULT_DATABASE,
    broker: BrokerOption = None,
) -> None:
    """Compress documents into the database with local workers. Run again, it resumes."""
    import time

    from dropleaf.schema.migrate import upgrade
    from dropleaf.schema.tables import Status

    from ..archive.status import failure_lines, plural
    from ..runtime.local_run import run_locally

    started = time.monotonic()
    with _database(db) as database:
        intake = _intake(**context.params)
        _configure_worker(db, broker, batch_size)
        upgrade(database)
        totals = run_locally(database, intake, workers)
    for line in failure_lines(totals.failures, totals.counts[Status.FAILED]):
        tell(line)
    ends = ", ".join(f"{totals.counts[end]:,} {end}" for end in (Status.DONE, Status.FAILED, Status.SKIPPED))
    print(f"{plural(totals.counts.total(), 'document')} in {time.monotonic() - started:,.1f} s: {ends}")
    print(f"Read them with any SQL client:\n  {_query_to_try(database)}")
    raise typer.Exit(int(bool(totals.counts[Status.FAILED] or intake.is_incomplete)))


@app.command()
def submit(
    context: typer.Context,
    paths: Paths,
    model: ModelOption = "default",
    unit: UnitOption = None,
    keep: KeepOption = None,
    focus: FocusOption = None,
    max_risk: MaxRiskOption = None,
    gaps: GapsOption = None,
    lengths: LengthsOption = None,
    text_field: TextFieldOption = ReadOptions.text_field,
    encoding: EncodingOption = None,
    max_source_words: MaxSourceWordsOption = ReadOptions.max_source_words,
    max_bytes: MaxBytesOption = ReadOptions.max_bytes,
    db: DbOption = DEFAULT_DATABASE,
    broker: BrokerOption = None,
) -> None:
    """Queue documents for the workers, and return. Unchanged documents are left alone."""
    from collections import Counter

    from dropleaf.schema.migrate import create_if_empty
    from dropleaf.schema.tables import Status

    from ..archive.status import FAILURES_SHOWN, Failure, failure_lines, plural

    counts: Counter[str] = Counter()
    failures: list[Failure] = []
    with _database(db) as database:
        intake = _intake(**context.params)
        _warn_if_unreachable(broker)
        create_if_empty(database)
        for batch in intake.batches(database, intake.register(database)):
            for receipt in batch:
                entry = receipt.entry
                counts["unchanged" if receipt.unchanged else entry.status] += 1
                if entry.status is Status.FAILED and len(failures) < FAILURES_SHOWN:
                    failures.append(Failure(entry.name, model, entry.reason or ""))
    for line in failure_lines(failures, counts[Status.FAILED]):
        tell(line)
    kinds = (Status.QUEUED, "unchanged", Status.FAILED, Status.SKIPPED)
    print(f"{plural(counts.total(), 'document')}: " + ", ".join(f"{counts[kind]:,} {kind}" for kind in kinds))
    raise typer.Exit(int(bool(failures or intake.is_incomplete)))


@app.command()
def worker(
    concurrency: Annotated[
        int | None, typer.Option("--concurrency", metavar="N", min=1, help=_PROCESSES)
    ] = None,
    queues: Annotated[str, typer.Option("--queues", metavar="LIST", help="The stages to serve.")] = ",".join(
        Stage
    ),
    batch_size: BatchSizeOption = None,
    db: DbOption = DEFAULT_DATABASE,
    broker: BrokerOption = None,
) -> None:
    """Run one Celery worker until it is stopped. Start any number, on any machines."""
    import logging

    from ..runtime.serve import serve

    stages = settings.parse_stages(queues)
    with _database(db):
        _configure_worker(db, broker, batch_size)
    raise typer.Exit(serve(concurrency, stages, logging.INFO))


@app.command()
def status(
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    wait: Annotated[bool, typer.Option("--wait", help="First wait until every document has ended.")] = False,
    db: DbOption = DEFAULT_DATABASE,
    broker: BrokerOption = None,
) -> None:
    """Count documents by status, with the rate, the time left and the failures."""
    import json

    from ..archive.status import report, wait_until_finished

    with _existing_database(db) as database:
        _warn_if_unreachable(broker)
        if wait:
            wait_until_finished(database)
        found = database.read(report)
    print(json.dumps(found.as_json()) if as_json else found.as_text())
    raise typer.Exit(int(wait and bool(found.failures)))


@app.command()
def retry(db: DbOption = DEFAULT_DATABASE, broker: UnusedBrokerOption = None) -> None:
    """Queue the failed documents again."""
    from dropleaf.schema.tables import Status

    from ..archive.status import plural, report
    from ..archive.submission import requeue_failed

    with _existing_database(db) as database:
        print(f"{plural(database.write(requeue_failed), 'document')} queued again")
        if unread := database.read(report).counts[Status.FAILED]:
            tell(f"{plural(unread, 'document')} could not be read; mend the input and submit it again")


@app.command()
def show(
    name: Annotated[str, typer.Argument(help="The document's name: its path, or PATH#ID for a record.")],
    max_words: MaxWordsOption = None,
    model: StoredModelOption = None,
    db: DbOption = DEFAULT_DATABASE,
    broker: UnusedBrokerOption = None,
) -> None:
    """Print one document's stored summary."""
    from ..archive.export import find_text

    with _existing_database(db) as database:
        text, document = database.read(find_text, name, model, max_words)
    if document.status != "done":
        tell(f"these are earlier results: the document is now {document.status}")
    for note in (document.notes or "").splitlines():
        tell(note)
    print(printable(text) if sys.stdout.isatty() else text, end="" if text.endswith("\n") else "\n")


@app.command()
def export(
    file_format: Annotated[
        Literal["csv", "jsonl"], typer.Option("--format", help="The form of output.")
    ] = "csv",
    max_words: MaxWordsOption = None,
    model: StoredModelOption = None,
    db: DbOption = DEFAULT_DATABASE,
    broker: UnusedBrokerOption = None,
) -> None:
    """Write every stored summary to standard output."""
    from ..archive.export import write_results

    sys.stdout.reconfigure(encoding="utf-8", newline="")  # type: ignore[union-attr]
    with _existing_database(db) as database:
        write_results(database, sys.stdout, file_format, model, max_words)


@app.command()
def migrate(db: DbOption = DEFAULT_DATABASE, broker: UnusedBrokerOption = None) -> None:
    """Create the tables, or upgrade them to this release."""
    from dropleaf.schema.migrate import REVISION, upgrade

    from ..archive.catalogue import register_installed

    with _database(db) as database:
        upgrade(database)
        database.write(register_installed)
    tell(f"{database.name} is at schema version {REVISION}")


@contextmanager
def _database(url: str) -> Iterator["Database"]:
    from dropleaf.schema.database import Database
    from dropleaf.schema.errors import DatabaseError, InvalidDatabaseUrl

    try:
        database = Database(url, PATIENCE_SECONDS)
        try:
            yield database
        finally:
            database.close()
    except DatabaseError as error:
        raise (UsageError if isinstance(error, InvalidDatabaseUrl) else DropleafError)(str(error)) from None


@contextmanager
def _existing_database(url: str) -> Iterator["Database"]:
    from dropleaf.schema.migrate import require_current

    with _database(url) as database:
        require_current(database)
        yield database


def _intake(**given: Any) -> "Intake":
    """From the options that `run` and `submit` share."""
    from ..archive.intake import Intake
    from ..archive.recipe import Recipe, parse_lengths

    options = Options(
        given["model"],
        given["unit"],
        tuple(given["keep"] or ()),
        given["focus"],
        given["max_risk"],
        given["gaps"],
    )
    reading = ReadOptions(
        given["text_field"], given["encoding"], given["max_source_words"], given["max_bytes"]
    )
    return Intake(given["paths"], reading, Recipe(options, parse_lengths(given["lengths"])))


def _configure_worker(db: str, broker: str | None, batch_size: int | None) -> None:
    from ..queue.broker import check_broker

    settings.export(db=db, broker=broker, batch_size=batch_size)
    Settings.from_environment()  # a bad value is met here, and not in another process
    if broker:
        check_broker(broker)


def _warn_if_unreachable(broker: str | None) -> None:
    """Only workers use the broker, so the command goes on. The user should still hear why nothing moves."""
    from ..queue.broker import check_broker

    try:
        if broker:
            check_broker(broker)
    except UsageError:
        raise
    except DropleafError as error:
        tell(str(error))


def _query_to_try(database: "Database") -> str:
    import shlex

    query = '"SELECT name, words, text FROM summaries LIMIT 3"'
    if database.is_sqlite:
        return f"sqlite3 {shlex.quote(database.url.database or '')} {query}"
    return f"psql {shlex.quote(database.name.replace(':***@', '@'))} -c {query}"
