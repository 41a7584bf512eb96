"""The characters of one PDF page, with where they lie."""

import ctypes
import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

from ..plain import MARKER
from ..symbol_fonts import UNKNOWN, as_drawn, is_private

HYPHEN = "\x02"  # how PDFium marks a hyphen that ends a line
UNMAPPED = 0xF0000  # a character that its font does not identify stands as this, plus its code
_WINGDINGS_BULLETS = "\uf0a7\uf0a8\uf0d8\uf0fc\uf076"
_TURNS = 12  # directions that are told apart; a scan's skew is less than half of one


class Glyph(NamedTuple):
    text: str
    position: int  # in the text layer
    space_before: str  # "", " " or "\n", as PDFium sees it
    left: float
    right: float
    bottom: float
    height: float


class Lettering(NamedTuple):
    glyphs: list[Glyph]  # those that run the way most do, turned upright
    rotation: int  # of the page that would show them upright, in degrees
    has_others: bool  # as of a stamp


def read_glyphs(layer: pypdfium2.PdfTextPage) -> Lettering:
    found = list(_glyphs(layer))
    square = Counter(turn for turn, _ in found if turn % (_TURNS // 4) == 0)
    main = max(square, key=square.__getitem__, default=0)
    glyphs, space = [], ""
    for turn, glyph in found:
        if turn != main:
            space = "\n"
            continue
        for _ in range(4 * main // _TURNS):
            top, width = glyph.bottom + glyph.height, glyph.right - glyph.left
            glyph = glyph._replace(left=glyph.bottom, right=top, bottom=-glyph.right, height=width)
        glyphs.append(glyph._replace(space_before=space) if space else glyph)
        space = ""
    has_others = any(turn != main and glyph.text.isalpha() for turn, glyph in found)
    return Lettering(glyphs, 360 * main // _TURNS, has_others)


def font_of(layer: pypdfium2.PdfTextPage, position: int) -> str:
    name = ctypes.create_string_buffer(128)
    raw.FPDFText_GetFontInfo(layer.raw, position, name, len(name), None)
    return name.value.decode("latin-1")


def _glyphs(layer: pypdfium2.PdfTextPage) -> Iterator[tuple[int, Glyph]]:
    box, matrix, space = raw.FS_RECTF(), raw.FS_MATRIX(), ""
    for position in range(layer.count_chars()):
        text = _character(layer, position)
        if text.isspace():
            space = "\n" if text in "\r\n" else space or " "
            continue
        raw.FPDFText_GetLooseCharBox(layer.raw, position, box)
        # PDFium's own angle takes slanted type for turned.
        raw.FPDFText_GetMatrix(layer.raw, position, matrix)
        turn = round(math.atan2(matrix.b, matrix.a) * _TURNS / math.tau)
        if turn and raw.FPDFText_GetFontSize(layer.raw, position) < 0:
            turn += _TURNS // 2
        yield (
            turn % _TURNS,
            Glyph(text, position, space, box.left, box.right, box.bottom, box.top - box.bottom),
        )
        space = ""


def _character(layer: pypdfium2.PdfTextPage, position: int) -> str:
    code = raw.FPDFText_GetUnicode(layer.raw, position)
    text = chr(min(code, 0x10FFFF))
    if text == " " or (text.isascii() and text.isalnum()):
        return text
    if raw.FPDFText_HasUnicodeMapError(layer.raw, position) == 1:  # then the code is the font's own
        return chr(UNMAPPED + min(code, 0xFFFD))
    if is_private(text):
        # LibreOffice draws both Symbol and Wingdings with its own font. Of the two, only Symbol is for text.
        font = font_of(layer, position)
        if font.endswith("OpenSymbol"):
            font = "Wingdings" if text in _WINGDINGS_BULLETS else "Symbol"
        drawn = as_drawn(text, font)
        return UNKNOWN if is_private(drawn) and not MARKER.match(f"{drawn} x") else drawn
    return text if code else " "
