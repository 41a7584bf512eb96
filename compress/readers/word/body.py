"""The paragraphs and tables of a Word document."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ...document.layout import BlockKind
from ..assembly import STRUCK_NOTE, Part, prose, table
from ..equations import is_office_math, office_math
from ..scripts import LEVEL, LOWERED, RAISED, flatten
from ..symbol_fonts import UNKNOWN, UNKNOWN_NOTE, as_drawn, is_private
from .numbering import Numbering
from .package import Element, Package, W, value
from .styles import Styles

_ALTERNATIVE = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
_LEFT_OUT = {W + tag for tag in ("moveFrom", "drawing", "pict", "pPr", "rPr", "rt", "sdtPr")}
_CHARACTERS = {f"{W}tab": " ", f"{W}ptab": " ", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
_EMBEDDED_NOTE = "embedded objects, such as equations from Equation Editor or MathType, were left out"
_NOTED = {f"{W}del": STRUCK_NOTE, f"{W}object": _EMBEDDED_NOTE, f"{W}altChunk": _EMBEDDED_NOTE}


class Body:
    def __init__(self, package: Package) -> None:
        self.notes: set[str] = set()
        self._styles = Styles(package.styles)
        self._numbering = Numbering(package.numbering)

    def parts(self, parent: Element) -> Iterator[Part]:
        carried = ""
        for element in parent:
            if element.tag == f"{W}p":
                text = carried + self._text(element, ())
                if self._lacks_its_mark(element):
                    carried = text.removesuffix("\n")
                    continue
                yield from self._paragraph(element, flatten(text))
            elif self._is_left_out(element) or not len(element):
                continue
            else:
                yield prose(BlockKind.PARAGRAPH, flatten(carried))
                if element.tag == f"{W}tbl" and len(list(element.iter(f"{W}tc"))) > 1:
                    yield self._table(element)
                else:  # content controls, and boxes made of one cell
                    yield from self.parts(element)
            carried = ""
        yield prose(BlockKind.PARAGRAPH, flatten(carried))

    def _lacks_its_mark(self, paragraph: Element) -> bool:
        """With its mark deleted or hidden, a paragraph has no number and runs on into the next."""
        settings = paragraph.find(f"{W}pPr")
        if settings is None:
            return False
        if any(settings.find(f"{W}rPr/{W}{change}") is not None for change in ("del", "moveFrom")):
            return True
        # A heading that is run in to its paragraph has a hidden mark too, and stays a heading.
        is_run_in = settings.find(f"{W}rPr/{W}specVanish") is not None
        return not is_run_in and self._styles.look(settings, (self._styles.of_paragraph(paragraph),)).hidden

    def _table(self, element: Element) -> Part:
        styles = (value(element, "tblPr", "tblStyle"),)
        return table(
            [flatten(self._text(cell, styles)) for cell in _within(row, "tc")]
            for row in _within(element, "tr")
        )

    def _paragraph(self, paragraph: Element, text: str) -> Iterator[Part]:
        styles = self._styles.lineage(self._styles.of_paragraph(paragraph))
        name = (value(styles[0], "name") if styles else value(paragraph, "pPr", "pStyle")).lower()
        marker, depth = self._numbering.next_marker([paragraph, *styles])
        if name.startswith(("heading", "title", "subtitle")):
            yield prose(BlockKind.HEADING, text, marker)
        elif re.search(r"\bcode\b|preformatted|macro", name):
            yield Part(BlockKind.VERBATIM, text)
        elif marker:
            # "List Bullet 2" is a list of its own, which only its indentation puts inside another.
            nested = re.fullmatch(r"list (?:bullet|number) ([2-5])", name)
            yield replace(
                prose(BlockKind.ITEM, text, marker), depth=depth or (int(nested[1]) - 1 if nested else 0)
            )
        elif not name.startswith("toc "):
            yield from (prose(BlockKind.PARAGRAPH, line) for line in re.split(r"\n(?! *+[a-z])", text))

    def _text(self, element: Element, styles: tuple[str, ...]) -> str:
        if self._is_left_out(element):
            return ""
        if element.tag.endswith("}r"):  # of the text, or of an equation
            return self._run(element, styles)
        if is_office_math(element):
            return office_math(element, partial(self._text, styles=styles))
        ending = ""
        if element.tag == f"{W}p":
            styles, ending = (*styles, self._styles.of_paragraph(element)), "\n"
        return "".join(self._text(child, styles) for child in element) + ending

    def _run(self, run: Element, styles: tuple[str, ...]) -> str:
        look = self._styles.look(run, styles)
        if look.hidden:
            return ""
        text = "".join(self._characters(child, look.font, styles) for child in run)
        if look.struck and text.strip():
            self.notes.add(STRUCK_NOTE)
            return ""
        return f"{RAISED if look.rise > 0 else LOWERED}{text}{LEVEL}" if look.rise and text else text

    def _characters(self, element: Element, font: str, styles: tuple[str, ...]) -> str:
        if element.tag == f"{W}sym":
            stored, font = chr(int(element.get(f"{W}char", "FFFD"), 16)), element.get(f"{W}font", font)
            text = UNKNOWN if is_private(drawn := as_drawn(stored, font)) else drawn
        elif element.tag.endswith("}t"):
            text = as_drawn(element.text or "", font)
        elif element.tag == f"{_ALTERNATIVE}AlternateContent":
            return "".join(self._characters(each, font, styles) for each in element.iterfind("{*}Fallback/*"))
        else:
            return _CHARACTERS.get(element.tag) or self._text(element, styles)
        if UNKNOWN in text:
            self.notes.add(UNKNOWN_NOTE)
        return text

    def _is_left_out(self, element: Element) -> bool:
        if note := _NOTED.get(element.tag):
            self.notes.add(note)
        if element.tag == f"{_ALTERNATIVE}Choice":  # the same content again, for newer programs
            return element.getparent().find(f"{_ALTERNATIVE}Fallback/*") is not None
        return bool(note) or element.tag in _LEFT_OUT


def _within(parent: Element, tag: str) -> Iterator[Element]:
    """Rows or cells, which a content control may wrap."""
    for child in parent:
        if child.tag == W + tag:
            yield child
        elif child.tag in (f"{W}sdt", f"{W}sdtContent", f"{W}customXml"):
            yield from _within(child, tag)
