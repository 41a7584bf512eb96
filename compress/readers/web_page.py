"""HTML: the article, without navigation, scripts or comments."""

import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, count
from typing import Any

import lxml.html
from lxml import etree

from ..document.layout import BlockKind, Document
from ..errors import DropleafError
from .assembly import Part, assemble, prose, spell, table
from .decoding import decode
from .items import ReadOptions, storable

with warnings.catch_warnings(action="ignore"):  # about proxies, for downloads that we never make
    import trafilatura

Element = Any  # lxml carries no types

_NOT_ARTICLE_TAGS = (
    *("aside", "button", "del", "dialog", "footer", "iframe", "nav", "noscript", "script", "select"),
    *("style", "svg", "template", "title"),
)
# No path uses "|": libxml2 takes quadratic time over a union.
_NOT_ARTICLE_PATHS = (
    "//*[@hidden or @role='navigation' or @role='banner' or @role='doc-backlink']",
    "/html/body/header[not(.//h1)]",
    "//sup[parent::a[@href] or .//a[@href]]",  # a footnote's mark
    "//a[@href][.='¶' or .='#' or .='§']",
)
_MOSTLY_LINK = "//li[3 * string-length(normalize-space(.//a[@href])) > 2 * string-length(normalize-space())]"
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6", "dt", "summary"}
_SECTIONS = ("body", "main", "article", "section", "div", "form", "center", "table", "tbody", "tr", "td")
_BLOCKS = {
    *("address", "article", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl"),
    *(
        "figcaption",
        "figure",
        "form",
        "head",
        "header",
        "hr",
        "li",
        "main",
        "ol",
        "p",
        "pre",
        "section",
        "table",
    ),
    *("td", "th", "tr", "ul", *_HEADINGS),
}
_LINE_BREAK = "\u2028"
_NOT_LETTERS = re.compile(r"[\W_]+")
_TELLING_LETTERS = 40  # a stretch this long is not in the article by chance
_MIN_ARTICLE_LETTERS = 200  # below this, trafilatura only guesses
_MAX_CELL_WORDS = 60


def read(data: bytes, options: ReadOptions) -> Document:
    page = _parse(storable(decode(data, options)))
    if page is None:
        return Document("", ())
    whole = assemble(_parts(page), options)  # refuses an overlong page before the slow search for its article
    if article := _article(page):
        return assemble(article, options)
    marked = page.xpath("//article") or page.xpath("//main")
    return assemble(_parts(marked[0]), options) if len(marked) == 1 else whole


def _article(page: Element) -> list[Part]:
    """Trafilatura says which paragraphs are the article. The structure is the page's own, because
    trafilatura's copy can lack headings and lists, and turn code into prose."""
    # Trafilatura's time grows with the square of a run of spaces.
    source = re.sub(r"\s{100,}", "\n", etree.tostring(page, method="html", encoding="unicode"))
    copy = lxml.html.document_fromstring(source)
    extracted = trafilatura.extract(copy, include_comments=False) or ""
    lines, letters = set(map(_letters, extracted.splitlines())), _letters(extracted)
    links = _texts(page.xpath("//a[@href]")) | _texts(page.xpath(_MOSTLY_LINK))
    headings, titles = _texts(page.iter(*_HEADINGS)), _texts(page.iter("h1"))

    def is_extracted(key: str) -> bool:
        ends = key[:_TELLING_LETTERS], key[-_TELLING_LETTERS:]
        return key in lines or (len(key) >= _TELLING_LETTERS and any(end in letters for end in ends))

    parts = list(_parts(page))
    keys = [_letters(part.text) for part in parts]
    doubtful = links | headings
    sure = [key for key in keys if len(key) >= _TELLING_LETTERS and key not in doubtful and is_extracted(key)]
    if not sure or len(letters) < _MIN_ARTICLE_LETTERS:
        return []
    kept: list[Part] = []
    belongs = False
    for part in reversed([part for part in _parts(_holder(page, sure)) if part.text.strip()]):
        if (key := _letters(part.text)) in headings:  # a heading goes with what is below it
            belongs = belongs or key in titles
        elif part.kind in (BlockKind.ITEM, BlockKind.VERBATIM):
            belongs = key not in links or is_extracted(key)
        else:
            belongs = key not in links and is_extracted(key)
        if belongs:
            kept.append(part)
    above = [part for part, key in zip(parts, keys[: keys.index(sure[0])], strict=False) if key in titles]
    return [part for part in above[-1:] if part not in kept] + kept[::-1]


def _holder(element: Element, keys: list[str]) -> Element:
    """The innermost section that holds these stretches of letters."""
    for child in element.iterchildren(*_SECTIONS):
        letters = _letters(child.text_content())
        if len(letters) >= sum(map(len, keys)) and keys[0] in letters and keys[-1] in letters:
            return _holder(child, keys)
    return element


def _texts(elements: Iterable[Element]) -> set[str]:
    return {_letters(element.text_content()) for element in elements} - {""}


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text)


def _parse(source: str) -> Element:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    page = etree.fromstring(re.sub(r"[\x01-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", source).encode(), parser)
    if fatal := parser.error_log.filter_from_fatals():
        raise DropleafError(f"the HTML cannot be read to its end: {fatal[0].message.split(',')[0].strip()}")
    if page is not None:
        etree.strip_elements(page, *_NOT_ARTICLE_TAGS, with_tail=False)
        for element in chain.from_iterable(map(page.xpath, _NOT_ARTICLE_PATHS)):
            if element.getparent() is not None:
                element.drop_tree()
        for power in page.xpath("//sup[number(.) = number(.)]"):  # so that 10⁶ does not become 106
            power.text = f"^{power.text or ''}"
        for quote in page.iter("q"):
            quote.text, quote.tail = f"“{quote.text or ''}", f"”{quote.tail or ''}"
    return page


def _parts(block: Element) -> Iterator[Part]:
    if block.tag in ("pre", "code"):
        yield Part(BlockKind.VERBATIM, _text_of(block).replace(_LINE_BREAK, "\n"))
    elif block.tag == "table" and _holds_data(block):
        yield from (prose(BlockKind.HEADING, _text_of(caption)) for caption in block.iter("caption"))
        yield table([_text_of(cell) for cell in row.iter("td", "th")] for row in block.iter("tr"))
    elif block.tag in _HEADINGS:
        yield prose(BlockKind.HEADING, _text_of(block))
    elif block.tag in ("ul", "ol"):
        start = block.get("start", "")
        numbers = count(int(start) if start.isdecimal() and len(start) < 10 else 1)
        for item in block:
            parts = [part for part in _parts(item) if part.text]
            if parts and item.tag == "li":
                marker = f"{spell(next(numbers), block.get('type', '1'))}. " if block.tag == "ol" else "- "
                if parts[0].kind is not BlockKind.VERBATIM and not parts[0].marker:
                    parts[0] = replace(parts[0], kind=BlockKind.ITEM, marker=marker)
            yield from parts
    else:
        yield from _flow(block)


def _flow(block: Element) -> Iterator[Part]:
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
            yield from _parts(element)
            text, code = [], []
            walk.skip_subtree()
        else:
            text.append(_LINE_BREAK if element.tag == "br" else element.text or "")
            if element.tag == "code":
                code.append(_text_of(element))
    yield from _paragraphs("".join(text), code)


def _paragraphs(text: str, code: list[str]) -> Iterator[Part]:
    # A line break before a lower-case letter only wraps a sentence.
    for line in re.split(rf"{_LINE_BREAK}(?!\s*+[a-z])", text):
        yield prose(BlockKind.PARAGRAPH, line, atoms=code)


def _holds_data(element: Element) -> bool:
    """False for a table that only lays out the page."""
    cells = list(element.iter("td", "th"))
    return (
        len(cells) > 1
        and next(element.iterdescendants("table", "h1", "h2"), None) is None
        and all(len(_text_of(cell).split()) <= _MAX_CELL_WORDS for cell in cells)
    )


def _text_of(element: Element) -> str:
    pieces = []
    for event, inner in etree.iterwalk(element, events=("start", "end")):
        if inner is element:
            pieces.append(inner.text or "" if event == "start" else "")
        elif event == "start":
            pieces += _LINE_BREAK * (inner.tag == "br"), inner.text or ""
        else:
            pieces += _LINE_BREAK * (inner.tag in _BLOCKS), inner.tail or ""
    return "".join(pieces)
