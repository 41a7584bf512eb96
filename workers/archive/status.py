"""How far the queue has got."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import timedelta

from sqlalchemy import Connection, func, select

from dropleaf.compress.cli.terminal import printable
from dropleaf.schema.database import Database
from dropleaf.schema.sql import Now
from dropleaf.schema.tables import Status, documents
from dropleaf.schema.tallies import count_by_model, total, unfinished

from ..progress import pacer, progress
from .inbox import count_arrivals

RATE_SECONDS = 60
RATE_DOCUMENTS = 2000  # enough to tell the rate, however fast the cluster
FAILURES_SHOWN = 20


@dataclass(frozen=True)
class Failure:
    name: str
    model: str
    reason: str

    def __str__(self) -> str:
        return one_line(f"{self.name}: {self.reason}")


@dataclass(frozen=True)
class Report:
    counts: Counter[Status]
    documents_per_second: float
    failures: list[Failure]

    @property
    def seconds_left(self) -> int | None:
        if not unfinished(self.counts):
            return 0
        return (
            round(unfinished(self.counts) / self.documents_per_second) if self.documents_per_second else None
        )

    def as_json(self) -> dict[str, object]:
        return {
            **{status.value: self.counts[status] for status in Status},
            "total": self.counts.total(),
            "documents_per_second": round(self.documents_per_second, 2),
            "seconds_left": self.seconds_left,
            "failures": [asdict(failure) for failure in self.failures],
        }

    def as_text(self) -> str:
        lines = [f"{status:<8}{self.counts[status]:>12,}" for status in Status]
        if self.seconds_left is None:
            lines += ["", "No document has finished in the last minute. Is a `dropleaf worker` running?"]
        elif unfinished(self.counts):
            left = timedelta(seconds=self.seconds_left)
            lines += ["", f"{self.documents_per_second:,.1f} documents a second, about {left} left"]
        if self.failures:
            lines += ["", "Failed:", *failure_lines(self.failures, self.counts[Status.FAILED], "  ")]
        return "\n".join(lines)


def report(connection: Connection) -> Report:
    arriving, by_model = _arriving(connection), count_by_model(connection)
    failures: list[Failure] = []
    rate = 0.0
    for model_id, counts in by_model.items():
        if counts[Status.DONE]:
            rate += _rate(connection, model_id)
        if counts[Status.FAILED]:
            failed = select(*documents.c["name", "model", "reason"]).where(
                documents.c.status == Status.FAILED, documents.c.model_id == model_id
            )
            first = failed.order_by(documents.c.changed_at, documents.c.id).limit(
                FAILURES_SHOWN - len(failures)
            )
            failures += (Failure(*row) for row in connection.execute(first))
    return Report(total(by_model.values()) + arriving, rate, failures)


def wait_until_finished(database: Database) -> None:
    pause = pacer()
    with progress() as show:
        while left := unfinished(counts := database.poll(_counts)):
            show(counts.total() - left, counts.total())
            pause()


def _counts(connection: Connection) -> Counter[Status]:
    return _arriving(connection) + total(count_by_model(connection).values())


def _arriving(connection: Connection) -> Counter[Status]:
    """Rows in the inbox count as queued. Ask first, so that one that moves meanwhile is not missed."""
    return Counter({Status.QUEUED: count_arrivals(connection)})


def _rate(connection: Connection, model_id: int) -> float:
    recent = (
        select(documents.c.changed_at)
        .where(documents.c.status == Status.DONE, documents.c.model_id == model_id)
        .where(documents.c.changed_at > Now() - RATE_SECONDS)
        .order_by(documents.c.changed_at.desc())
        .limit(RATE_DOCUMENTS)
        .subquery()
    )
    count, seconds = connection.execute(select(func.count(), Now() - func.min(recent.c.changed_at))).one()
    return count / max(float(seconds), 1.0) if count else 0.0


def failure_lines(shown: Iterable[Failure], count: int, indent: str = "") -> list[str]:
    lines = [f"{indent}{failure}" for failure in shown]
    if count > len(lines):
        lines.append(f"{indent}and {count - len(lines):,} more, which the view document_status lists")
    return lines


def one_line(text: str) -> str:
    return " ".join(printable(text).splitlines())


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
