"""Builds a document from the blocks that a reader has extracted."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from ..document.layout import Block, BlockKind, Document, Span
from .items import ReadOptions, storable
from .plain import MARKER, demote_last_heading, is_heading, read_text

STRUCK_NOTE = "text that is struck through or marked as deleted was left out"
_ROMAN = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")


@dataclass(frozen=True)
class Part:
    kind: BlockKind
    text: str
    marker: str = ""
    atoms: tuple[str, ...] = ()  # pieces of `text`, in order
    depth: int = 0  # how many list items hold it


def prose(kind: BlockKind, text: str, marker: str = "", atoms: Iterable[str] = ()) -> Part:
    text = _tidy(text)
    if kind is BlockKind.PARAGRAPH and (typed := MARKER.match(text)):  # a list made by hand
        kind, text, marker = BlockKind.ITEM, text[typed.end() :], typed[0]
    elif kind is BlockKind.PARAGRAPH and is_heading(text):  # a heading made by hand, as with bold type
        kind = BlockKind.HEADING
    return Part(kind, text, f"{marker.strip()} " if marker else "", tuple(map(_tidy, atoms)))


def prose_parts(text: str) -> Iterator[Part]:
    """The blocks of text that is laid out as plain text."""
    for block in read_text(text).blocks:
        marker, body = text[block.start : block.body], text[block.body : block.end]
        part = Part(block.kind, body) if block.kind is BlockKind.VERBATIM else prose(block.kind, body, marker)
        yield replace(part, depth=block.depth)


def table(rows: Iterable[Iterable[str]]) -> Part:
    cells = [[_tidy(cell) for cell in row] for row in rows]
    return Part(BlockKind.VERBATIM, "\n".join(f"| {' | '.join(row)} |" for row in cells if any(row)))


def spell(number: int, style: str) -> str:
    """An item's number. `style` is how the first is written: 1, a, A, i or I."""
    if style in ("a", "A") and 0 < number <= 26:
        spelled = chr(ord("a") + number - 1)
    elif style in ("i", "I") and 0 < number < 40:
        spelled = "x" * (number // 10) + _ROMAN[number % 10]
    else:
        spelled = str(number)
    return spelled.upper() if style.isupper() else spelled


def assemble(parts: Iterable[Part], options: ReadOptions) -> Document:
    """A blank line between blocks, and one newline between the items of a list, which nest by indentation."""
    pieces: list[str] = []
    blocks: list[Block] = []
    atoms: list[Span] = []
    items: list[tuple[int, int]] = []  # those open: the depth that each was given, and where its text begins
    words = 0
    for part in parts:
        if not (body := storable(part.text).rstrip().lstrip("\r\n")):
            continue
        words += len(f"{part.marker}{body}".split(maxsplit=options.max_source_words))
        gap = "" if not blocks else "\n" if part.kind is blocks[-1].kind is BlockKind.ITEM else "\n\n"
        start = (blocks[-1].end if blocks else 0) + len(gap)
        items = [item for item in items if item[0] < part.depth]
        marker = " " * (items[-1][1] if items and part.kind is not BlockKind.VERBATIM else 0) + part.marker
        offset = start + len(marker)
        blocks.append(Block(part.kind, start, offset, offset + len(body), len(items)))
        if part.kind is BlockKind.ITEM:
            items.append((part.depth, len(marker)))
        options.check_length(words, blocks[-1].end)
        pieces += gap, marker, body
        end = 0
        for atom in part.atoms:
            if atom and (found := body.find(atom, end)) >= 0:
                end = found + len(atom)
                atoms.append((offset + found, offset + end))
    demote_last_heading(blocks)
    options.check_tokens(text := "".join(pieces))
    return Document(text, tuple(blocks), tuple(atoms))


def _tidy(text: str) -> str:
    return " ".join(storable(text).split())
