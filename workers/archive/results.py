"""Stores every length of a document in a size that grows with its text, not with the square of it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, repeat

import numpy as np
from sqlalchemy import Connection, Table, bindparam, delete, select, update

from dropleaf.compress.document.result import GAPS, Compressions
from dropleaf.schema.sql import bulk_insert, integer_list
from dropleaf.schema.tables import lengths, pieces, results

_STORED = select(results.c.document_id).where(results.c.document_id.in_(bindparam("ids", expanding=True)))


@dataclass(frozen=True)
class ResultRows:
    """One document's rows, made before the transaction so that it holds its locks briefly."""

    summary: tuple[object, ...]
    lengths: list[tuple[int, int, float, float | None, int]]
    pieces: list[tuple[object, ...]]


def result_rows(document_id: int, found: Compressions, model_version: str, *, sqlite: bool) -> ResultRows:
    summary = replace(found, explain=None).summary()  # its cuts are not stored
    notes = "\n".join(found.notes) or None
    risks = repeat(None) if found.risks is None else found.risks.tolist()
    return ResultRows(
        (
            document_id,
            model_version,
            found.source_words,
            summary.words,
            summary.log_prob,
            notes,
            summary.text,
            summary.risk,
            False,
        ),
        list(
            zip(
                repeat(document_id),
                found.lengths.tolist(),
                found.log_probs.tolist(),
                risks,
                found.chars.tolist(),
            )
        ),
        list(_pieces(document_id, found, sqlite)),
    )


def _pieces(document_id: int, found: Compressions, sqlite: bool) -> Iterator[tuple[object, ...]]:
    """A row for all the runs that put the same words in the same place."""
    runs = found.runs
    runs = runs[np.lexsort((runs["shortest"], runs["gap"], runs["variant"], runs["position"]))]
    keys = np.stack((runs["position"], runs["variant"], runs["gap"]))
    starts = np.flatnonzero(np.diff(keys, prepend=-1).any(axis=0))
    edges = np.stack((runs["shortest"], runs["longest"] + 1), axis=1).ravel().tolist()
    bounds = [*(2 * starts).tolist(), len(edges)]
    for ordinal, (_, variant, gap) in enumerate(keys[:, starts].T.tolist()):
        first, last = bounds[ordinal], bounds[ordinal + 1] - 1
        switches = integer_list(edges[first + 1 : last], sqlite=sqlite) if last > first + 1 else None
        text = GAPS[gap] + found.variants[variant].text
        yield document_id, ordinal, edges[first], edges[last] - 1, switches, text


def store_results(connection: Connection, by_document: Mapping[int, ResultRows]) -> None:
    """An earlier summary is changed in place, so that a user's foreign key to its row still holds."""
    stored, earlier = by_document.values(), having_results(connection, by_document)
    _delete_from(connection, (pieces, lengths), earlier)
    for key in earlier:
        values = dict(zip(results.columns.keys()[1:], by_document[key].summary[1:], strict=True))
        connection.execute(update(results).where(results.c.document_id == key), values)
    bulk_insert(
        connection, results, (rows.summary for key, rows in by_document.items() if key not in earlier)
    )
    bulk_insert(connection, lengths, chain.from_iterable(rows.lengths for rows in stored))
    bulk_insert(connection, pieces, chain.from_iterable(rows.pieces for rows in stored))


def having_results(connection: Connection, document_ids: Collection[int]) -> set[int]:
    return set(connection.scalars(_STORED, {"ids": list(document_ids)})) if document_ids else set()


def delete_results(connection: Connection, document_ids: Collection[int]) -> None:
    _delete_from(connection, (pieces, lengths, results), having_results(connection, document_ids))


def _delete_from(connection: Connection, tables: Sequence[Table], document_ids: set[int]) -> None:
    """One document at a time: given a list, PostgreSQL may choose to scan these large tables."""
    for table in tables if document_ids else ():
        one = delete(table).where(table.c.document_id == bindparam("document"))
        connection.execute(one, [{"document": key} for key in document_ids])
