"""PDF with a text layer."""

import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

import pypdfium2
from pypdfium2 import raw

from ...document.layout import Document
from ...errors import DropleafError
from ..assembly import assemble
from ..items import ReadOptions
from ..notes import with_notes
from ..symbol_fonts import UNKNOWN
from .furniture import body_then_footnotes, without_furniture
from .glyphs import read_glyphs
from .lines import Line, read_lines
from .paragraphs import parts
from .spelling import identify_codes

_WORD = re.compile(r"\w+(?:-\w+)*")
_MAX_UNKNOWN_SHARE = 0.05


def read(data: bytes, options: ReadOptions) -> Document:
    notes: set[str] = set()
    try:
        with closing(pypdfium2.PdfDocument(data)) as pdf:
            pages = without_furniture(_identified(list(_pages(pdf, options, notes))))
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
    document = assemble(
        (part for lines in body_then_footnotes(pages) for part in parts(lines, known)), options
    )
    unknown = document.text.count(UNKNOWN)
    if unknown > _MAX_UNKNOWN_SHARE * len(document.text):
        raise DropleafError(
            "the PDF's text is damaged: its fonts do not identify their characters; run OCR first"
        )
    if unknown:
        notes.add(f"the text is damaged: {UNKNOWN} stands for characters that the PDF does not identify")
    return with_notes(document, sorted(notes))


def _pages(pdf: pypdfium2.PdfDocument, options: ReadOptions, notes: set[str]) -> Iterator[list[Line]]:
    words = characters = 0
    for index in range(len(pdf)):
        with closing(pdf[index]) as page:  # which closes its text layers
            layer = page.get_textpage()
            # These stop early. The exact counts come without the page furniture.
            characters += layer.count_chars()
            options.check_length(0, characters // 2)
            lettering = read_glyphs(layer)
            if lettering.rotation != page.get_rotation():  # PDFium orders text as the page would be shown
                page.set_rotation(lettering.rotation)
                lettering = read_glyphs(layer := page.get_textpage())
            lines = list(read_lines(layer, lettering.glyphs))
        if lettering.has_others:
            notes.add("text set at an angle to its page, such as a stamp, was left out")
        words += sum(len(line.text.split()) for line in lines)
        options.check_length(words // 2)
        yield lines


def _identified(pages: list[list[Line]]) -> list[list[Line]]:
    table = identify_codes(line.text for lines in pages for line in lines)
    return [[replace(line, text=line.text.translate(table)) for line in lines] for lines in pages]


def _has_image(page: pypdfium2.PdfPage) -> bool:
    with closing(page):
        return any(True for _ in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]))
