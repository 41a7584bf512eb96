"""HTML, Word and PDF."""

import io
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from fpdf import FPDF
from PIL import Image
from promises import EXAMPLES

from dropleaf.compress.readers import ReadOptions, pdf, web_page, word
from dropleaf.compress.readers.plain import read_text

ARTICLE = (EXAMPLES / "harbour.txt").read_text(encoding="utf-8").strip()
TITLE, *PARAGRAPHS = ARTICLE.split("\n\n")

LINKS = "".join(f'<li><a href="/{n}">Another story, number {n}</a> 2 May</li>' for n in range(9))
SITE = f"""<!doctype html><html><head><title>News</title><style>p {{ color: red }}</style></head><body>
<nav><ul>{LINKS}</ul></nav><div class="sidebar"><ul>{LINKS}</ul></div>
<article>CONTENT<script>track("reader")</script></article>
<div id="comments"><p>What a waste of money, if you ask me.</p></div>
<footer>Copyright</footer></body></html>"""
HTML = f"<h1>{TITLE}</h1>" + "".join(f"<p>{paragraph}</p>\n" for paragraph in PARAGRAPHS)
STRUCTURE = """<h2>Steps</h2><p>Add 10<sup>6</sup> <b>dry</b>
  grains &amp; <del>never </del>stir.</p>
<ol start="3"><li>Sign<ul><li>in ink</li></ul></li><li><p>Wait</p></li></ol>
<pre><code>if a &lt; b:
    c()</code></pre><table><tr><th>Station</th><th>May</th></tr><tr><td></td><td>41.5</td></tr></table>"""
STRUCTURE_TEXT = (
    "Steps\n\nAdd 10^6 dry grains & stir.\n\n3. Sign\n   - in ink\n4. Wait\n\n"
    "if a < b:\n    c()\n\n| Station | May |\n|  | 41.5 |"
)


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (SITE.replace("CONTENT", HTML), ARTICLE),
        (SITE.replace("CONTENT", HTML + STRUCTURE), f"{ARTICLE}\n\n{STRUCTURE_TEXT}"),
        (SITE.replace("CONTENT", "<h1>Closed</h1><p>The pier is shut.</p>"), "Closed\n\nThe pier is shut."),
        (STRUCTURE, STRUCTURE_TEXT),
        (f"<table><tr><td>{HTML}</td><td></td></tr></table>", ARTICLE),
        ('<?xml version="1.0" encoding="utf-8"?><p>Café<br>It is<br>open.</p>', "Café\n\nIt is open."),
        (f"<title>News</title><article>{HTML}</article>", ARTICLE),
        ("<nav>Home</nav><script>draw()</script>", "skipped: empty"),
        ("<!-- nothing -->", "skipped: empty"),
    ],
    ids=[
        "article",
        "structure",
        "short",
        "fragment",
        "layout table",
        "xhtml",
        "no body",
        "no article",
        "comment",
    ],
)
def test_html(read, page, expected):
    assert read("a.html", page) == {"a.html": expected}


def test_html_that_a_converter_wrote_keeps_its_structure_and_loses_its_marks(read):
    """With no <article>, trafilatura's own text has neither the headings nor the lists."""
    page = (
        f'<body><header><h1>{TITLE}</h1></header><h1>Plan<a href="#plan">¶</a></h1>'
        + "".join(f"<p>{paragraph}</p>" for paragraph in PARAGRAPHS)
        + f'<h3>Share</h3><ul>{LINKS}</ul><ol type="a"><li>Sign.<a href="#fn1"><sup>1</sup></a></li></ol>'
        + f"<div>{STRUCTURE}</div><h3>More stories</h3><ul>{LINKS}</ul>"
    )
    expected = "\n\n".join([TITLE, "Plan", *PARAGRAPHS, "a. Sign.", STRUCTURE_TEXT])
    assert read("a.html", page) == {"a.html": expected}


def test_html_too_deep_to_parse_is_not_truncated(read):
    assert "cannot be read to its end" in read("a.html", "<p>Start.</p>" + "<div>" * 3000 + "End.")["a.html"]


def test_inline_code_in_html_is_an_atom():
    document = web_page.read(b"<p>Run <code>rm -r old</code> now.</p>", ReadOptions())
    assert [document.text[start:end] for start, end in document.atoms] == ["rm -r old"]


def saved(document):
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def test_word(read):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Running head"
    document.add_heading(TITLE)
    for paragraph in (*PARAGRAPHS, ""):
        document.add_paragraph(paragraph)
    for text, style in (("Sign", "List Number"), ("Wait", "List Number"), ("ink", "List Bullet")):
        document.add_paragraph(text, style)
    document.add_table(2, 2).cell(1, 1).text = "41.5"
    tracked = (
        f'<w:sdt {nsdecls("w")}><w:sdtContent><w:p><w:r><w:t xml:space="preserve">It is </w:t></w:r>'
        "<w:del><w:r><w:delText>open</w:delText></w:r></w:del><w:ins><w:r><w:t>shut.</w:t></w:r></w:ins>"
        "</w:p></w:sdtContent></w:sdt>"
    )
    document.element.body.append(parse_xml(tracked))
    assert read("a.docx", saved(document)) == {
        "a.docx": f"{ARTICLE}\n\n1. Sign\n2. Wait\n- ink\n\n|  | 41.5 |\n\nIt is shut."
    }


def test_word_lists_count_on_unless_they_restart(read):
    document = docx.Document()
    numbering = document.part.numbering_part.element
    lists = [numbering.add_num(7) for _ in range(3)]  # the definition of "List Number"
    lists[2].add_lvlOverride(0).add_startOverride(5)
    for index in (0, 1, 2, 2, 0):
        paragraph = document.add_paragraph("Go")._p
        paragraph.get_or_add_pPr().get_or_add_numPr().get_or_add_numId().val = lists[index].numId
    assert read("a.docx", saved(document)) == {"a.docx": "1. Go\n2. Go\n5. Go\n6. Go\n7. Go"}


def test_a_heading_with_no_style_is_still_a_heading():
    document = docx.Document()
    for paragraph in (TITLE, PARAGRAPHS[0], "The board"):
        document.add_paragraph(paragraph)
    found = word.read(saved(document), ReadOptions())
    assert found == read_text(found.text)
    assert [block.kind for block in found.blocks] == ["heading", "paragraph", "paragraph"]


def test_word_files_that_cannot_be_read(read):
    other_zip = io.BytesIO()
    with zipfile.ZipFile(other_zip, "w") as archive:
        archive.writestr("a.txt", "a")
    for data in (b"plain text", other_zip.getvalue(), saved(docx.Document())[:900]):
        assert read("a.docx", data) == {"a.docx": "failed: not a Word .docx file, or a damaged one"}
    assert "encrypted" in read("a.docx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")["a.docx"]
    packed = saved(docx.Document())
    assert "--max-bytes" in read("a.docx", packed, max_bytes=len(packed))["a.docx"]


class Report(FPDF):
    def header(self):
        self.set_font("Times", size=9)
        self.cell(text="Saltmarrow Gazette", new_x="LMARGIN", new_y="NEXT", h=10)

    def footer(self):
        self.set_y(-12)
        self.cell(text=f"Page {self.page_no()}")

    def paragraph(self, text, font="Times", size=12, gap=3, align="L"):
        self.set_font(font, size=size)
        self.multi_cell(0, 5.5, text, new_x="LMARGIN", new_y="NEXT", align=align)
        self.ln(gap)


def new_report():
    report = Report(format=(148, 210))
    report.add_page()
    return report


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


def test_every_format_gives_the_document_of_the_clean_text():
    document, report = docx.Document(), new_report()
    document.add_heading(TITLE)
    report.paragraph(TITLE, size=18)
    for paragraph in PARAGRAPHS:
        document.add_paragraph(paragraph)
        report.paragraph(paragraph)
    files = {web_page: SITE.replace("CONTENT", HTML).encode(), word: saved(document), pdf: report.output()}
    for reader, data in files.items():
        assert reader.read(bytes(data), ReadOptions()) == read_text(ARTICLE)
