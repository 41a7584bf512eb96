"""PDF with a text layer."""

import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterator
from contextlib import closing
from functools import cache
from itertools import groupby, pairwise
from statistics import quantiles

import pypdfium2
from pypdfium2 import raw

from ...document.layout import BlockKind, Document
from ...errors import DropleafError
from ..assembly import Part, assemble, prose
from ..items import ReadOptions
from ..plain import MARKER, read_text, runs_on
from .lines import HYPHEN, Line, read_lines

_PARAGRAPH_GAP = 1.25  # times the usual distance between lines
_HYPHENATED = re.compile(rf"(?<!\w)(\w*+)(?:{HYPHEN} ?|[\xad\u2010] )(\w*)")
_WORD = re.compile(r"\w+(?:-\w+)*")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_PAGE_NUMBER = re.compile(r"[-– ]*(?:page )?\d+(?: ?(?:of|/) ?\d+)?[-– ]*|(?-i:[ivx]{1,5})", re.IGNORECASE)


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
    known = {word for lines in pages for line in lines for word in _WORD.findall(line.text.lower())}
    return assemble((part for lines in _body_then_footnotes(pages) for part in _parts(lines, known)), options)


def _pages(pdf: pypdfium2.PdfDocument, options: ReadOptions) -> Iterator[list[Line]]:
    words = 0
    for index in range(len(pdf)):
        with closing(pdf[index]) as page, closing(page.get_textpage()) as layer:
            lines = list(read_lines(layer))
        words += sum(len(line.text.split()) for line in lines)
        options.check_length(words // 2)  # stop early; the exact count comes without the page furniture
        yield lines


def _has_image(page: pypdfium2.PdfPage) -> bool:
    with closing(page):
        return any(True for _ in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]))


def _without_furniture(pages: list[list[Line]]) -> list[list[Line]]:
    """Drop page numbers and running heads, which would land in the middle of sentences."""

    def margins(lines: list[Line]) -> set[Line]:
        upwards = sorted(lines, key=lambda line: line.baseline)
        return {*upwards[:1], *upwards[-1:]}

    def patterns(page: int, line: Line) -> set[tuple[str, int]]:
        """What it may share with the same place on other pages: its words, or a count of the pages."""
        words = line.text.split()
        counts = [str(int(n) - page) for n in (words[0], words[-1]) if n.isdecimal() and len(n) < 6]
        return {(shared, round(line.baseline)) for shared in (re.sub(r"\d+", "#", line.text), *counts)}

    found = [{line: patterns(page, line) for line in margins(lines)} for page, lines in enumerate(pages)]
    repeats = Counter(pattern for page in found for own in page.values() for pattern in own)
    often = max(2, len(pages) / 3)

    def is_furniture(line: Line, own: set[tuple[str, int]]) -> bool:
        return bool(_PAGE_NUMBER.fullmatch(line.text)) or any(repeats[pattern] >= often for pattern in own)

    return [
        [line for line in lines if not (line in margin and is_furniture(line, margin[line]))]
        for lines, margin in zip(pages, found, strict=True)
    ]


def _body_then_footnotes(pages: list[list[Line]]) -> list[list[Line]]:
    """Where they lie, footnotes would land in the middle of sentences."""
    body: list[Line] = []
    footnotes: list[list[Line]] = []
    for lines in pages:
        above = None  # the last line, while in a footnote
        for line in lines:
            if line.opens_footnote:
                footnotes.append([])
            elif not (above and line.baseline < above.baseline and line.height < 1.05 * above.height):
                body.append(line)
                above = None
                continue
            footnotes[-1].append(above := line)
    return [body, *footnotes]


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


@cache
def _dictionary() -> Container[str]:
    from spellchecker import SpellChecker

    return SpellChecker().word_frequency.dictionary


def _mend_words(text: str, known: set[str]) -> str:
    """Undo typesetting. A hyphen at a line's end goes if the halves make a word."""

    def mend(halves: re.Match[str]) -> str:
        joined, hyphenated = halves[1] + halves[2], f"{halves[1]}-{halves[2]}"
        word = joined.lower()
        american = word.replace("our", "or").replace("isa", "iza").replace("ise", "ize").replace("isi", "izi")
        is_word = word in known or word in _dictionary() or american in _dictionary()
        return joined if is_word and hyphenated.lower() not in known else hyphenated

    return _HYPHENATED.sub(mend, _LIGATURE.sub(lambda pair: unicodedata.normalize("NFKC", pair[0]), text))


def _parts(lines: list[Line], known: set[str]) -> Iterator[Part]:
    typewritten = 2 * sum(line.fixed_width for line in lines) > len(lines)

    def is_verbatim(index: int) -> bool:
        in_table = lines[index].columns and sum(o.columns for o in lines[max(index - 1, 0) : index + 2]) > 1
        return in_table or (lines[index].fixed_width and not typewritten)

    for verbatim, indices in groupby(range(len(lines)), is_verbatim):
        group = [lines[index] for index in indices]
        if verbatim:
            yield Part(
                BlockKind.VERBATIM, _mend_words("\n".join(_indented(group)).replace(HYPHEN, "-"), known)
            )
            continue
        layout = read_text(_mend_words("".join(_unwrapped(group)), known))
        for block in layout.blocks:
            marker, body = layout.text[block.start : block.body], layout.text[block.body : block.end]
            yield prose(block.kind, body, marker)


def _indented(lines: list[Line]) -> Iterator[str]:
    margin = min(line.left for line in lines)
    for line in lines:
        character_width = max((line.right - line.left) / len(line.text), 1)
        yield " " * min(round((line.left - margin) / character_width), 80) * line.fixed_width + line.text
