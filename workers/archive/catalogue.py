"""The models that documents were submitted for, and whether this machine has them."""

import os
import secrets
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import Connection, insert, select, update

from dropleaf.compress.errors import DropleafError
from dropleaf.compress.options import Options
from dropleaf.compress.readers.items import storable
from dropleaf.compress.stages import model_version
from dropleaf.schema.sql import Turn, take_turn
from dropleaf.schema.tables import models

_SHIPPED = ("default", "classic")


@dataclass(frozen=True)
class Model:
    id: int
    name: str
    version: str
    location: str
    token: str

    def locate(self) -> str:
        """What `--model` would be for this very version here: where it was submitted from, or as typed."""
        found = "no such model"
        for place in dict.fromkeys((self.location, self.name)):
            with suppress(DropleafError, OSError):
                if (found := model_version(Options(model=place))) == self.version:
                    return place
        raise ModelUnavailable(
            f"documents wait for model {self.name} at version {self.version}, and this worker has {found}; "
            "it takes none of them. Restart it with that version, or submit them again with this one"
        )


class ModelUnavailable(DropleafError):
    """This machine lacks the weights that the documents were submitted for, or cannot load them."""


def locate_model(name: str) -> str:
    return name if name in _SHIPPED else os.path.abspath(name)


def register_model(connection: Connection, name: str, version: str, location: str) -> Model:
    name, location = storable(name), storable(location)
    take_turn(connection, Turn.SUBMISSION)
    same = (models.c.name == name) & (models.c.version == version)
    row = connection.execute(update(models).where(same).values(location=location).returning(models)).first()
    if row is None:
        values = {"name": name, "version": version, "location": location, "token": secrets.token_hex(4)}
        row = connection.execute(insert(models).values(values).returning(models)).one()
    return Model(**row._asdict())


def list_models(connection: Connection) -> dict[int, Model]:
    return {row.id: Model(*row) for row in connection.execute(select(models).order_by(models.c.id))}
