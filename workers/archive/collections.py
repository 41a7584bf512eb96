"""Collections: their names, and how each was last submitted."""

from sqlalchemy import Connection, delete, insert, select

from dropleaf.compress.errors import UsageError
from dropleaf.compress.options import Options
from dropleaf.compress.stages import model_version
from dropleaf.schema.sql import Turn, take_turn
from dropleaf.schema.tables import collections

from .catalogue import Model, list_models, register_model, register_successor
from .recipe import Recipe

MAX_NAME_LENGTH = 200


def check_collection(name: str) -> str:
    """With a # in it, two collections could give two documents one name."""
    if not (name.strip() and name.isprintable() and len(name) <= MAX_NAME_LENGTH) or "#" in name:
        raise UsageError(
            f"a collection's name has 1 to {MAX_NAME_LENGTH} printable characters and no #, "
            f"unlike {name[:MAX_NAME_LENGTH]!r}"
        )
    return name


def remember_recipe(connection: Connection, name: str, model: Model, options: str) -> None:
    take_turn(connection, Turn.SUBMISSION)
    connection.execute(delete(collections).filter_by(name=name, model=model.name))
    connection.execute(
        insert(collections).values(name=name, model=model.name, model_id=model.id, options=options)
    )


def recipes_of(connection: Connection, name: str | None) -> list[tuple[Model, str]]:
    """Each model that the collection is kept under, with its options. A new collection gets the defaults."""
    known = connection.execute(select(*collections.c["model_id", "options"]).filter_by(name=name)).all()
    if known:
        models = list_models(connection)
        return [(register_successor(connection, models[key]) or models[key], dump) for key, dump in known]
    options = Options()
    model = register_model(connection, options.model, model_version(options), options.model)
    if name is not None:
        remember_recipe(connection, name, model, Recipe(options).dump())
    return [(model, Recipe(options).dump())]
