"""PDF with a text layer."""

import ctypes
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise
from statistics import quantiles

import pypdfium2
from pypdfium2 import raw

from ..document import BlockKind, Document
from ..errors import DropleafError
from .assembly import Part, assemble, prose
from .items import ReadOptions, storable
from .plain import MARKER, read_text

_PARAGRAPH_GAP = 1.25  # times the usual distance between lines
_HYPHENS = ("\x02", "\ufffe")  # how PDFium marks a hyphen that ends a line
_LINE = re.compile(r"\S[^\r\n\x02\ufffe]*[\x02\ufffe]?")
_GAP = re.compile(r"(?<=\S) +(?=\S)")
_HYPHENATED = re.compile(r"(?<!\w)(\w*+)(?:[\x02\ufffe] ?|[\xad\u2010] )(\w*)")
_FIXED_WIDTH_FONT = re.compile(rb"mono(?!type)|courier|consol|menlo|cmtt|typewriter", re.IGNORECASE)
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_PAGE_NUMBER = re.compile(r"[-– ]*(?:page )?\d+(?: ?(?:of|/) ?\d+)?[-– ]*", re.IGNORECASE)


@dataclass(frozen=True)
class _Line:
    text: str
    baseline: float  # in points, from the foot of the page
    height: float
    left: float
    right: float
    fixed_width: bool
    columns: bool  # it has gaps too wide for spaces


def read(data: bytes, options: ReadOptions) -> Document:
    try:
        with closing(pypdfium2.PdfDocument(data)) as pdf:
            pages = _without_furniture(list(_pages(pdf, options)))
            scans = sum(not lines and _has_image(pdf[index]) for index, lines in enumerate(pages))
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise DropleafError("the PDF is encrypted; save a copy without the password") from None
        raise DropleafError("not a PDF, or a damaged one") from None
    if scans > sum(map(bool, pages)):
        raise DropleafError(
            f"the PDF is scanned: no text layer on {scans} of {len(pages)} pages; run OCR first"
        )
    return assemble(_parts([line for lines in pages for line in lines]), options)


def _pages(pdf: pypdfium2.PdfDocument, options: ReadOptions) -> Iterator[list[_Line]]:
    words = 0
    for index in range(len(pdf)):
        with closing(pdf[index]) as page, closing(page.get_textpage()) as layer:
            text = storable(layer.get_text_range())
            words += len(text.split())
            options.check_length(words // 2)  # stop early; the exact count comes without the page furniture
            yield list(_lines(layer, text))


def _lines(layer: pypdfium2.PdfTextPage, text: str) -> Iterator[_Line]:
    units = [0, *accumulate(1 + (character > "\uffff") for character in text)]  # PDFium counts in UTF-16

    def character(offset: int) -> int:
        return max(int(raw.FPDFText_GetCharIndexFromTextIndex(layer, units[offset])), 0)

    def box(offset: int) -> list[float]:
        return list(layer.get_charbox(character(offset), loose=True))

    def fixed_width(offset: int) -> bool:
        font = ctypes.create_string_buffer(128)
        raw.FPDFText_GetFontInfo(layer, character(offset), font, len(font), None)
        return bool(_FIXED_WIDTH_FONT.search(font.value))

    for match in _LINE.finditer(text):
        line, first = match[0].rstrip(), match.start()
        last = first + max(len(line) - 1 - line.endswith(_HYPHENS), 0)
        left, bottom, _, top = box(first)
        body = marker.end() if (marker := MARKER.match(line)) else 0
        gaps = (
            box(gap.end())[0] - box(gap.start() - 1)[2] for gap in _GAP.finditer(text, first + body, last + 1)
        )
        is_code = all(map(fixed_width, (first, (first + last) // 2, last)))
        columns = any(gap > top - bottom for gap in gaps)
        yield _Line(line, bottom, top - bottom, left, box(last)[2], is_code, columns)


def _has_image(page: pypdfium2.PdfPage) -> bool:
    with closing(page):
        return any(True for _ in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]))


def _without_furniture(pages: list[list[_Line]]) -> list[list[_Line]]:
    """Drop page numbers and running heads, which would land in the middle of sentences."""

    def margins(lines: list[_Line]) -> set[_Line]:
        upwards = sorted(lines, key=lambda line: line.baseline)
        return {*upwards[:1], *upwards[-1:]}

    def pattern(line: _Line) -> tuple[str, int]:
        return re.sub(r"\d+", "0", line.text), round(line.baseline)

    repeats = Counter(pattern(line) for lines in pages for line in margins(lines))
    kept = []
    for lines in pages:
        furniture = {
            line
            for line in margins(lines)
            if _PAGE_NUMBER.fullmatch(line.text) or repeats[pattern(line)] >= max(2, len(pages) / 3)
        }
        kept.append([line for line in lines if line not in furniture])
    return kept


def _unwrapped(lines: list[_Line]) -> Iterator[str]:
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
        if above.text.endswith(_HYPHENS):
            wraps = True
        elif MARKER.match(line.text):
            wraps = (
                full and above.text[-1].isalpha() and not any(MARKER.match(o.text) for o in near if o != line)
            )
        elif line.text[0].islower():
            wraps = full or above.right - above.left > 0.6 * (margin - above.left)
        else:
            apart = drop > min(_PARAGRAPH_GAP * usual, 2.5 * line.height)
            resized = abs(above.height - line.height) > 0.2 * line.height
            indented = drop > 0 and line.left > above.left + 5 and not above.text[-1].isalnum()
            wraps = full and not (apart or resized or indented)
        yield (" " if wraps else "\n\n") + line.text


def _mend_words(text: str, known: set[str]) -> str:
    """Undo typesetting. A hyphen at a line's end stays unless the document spells the word without it."""
    text = _LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)
    return _HYPHENATED.sub(
        lambda halves: ("" if (halves[1] + halves[2]).lower() in known else "-").join(halves.groups()),
        text,
    )


def _parts(lines: list[_Line]) -> Iterator[Part]:
    known = {word for line in lines for word in re.findall(r"\w+", line.text.lower())}
    typewritten = 2 * sum(line.fixed_width for line in lines) > len(lines)

    def is_verbatim(index: int) -> bool:
        in_table = lines[index].columns and sum(o.columns for o in lines[max(index - 1, 0) : index + 2]) > 1
        return in_table or (lines[index].fixed_width and not typewritten)

    for verbatim, indices in groupby(range(len(lines)), is_verbatim):
        group = [lines[index] for index in indices]
        if verbatim:
            yield Part(BlockKind.VERBATIM, _mend_words("\n".join(_indented(group)), set()))
            continue
        layout = read_text(_mend_words("".join(_unwrapped(group)), known))
        for block in layout.blocks:
            marker, body = layout.text[block.start : block.body], layout.text[block.body : block.end]
            yield prose(block.kind, body, marker)


def _indented(lines: list[_Line]) -> Iterator[str]:
    margin = min(line.left for line in lines)
    for line in lines:
        character_width = max((line.right - line.left) / len(line.text), 1)
        yield " " * min(round((line.left - margin) / character_width), 80) * line.fixed_width + line.text
