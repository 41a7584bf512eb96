"""What the parsers know of a document."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np

from ..document.layout import Document, Span
from ..document.marks import Marks, read_marks
from ..document.tokens import Tokens
from ..numeric.arrays import Floats, Ints, Singles, pack, sigmoid, unpack
from ..options import Unit
from .discourse.segmenter import Segments
from .discourse.tree import DiscourseNode, DiscourseTree
from .encoder.layout import SIGNALS
from .syntax.parser import Syntax


@dataclass(frozen=True)
class Annotations:
    """The encoder's word on each token."""

    tags: Ints
    entities: Ints
    signals: Singles
    salience: Singles  # [token, probe]

    def signal(self, name: str) -> Singles:
        return self.signals[:, SIGNALS.index(name)]

    @cached_property
    def chances(self) -> Floats:
        return sigmoid(self.signals)

    def chance(self, name: str) -> Floats:
        return self.chances[:, SIGNALS.index(name)]


@dataclass(frozen=True)
class Discourse:
    """The first stage's result."""

    tokens: Tokens
    annotations: Annotations
    segments: Segments
    tree: DiscourseTree
    notes: dict[str, Any] = field(default_factory=dict)  # the arrays that a model leaves for its decoding

    @cached_property
    def marks(self) -> Marks:
        return read_marks(self.tokens)

    @cached_property
    def nodes(self) -> list[DiscourseNode]:
        return self.tree.nodes(self.segments.opens_sentence)

    def to_bytes(self) -> bytes:
        records = (self.tokens, self.annotations, self.segments, self.tree)
        values = {part.name: getattr(record, part.name) for record in records for part in fields(record)}
        return pack({**values, **self.notes})

    @staticmethod
    def from_bytes(data: bytes) -> "Discourse":
        values = unpack(data)
        kinds = (Tokens, Annotations, Segments, DiscourseTree)
        tokens, annotations, segments, tree = (
            kind(*(values.pop(part.name) for part in fields(kind))) for kind in kinds
        )
        return Discourse(tokens, annotations, segments, tree, values)  # type: ignore[arg-type]

    def unit_bounds(self, unit: Unit) -> Ints:
        return self.segments.edu_bounds if unit == "edu" else self.segments.sentence_bounds


@dataclass(frozen=True)
class OutlineNode:
    parent: int
    span: Span
    nucleus: bool
    relation: str
    is_edu: bool


@dataclass(frozen=True)
class Analysis:
    document: Document
    discourse: Discourse
    syntax: Syntax
    unit: Unit
    labels: dict[str, list[str]]  # the names behind tag, entity, span and function numbers

    @property
    def tokens(self) -> Tokens:
        return self.discourse.tokens

    @property
    def sentence_bounds(self) -> Ints:
        return self.discourse.segments.sentence_bounds

    @property
    def marks(self) -> Marks:
        return self.discourse.marks

    @property
    def discourse_nodes(self) -> list[DiscourseNode]:
        return self.discourse.nodes

    def names(self, kind: str, numbers: Ints) -> list[str]:
        names: list[str] = np.array(self.labels[kind], object)[numbers].tolist()
        return names

    def outline(self) -> list[OutlineNode]:
        """The discourse tree in pre-order, over character offsets."""
        bounds = self.discourse.segments.edu_bounds
        starts, ends = self.tokens.starts[bounds[:-1]].tolist(), self.tokens.ends[bounds[1:] - 1].tolist()
        return [
            OutlineNode(
                node.parent,
                (starts[node.start], ends[node.end - 1]),
                node.nucleus,
                node.relation,
                node.end - node.start == 1,
            )
            for node in self.discourse.tree.nodes()
        ]
