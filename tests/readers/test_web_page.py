"""HTML."""

import pytest
from samples import ARTICLE, HTML, LINKS, PARAGRAPHS, SITE, TITLE, notes

from dropleaf.compress.readers import ReadOptions, web_page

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


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<s>a</s><strike>b</strike><del>c</del><b style='TEXT-DECORATION: red line-through'>d</b>e", "e"),
        (
            "<style>.a,p.b{text-decoration:line-through}</style><i class='c a'>x</i><i class=b>y</i>",
            "y",
        ),
        ("<i hidden>a</i><i style='display: none'>b</i><i style='visibility:hidden'>c</i>d", "d"),
        ("<body style='display:none'><p>Shown by a script.</p></body>", "Shown by a script."),
        (
            "10<sup>−3</sup> 2<sup>n</sup> 1<sup>st</sup> 10<sub>2</sub> H<sub>2</sub>O",
            "10^−3 2^n 1st 10_2 H2O",
        ),
        ("3<sup>1</sup>/<sub>2</sub> or 10<span style='vertical-align:super'>6</span>", "3 1/2 or 10^6"),
        ("50 <font face='Symbol, serif'>m</font>g <i style='font-family:\"Symbol\"'>³</i>6", "50 µg ≥6"),
        ("<math><mn>2</mn><mfrac><mn>1</mn><mn>3</mn></mfrac><annotation>x</annotation></math>", "2 1/3"),
        ("<math><msup><mn>10</mn><mn>4</mn></msup><mo>+</mo><msqrt><mn>50</mn></msqrt></math>", "10^4+√50"),
        ("<html><body><p>One.</p></body></html><p>Two.</p></BODY ><p>Three.", "One.\n\nTwo.\n\nThree."),
        ("<p>Start.</p>" + "<div>" * 1500 + "End.", "Start.\n\nEnd."),
    ],
    ids=lambda text: text[:30],
)
def test_a_page_reads_as_it_looks(read, markup, expected):
    assert read("a.html", markup) == {"a.html": expected}


@pytest.mark.parametrize(
    ("declaration", "encoding", "text"),
    [
        ('<meta charset="iso-8859-15">', "iso-8859-15", "It costs €40."),
        ('<?xml version="1.0" encoding="ISO-8859-15"?>', "iso-8859-15", "It costs €40."),
        ('<meta http-equiv="Content-Type" content="text/html; charset=windows-1250">', "cp1250", "To Łódź."),
        ("<meta charset=shift_jis>", "shift_jis", "The sign says 図書館."),
        ('<meta charset="iso-8859-1">', "cp1252", "It’s “€40”."),
        ('<meta charset="iso-8859-15">', "utf-8", "It’s “€40”."),
        ('<meta charset="utf-8">', "cp1252", "It’s “€40”."),
        ("", "utf-8", "It’s “€40”."),
    ],
)
def test_declared_charsets(read, declaration, encoding, text):
    assert read("a.html", f"{declaration}<p>{text}</p>".encode(encoding)) == {"a.html": text}


def paragraphs(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


@pytest.mark.parametrize("outer", ["article", "main", "div"])
def test_the_body_goes_on_after_an_advertisement(read, outer):
    first, rest = (
        f'<div><div class="article-body">{paragraphs(half)}</div></div>'
        for half in (PARAGRAPHS[:3], PARAGRAPHS[3:])
    )
    page = (
        f'<body><{outer}><h1>{TITLE}</h1>{first}<div class="adSlot">Try our new boats for a week.</div>{rest}'
        f'<div class="comments"><p>What a waste of money, if you ask me.</p></div></{outer}></body>'
    )
    assert read("a.html", page) == {"a.html": ARTICLE}


def test_a_note_says_when_much_prose_is_left_out():
    assert notes(web_page, SITE.replace("CONTENT", HTML)) == ""
    page = f"<article>{paragraphs(PARAGRAPHS[:2])}</article><aside>{paragraphs(PARAGRAPHS[2:])}</aside>"
    lost, total = (len(" ".join(texts).split()) for texts in (PARAGRAPHS[2:], PARAGRAPHS))
    assert notes(web_page, page).startswith(f"{lost} of the page's {total} words of prose")


def test_a_page_inside_an_unclosed_nav_is_still_read(read):
    assert read("a.html", f"<nav>{HTML}") == {"a.html": ARTICLE}


def test_pre_is_prose_unless_it_holds_code():
    code = "for item in items:\n    total += item.price * rate  # add it up.\n" * 9
    for content, kind in (
        (PARAGRAPHS[0], "paragraph"),
        (code, "verbatim"),
        (f"<code>{PARAGRAPHS[0]}</code>", "verbatim"),
    ):
        assert [
            block.kind for block in web_page.read(f"<pre>{content}</pre>".encode(), ReadOptions()).blocks
        ] == [kind]


def test_lists_nest():
    page = b"<ol><li>Stop.<ul><li>Check.</li><ul><li>Ask.</li></ul></ul><p>Wait.</p></li><li>Go.</li></ol>"
    document = web_page.read(page, ReadOptions())
    assert document.text == "1. Stop.\n   - Check.\n     - Ask.\n\n   Wait.\n\n2. Go."
    assert [block.depth for block in document.blocks] == [0, 1, 2, 1, 0]
