"""Stored results, read through the same views that users query."""

import csv
import json
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, TextIO

from sqlalchemy import Connection, Select, select, tuple_

from dropleaf.compress.document.budget import Budget, last_fitting
from dropleaf.compress.errors import DropleafError
from dropleaf.compress.readers.items import storable
from dropleaf.schema.database import Database
from dropleaf.schema.views import compressions, document_status, summaries

from .documents import spellings
from .status import plural

COLUMNS = ("name", "model", "words", "source_words", "log_prob", "text", "risk")
PAGE_DOCUMENTS = 200
_FORMULA_MARKS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")

Stored = dict[str, Any]


def find_text(connection: Connection, name: str, model: str | None, budget: Budget) -> tuple[str, Any]:
    """The text, and the document's row in `document_status`."""
    document = _find_document(connection, storable(name), model)
    if (stored := _stored(connection, document.name, document.model, budget)) is not None:
        return stored["text"], document
    query = select(compressions.c.words, compressions.c.text).filter_by(
        name=document.name, model=document.model
    )
    if shortest := connection.execute(query.order_by(compressions.c.words).limit(1)).first():
        raise DropleafError(
            f"nothing fits in {budget.describe()}: "
            f"the shortest stored compression has {budget.measure(*shortest)}"
        )
    why = f" ({document.reason})" if document.reason else ""
    raise DropleafError(f"{name} has no results: {document.status}{why}")


def _find_document(connection: Connection, name: str, model: str | None) -> Any:
    for spelling in spellings(name):
        found = {
            row.model: row for row in connection.execute(select(document_status).filter_by(name=spelling))
        }
        if not found:
            continue
        if model is None and len(found) == 1:
            return found.popitem()[1]
        if (model or "default") in found:
            return found[model or "default"]
        raise DropleafError(f"{name} is stored under {', '.join(sorted(found))}; choose with --model")
    raise DropleafError(f"no document is named {name}; the view document_status lists the names")


def _stored(
    connection: Connection, name: str, model: str, budget: Budget, as_csv: bool = False
) -> Stored | None:
    view = summaries if budget.is_open else compressions
    query: Select[*tuple[Any, ...]] = select(*view.c[COLUMNS]).filter_by(name=name, model=model)
    for column, limit in (("words", budget.max_words), ("chars", budget.max_chars)):
        if limit is not None:
            query = query.where(view.c[column] <= min(limit, 2**31 - 1))

    @cache
    def longest(words: int | None) -> Stored | None:
        own = query if words is None else query.where(view.c.words == words)
        row = connection.execute(own.order_by(view.c.words.desc()).limit(1)).mappings().first()
        return None if row is None else dict(row)

    def fits(words: int | None) -> bool:
        """The apostrophe that guards a cell counts too."""
        row = longest(words)
        return row is not None and budget.admits(str(_as_cell(row["text"])) if as_csv else row["text"])

    if fits(None) or longest(None) is None:
        return longest(None)
    lengths = connection.scalars(query.with_only_columns(view.c.words).order_by(view.c.words)).all()
    words = last_fitting(lengths, fits)
    return None if words is None else longest(words)


def write_results(
    database: Database, stream: TextIO, file_format: str, model: str | None, budget: Budget
) -> None:
    """In order of name. Each page is a short transaction, however slowly the output is read."""
    left_out, example = 0, ""

    def rows() -> Iterator[Stored]:
        nonlocal left_out, example
        after = ("", "")
        while page := database.read(_page, after, model, budget, file_format == "csv"):
            for after, stored in page.items():
                if stored is None:
                    left_out, example = left_out + 1, example or after[0]
                else:
                    yield stored

    (_write_csv if file_format == "csv" else _write_jsonl)(rows(), stream)
    if left_out:
        raise DropleafError(
            f"left out {plural(left_out, 'document')} with nothing in {budget.describe()}, such as {example}"
        )


def _page(
    connection: Connection, after: tuple[str, str], model: str | None, budget: Budget, as_csv: bool
) -> dict[tuple[str, str], Stored | None]:
    key = summaries.c["name", "model"]
    query = select(*summaries.c[COLUMNS]).where(tuple_(*key) > after).order_by(*key).limit(PAGE_DOCUMENTS)
    rows = connection.execute(query if model is None else query.filter_by(model=storable(model))).all()
    return {
        (row.name, row.model): (
            row._asdict() if budget.is_open else _stored(connection, row.name, row.model, budget, as_csv)
        )
        for row in rows
    }


def _write_jsonl(rows: Iterable[Stored], stream: TextIO) -> None:
    for row in rows:
        line = json.dumps(row, ensure_ascii=False)
        for mark in "\x85\u2028\u2029":  # some readers end a line at these
            line = line.replace(mark, f"\\u{ord(mark):04x}")
        stream.write(line + "\n")


def _write_csv(rows: Iterable[Stored], stream: TextIO) -> None:
    writer = csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC)
    stream.write(",".join(COLUMNS) + writer.dialect.lineterminator)
    writer.writerows([_as_cell(row[column]) for column in COLUMNS] for row in rows)


def _as_cell(value: object) -> object:
    """An apostrophe tells a spreadsheet that what follows is text and no formula."""
    if isinstance(value, str) and (
        value.lstrip().startswith(_FORMULA_MARKS) or value.startswith(("\t", "\r"))
    ):
        return f"'{value}"
    return value
