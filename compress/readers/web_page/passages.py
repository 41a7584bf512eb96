"""A page's headings, paragraphs, items, tables and code, each with the element that it came from."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from lxml import etree

from ...document.layout import BlockKind
from ..assembly import Part, prose, prose_parts, spell, table
from ..plain import ends_sentence
from ..scripts import flatten
from .markup import Element

HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6", "dt", "summary"}
_BLOCKS = {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl"),
    *("fieldset", "figcaption", "figure", "footer", "form", "head", "header", "hr", "li", "main", "nav"),
    *("ol", "p", "pre", "section", "table", "td", "th", "tr", "ul", *HEADINGS),
}
_LINE_BREAK = "\u2028"
_MAX_CELL_WORDS = 60
_MIN_PROSE_WORDS = 4
_MIN_PREFORMATTED_WORDS = 30  # fewer, and it is likely a program's message
_PLAIN_WORD = re.compile(r"[(\"“‘'£$€]*(?:[^\W\d_]+(?:['’-]\w+)*|\d[\d,.%]*)[)\"”’'.,;:!?]*")


class Passage(NamedTuple):
    part: Part
    element: Element

    @property
    def is_prose(self) -> bool:
        text = self.part.text
        return (
            self.part.kind in (BlockKind.PARAGRAPH, BlockKind.ITEM)
            and (ends_sentence(text) or text.endswith(":"))
            and text.count(" ") + 1 >= _MIN_PROSE_WORDS
        )


def passages(root: Element) -> Iterator[Passage]:
    """One walk, with recursion only for lists: unclosed tags can nest a page a thousand deep."""
    holders = [root]
    text: list[str] = []
    code: list[str] = []

    def flush() -> Iterator[Passage]:
        # A line break before a lower-case letter only wraps a sentence.
        for line in re.split(rf"{_LINE_BREAK}(?!\s*+[a-z])", "".join(text)):
            if line.strip():
                yield Passage(prose(BlockKind.PARAGRAPH, flatten(line), atoms=code), holders[-1])
        text.clear()
        code.clear()

    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if event == "end":
            if element is holders[-1]:
                yield from flush()
                holders.pop()
            text.append(element.tail or "")
            continue
        if element.tag in _BLOCKS or (element.tag == "code" and "\n" in _text_of(element).strip()):
            yield from flush()
            if element is not root:
                holders.append(element)
            if (whole := _read_whole(element)) is not None:
                yield from (passage for passage in whole if passage.part.text.strip())
                walk.skip_subtree()
                continue
        text.append(_LINE_BREAK if element.tag == "br" else element.text or "")
        if element.tag == "code":
            code.append(_text_of(element))


def _read_whole(block: Element) -> list[Passage] | None:
    """None for a block that only holds running text and other blocks."""
    if block.tag in ("ul", "ol"):
        return list(_items(block))
    if block.tag in ("pre", "code"):
        text = _text_of(block).replace(_LINE_BREAK, "\n")
        parts = (
            list(prose_parts(text))
            if _is_preformatted_prose(block, text)
            else [Part(BlockKind.VERBATIM, text)]
        )
    elif block.tag == "table" and _holds_data(block):
        parts = [prose(BlockKind.HEADING, _text_of(caption)) for caption in block.iter("caption")]
        parts.append(table([_text_of(cell) for cell in row.iter("td", "th")] for row in block.iter("tr")))
    elif block.tag in HEADINGS:
        parts = [prose(BlockKind.HEADING, _text_of(block))]
    else:
        return None
    return [Passage(part, block) for part in parts]


def _items(block: Element) -> Iterator[Passage]:
    start = block.get("start", "")
    numbers = count(int(start) if start.isdecimal() and len(start) < 10 else 1)
    for item in block:
        for index, (part, element) in enumerate(passages(item)):
            if index == 0 and item.tag == "li":
                marker = f"{spell(next(numbers), block.get('type', '1'))}. " if block.tag == "ol" else "- "
                if part.kind is not BlockKind.VERBATIM:
                    yield Passage(replace(part, kind=BlockKind.ITEM, marker=part.marker or marker), element)
                    continue
            yield Passage(replace(part, depth=part.depth + 1), element)


def _is_preformatted_prose(block: Element, text: str) -> bool:
    """As mailing lists and old notices are published."""
    if next(block.iter("code", "samp", "kbd"), None) is not None:
        return False
    words = [word for word in text.split() if any(map(str.isalnum, word))]
    return (
        len(words) >= _MIN_PREFORMATTED_WORDS
        and sum(bool(_PLAIN_WORD.fullmatch(word)) for word in words) > 0.9 * len(words)
        and 60 * sum(map(ends_sentence, words)) > len(words)
    )


def _holds_data(element: Element) -> bool:
    """False for a table that only lays out the page."""
    if next(element.iterdescendants("table", "h1", "h2"), None) is not None:
        return False
    cells = list(element.iter("td", "th"))
    return len(cells) > 1 and all(len(_text_of(cell).split()) <= _MAX_CELL_WORDS for cell in cells)


def _text_of(element: Element) -> str:
    pieces = []
    for event, inner in etree.iterwalk(element, events=("start", "end")):
        if inner is element:
            pieces.append(inner.text or "" if event == "start" else "")
        elif event == "start":
            pieces += _LINE_BREAK * (inner.tag == "br"), inner.text or ""
        else:
            pieces += _LINE_BREAK * (inner.tag in _BLOCKS), inner.tail or ""
    return flatten("".join(pieces))
