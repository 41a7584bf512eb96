"""The lines of one PDF page, with where they lie."""

import ctypes
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

from ..plain import MARKER

HYPHEN = "\x02"  # how PDFium marks a hyphen that ends a line
_SPACE = 0.2  # of a line's height
_RAISED = 0.2
_FIXED_WIDTH_FONT = re.compile(rb"mono(?!type)|courier|consol|menlo|cmtt|typewriter", re.IGNORECASE)
_FOOTNOTE_MARK = re.compile(r"(?<=[.,;:!?”\"])\0\d+")


@dataclass(frozen=True)
class Line:
    text: str
    baseline: float  # in points, from the foot of the page
    height: float
    left: float
    right: float
    fixed_width: bool
    columns: bool  # it has gaps too wide for spaces
    opens_footnote: bool


class _Glyph(NamedTuple):
    text: str
    position: int  # in the text layer
    space_before: str  # "", " " or "\n", as PDFium sees it
    left: float
    right: float
    bottom: float
    height: float


def read_lines(layer: pypdfium2.PdfTextPage) -> Iterator[Line]:
    row: list[_Glyph] = []
    for glyph in _glyphs(layer):
        if row and (row[-1].text == HYPHEN or (glyph.space_before == "\n" and not _follows(row[-1], glyph))):
            yield _line(layer, row)
            row = []
        row.append(glyph)
    if row:
        yield _line(layer, row)


def _glyphs(layer: pypdfium2.PdfTextPage) -> Iterator[_Glyph]:
    box, space = raw.FS_RECTF(), ""
    for position in range(layer.count_chars()):
        text = chr(min(raw.FPDFText_GetUnicode(layer.raw, position), 0x10FFFF) or 32)
        if text.isspace():
            space = "\n" if text in "\r\n" else space or " "
        else:
            raw.FPDFText_GetLooseCharBox(layer.raw, position, box)
            yield _Glyph(text, position, space, box.left, box.right, box.bottom, box.top - box.bottom)
            space = ""


def _follows(before: _Glyph, glyph: _Glyph) -> bool:
    """PDFium also breaks a line at a raised or lowered character."""
    height = max(before.height, glyph.height)
    return abs(glyph.bottom - before.bottom) < 0.7 * height and -1 < glyph.left - before.right < height


def _is_raised(glyph: _Glyph, neighbour: _Glyph) -> bool:
    return (
        glyph.text.isdecimal()
        and glyph.height < 0.9 * neighbour.height
        and glyph.bottom - neighbour.bottom > _RAISED * neighbour.height
    )


def _line(layer: pypdfium2.PdfTextPage, row: list[_Glyph]) -> Line:
    typical = sorted(row, key=lambda glyph: glyph.height)[len(row) // 2]
    text, column_gaps = row[0].text, []
    for before, glyph in pairwise(row):
        gap = glyph.left - before.right
        if gap > typical.height:
            column_gaps.append(len(text))
        # PDFium misses spaces that are made by spreading letters, as Ghostscript does.
        may_part = glyph.space_before or (glyph.text.isalpha() and not (before.text + glyph.text).isupper())
        if glyph.space_before == " " or (may_part and gap > _SPACE * typical.height):
            text += " "
        elif _is_raised(glyph, before):
            text += "\0"
        text += glyph.text
    body = marker.end() if (marker := MARKER.match(text)) else 0
    # The caret keeps 10⁶ from becoming 106.
    text = _FOOTNOTE_MARK.sub("", text).replace("\0", "^")
    return Line(
        text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"),  # PDFium gives surrogate pairs
        typical.bottom,
        typical.height,
        row[0].left,
        row[-1].right,
        fixed_width=all(_is_fixed_width(layer, row[index]) for index in (0, len(row) // 2, -1)),
        columns=any(gap >= body for gap in column_gaps),
        opens_footnote=_is_raised(row[0], typical),
    )


def _is_fixed_width(layer: pypdfium2.PdfTextPage, glyph: _Glyph) -> bool:
    font = ctypes.create_string_buffer(128)
    raw.FPDFText_GetFontInfo(layer.raw, glyph.position, font, len(font), None)
    return bool(_FIXED_WIDTH_FONT.search(font.value))
