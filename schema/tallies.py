"""Document counts, read in the same time however many documents there are."""

from collections import Counter
from collections.abc import Iterable

from sqlalchemy import Connection, delete, func, insert, select

from .tables import Status, tallies

_ROWS_WORTH_FOLDING = 100

_TOTALS = select(tallies.c.model_id, tallies.c.status, func.sum(tallies.c.documents)).group_by(
    tallies.c.model_id, tallies.c.status
)


def count_by_model(connection: Connection) -> dict[int, Counter[Status]]:
    counts: dict[int, Counter[Status]] = {}
    for model_id, status, documents in connection.execute(_TOTALS):
        counts.setdefault(model_id, Counter())[Status(status)] = documents
    return counts


def total(counts: Iterable[Counter[Status]]) -> Counter[Status]:
    return sum(counts, Counter())


def unfinished(counts: Counter[Status]) -> int:
    return counts[Status.QUEUED] + counts[Status.RUNNING]


def fold(connection: Connection) -> None:
    """Replace the rows that have piled up by their sums."""
    if connection.execute(select(func.count()).select_from(tallies)).scalar_one() < _ROWS_WORTH_FOLDING:
        return
    unlocked = tallies.c.id.in_(select(tallies.c.id).with_for_update(skip_locked=True))
    removal = delete(tallies).where(unlocked).returning(*tallies.c["model_id", "status", "documents"])
    sums: Counter[tuple[int, str]] = Counter()
    for model_id, status, documents in connection.execute(removal):
        sums[model_id, status] += documents
    rows = [{"model_id": key[0], "status": key[1], "documents": n} for key, n in sums.items() if n]
    if rows:
        connection.execute(insert(tallies), rows)
