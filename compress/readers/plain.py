"""The layout of plain text: paragraphs, wrapped or not, headings, list items, code and tables."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from ..document.layout import Block, BlockKind, Document, Span
from .decoding import decode
from .items import ReadOptions

_MIN_WRAP_WIDTH = 30
_MAX_WRAP_WIDTH = 200
_MAX_HEADING_WORDS = 14

_BULLET = r"[-*+–•◦▪■●○‣⁃·\uf0b7\uf0a7](?: \[[ xX]\])?"  # with the bullets of Word's symbol fonts
_NUMBER = r"\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})[.)]|\d{1,2}(?:\.\d{1,2})+\.|[A-Z]\)"
MARKER = re.compile(rf"(?:{_BULLET}|{_NUMBER}|#{{1,6}}|>(?: ?>)*)\s+(?=\S)|[•◦▪●](?=\w)")
_FENCE = re.compile(r"`{3,}(?=[^`]*$)|~{3,}(?=[^~]*$)")
_RULE = re.compile(r"([-=*_~])(?: *+\1){2,}+")
_COLUMN_GAP = re.compile(r"(?<![.!?\s])(?: {3,}| {0,2}\t)")
_ABBREVIATION = re.compile(r"\b(?:[A-Z][a-z]{0,3}|[a-z]\.[a-z]|vs|al)\.$")
_INLINE = re.compile(r"(?<![`\w])`[^`\n]+`(?![`\w])|!?\[[^\[\]]+\]\((?:[^()\s]|\([^()\s]*\))+\)")
_CLOSERS = "\"'”’»)]*_"
_NEVER_LAST = {"a", "an", "the", "of", "and", "or", "but", "by", "with", "from", "that", "at", "as", "than"}


class _Line(NamedTuple):
    start: int  # of `text`, which has no whitespace at either end
    end: int
    indent: int
    text: str


def read(data: bytes, options: ReadOptions) -> Document:
    return read_text(options.admit(decode(data, options)))


def read_text(text: str) -> Document:
    """The layout of any string. The text itself is untouched."""
    lines = list(_lines(text))
    blocks: list[Block] = []
    done = 0
    for first, last in _verbatim_ranges(lines):
        blocks += _prose_blocks(text, lines[done:first])
        start = lines[first].start - lines[first].indent
        blocks.append(Block(BlockKind.VERBATIM, start, start, lines[last].end))
        done = last + 1
    blocks += _prose_blocks(text, lines[done:])
    blocks = list(_nested(text, blocks))
    demote_last_heading(blocks)
    return Document(text, tuple(blocks), tuple(inline_atoms(text, blocks)))


def with_indent(text: str, block: Block, depth: int) -> Block:
    """A block of a list takes its indentation into its marker, so that a compression keeps it."""
    start = block.start
    while (depth or block.kind is BlockKind.ITEM) and start and text[start - 1] in " \t":
        start -= 1
    return replace(block, start=start, depth=depth)


def _nested(text: str, blocks: list[Block]) -> Iterator[Block]:
    """An item lies in one that is indented less, and any other block in the item whose text it is under."""
    items: list[tuple[int, int]] = []  # the columns of the marker and of the text, outermost first
    for block in blocks:
        if items or block.kind is BlockKind.ITEM:
            line = text[with_indent(text, block, 1).start : block.end].expandtabs(4)
            indent = len(line) - len(line.lstrip(" "))
            is_item = block.kind is BlockKind.ITEM
            # One space more only lines up numbers, as "iii." above " iv.".
            while items and not (indent > items[-1][0] + 1 if is_item else indent == items[-1][1]):
                items.pop()
            block = with_indent(text, block, len(items))
            if is_item:
                items.append((indent, len(text[block.start : block.body].expandtabs(4))))
        yield block


def _lines(text: str) -> Iterator[_Line]:
    offset = 0
    for raw in text.splitlines(keepends=True):
        stripped = raw.strip()
        indent = len(raw) - len(raw.lstrip())
        yield _Line(offset + indent, offset + indent + len(stripped), indent, stripped)
        offset += len(raw)


def _verbatim_ranges(lines: list[_Line]) -> Iterator[tuple[int, int]]:
    """The first and last line of each code fence, table, rule and quotation marked on every line."""
    unclosed: set[str] = set()  # remembered, to keep the search linear
    index = 0
    while index < len(lines):
        line, last = lines[index].text, None
        if (fence := _FENCE.match(line)) and fence[0][:3] not in unclosed:
            later = range(index + 1, len(lines))
            last = next((n for n in later if _closes(lines[n].text, fence[0])), None)
            if last is None:
                unclosed.add(fence[0][:3])
        elif _RULE.fullmatch(line):
            last = index
        elif shape := _row_shape(line):
            end = index + 1
            while end < len(lines) and (
                _row_shape(lines[end].text) == shape or _RULE.fullmatch(lines[end].text)
            ):
                end += 1
            last = end - 1 if end > index + 1 else None
        if last is not None:
            yield index, last
            index = last
        index += 1


def _closes(line: str, fence: str) -> bool:
    return line.startswith(fence) and not line.strip(fence[0])


def _row_shape(line: str) -> str | None:
    """What a line shares with its neighbours, if together they make a table or a quotation."""
    if line.startswith(">"):
        return "quotation" if line.strip("> ") else None
    if "|" in line and len(line) <= 5 * _MAX_WRAP_WIDTH or line.startswith(("|", "+-", "+=")):
        return "pipes"
    if ("\t" in line or "   " in line) and len(line) <= _MAX_WRAP_WIDTH:
        marker = MARKER.match(line)
        gaps = len(_COLUMN_GAP.findall(line, marker.end() if marker else 0))
        return "columns" if gaps > ends_sentence(line) else None
    return None


def _prose_blocks(text: str, lines: list[_Line]) -> Iterator[Block]:
    blanks = [-1, *(index for index, line in enumerate(lines) if not line.text), len(lines)]
    runs = [lines[before + 1 : after] for before, after in pairwise(blanks) if after > before + 1]
    # Where blank lines part wrapped paragraphs, a single newline seldom means more than a space.
    spaced = len(runs) > 1 and any(map(_wraps, runs))
    for run in runs:
        for first, end in pairwise([0, *_block_starts(run, spaced), len(run)]):
            yield _block(text, run[first], run[end - 1].end)


def _width(run: list[_Line]) -> int:
    return max((len(line.text) for line in run if " " in line.text), default=_MAX_WRAP_WIDTH)


def _wraps(run: list[_Line]) -> bool:
    """Whether some sentence plainly runs from one line to the next."""
    full = max(0.85 * _width(run), _MIN_WRAP_WIDTH)
    return any(
        not ends_sentence(above.text)
        and not MARKER.match(line.text)
        and (len(above.text) >= full or runs_on(above.text, line.text))
        for above, line in pairwise(run)
    )


def _block_starts(run: list[_Line], spaced: bool) -> Iterator[int]:
    """Which lines of a run with no blank line open a block, and are not merely wrapped."""
    if len(run) == 1:
        return
    markers = [MARKER.match(line.text) for line in run]
    width, wraps = _width(run), spaced or _wraps(run)
    may_wrap = width <= _MAX_WRAP_WIDTH and (width >= _MIN_WRAP_WIDTH or _wraps(run))
    opener = markers[0]
    for index, (above, line) in enumerate(pairwise(run), 1):
        # How full the line above would be with the next word on it.
        fill = (len(above.text) + 1 + len(line.text.split(maxsplit=1)[0])) / width if may_wrap else 0
        stops = ends_sentence(above.text)
        if opener and opener[0].startswith("#"):
            breaks = True
        elif markers[index]:
            # Wrapping can leave a dash, or the number that ends a sentence, at the start of a line.
            listed = opener or any(markers[index + 1 : index + 4]) or line.text[0] not in "-–+*>#(0123456789"
            breaks = bool(listed) or stops or above.text.endswith(":") or fill < 0.9
        elif stops and _ABBREVIATION.search(above.text[-8:]) and fill >= 0.9:
            breaks = False
        elif stops:
            hangs = bool(opener) and line.indent > above.indent
            breaks = not hangs and (
                line.indent > above.indent or not wraps or fill < (0.75 if spaced else 0.95)
            )
        elif runs_on(above.text, line.text):
            breaks = False
        elif opener:
            outdented = line.indent < above.indent
            breaks = outdented or (line.indent <= run[0].indent and not (wraps and fill >= 0.9))
        else:
            breaks = fill < (0.75 if wraps else 0.95)
        if breaks:
            opener = markers[index]
            yield index


def _block(text: str, first: _Line, end: int) -> Block:
    if marker := MARKER.match(first.text):
        kind = {"#": BlockKind.HEADING, ">": BlockKind.PARAGRAPH}.get(first.text[0], BlockKind.ITEM)
        return Block(kind, first.start, first.start + marker.end(), end)
    kind = BlockKind.HEADING if is_heading(text[first.start : end]) else BlockKind.PARAGRAPH
    return Block(kind, first.start, first.start, end)


def is_heading(text: str) -> bool:
    return (
        not ends_sentence(text)
        and not text.endswith((":", ",", ";"))
        and len(text.split(maxsplit=_MAX_HEADING_WORDS)) <= _MAX_HEADING_WORDS
    )


def demote_last_heading(blocks: list[Block]) -> None:
    """With no marker and nothing below it, it is only a sentence that lacks its stop."""
    if blocks and blocks[-1].kind is BlockKind.HEADING and blocks[-1].start == blocks[-1].body:
        blocks[-1] = replace(blocks[-1], kind=BlockKind.PARAGRAPH)


def inline_atoms(text: str, blocks: list[Block]) -> Iterator[Span]:
    """Inline code and links, as pasted from Markdown."""
    if "`" in text or "](" in text:
        for block in blocks:
            if block.kind is not BlockKind.VERBATIM:
                yield from (match.span() for match in _INLINE.finditer(text, block.body, block.end))


def ends_sentence(line: str) -> bool:
    return line.rstrip(_CLOSERS).endswith((".", "!", "?", "…"))


def runs_on(above: str, line: str) -> bool:
    # The whole first word must be in lower case, so that "eBay" can open a paragraph.
    return line.split(maxsplit=1)[0].islower() or above.rsplit(maxsplit=1)[-1] in _NEVER_LAST
