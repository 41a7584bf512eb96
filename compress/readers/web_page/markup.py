"""Parses a page, and leaves in it what a browser would show as its text."""

import re
from collections.abc import Iterable
from itertools import chain
from typing import Any

import lxml.html
from lxml import etree

from ...errors import DropleafError
from ..assembly import STRUCK_NOTE
from ..equations import mathml
from ..items import storable
from ..scripts import LEVEL, LOWERED, RAISED
from ..symbol_fonts import as_drawn, is_symbol_font

Element = Any  # lxml carries no types

_NOT_TEXT = ("button", "iframe", "noscript", "script", "select", "style", "svg", "template", "title")
# No path uses "|": libxml2 takes quadratic time over a union.
_MARKS = (
    "//*[@role='doc-backlink' or (@aria-hidden='true' and contains(@class, 'katex'))]",
    "//sup[parent::a[@href] or .//a[@href]]",  # a footnote's
    "//a[@href][.='¶' or .='#' or .='§']",
)
_FURNITURE = (
    *(f"//{tag}" for tag in ("aside", "dialog", "footer", "nav")),
    "//*[@role='navigation' or @role='banner']",
    "/html/body/header[not(.//h1)]",
)
# A browser reads on past these end tags, and libxml2 does not.
_IGNORED = re.compile(r"[\x01-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|</(?:body|html)\s*>", re.IGNORECASE)
_HIDDEN = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)")
_STRUCK = re.compile(r"text-decoration(?:-line)?\s*:[^;]{0,80}line-through")
_SHIFTED = re.compile(r"vertical-align\s*:\s*(sup|sub)")
_FONT = re.compile(r"(?<![\w-])font-family\s*:\s*[\"']?([\w ]+)")
_CLASS_SELECTOR = re.compile(r"\s*(\w*\.[\w-]+)\s*")


def parse(source: str) -> Element:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    page = etree.fromstring(_IGNORED.sub(" ", storable(source)).encode(), parser)
    if fatal := parser.error_log.filter_from_fatals():
        raise DropleafError(f"the HTML cannot be read to its end: {fatal[0].message.split(',')[0].strip()}")
    return lxml.html.Element("html") if page is None else page


def keep_visible(page: Element) -> tuple[str, ...]:
    """Returns the notes on what went."""
    rules = _class_rules(page)
    etree.strip_elements(page, *_NOT_TEXT, with_tail=False)
    drop(page, chain.from_iterable(map(page.xpath, _MARKS)))
    struck, hidden = [], []
    for element in page.iter():
        own = element.get("style", "").lower()
        selectors = (
            f"{tag}.{name}" for name in element.get("class", "").split() for tag in ("", element.tag)
        )
        style = ";".join([own, *(rules.get(selector, "") for selector in selectors)]) if rules else own
        if element.tag in ("s", "strike", "del") or _STRUCK.search(style):
            struck.append(element)
        elif (element.get("hidden") is not None or _HIDDEN.search(own)) and not _is_shown_later(element):
            hidden.append(element)
        else:
            _spell_out(element, style)
    drop(page, hidden)
    notes = (STRUCK_NOTE,) if any(element.text_content().strip() for element in struck) else ()
    drop(page, struck)
    for equation in list(page.iter("math")):
        equation.text, equation[:] = mathml(equation), []
    return notes


def strip_furniture(page: Element) -> None:
    """Takes out what is marked as lying around the article."""
    drop(page, chain.from_iterable(map(page.xpath, _FURNITURE)))


def drop(page: Element, elements: Iterable[Element]) -> None:
    """All at once: one at a time, the text between them would be copied for each."""
    for element in list(elements):
        element.tag = "dropped"
    etree.strip_elements(page, "dropped", with_tail=False)


def _class_rules(page: Element) -> dict[str, str]:
    """The page's own rules for single classes, which is how word processors export formatting."""
    rules: dict[str, str] = {}
    for rule in "".join(page.xpath("//style/text()")).split("}"):
        selectors, _, settings = rule.rpartition("{")
        for selector in selectors.split(","):
            if simple := _CLASS_SELECTOR.fullmatch(selector):
                rules[simple[1]] = f"{settings.lower()};{rules.get(simple[1], '')}"
    return rules


def _is_shown_later(element: Element) -> bool:
    """A script reveals a page that is hidden whole, and hidden MathML stands beside a picture of itself."""
    return next(element.iter("body", "main", "article", "h1", "math"), None) is not None


def _spell_out(element: Element, style: str) -> None:
    """Writes into the text what the browser would draw by other means."""
    font = found[1].strip() if (found := _FONT.search(style)) else element.get("face", "").split(",")[0]
    if is_symbol_font(font) and not len(element):
        element.text = as_drawn(element.text or "", font)
    shift = found[1] if (found := _SHIFTED.search(style)) else element.tag
    if pair := {"sup": RAISED + LEVEL, "sub": LOWERED + LEVEL, "q": "“”"}.get(shift):
        element.text = pair[0] + (element.text or "")
        if len(element):
            element[-1].tail = (element[-1].tail or "") + pair[1]
        else:
            element.text += pair[1]
