"""Word's .docx: the body, with tracked changes accepted."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.exceptions import OpcError
from docx.oxml.ns import nsmap, qn
from lxml import etree

from ..document.layout import BlockKind, Document
from ..errors import DropleafError
from .assembly import Part, assemble, prose, spell, table
from .items import ReadOptions

Element = Any  # lxml carries no types

_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_LEFT_OUT = {qn(tag) for tag in ("w:del", "w:moveFrom", "w:drawing", "w:pict", "w:pPr", "w:rPr")}
_CHARACTERS = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_STYLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}


def read(data: bytes, options: ReadOptions) -> Document:
    if data.startswith(_OLE_SIGNATURE):
        raise DropleafError("the Word file is encrypted, or in the old .doc format; save it as a plain .docx")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            options.check_bytes(sum(member.file_size for member in archive.infolist()))
        document = docx.Document(io.BytesIO(data))
        return assemble(_Body(document).parts(document.element.body), options)
    except (zipfile.BadZipFile, zlib.error, OpcError, etree.LxmlError, LookupError, ValueError, RuntimeError):
        raise DropleafError("not a Word .docx file, or a damaged one") from None


class _Body:
    def __init__(self, document: Any) -> None:
        self._styles = {style.get(qn("w:styleId")): style for style in document.styles.element}
        related = (
            link for link in document.part.rels.values() if link.reltype == RELATIONSHIP_TYPE.NUMBERING
        )
        self._numbering = next((link.target_part.element for link in related), etree.Element("none"))
        self._numbers: dict[str, dict[int, int]] = {}  # the latest at each depth, for each list definition
        self._begun: set[tuple[str, int]] = set()

    def parts(self, parent: Element) -> Iterator[Part]:
        for element in parent:
            if element.tag == qn("w:p"):
                yield from self._paragraph(element)
            elif element.tag == qn("w:tbl") and len(list(element.iter(qn("w:tc")))) > 1:
                rows = element.iterchildren(qn("w:tr"))
                yield table([_text_of(cell) for cell in _find(row, "w:tc | w:sdt/*/w:tc")] for row in rows)
            elif element.tag not in _LEFT_OUT:  # content controls, and boxes made of one cell
                yield from self.parts(element)

    def _paragraph(self, paragraph: Element) -> Iterator[Part]:
        style = self._styles.get(_value(paragraph, "w:pPr/w:pStyle"), paragraph)
        name = _value(style, "w:name").lower()
        text = _text_of(paragraph)
        marker = self._marker(paragraph if _value(paragraph, "w:pPr/w:numPr/w:numId") else style)
        if name.startswith(("heading", "title", "subtitle")):
            yield prose(BlockKind.HEADING, text, marker)
        elif re.search(r"\bcode\b|preformatted|macro", name):
            yield Part(BlockKind.VERBATIM, text)
        elif marker:
            yield prose(BlockKind.ITEM, text, marker)
        elif not name.startswith("toc "):
            yield from (prose(BlockKind.PARAGRAPH, line) for line in re.split(r"\n(?! *+[a-z])", text))

    def _marker(self, owner: Element) -> str:
        """The bullet or number that Word would draw. It is not in the text."""
        list_id = _value(owner, "w:pPr/w:numPr/w:numId")
        if not list_id.isdecimal() or list_id == "0":
            return ""
        depth = int(_value(owner, "w:pPr/w:numPr/w:ilvl") or 0)
        definition = _value(self._numbering, f"w:num[@w:numId={list_id}]/w:abstractNumId")
        levels = _find(self._numbering, f"w:abstractNum[@w:abstractNumId={int(definition or -1)}]/w:lvl")
        if depth >= len(levels) or _value(levels[depth], "w:numFmt") == "bullet":
            return "- "
        # Lists that share a definition count on from each other, unless one says where it starts.
        numbers = {level: n for level, n in self._numbers.get(definition, {}).items() if level <= depth}
        override = f"w:num[@w:numId={list_id}]/w:lvlOverride[@w:ilvl={depth}]/w:startOverride"
        if (list_id, depth) not in self._begun and (restart := _value(self._numbering, override)):
            numbers[depth] = int(restart)
        else:
            numbers[depth] = numbers[depth] + 1 if depth in numbers else _start(levels[depth])
        self._begun.add((list_id, depth))
        self._numbers[definition] = numbers

        def number(placeholder: re.Match[str]) -> str:
            level = min(int(placeholder[1]) - 1, depth)
            style = _STYLES.get(_value(levels[level], "w:numFmt"), "1")
            return spell(numbers.get(level, _start(levels[level])), style)

        marker = re.sub(r"%([1-9])", number, _value(levels[depth], "w:lvlText")).strip()
        return f"{marker} " if marker else ""


def _start(level: Element) -> int:
    return int(_value(level, "w:start") or 1)


def _text_of(element: Element) -> str:
    if element.tag in _LEFT_OUT:
        return ""
    if element.tag.endswith("}t"):  # of a run, or of an equation
        return str(element.text or "")
    text = _CHARACTERS.get(element.tag) or "".join(map(_text_of, element.iterchildren(etree.Element)))
    if element.tag == qn("w:r") and text.lstrip("-−").isdecimal():
        raised = _value(element, "w:rPr/w:vertAlign") == "superscript"
        return "^" * raised + text  # so that 10⁶ does not become 106
    return f"{text}\n" if element.tag == qn("w:p") else text


def _find(element: Element, path: str) -> list[Element]:
    return list(etree.ElementBase.xpath(element, path, namespaces=nsmap))


def _value(element: Element, path: str) -> str:
    return str(next(iter(_find(element, f"{path}/@w:val")), ""))
