"""PDF."""

import textwrap

import pytest
from fpdf import FPDF
from PIL import Image
from samples import ARTICLE, PARAGRAPHS, TITLE, Report, new_report, notes

from dropleaf.compress.readers import ReadOptions, pdf

PROSE = " ".join(PARAGRAPHS[:3]).encode("ascii", "ignore").decode()


def page_of(placed, size=10):
    """Draws each (x, y, text) in the order given, in points from the top left."""
    page = FPDF(unit="pt")
    page.add_page()
    page.set_font("Times", size=size)
    for x, y, text in placed:
        page.text(x, y, text)
    return page


def words(read, page):
    return " ".join(read("a.pdf", bytes(page.output()))["a.pdf"].split())


def wrapped(width):
    return textwrap.wrap(PROSE, width, break_on_hyphens=False)


def with_font(encoding, *lines):
    """A page whose font has no ToUnicode map."""
    content = b"BT /F 10 Tf 12 TL 50 700 Td " + b" ".join(b"(%s) '" % line for line in lines) + b" ET"
    font = b"/Type/Font/Subtype/Type1/BaseFont/Serif/FirstChar 0/LastChar 255/Widths[%s]" % (b"500 " * 256)
    return (
        b"%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        b"2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources<</Font<</F<<%s"
        b"/Encoding<</BaseEncoding/WinAnsiEncoding/Differences[%s]>>>>>>>>>>endobj\n"
        b"4 0 obj<</Length %d>>stream\n%s\nendstream endobj\ntrailer<</Root 1 0 R>>\n%%%%EOF"
    ) % (font, encoding, len(content), content)


@pytest.mark.parametrize("align", ["L", "J"])
def test_pdf_across_pages(read, align):
    report = new_report()
    report.paragraph(TITLE, size=18)
    for paragraph in PARAGRAPHS:
        report.paragraph(paragraph, align=align)
    assert report.page_no() > 1
    assert read("a.pdf", bytes(report.output())) == {"a.pdf": ARTICLE}


def test_pdf_structure(read):
    report = Report(format=(148, 210))
    report.header = lambda: None
    report.add_page()
    report.paragraph("It was replaced. The well-\nknown beams were re-\nplaced too.")
    report.paragraph("1. Sign the register\n2. Collect a radio")
    report.paragraph("if a < b:\n    c()", font="Courier")
    report.set_font("Times")
    for station, rain in (("Coast", "18.9"), ("Marsh", "63.2")):
        report.cell(40, 6, station)
        report.cell(40, 6, rain, new_x="LMARGIN", new_y="NEXT")
    assert read("a.pdf", bytes(report.output()))["a.pdf"] == (
        "It was replaced. The well-known beams were replaced too.\n\n1. Sign the register\n2. Collect a radio"
        "\n\nif a < b:\n    c()\nCoast 18.9\nMarsh 63.2"
    )


def test_pdf_hyphens_go_only_where_the_halves_make_a_word(read):
    report = new_report()
    report.header = report.footer = lambda: None
    report.paragraph("In Febru-\nary the har-\nbour held a three-\nhour re-\ncreation, a true re-creation.")
    assert read("a.pdf", bytes(report.output()))["a.pdf"].endswith(
        "In February the harbour held a three-hour re-creation, a true re-creation."
    )


def test_pdf_raised_numbers_footnotes_and_running_heads_stay_out_of_sentences(read):
    report = FPDF(format=(148, 210))
    report.set_font("Times")
    for head, body, note in (
        ("Piers", "It is shut.<sup>1</sup> Some 10<sup>6</sup> worms ate the", "<sup>1</sup> Since May."),
        ("Worms", "piles, and gave off CO<sub>2</sub> as they did.", ""),
    ):
        report.add_page()
        report.text(10, 8, f"{head} {report.page_no() + 40}")
        report.write_html(body)
        report.set_y(170)
        report.write_html(note)
    assert read("a.pdf", bytes(report.output()))["a.pdf"] == (
        "It is shut. Some 10^6 worms ate the piles, and gave off CO2 as they did.\n\n1 Since May."
    )


def test_pdf_spaces_made_by_spreading_letters(read):
    report = FPDF()
    report.add_page()
    report.set_font("Times", size=10)
    report.text(10, 20, "W")
    report._out("BT 37.8 785.2 Td 3 Tc (eh) Tj 0 Tc 12.5 0 Td (ave time.) Tj ET")
    assert read("a.pdf", bytes(report.output())) == {"a.pdf": "We have time."}


def test_pdfs_that_cannot_be_read(read):
    scan = new_report()
    scan.image(Image.new("L", (40, 40)))
    scan.add_page()
    scan.image(Image.new("L", (40, 40)))
    assert read("a.pdf", bytes(scan.output())) == {
        "a.pdf": "failed: the PDF is scanned: no text layer on 2 of 2 pages; run OCR first"
    }
    locked = new_report()
    locked.set_encryption(owner_password="owner", user_password="user")
    assert "the PDF is encrypted" in read("a.pdf", bytes(locked.output()))["a.pdf"]
    assert read("a.pdf", b"%PDF-1.7 and no more") == {"a.pdf": "failed: not a PDF, or a damaged one"}
    long = new_report()
    long.paragraph(PARAGRAPHS[0])
    assert "--max-source-words" in read("a.pdf", bytes(long.output()), max_source_words=40)["a.pdf"]


def test_an_empty_user_password_is_no_lock(read):
    report = page_of([(50, 50, "The pier is shut.")])
    report.set_encryption(owner_password="owner")
    assert words(read, report) == "The pier is shut."


@pytest.mark.parametrize("order", ["by column", "by row", "right first", "by row from the right"])
@pytest.mark.parametrize("count", [2, 3])
def test_columns_are_read_in_order_however_they_were_drawn(read, order, count):
    lines = wrapped(100 // count)
    rows = -(-len(lines) // count)
    placed = [
        (50 + index // rows * 510 // count, 100 + index % rows * 12, line) for index, line in enumerate(lines)
    ]
    across = -1 if "right" in order else 1
    placed.sort(key=lambda at: (at[1], across * at[0]) if "row" in order else (across * at[0], at[1]))
    above, below = (
        "A title that is long enough to run across all of the columns of the page",
        "What comes next",
    )
    assert (
        words(read, page_of([(120, 70, above), *placed, (50, 130 + rows * 12, below)]))
        == f"{above} {PROSE} {below}"
    )


def test_a_word_broken_at_the_edge_of_a_column_is_mended(read):
    left = [
        "The old beams of the pier were re-",
        "placed in the spring, and the deck",
        "was painted by the crew of the",
    ]
    right = [
        "ferry, who had nothing else to do",
        "while their boat was in the yard",
        "for its yearly survey and repairs.",
    ]
    placed = [(x, 100 + 12 * row, side[row]) for row in range(3) for x, side in ((50, left), (220, right))]
    assert words(read, page_of(placed)) == " ".join(left + right).replace("re- ", "re")


def test_wide_spaces_in_a_justified_column_make_no_table():
    page = page_of([])
    for row, line in enumerate(("Every moth was photographed,", "identified where possible and")):
        x, gap = 50, (170 - page.get_string_width(line.replace(" ", ""))) / 3
        for word in line.split():
            page.text(x, 100 + 12 * row, word)
            x += page.get_string_width(word) + gap
    page.text(50, 124, "released in a hedge.")
    assert [block.kind for block in pdf.read(bytes(page.output()), ReadOptions()).blocks] == ["paragraph"]


def test_tables_keep_their_rows_and_their_numbers(read):
    cells = [
        (str(n), f"Station {name}", f"rain fell here on {n + 3} days of the month")
        for n, name in enumerate("ABCDE", 1)
    ]
    placed = [
        (x, 100 + 12 * n, cell)
        for n, row in enumerate(cells)
        for x, cell in zip((50, 80, 200), row, strict=True)
    ]
    assert words(read, page_of(placed)) == " ".join(cell for row in cells for cell in row)


@pytest.mark.parametrize(
    ("x", "every", "apart"), [(30, 1, False), (30, 1, True), (330, 1, False), (30, 5, False)]
)
def test_line_numbers_are_dropped(read, x, every, apart):
    text = [(50, 100 + 12 * index, line) for index, line in enumerate(wrapped(50))]
    numbers = [(x, y, str(number)) for number, (_, y, _) in enumerate(text, 91) if number % every == 0]
    placed = numbers + text if apart else sorted(numbers + text, key=lambda at: (at[1], at[0]))
    assert words(read, page_of(placed)) == PROSE


@pytest.mark.parametrize("angle", [45, 90, 180, 270])
def test_a_stamp_is_left_out_and_noted(read, angle):
    page = page_of([(50, 100, "The board said that the pier would be")])
    with page.rotation(angle, 300, 300):
        page.text(300, 300, "DRAFT COPY")
    with page.skew(12, 0, 50, 112):  # as italics are faked
        page.text(50, 112, "closed until May.")
    assert words(read, page) == "The board said that the pier would be closed until May."
    assert "stamp" in notes(pdf, bytes(page.output()))


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_page_that_is_turned_whole_is_read(read, angle):
    page = page_of([])
    with page.rotation(angle, 300, 400):
        for index, line in enumerate(wrapped(70)):
            page.text(150, 300 + 12 * index, line)
    assert read("a.pdf", bytes(page.output())) == {"a.pdf": PROSE}


@pytest.mark.parametrize("first", [2, 11, 30, 33, 174])
def test_ligatures_that_the_font_does_not_identify_are_mended(read, first):
    line = b"The o\\%03oce con\\%03ormed the \\%03orst report." % (first + 1, first, first)
    data = with_font(b"%d/f_i/f_f_i" % first, line)
    assert read("a.pdf", data) == {"a.pdf": "The office confirmed the first report."}
    assert notes(pdf, data) == ""


@pytest.mark.parametrize("font", [b"SymbolMT", b"ABCDEF+OpenSymbol"])
def test_symbol_fonts(read, font):
    data = with_font(b"1/uniF02D/uniF0B0/uniF06D", b"\\00120\\002, 50\\003").replace(b"Serif", font)
    assert read("a.pdf", data) == {"a.pdf": "−20°, 50µ"}


def test_text_that_cannot_be_mended_is_called_damaged(read):
    data = with_font(b"1/g1", b"The samples were all stored at \\00120 degrees.")
    assert read("a.pdf", data) == {"a.pdf": "The samples were all stored at \ufffd20 degrees."}
    assert "damaged" in notes(pdf, data)
    assert "run OCR" in read("a.pdf", with_font(b"3/g3", b"7KH\\003SLHU\\003LV\\003VKXW"))["a.pdf"]
