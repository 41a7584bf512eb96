"""The queue's commands. Each imports what it needs when it runs, so that `--help` is quick."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from dropleaf.compress.cli.options import (
    EncodingOption,
    FocusOption,
    GapsOption,
    InputFormatOption,
    KeepOption,
    MaxBytesOption,
    MaxCharsOption,
    MaxRiskOption,
    MaxSourceWordsOption,
    MaxTokensOption,
    ModelOption,
    TextFieldOption,
    TokenizerOption,
    UnitOption,
    read_budget,
)
from dropleaf.compress.cli.terminal import printable, tell
from dropleaf.compress.errors import DropleafError, UsageError
from dropleaf.compress.readers.items import ReadOptions

from .. import settings
from ..settings import DEFAULT_DATABASE, Settings, Stage
from .options import (
    BatchSizeOption,
    BrokerOption,
    CarryOption,
    CollectionOption,
    DbOption,
    FromOption,
    IdFieldOption,
    LengthsOption,
    MaxWordsOption,
    Paths,
    PriorityOption,
    PruneOption,
    QueryOption,
    StoredModelOption,
    UnusedBrokerOption,
)

if TYPE_CHECKING:
    from dropleaf.schema.database import Database

    from ..archive.deletion import Removed

PATIENCE_SECONDS = 600  # for a database that goes away while a command runs

app = typer.Typer()

_PROCESSES = "How many processes. By default, one for each core."


@app.command()
def run(
    context: typer.Context,
    paths: Paths = None,
    source: FromOption = None,
    query: QueryOption = None,
    collection: CollectionOption = None,
    id_field: IdFieldOption = None,
    carry: CarryOption = None,
    prune: PruneOption = False,
    priority: PriorityOption = None,
    workers: Annotated[int | None, typer.Option("--workers", metavar="N", min=1, help=_PROCESSES)] = None,
    model: ModelOption = "default",
    unit: UnitOption = None,
    keep: KeepOption = None,
    focus: FocusOption = None,
    max_risk: MaxRiskOption = None,
    gaps: GapsOption = None,
    lengths: LengthsOption = None,
    text_field: TextFieldOption = ReadOptions.text_field,
    input_format: InputFormatOption = None,
    encoding: EncodingOption = None,
    max_source_words: MaxSourceWordsOption = ReadOptions.max_source_words,
    max_bytes: MaxBytesOption = ReadOptions.max_bytes,
    batch_size: BatchSizeOption = None,
    db: DbOption = DEFAULT_DATABASE,
    broker: BrokerOption = None,
) -> None:
    """Compress documents into the database with local workers. Run again, it resumes.

    With no input, it works through whatever is queued.
    """
    import time

    from dropleaf.schema.migrate import upgrade
    from dropleaf.schema.tables import Status

    from ..archive.status import failure_lines, plural
    from ..runtime.local_run import run_locally
    from .request import has_input, make_intake, refuse_input_options

    started = time.monotonic()
    with _database(db) as database:
        intake = make_intake(context) if has_input(context) else None
        if intake is None:
            refuse_input_options(context)
        _configure_worker(db, broker, batch_size)
        upgrade(database)
        totals = run_locally(database, intake, workers)
    for line in (*failure_lines(totals.failures, totals.counts[Status.FAILED]), *totals.stranded):
        tell(line)
    ends = ", ".join(f"{totals.counts[end]:,} {end}" for end in (Status.DONE, Status.FAILED, Status.SKIPPED))
    print(f"{plural(totals.counts.total(), 'document')} in {time.monotonic() - started:,.1f} s: {ends}")
    print(f"Read them with any SQL client:\n  {_query_to_try(database)}")
    incomplete = totals.stranded if intake is None else intake.is_incomplete
    raise typer.Exit(int(bool(totals.counts[Status.FAILED] or incomplete)))


@app.command()
def submit(
    context: typer.Context,
    paths: Paths = None,
    source: FromOption = None,
    query: QueryOption = None,
    collection: CollectionOption = None,
    id_field: IdFieldOption = None,
    carry: CarryOption = None,
    prune: PruneOption = False,
    priority: PriorityOption = None,
    model: ModelOption = "default",
    unit: UnitOption = None,
    keep: KeepOption = None,
    focus: FocusOption = None,
    max_risk: MaxRiskOption = None,
    gaps: GapsOption = None,
    lengths: LengthsOption = None,
    text_field: TextFieldOption = ReadOptions.text_field,
    input_format: InputFormatOption = None,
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
    from .request import make_intake

    counts: Counter[str] = Counter()
    failures: list[Failure] = []
    with _database(db) as database:
        intake = make_intake(context)
        _warn_if_unreachable(broker)
        create_if_empty(database)
        for batch in intake.batches(database, intake.register(database)):
            for receipt in batch:
                entry = receipt.entry
                counts["unchanged" if receipt.unchanged else entry.status] += 1
                if entry.status is Status.FAILED and len(failures) < FAILURES_SHOWN:
                    failures.append(Failure(entry.filing.name, model, entry.reason or ""))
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

    from ..archive.retrying import requeue_failed
    from ..archive.status import plural, report

    with _existing_database(db) as database:
        print(f"{plural(database.write(requeue_failed), 'document')} queued again")
        if unread := database.read(report).counts[Status.FAILED]:
            tell(f"{plural(unread, 'document')} could not be read; mend the input and submit it again")


@app.command()
def delete(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="NAME", help="As the view document_status has them.")
    ] = None,
    collection: CollectionOption = None,
    db: DbOption = DEFAULT_DATABASE,
    broker: UnusedBrokerOption = None,
) -> None:
    """Erase documents, or a whole collection, with their results under every model."""
    from ..archive.collections import check_collection
    from ..archive.deletion import delete_collection, delete_named

    if bool(names) == (collection is not None):
        raise UsageError("give either names or --collection; a document of a collection is named NAME#key")
    with _existing_database(db) as database:
        if collection is None:
            removed, unknown = delete_named(database, names or ())
        else:
            removed, unknown = delete_collection(database, check_collection(collection)), []
    for name in unknown:
        tell(f"no document is named {name}")
    if collection is not None and not (removed.count or removed.refused):
        raise DropleafError(f"no document is in the collection {collection}")
    _report_removal(removed, "deleted")
    raise typer.Exit(int(bool(unknown or removed.refused)))


@app.command()
def cancel(
    collection: Annotated[str, typer.Option("--collection", metavar="NAME", help="Whose documents.")],
    db: DbOption = DEFAULT_DATABASE,
    broker: UnusedBrokerOption = None,
) -> None:
    """Withdraw a collection's queued and running documents. Stored results stay."""
    from ..archive.collections import check_collection
    from ..archive.deletion import cancel_collection

    with _existing_database(db) as database:
        removed = cancel_collection(database, check_collection(collection))
    _report_removal(removed, "cancelled")
    raise typer.Exit(int(bool(removed.refused)))


@app.command()
def show(
    name: Annotated[str, typer.Argument(help="The document's name: its path, PATH#ID or COLLECTION#KEY.")],
    max_words: MaxWordsOption = None,
    max_chars: MaxCharsOption = None,
    max_tokens: MaxTokensOption = None,
    tokenizer: TokenizerOption = None,
    model: StoredModelOption = None,
    db: DbOption = DEFAULT_DATABASE,
    broker: UnusedBrokerOption = None,
) -> None:
    """Print one document's stored summary."""
    from ..archive.export import find_text

    budget = read_budget(max_words, None, max_chars, max_tokens, tokenizer)
    with _existing_database(db) as database:
        text, document = database.read(find_text, name, model, budget)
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
    max_chars: MaxCharsOption = None,
    max_tokens: MaxTokensOption = None,
    tokenizer: TokenizerOption = None,
    model: StoredModelOption = None,
    db: DbOption = DEFAULT_DATABASE,
    broker: UnusedBrokerOption = None,
) -> None:
    """Write every stored summary to standard output."""
    from ..archive.export import write_results

    budget = read_budget(max_words, None, max_chars, max_tokens, tokenizer)
    sys.stdout.reconfigure(encoding="utf-8", newline="")  # type: ignore[union-attr]
    with _existing_database(db) as database:
        write_results(database, sys.stdout, file_format, model, budget)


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


def _report_removal(removed: "Removed", verb: str) -> None:
    from ..archive.status import failure_lines, plural

    for line in failure_lines(removed.failures, removed.refused):
        tell(line)
    print(f"{plural(removed.count, 'document')} {verb}")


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
