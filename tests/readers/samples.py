"""One article, and the means to save it in each format."""

import io
import zipfile
from email.message import EmailMessage

import docx
import pyarrow.parquet
from fpdf import FPDF
from promises import EXAMPLES

from dropleaf.compress.readers import ReadOptions
from dropleaf.compress.readers.notes import notes_of

ARTICLE = (EXAMPLES / "harbour.txt").read_text(encoding="utf-8").strip()
TITLE, *PARAGRAPHS = ARTICLE.split("\n\n")

LINKS = "".join(f'<li><a href="/{n}">Another story, number {n}</a> 2 May</li>' for n in range(9))
SITE = f"""<!doctype html><html><head><title>News</title><style>p {{ color: red }}</style></head><body>
<nav><ul>{LINKS}</ul></nav><div class="sidebar"><ul>{LINKS}</ul></div>
<article>CONTENT<script>track("reader")</script></article>
<div id="comments"><p>What a waste of money, if you ask me.</p></div>
<footer>Copyright</footer></body></html>"""
HTML = f"<h1>{TITLE}</h1>" + "".join(f"<p>{paragraph}</p>\n" for paragraph in PARAGRAPHS)


def saved(document):
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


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


def word_article():
    document = docx.Document()
    document.add_heading(TITLE)
    for paragraph in PARAGRAPHS:
        document.add_paragraph(paragraph)
    return saved(document)


def pdf_article():
    report = new_report()
    report.paragraph(TITLE, size=18)
    for paragraph in PARAGRAPHS:
        report.paragraph(paragraph)
    return bytes(report.output())


def zipped(files, method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return stream.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def parquet(**columns):
    stream = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(columns), stream, row_group_size=100)
    return stream.getvalue()


def message(text, **options):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "ann@example.org", "The pier"
    mail.set_content(text, **options)
    return mail


def mbox(*messages):
    return b"".join(b"From ann@example.org Mon Mar  2 09:00:00 2026\n%s\n" % bytes(each) for each in messages)


def notes(reader, data):
    return " ".join(notes_of(reader.read(data.encode() if isinstance(data, str) else data, ReadOptions())))
