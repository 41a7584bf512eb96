"""Checks the options that `run` and `submit` share, and makes an intake of them."""

from dataclasses import fields
from typing import Any

import typer

from dropleaf.compress.errors import UsageError
from dropleaf.compress.options import Options
from dropleaf.compress.readers import ReadOptions

from ..archive.collections import check_collection
from ..archive.recipe import Recipe, parse_lengths
from ..inputs.files import Files
from ..inputs.intake import Intake
from ..inputs.items import Fields
from ..inputs.query import Query

QUERY_COLLECTION = "query"
_WORKER_OPTIONS = ("workers", "batch_size", "db", "broker")


def has_input(context: typer.Context) -> bool:
    return bool(context.params["paths"]) or any(
        context.params[name] is not None for name in ("source", "query")
    )


def refuse_input_options(context: typer.Context) -> None:
    """What is queued keeps the options that it was submitted with."""
    for parameter in context.command.params:
        origin = context.get_parameter_source(parameter.name or "")
        if parameter.name not in _WORKER_OPTIONS and origin is not None and origin.name == "COMMANDLINE":
            raise UsageError(f"{parameter.opts[0]} needs an input: PATH, or --from URL --query SQL")


def make_intake(context: typer.Context) -> Intake:
    given = context.params
    options = Options(
        given["model"],
        given["unit"],
        tuple(given["keep"] or ()),
        given["focus"],
        given["max_risk"],
        given["gaps"],
    )
    recipe = Recipe(options, parse_lengths(given["lengths"]))
    reading = ReadOptions(
        **{field.name: given[field.name] for field in fields(ReadOptions) if field.name in given}
    )
    if not has_input(context):
        raise UsageError("name the documents: PATH, or --from URL --query SQL")
    if given["prune"] and given["collection"] is None:
        raise UsageError("--prune needs --collection, which says what may be deleted")
    chosen = _fields(given)
    return Intake(
        _source(given, chosen, reading), reading, recipe, chosen.collection, given["priority"], given["prune"]
    )


def _fields(given: dict[str, Any]) -> Fields:
    collection = given["collection"]
    if collection is None and given["query"] is not None:
        collection = QUERY_COLLECTION
    carry = tuple(dict.fromkeys(name.strip() for names in given["carry"] or () for name in names.split(",")))
    if "" in (*carry, given["id_field"]):
        raise UsageError("--id-field and --carry take names, as in --carry section,date")
    return Fields(None if collection is None else check_collection(collection), given["id_field"], carry)


def _source(given: dict[str, Any], chosen: Fields, reading: ReadOptions) -> Files | Query:
    if given["source"] is None and given["query"] is None:
        return Files(given["paths"], chosen, reading)
    if given["paths"]:
        raise UsageError("give either paths or --from, not both; is the query in quotes?")
    if given["source"] is None or given["query"] is None:
        raise UsageError("--from and --query go together")
    return Query(given["source"], given["query"], chosen, reading)
