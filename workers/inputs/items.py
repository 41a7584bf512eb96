"""What an input is told, and what it delivers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dropleaf.compress.errors import DropleafError
from dropleaf.compress.readers import Record, Rejected
from dropleaf.compress.readers.records import find_field

from ..archive.entries import Content, Filing


@dataclass(frozen=True)
class Fields:
    """How a record becomes a document of a collection."""

    collection: str | None = None
    id_field: str | None = None  # None: `id`
    carry: tuple[str, ...] = ()


class Found(NamedTuple):
    filing: Filing
    content: Content
    place: str  # for messages, as in "row 7"


class Unfiled(NamedTuple):
    """A part of the input that has no key to be stored under."""

    message: str


def content_of(item: Record | Rejected) -> Content:
    return item.document if isinstance(item, Record) else item.error


def locate_field(names: Sequence[str], wanted: str, option: str) -> int:
    if (index := find_field(names, wanted)) is None:
        present = ", ".join(repr(name[:40]) for name in names[:30]) or "none"
        raise DropleafError(f"no column named {wanted!r}; the columns are {present} (choose with {option})")
    if list(names).count(names[index]) > 1:
        raise DropleafError(f"more than one column is named {wanted!r}")
    return index
