"""The lines of one PDF page, in reading order, with where they lie."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

import pypdfium2

from ..plain import MARKER
from .columns import in_reading_order
from .fragments import split_rows, typical
from .glyphs import HYPHEN, Glyph, font_of
from .line_numbers import without_line_numbers

_SPACE = 0.2  # of a line's height
_RAISED = 0.2
_FIXED_WIDTH_FONT = re.compile(r"mono(?!type)|courier|consol|menlo|cmtt|typewriter", re.IGNORECASE)
_BROKEN_WORD = re.compile(r"(?<=[^\W\d_])-$")  # PDFium marks it only where it too sees a line's end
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


def read_lines(layer: pypdfium2.PdfTextPage, glyphs: list[Glyph]) -> Iterator[Line]:
    fragments = in_reading_order(without_line_numbers(list(split_rows(glyphs))))
    for _, row in groupby(fragments, lambda fragment: fragment.row):
        yield _line(layer, [glyph for fragment in row for glyph in fragment.glyphs])


def _is_raised(glyph: Glyph, neighbour: Glyph) -> bool:
    return (
        glyph.text.isdecimal()
        and glyph.height < 0.9 * neighbour.height
        and glyph.bottom - neighbour.bottom > _RAISED * neighbour.height
    )


def _line(layer: pypdfium2.PdfTextPage, row: list[Glyph]) -> Line:
    usual = typical(row)
    text, column_gaps, spaces = row[0].text, [], []
    for before, glyph in pairwise(row):
        gap = glyph.left - before.right
        if gap > usual.height:
            column_gaps.append(len(text))
        # PDFium misses spaces that are made by spreading letters, as Ghostscript does.
        may_part = glyph.space_before or (glyph.text.isalpha() and not (before.text + glyph.text).isupper())
        if glyph.space_before == " " or (may_part and gap > _SPACE * usual.height):
            text += " "
            spaces.append(gap)
        elif _is_raised(glyph, before):
            text += "\0"
        text += glyph.text
    body = marker.end() if (marker := MARKER.match(text)) else 0
    # The caret keeps 10⁶ from becoming 106.
    text = _FOOTNOTE_MARK.sub("", text).replace("\0", "^")
    text = _BROKEN_WORD.sub(HYPHEN, text)
    return Line(
        text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"),  # PDFium gives surrogate pairs
        usual.bottom,
        usual.height,
        row[0].left,
        row[-1].right,
        fixed_width=all(
            _FIXED_WIDTH_FONT.search(font_of(layer, row[index].position)) for index in (0, len(row) // 2, -1)
        ),
        columns=any(gap >= body for gap in column_gaps) and not _is_justified(text, spaces),
        opens_footnote=_is_raised(row[0], usual),
    )


def _is_justified(text: str, spaces: list[float]) -> bool:
    """Justifying a narrow column widens every space alike. The cells of a table differ in length."""
    is_even = len(spaces) > 1 and max(spaces) < 1.1 * min(spaces)
    return is_even and any(word.islower() for word in text.split()[1:])
