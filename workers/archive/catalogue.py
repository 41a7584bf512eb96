"""The models that documents were submitted for, and whether this machine has them."""

import os
import secrets
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from sqlalchemy import Connection, insert, select, update

from dropleaf.compress.errors import DropleafError
from dropleaf.compress.models.manifest import SCORING, is_shipped
from dropleaf.compress.options import Options
from dropleaf.compress.readers.items import storable
from dropleaf.compress.stages import model_version
from dropleaf.schema.sql import Now, Turn, take_turn
from dropleaf.schema.tables import models
from dropleaf.schema.tallies import count_by_model, unfinished

_COLUMNS = models.c["id", "name", "version", "location", "token", "scoring"]
_ALL = select(*_COLUMNS).order_by(models.c.id)


@dataclass(frozen=True)
class Model:
    id: int
    name: str
    version: str
    location: str
    token: str
    scoring: int

    def locate(self) -> str:
        """What `--model` would be for this very version here: where it was submitted from, or as typed."""
        found = "no such model"
        for place, found in self.versions_here():
            if found == self.version:
                return place
        raise ModelUnavailable(
            f"documents wait for model {self.name} at version {self.version}, and this worker has {found}; "
            "it takes none of them. Restart it with that version, or submit them again with this one"
        )

    def successor(self, known: Iterable["Model"]) -> tuple[str, str] | None:
        """The place and version of this model here, if that one is later.

        Releases are in order of their scoring, and the weights of one release in order of registration.
        """
        here = list(self.versions_here())
        if self.scoring > SCORING or any(version == self.version for _, version in here):
            return None
        later = {other.version for other in known if other.name == self.name and other.id > self.id}
        return next((found for found in here if self.scoring < SCORING or found[1] in later), None)

    def is_taken_here(self, known: Iterable["Model"]) -> bool:
        has_it = any(version == self.version for _, version in self.versions_here())
        return has_it or self.successor(known) is not None

    def versions_here(self) -> Iterator[tuple[str, str]]:
        for place in dict.fromkeys((self.location, self.name)):
            with suppress(DropleafError, OSError):
                yield place, model_version(Options(model=place))


class ModelUnavailable(DropleafError):
    """This machine lacks the weights that the documents were submitted for, or cannot load them."""


def locate_model(name: str) -> str:
    return name if is_shipped(name) else os.path.abspath(name)


def register_model(connection: Connection, name: str, version: str, location: str) -> Model:
    name, location = storable(name), storable(location)
    take_turn(connection, Turn.SUBMISSION)
    same = (models.c.name == name) & (models.c.version == version)
    row = connection.execute(
        update(models).where(same).values(location=location).returning(*_COLUMNS)
    ).first()
    if row is None:
        values = {"name": name, "version": version, "location": location, "token": secrets.token_hex(4)}
        row = connection.execute(insert(models).values(scoring=SCORING, **values).returning(*_COLUMNS)).one()
    return Model(*row)


def register_successor(connection: Connection, earlier: Model) -> Model | None:
    if (found := earlier.successor(list_models(connection).values())) is None:
        return None
    place, version = found
    return register_model(connection, earlier.name, version, locate_model(place))


def register_installed(connection: Connection) -> None:
    """Make this machine's weights the successors of any others that documents wait for."""
    counts = count_by_model(connection)
    for model in list_models(connection).values():
        if model.scoring <= SCORING and unfinished(counts.get(model.id, Counter())):
            for place, version in islice(model.versions_here(), 1):
                register_model(connection, model.name, version, locate_model(place))
    known = list_models(connection).values()
    for model in known:
        if model.is_taken_here(known):
            record_availability(connection, model.id, served=True)


def record_availability(connection: Connection, model_id: int, *, served: bool) -> None:
    """For the view dropleaf_backlog. It never waits for a lock, since workers say so again and again."""
    unlocked = select(models.c.id).filter_by(id=model_id).with_for_update(skip_locked=True, key_share=True)
    values = {"served_at" if served else "refused_at": Now()}
    connection.execute(update(models).where(models.c.id.in_(unlocked)).values(values))


def list_models(connection: Connection) -> dict[int, Model]:
    return {row.id: Model(*row) for row in connection.execute(_ALL)}
