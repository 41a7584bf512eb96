"""Joins lines into blocks. A PDF records no structure, so it is inferred from the page."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import quantiles

from ...document.layout import BlockKind
from ..assembly import Part, prose_parts
from ..plain import MARKER, runs_on
from .glyphs import HYPHEN
from .lines import Line
from .spelling import mend_words

_PARAGRAPH_GAP = 1.25  # times the usual distance between lines


def parts(lines: list[Line], known: set[str]) -> Iterator[Part]:
    typewritten = 2 * sum(line.fixed_width for line in lines) > len(lines)

    def is_verbatim(index: int) -> bool:
        in_table = lines[index].columns and sum(o.columns for o in lines[max(index - 1, 0) : index + 2]) > 1
        return in_table or (lines[index].fixed_width and not typewritten)

    for verbatim, indices in groupby(range(len(lines)), is_verbatim):
        group = [lines[index] for index in indices]
        if verbatim:
            yield Part(
                BlockKind.VERBATIM, mend_words("\n".join(_indented(group)).replace(HYPHEN, "-"), known)
            )
            continue
        yield from prose_parts(mend_words("".join(_unwrapped(group)), known))


def _unwrapped(lines: list[Line]) -> Iterator[str]:
    """The lines, joined into paragraphs by where they lie on the page."""
    drops = [drop for above, line in pairwise(lines) if (drop := above.baseline - line.baseline) > 4]
    usual = quantiles(drops, n=5, method="inclusive")[0] if len(drops) > 1 else float("inf")
    yield from (line.text for line in lines[:1])
    for index, (above, line) in enumerate(pairwise(lines)):
        near = lines[max(0, index - 4) : index + 5]
        margin = max(other.right for other in near if abs(other.left - above.left) < 40)
        next_word = (len(line.text.split()[0]) + 2) * (line.right - line.left) / len(line.text)
        full = above.right + 1.2 * next_word >= margin
        drop = above.baseline - line.baseline
        if above.text.endswith(HYPHEN):
            wraps = True
        elif MARKER.match(line.text):
            wraps = (
                full and above.text[-1].isalpha() and not any(MARKER.match(o.text) for o in near if o != line)
            )
        elif line.text[0].islower() or runs_on(above.text, line.text):
            wraps = full or above.right - above.left > 0.6 * (margin - above.left)
        else:
            apart = drop > min(_PARAGRAPH_GAP * usual, 2.5 * line.height)
            resized = abs(above.height - line.height) > 0.2 * line.height
            indented = drop > 0 and line.left > above.left + 5 and not above.text[-1].isalnum()
            wraps = full and not (apart or resized or indented)
        yield (" " if wraps else "\n\n") + line.text


def _indented(lines: list[Line]) -> Iterator[str]:
    margin = min(line.left for line in lines)
    for line in lines:
        character_width = max((line.right - line.left) / len(line.text), 1)
        yield " " * min(round((line.left - margin) / character_width), 80) * line.fixed_width + line.text
