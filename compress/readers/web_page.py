"""HTML: the article, without navigation, scripts or comments."""

import re
import warnings
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from itertools import count
from typing import Any

import lxml.html
from lxml import etree

from ..document import BlockKind, Document
from ..errors import DropleafError
from .assembly import Part, assemble, prose, table
from .decoding import decode
from .items import ReadOptions, storable

with warnings.catch_warnings(action="ignore"):  # about proxies, for downloads that we never make
    import trafilatura

Element = Any  # lxml carries no types

_NOT_ARTICLE = etree.XPath(
    "//script | //style | //template | //noscript | //svg | //iframe | //nav | //aside | //footer | //button"
    " | //select | //dialog | //del | //*[@hidden] | //*[@role='navigation' or @role='banner']"
    " | //body/header[not(.//h1)]"
)
# The tags of HTML, and those that trafilatura turns them into.
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6", "head", "dt", "summary"}
_LISTS, _ITEMS = {"ul", "ol", "list"}, {"li", "item"}
_ROWS, _CELLS, _BREAKS = ("tr", "row"), ("td", "th", "cell"), ("br", "lb")
_BLOCKS = {
    *("address", "article", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl"),
    *("figcaption", "figure", "form", "header", "hr", "main", "p", "pre", "quote", "section", "table"),
    *(*_HEADINGS, *_LISTS, *_ITEMS, *_ROWS, *_CELLS),
}
_LINE_BREAK = "\u2028"
_MIN_ARTICLE_CHARACTERS = 250  # below this, trafilatura gives up structure
_MAX_CELL_WORDS = 60


def read(data: bytes, options: ReadOptions) -> Document:
    page = _parse(storable(decode(data, options)))
    if page is None or (body := page.find("body")) is None:
        return Document("", ())
    # Read whole first: that refuses an overlong page before the slow search for its article.
    whole = assemble(_parts(body, {}), options)
    found = trafilatura.bare_extraction(deepcopy(page), include_comments=False)
    if not isinstance(found, trafilatura.settings.Document):
        return whole
    starts = {_key(ol): int(ol.get("start")) for ol in body.iter("ol") if _is_number(ol.get("start", ""))}
    article = assemble(_parts(found.body, starts), options)
    if len(article.text) < _MIN_ARTICLE_CHARACTERS:
        marked = body.xpath(".//article") or body.xpath(".//main")
        return assemble(_parts(marked[0], {}), options) if len(marked) == 1 else whole
    # Where there is next to nothing to cut away, the page's own structure is the truer one.
    return whole if len(article.text) > 0.98 * len(whole.text) else article


def _parse(source: str) -> Element:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    page = etree.fromstring(re.sub(r"[\x01-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", source).encode(), parser)
    if fatal := parser.error_log.filter_from_fatals():
        raise DropleafError(f"the HTML cannot be read to its end: {fatal[0].message.split(',')[0].strip()}")
    if page is not None:
        for element in _NOT_ARTICLE(page):
            if element.getparent() is not None:
                element.drop_tree()
        for power in page.xpath("//sup[number(.) = number(.)]"):  # so that 10⁶ does not become 106
            power.text = f"^{power.text or ''}"
        for quote in page.iter("q"):
            quote.text, quote.tail = f"“{quote.text or ''}", f"”{quote.tail or ''}"
    return page


def _parts(block: Element, starts: dict[str, int]) -> Iterator[Part]:
    if block.tag in ("pre", "code") or block.get("rend") == "pre":
        yield Part(BlockKind.VERBATIM, _text_of(block).replace(_LINE_BREAK, "\n"))
    elif block.tag == "table" and _holds_data(block):
        yield from (prose(BlockKind.HEADING, _text_of(caption)) for caption in block.iter("caption"))
        yield table([_text_of(cell) for cell in row.iter(*_CELLS)] for row in block.iter(*_ROWS))
    elif block.tag in _HEADINGS:
        yield prose(BlockKind.HEADING, _text_of(block))
    elif block.tag in _LISTS:
        start = block.get("start", "")
        numbers = count(int(start) if _is_number(start) else starts.get(_key(block), 1))
        for item in block:
            parts = [part for part in _parts(item, starts) if part.text]
            if parts and item.tag in _ITEMS and parts[0].kind is BlockKind.PARAGRAPH:
                marker = f"{next(numbers)}. " if "ol" in (block.tag, block.get("rend")) else "- "
                parts[0] = replace(parts[0], kind=BlockKind.ITEM, marker=marker)
            yield from parts
    else:
        yield from _flow(block, starts)


def _flow(block: Element, starts: dict[str, int]) -> Iterator[Part]:
    """The running text of `block`, as paragraphs, and the blocks that interrupt it."""
    text = [block.text or ""]
    code: list[str] = []
    walk = etree.iterwalk(block, events=("start", "end"))
    for event, element in walk:
        if element is block:
            continue
        if event == "end":
            text.append(element.tail or "")
        elif element.tag in _BLOCKS or (element.tag == "code" and "\n" in _text_of(element).strip()):
            yield from _paragraphs("".join(text), code)
            yield from _parts(element, starts)
            text, code = [], []
            walk.skip_subtree()
        else:
            text.append(_LINE_BREAK if element.tag in _BREAKS else element.text or "")
            if element.tag == "code":
                code.append(_text_of(element))
    yield from _paragraphs("".join(text), code)


def _paragraphs(text: str, code: list[str]) -> Iterator[Part]:
    # A line break before a lower-case letter only wraps a sentence.
    for line in re.split(rf"{_LINE_BREAK}(?!\s*+[a-z])", text):
        yield prose(BlockKind.PARAGRAPH, line, atoms=code)


def _holds_data(element: Element) -> bool:
    """False for a table that only lays out the page."""
    cells = list(element.iter(*_CELLS))
    return (
        len(cells) > 1
        and next(element.iterdescendants("table", "h1", "h2", "head"), None) is None
        and all(len(_text_of(cell).split()) <= _MAX_CELL_WORDS for cell in cells)
    )


def _text_of(element: Element) -> str:
    pieces = []
    for event, inner in etree.iterwalk(element, events=("start", "end")):
        if inner is element:
            pieces.append(inner.text or "" if event == "start" else "")
        elif event == "start":
            pieces += _LINE_BREAK * (inner.tag in _BREAKS), inner.text or ""
        else:
            pieces += _LINE_BREAK * (inner.tag in _BLOCKS), inner.tail or ""
    return "".join(pieces)


def _key(element: Element) -> str:
    """Recognises a list after extraction, which forgets the number that it starts at."""
    return "".join(_text_of(element).split())[:80]


def _is_number(text: str) -> bool:
    return text.isdecimal() and len(text) < 10
