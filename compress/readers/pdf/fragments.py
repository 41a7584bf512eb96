"""Stretches of a row with no wide gap. A row may cross columns, or hold a number in the margin."""

from collections.abc import Iterator
from typing import NamedTuple

from .glyphs import HYPHEN, Glyph

_GAP = 0.6  # of a line's height: over twice a space
_GAP_AFTER_NUMBER = 0.35  # line numbers can stand close to their lines


class Fragment(NamedTuple):
    row: int  # counted in the order of drawing
    glyphs: list[Glyph]
    text: str
    left: float
    right: float
    bottom: float
    height: float

    @property
    def top(self) -> float:
        return self.bottom + self.height


def split_rows(glyphs: list[Glyph]) -> Iterator[Fragment]:
    row, start = 0, 0
    for index in range(1, len(glyphs)):
        before, glyph = glyphs[index - 1], glyphs[index]
        height = max(before.height, glyph.height)
        ends_row = (
            before.text == HYPHEN
            or (glyph.space_before == "\n" and not _follows(before, glyph))
            or glyph.right < before.left - 3 * height  # the left column, drawn after the right
        )
        ends_number = index - start <= 5 and all(each.text.isdecimal() for each in glyphs[start:index])
        if ends_row or glyph.left - before.right > (_GAP_AFTER_NUMBER if ends_number else _GAP) * height:
            yield _fragment(row, glyphs[start:index])
            row, start = row + ends_row, index
    if glyphs:
        yield _fragment(row, glyphs[start:])


def typical(glyphs: list[Glyph]) -> Glyph:
    return sorted(glyphs, key=lambda glyph: glyph.height)[len(glyphs) // 2]


def run_on(lines: list[str]) -> bool:
    """Whether these are the wrapped lines of prose, and not the cells of a table or the items of a list."""
    words = sum(line.count(" ") + 1 for line in lines)
    return words >= 3.5 * len(lines) and sum(line[:1].islower() for line in lines) >= 0.3 * len(lines) > 0


def _follows(before: Glyph, glyph: Glyph) -> bool:
    """PDFium also breaks a line at a raised or lowered character."""
    height = max(before.height, glyph.height)
    return abs(glyph.bottom - before.bottom) < 0.7 * height and -1 < glyph.left - before.right < height


def _fragment(row: int, glyphs: list[Glyph]) -> Fragment:
    text = "".join(" " * bool(glyph.space_before) + glyph.text for glyph in glyphs).lstrip()
    usual = typical(glyphs)
    return Fragment(row, glyphs, text, glyphs[0].left, glyphs[-1].right, usual.bottom, usual.height)
