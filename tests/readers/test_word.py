"""Word's .docx."""

import io
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from samples import ARTICLE, PARAGRAPHS, TITLE, notes, saved, unzipped, word_article, zipped

from dropleaf.compress.readers import ReadOptions, word
from dropleaf.compress.readers.plain import read_text

STYLES = """
<w:style w:styleId="Gone"><w:rPr><w:strike/></w:rPr></w:style>
<w:style w:styleId="Heir"><w:basedOn w:val="Gone"/></w:style>
<w:style w:styleId="Secret"><w:basedOn w:val="Secret"/><w:rPr><w:vanish/></w:rPr></w:style>
<w:style w:styleId="Up"><w:rPr><w:vertAlign w:val="superscript"/></w:rPr></w:style>
<w:style w:styleId="Greek"><w:rPr><w:rFonts w:ascii="Symbol"/></w:rPr></w:style>"""
UP, DOWN = (f'<w:vertAlign w:val="{way}script"/>' for way in ("super", "sub"))


def run(text, settings=""):
    return f"<w:r><w:rPr>{settings}</w:rPr><w:t>{text}</w:t></w:r>"


def styled(text, style):
    return run(text, f'<w:rStyle w:val="{style}"/>')


def package(paragraph):
    """The least that a .docx can be."""
    body = f"<w:body><w:p>{paragraph}</w:p></w:body>"
    return zipped(
        {
            "word/document.xml": f"<w:document {nsdecls('w', 'm')}>{body}</w:document>",
            "word/_rels/document.xml.rels": '<r><r Type="/styles" Target="/word/Styles.xml"/></r>',
            "word/styles.xml": f"<w:styles {nsdecls('w')}>{STYLES}</w:styles>",
        }
    )


def math(kind, settings="", **parts):
    inner = "".join(f"<m:{name}>{term(content)}</m:{name}>" for name, content in parts.items())
    return f"<m:{kind}><m:{kind}Pr>{settings}</m:{kind}Pr>{inner}</m:{kind}>"


def term(content):
    return content if content.startswith("<") else f"<m:r><m:t>{content}</m:t></m:r>"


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


@pytest.mark.parametrize(
    ("paragraph", "expected"),
    [
        (run("5 ") + run("m", '<w:rFonts w:ascii="Symbol"/>') + run("g"), "5 µg"),
        (styled("\uf0a3\uf0b4 W", "Greek"), "≤× Ω"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FE"/><w:sym w:font="Arial" w:char="00B0"/></w:r>', "☑°"),
        (run("m", '<w:rFonts w:ascii="Segoe UI Symbol"/>'), "m"),
        (run("10") + run("−", UP) + run("1", UP) + styled("2", "Up"), "10^−12"),
        (run("10") + run("6", '<w:position w:val="8"/>'), "10^6"),
        (run("2") + run("nd", UP) + run(" 2") + run("n+1", UP), "2nd 2^(n+1)"),
        (run("101") + run("2", DOWN) + run(" CO") + run("2", DOWN), "101_2 CO2"),
        (run("3") + run("1", UP) + run("/") + run("2", DOWN), "3 1/2"),
        (styled("a", "Heir") + styled("b", "Secret") + run("c", '<w:strike w:val="0"/>'), "c"),
        ('<w:pPr><w:pStyle w:val="Gone"/></w:pPr>' + run("a") + run("b", '<w:strike w:val="false"/>'), "b"),
        ('<w:pPr><w:pStyle w:val="Gone"/></w:pPr>' + run("a") + styled("twice", "Heir"), "twice"),
        ('<w:pPr><w:pStyle w:val="Secret"/></w:pPr>' + run("a") + "</w:p><w:p>" + run("b"), "b"),
        (
            "<w:pPr><w:rPr><w:del/></w:rPr></w:pPr>" + run("It is ") + "</w:p><w:p>" + run("shut."),
            "It is shut.",
        ),
    ],
    ids=lambda text: text[-20:],
)
def test_runs_read_as_they_look(read, paragraph, expected):
    assert read("a.docx", package(paragraph)) == {"a.docx": expected}


@pytest.mark.parametrize(
    ("equation", "expected"),
    [
        (term("2") + math("f", num="1", den="2"), "2 1/2"),
        (math("f", num="a+b", den="2c"), "(a+b)/(2c)"),
        (math("sSup", e="10", sup="-3") + term("5"), "10^-3 5"),
        (math("sSubSup", e="x", sub="1", sup="n+1"), "x_1^(n+1)"),
        (math("sSup", e=math("d", e="a+b"), sup="2"), "(a+b)^2"),
        (math("rad", deg="3", e="27") + term("=") + math("rad", deg="5", e="x"), "∛27=x^(1/5)"),
        (math("nary", '<m:chr m:val="∑"/>', sub="i=1", sup="9", e="i"), "∑_(i=1)^9 i"),
        (math("func", fName="log", e="2"), "log 2"),
        ("<m:m><m:mr><m:e>" + "</m:e><m:e>".join(map(term, "12")) + "</m:e></m:mr></m:m>", "1, 2"),
        (f"<w:del>{term('1')}</w:del><w:ins>{term('2')}</w:ins>{term('0')}", "20"),
    ],
    ids=lambda text: text[-12:],
)
def test_equations_keep_their_value(read, equation, expected):
    assert read("a.docx", package(f"<m:oMath>{equation}</m:oMath>")) == {"a.docx": expected}


def test_notes_name_what_could_not_be_read():
    assert notes(word, package(run("a") + styled("b", "Secret"))) == ""
    assert "struck" in notes(word, package(run("a") + styled("b", "Heir")))
    assert "MathType" in notes(word, package(run("a") + "<w:r><w:object/></w:r>"))
    assert "symbol font" in notes(word, package('<w:r><w:sym w:font="Webdings" w:char="F021"/></w:r>'))


@pytest.mark.parametrize(
    "part", ["word/styles.xml", "word/numbering.xml", "_rels/.rels", "[Content_Types].xml"]
)
def test_only_the_body_is_needed(read, part):
    parts = unzipped(word_article())
    del parts[part]
    assert read("a.docx", zipped(parts)) == {"a.docx": ARTICLE}


def test_a_document_with_no_body(read):
    data = zipped({"word/document.xml": f"<w:document {nsdecls('w')}/>"})
    assert read("a.docx", data) == {"a.docx": "failed: not a Word .docx file, or a damaged one"}


def test_lists_nest():
    document = docx.Document()
    for text, style in (("Stop.", "List Number"), ("Check.", "List Bullet 2"), ("Go.", "List Number")):
        document.add_paragraph(text, style)
    assert word.read(saved(document), ReadOptions()) == read_text("1. Stop.\n   - Check.\n2. Go.")
