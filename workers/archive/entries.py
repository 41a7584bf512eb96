"""Documents as they will be stored, whatever they were read from."""

import hashlib
from dataclasses import dataclass, replace
from typing import Any

from dropleaf.compress.document.layout import Document
from dropleaf.compress.errors import DocumentSkipped, DropleafError
from dropleaf.compress.readers import ReadOptions
from dropleaf.compress.readers.items import storable, unreadable
from dropleaf.compress.readers.plain import read_text
from dropleaf.schema.tables import Status

from .documents import storable_reason
from .recipe import dump_layout

MAX_NAME_BYTES = 2000  # PostgreSQL cannot index much more


@dataclass(frozen=True)
class Filing:
    """What a document is known by, and what is kept beside it."""

    name: str
    collection: str | None = None
    key: str | None = None
    metadata: dict[str, Any] | None = None
    priority: int | None = None  # None: 0 for a new text, and as it was for an unchanged one

    @classmethod
    def under(cls, collection: str, key: str, metadata: dict[str, Any] | None = None) -> "Filing":
        return cls(f"{collection}#{key}", collection, key, metadata)

    def fit_to_index(self) -> "Filing":
        if len(name := self.name.encode()) <= MAX_NAME_BYTES:
            return self
        ending = f"...{hashlib.sha256(name).hexdigest()[:16]}"
        key = self.key and self.key[:200] + ending
        return replace(self, name=f"{self.collection}#{key}" if key else self.name[:200] + ending, key=key)


@dataclass(frozen=True)
class Entry:
    """One that could not be read has a reason and no text."""

    filing: Filing
    status: Status
    reason: str | None = None
    text: str = ""
    layout: str | None = None  # None: plain text whose layout is still to be found
    fingerprint: bytes | None = None


Content = Document | str | DropleafError


def make_entry(filing: Filing, content: Content, options: str) -> Entry:
    """Plain text is only hashed, so that an unchanged row costs no more than that."""
    if (short := filing.fit_to_index()) is not filing:
        return Entry(short, Status.FAILED, f"the name is longer than {MAX_NAME_BYTES:,} bytes")
    if isinstance(content, DropleafError):
        status = Status.SKIPPED if isinstance(content, DocumentSkipped) else Status.FAILED
        return Entry(filing, status, storable_reason(str(content)))
    if isinstance(content, str):
        text, layout = storable(content), None
    else:
        text, layout = content.text, dump_layout(content)
    fingerprint = hashlib.sha256(f"{options}{layout}{text}".encode()).digest()[:16]
    return Entry(filing, Status.QUEUED, None, text, layout, fingerprint)


def laid_out(entry: Entry, reading: ReadOptions) -> Entry:
    if entry.status is not Status.QUEUED or entry.layout is not None:
        return entry
    try:
        reading.check_bytes(len(entry.text.encode()))
        if not (document := read_text(reading.admit(entry.text))).blocks:
            raise DocumentSkipped("empty")
    except Exception as error:  # whatever a reader raises, one document fails
        return make_entry(entry.filing, unreadable(error), "")
    return replace(entry, layout=dump_layout(document))
