"""A text and its layout, as a reader delivers them. Spans are half-open offsets into the text."""

from dataclasses import dataclass
from enum import StrEnum

Span = tuple[int, int]


class BlockKind(StrEnum):
    PARAGRAPH = "paragraph"
    HEADING = "heading"
    ITEM = "item"
    VERBATIM = "verbatim"  # code, a table: kept byte for byte or dropped whole


@dataclass(frozen=True)
class Block:
    """No sentence crosses a block's edge. A marker ("- ", "2. ", "## ", "> ") runs from `start` to `body`.

    `depth` counts the list items that hold the block, which may be an item, a further paragraph or code. Its
    parent is the nearest earlier block of less depth. In a list, indentation is part of the marker.
    """

    kind: BlockKind
    start: int
    body: int
    end: int
    depth: int = 0


@dataclass(frozen=True)
class Document:
    """`blocks` are in order, are separated by whitespace and cover all but whitespace.

    `atoms` (inline code, a link, an emphasised phrase with its marks) lie within blocks, in order, and
    do not overlap. Each is kept byte for byte or dropped whole.
    """

    text: str
    blocks: tuple[Block, ...]
    atoms: tuple[Span, ...] = ()
