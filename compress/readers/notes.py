"""What a user should hear about how a document was read, such as that struck text was left out."""

from collections.abc import Iterable
from dataclasses import dataclass

from ..document.layout import Document


@dataclass(frozen=True)
class _Noted(Document):
    notes: tuple[str, ...] = ()


def with_notes(document: Document, notes: Iterable[str]) -> Document:
    kept = tuple(notes)
    return _Noted(**{**vars(document), "notes": kept}) if kept else document


def notes_of(document: Document) -> tuple[str, ...]:
    return document.notes if isinstance(document, _Noted) else ()
