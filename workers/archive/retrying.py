"""Queues failed documents again."""

from sqlalchemy import Connection, update

from dropleaf.compress.errors import DropleafError
from dropleaf.compress.options import Options
from dropleaf.compress.stages import model_version
from dropleaf.schema.sql import Now, Turn, take_turn
from dropleaf.schema.tables import Status, documents
from dropleaf.schema.tallies import count_by_model

from .catalogue import Model, list_models, register_model


def requeue_failed(connection: Connection) -> int:
    """Those whose text is stored. They move to this machine's version of their model, if it has another."""
    take_turn(connection, Turn.SUBMISSION)
    counts, requeued = count_by_model(connection), 0
    for model in list_models(connection).values():
        if model.id in counts and counts[model.id][Status.FAILED]:
            failed = (documents.c.status == Status.FAILED) & (documents.c.model_id == model.id)
            again = update(documents).where(failed, documents.c.fingerprint.is_not(None))
            values = {"status": Status.QUEUED, "reason": None, "model_id": _successor(connection, model).id}
            requeued += connection.execute(again.values(changed_at=Now(), **values)).rowcount
    return requeued


def _successor(connection: Connection, model: Model) -> Model:
    try:
        version = model_version(Options(model=model.location))
    except DropleafError:
        return model
    return register_model(connection, model.name, version, model.location)
