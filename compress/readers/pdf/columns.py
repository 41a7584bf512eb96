"""Puts columns in reading order, where they were drawn row by row or from the right.

Anywhere else the order of drawing stands: it knows of tables, captions and equations, as geometry does not.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise

from .fragments import Fragment, run_on

_MIN_LINES = 3
_MIN_WIDTH = 6  # times a line's height
_MAX_GUTTERS = 6  # candidates on one page


def in_reading_order(fragments: list[Fragment]) -> list[Fragment]:
    for gutter in _gutters(fragments):
        bands = list(_bands(fragments, gutter))
        sides = [_columns(band, gutter) for band in bands]
        if any(pair and _is_misdrawn(band, gutter) for band, pair in zip(bands, sides, strict=True)):
            return [
                each
                for band, pair in zip(bands, sides, strict=True)
                for each in (pair[0] + in_reading_order(pair[1]) if pair else band)
            ]
    return fragments


def _gutters(fragments: list[Fragment]) -> list[float]:
    """Just left of each place where several lines begin, with text further left."""
    starts = Counter(round(each.left) for each in fragments if _is_wide(each))
    first = min((each.right for each in fragments if _is_wide(each)), default=0)
    shared = [(left, count) for left, count in starts.most_common() if count > 1 and left > first]
    return sorted(left - 2.0 for left, _ in shared[:_MAX_GUTTERS])


def _is_wide(fragment: Fragment) -> bool:
    return fragment.right - fragment.left > _MIN_WIDTH * fragment.height


def _bands(fragments: list[Fragment], gutter: float) -> Iterator[list[Fragment]]:
    """From the top: stretches that cross the gutter and those that do not, each in the order of drawing."""
    rows: list[list[Fragment]] = []
    for each in sorted(fragments, key=lambda each: -each.bottom):
        if rows and rows[-1][0].bottom - each.bottom < 0.5 * each.height:
            rows[-1].append(each)
        else:
            rows.append([each])
    for _, band in groupby(rows, lambda row: any(each.left < gutter < each.right for each in row)):
        for stretch in _without_edges(list(band)):
            yield sorted((each for row in stretch for each in row), key=lambda each: each.glyphs[0].position)


def _without_edges(rows: list[list[Fragment]]) -> list[list[list[Fragment]]]:
    """A lone row above or below the columns, such as a running head or the next heading, is in neither."""

    def stands_apart(upper: list[Fragment], lower: list[Fragment]) -> bool:
        return upper[0].bottom - lower[0].top > 1.2 * min(upper[0].height, lower[0].height)

    def is_heading(row: list[Fragment]) -> bool:
        return not any(each.text[0].islower() or each.text.endswith(".") for each in row)

    if len(rows) <= _MIN_LINES:
        return [rows]
    first = int(stands_apart(*rows[:2]) and is_heading(rows[0]))
    last = len(rows) - (stands_apart(*rows[-2:]) and is_heading(rows[-1]))
    return [rows[:first], rows[first:last], rows[last:]]


def _columns(band: list[Fragment], gutter: float) -> tuple[list[Fragment], list[Fragment]] | None:
    """The two sides, if each is prose."""
    left = [each for each in band if each.right <= gutter]
    right = [each for each in band if each.left >= gutter]
    if len(left) + len(right) < len(band):
        return None
    texts = [_lines(side) for side in (left, right)]
    is_prose = len(texts[0]) >= _MIN_LINES and len(texts[1]) > 1 and all(map(run_on, texts))
    return (left, right) if is_prose and _is_unbroken(left) and _is_unbroken(right) else None


def _is_unbroken(side: list[Fragment]) -> bool:
    """Short cells side by side can add up to a line."""
    return sum(len(each.text) for each in side if _is_wide(each)) > 0.7 * sum(len(each.text) for each in side)


def _lines(side: list[Fragment]) -> list[str]:
    return [" ".join(each.text for each in row) for _, row in groupby(side, lambda each: each.row)]


def _is_misdrawn(band: list[Fragment], gutter: float) -> bool:
    on_right = [each.left >= gutter for each in band]
    returns = sum(before and not after for before, after in pairwise(on_right))
    rows = min(len({each.row for each in band if (each.left >= gutter) == side}) for side in (False, True))
    # A table drawn cell by cell also returns to the left, but only once in several lines.
    return returns > 0.7 * (rows - 1) or sum(on_right[: sum(on_right)]) > 0.8 * sum(on_right)
