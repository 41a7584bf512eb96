"""A document's source and options, to and from their columns."""

import json
import re
from dataclasses import dataclass
from fractions import Fraction

from dropleaf.compress.document.layout import Block, BlockKind, Document
from dropleaf.compress.errors import UsageError
from dropleaf.compress.options import Options
from dropleaf.compress.readers.notes import notes_of, with_notes

_LENGTH = re.compile(r"[0-9]{1,9}|[0-9]{1,3}(\.[0-9]{1,9})?%")


@dataclass(frozen=True)
class Recipe:
    options: Options
    lengths: tuple[str, ...] = ()  # such as "50" and "10%"; none: store them all

    def budgets(self, source_words: int) -> list[int]:
        return [
            max(1, Fraction(length[:-1]) * source_words // 100) if length.endswith("%") else int(length)
            for length in self.lengths
        ]

    def dump(self) -> str:
        """Without the model, which has a column of its own."""
        options = self.options
        chosen = {
            "unit": options.unit,
            "keep": options.keep,
            "focus": options.focus,
            "lengths": self.lengths,
            "max_risk": options.max_risk,
            "gaps": options.gaps,
        }
        # Fingerprints cover this text, so an option that is not given must leave no trace in it.
        given = {name: value for name, value in chosen.items() if value or value == 0}
        return json.dumps(given, separators=(",", ":"))

    @classmethod
    def load(cls, dumped: str, model: str) -> "Recipe":
        chosen = json.loads(dumped)
        options = Options(
            model,
            chosen.get("unit"),
            tuple(chosen.get("keep", ())),
            chosen.get("focus"),
            chosen.get("max_risk"),
            chosen.get("gaps"),
        )
        return cls(options, tuple(chosen.get("lengths", ())))


def parse_lengths(text: str | None) -> tuple[str, ...]:
    if text is None:
        return ()
    lengths = {length.strip() for length in text.split(",")}
    for length in lengths:
        most = 100 if length.endswith("%") else 10**9
        if not (_LENGTH.fullmatch(length) and 0 < float(length.rstrip("%")) <= most):
            raise UsageError(f"--lengths takes word counts and percentages, as in 50,100,10%; not {length!r}")
    return tuple(sorted(lengths))


def dump_layout(document: Document) -> str:
    # A depth of 0 is left out, so that a flat layout is stored as 0.1 stored it.
    blocks = [(b.kind, b.start, b.body, b.end, b.depth)[: 5 if b.depth else 4] for b in document.blocks]
    return json.dumps([blocks, document.atoms, *notes_of(document)], separators=(",", ":"))


def load_document(text: str, layout: str) -> Document:
    blocks, atoms, *notes = json.loads(layout)
    document = Document(
        text,
        tuple(Block(BlockKind(kind), *numbers) for kind, *numbers in blocks),
        tuple((start, end) for start, end in atoms),
    )
    return with_notes(document, notes)
