"""The body of the three Celery tasks: claim, compute outside any transaction, commit."""

import logging
import os
import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, lru_cache

from dropleaf.compress.errors import DocumentSkipped, DropleafError
from dropleaf.compress.options import Options
from dropleaf.compress.readers.notes import notes_of
from dropleaf.compress.stages import Stages
from dropleaf.schema.errors import DatabaseUnavailable, RowRefused
from dropleaf.schema.tables import Status

from ..archive.catalogue import Model, ModelUnavailable, list_models
from ..archive.recipe import Recipe, load_document
from ..archive.results import result_rows
from ..process import pool_database, settings, worker_name
from ..queue.jobs import Analysed, Faulted, Job, Outcome, Refused, claim, finish
from ..queue.leases import fail_message
from ..queue.messages import Message, Route
from ..settings import Stage

WARM_UP_SECONDS = 900  # the first on a machine compiles the decoder

logger = logging.getLogger(__name__)


def run_jobs(stage: Stage, message_id: str, model_id: int, job_ids: list[int]) -> None:
    try:
        # Loading comes before the claim, so that stopping a worker as it starts costs no job an attempt.
        model, place = _load_model(model_id)
        _run_message(Message(message_id, Route(stage, model.id, model.token), job_ids), model, place)
    except DatabaseUnavailable as error:
        logger.warning("%s", error)  # the jobs come back when they are overdue


def _run_message(message: Message, model: Model, place: str) -> None:
    database = pool_database()
    try:
        if claimed := database.write(claim, message, worker_name(os.getppid()), settings().lease):
            outcomes = [(job, _attempt(message.route.stage, job, model, place)) for job in claimed]
            _commit(message, outcomes)
    except DatabaseUnavailable:
        raise
    except Exception as error:
        database.write(fail_message, message.id, _report(error))


def _commit(message: Message, outcomes: Sequence[tuple[Job, Outcome]]) -> None:
    database = pool_database()

    def fail(refused: tuple[Job, Outcome], refusal: RowRefused) -> None:
        database.write(finish, message, [(refused[0], Refused(Status.FAILED, refusal.reason))])

    database.write_each(lambda link, some: finish(link, message, some), outcomes, fail)


@cache
def _load_model(model_id: int) -> tuple[Model, str]:
    model = pool_database().read(list_models)[model_id]
    place = model.locate()
    try:
        with _deadline(max(WARM_UP_SECONDS, settings().time_limit)):
            _stages(Options(model=place)).warm_up()
    except Exception as error:  # this machine's fault, for which no document should fail
        raise ModelUnavailable(f"cannot load model {model.name}: {error}") from None
    return model, place


@lru_cache(maxsize=8)
def _stages(options: Options) -> Stages:
    return Stages(options)


def _attempt(stage: Stage, job: Job, model: Model, place: str) -> Outcome:
    try:
        with _deadline(settings().time_limit):
            return _compute(stage, job, model, Recipe.load(job.options, place))
    except DropleafError as error:
        return Refused(Status.SKIPPED if isinstance(error, DocumentSkipped) else Status.FAILED, str(error))
    except Exception as error:
        return Faulted(_report(error))


def _compute(stage: Stage, job: Job, model: Model, recipe: Recipe) -> Outcome:
    stages = _stages(recipe.options)
    if stage is Stage.SYNTAX:
        return stages.syntax(job.parses[0])
    document = load_document(job.text, job.layout)
    if stage is Stage.DISCOURSE:
        return Analysed(*stages.discourse(document, settings().batch_size))
    found = stages.decode(document, job.parses[0], job.parses[1:])
    found = replace(found, notes=(*notes_of(document), *found.notes))
    if recipe.lengths:
        found = found.only(recipe.budgets(found.source_words))
    return result_rows(job.document_id, found, model.version, sqlite=pool_database().is_sqlite)


@contextmanager
def _deadline(seconds: int) -> Iterator[None]:
    """The kernel ends the process: a Python handler would never run inside compiled code.

    Celery's own limit would cover a whole message, and the loading of the model with it.
    """
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(seconds)
    try:
        yield
    finally:
        signal.alarm(0)


def _report(error: Exception) -> str:
    logger.error("a job raised an error", exc_info=error)
    return f"{type(error).__name__}: {error}"
