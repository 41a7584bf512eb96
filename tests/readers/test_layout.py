"""Blocks and atoms of plain text and Markdown."""

import textwrap

import pytest
from hypothesis import given, settings
from promises import ANY_TEXT, EXAMPLES, check_layout

from dropleaf.compress.readers.markdown import read_markdown
from dropleaf.compress.readers.plain import read_text
from dropleaf.workers.archive.recipe import dump_layout, load_document


def outline(document):
    """Each block as the first letter of its kind, its marker and its body."""
    text = document.text
    return [f"{b.kind[0]}:{text[b.start : b.body]}|{text[b.body : b.end]}" for b in document.blocks]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Approved", ["p:|Approved"]),
        (
            "Frost damage\nA late frost killed the pears.",
            ["h:|Frost damage", "p:|A late frost killed the pears."],
        ),
        ("Sales\neBay sold more than ever.", ["h:|Sales", "p:|eBay sold more than ever."]),
        ("DO NOT DRINK IT.\n\nIT IS BAD.", ["p:|DO NOT DRINK IT.", "p:|IT IS BAD."]),
        ("Title\n=====\nIt rained.", ["h:|Title", "v:|=====", "p:|It rained."]),
        ("## Title\nand more.", ["h:## |Title", "p:|and more."]),
        ("Bring:\n- a pen\n• ink\n3) Wait", ["p:|Bring:", "i:- |a pen", "i:• |ink", "i:3) |Wait"]),
        ("1. Sign the\n   Register\nThen go home.", ["i:1. |Sign the\n   Register", "p:|Then go home."]),
        ("Run:\n```\na\n\n- b\n```\nDone.", ["p:|Run:", "v:|```\na\n\n- b\n```", "p:|Done."]),
        ("```\n\nIt never closes.", ["h:|```", "p:|It never closes."]),
        ("Rain:\na | b\n--|--\n1 | 2\nDry.", ["p:|Rain:", "v:|a | b\n--|--\n1 | 2", "p:|Dry."]),
        ("Coast\t18.9\nMarsh\t63.2", ["v:|Coast\t18.9\nMarsh\t63.2"]),
        ("Site   May\n-----  ---\nCoast   18", ["v:|Site   May\n-----  ---\nCoast   18"]),
        ("> It was\n> late.\nI know.", ["v:|> It was\n> late.", "p:|I know."]),
    ],
)
def test_plain_blocks(text, expected):
    assert outline(read_text(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "The report on the harbour was written by\nOdile Varnham in March.",
        "The number of rotten piles has now risen to\n41. Nobody knows why they have gone so fast.",
        "The pier is closed to all traffic for now\n- the board says - and will stay so.",
        "The piles were all measured again by Dr.\nQuill, who found that most of them were\nrotten.",
        "THE PIER WILL BE CLOSED TO ALL TRAFFIC UNTIL\nTHE TIMBERS HAVE BEEN REPLACED.",
    ],
)
def test_a_wrapped_line_opens_no_block(text):
    assert outline(read_text(text)) == [f"p:|{text}"]


@pytest.mark.parametrize("name", ["harbour.txt", "letter.txt"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_wrapping_changes_no_block(name, newline):
    def words(text):
        return [(block.kind, text[block.start : block.end].split()) for block in read_text(text).blocks]

    source = (EXAMPLES / name).read_text(encoding="utf-8")
    paragraphs = source.strip().split("\n\n")
    assert words(newline.join(paragraphs)) == words(source)
    for width in range(30, 130):
        wrapped = "\n\n".join(textwrap.fill(text, width, break_on_hyphens=False) for text in paragraphs)
        assert words(wrapped.replace("\n", newline)) == words(source), width


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("---\na: b\n---\n# Title\nIt\nrained.", ["v:|---\na: b\n---", "h:# |Title", "p:|It\nrained."]),
        ("- one\n  more\n  1. [x] two\n-", ["i:- |one\n  more", "i:  1. [x] |two", "v:|-"]),
        ("#\xa0Title", ["h:#\xa0|Title"]),
        ("Bring:\n• ink", ["p:|Bring:", "i:• |ink"]),
        ("> Late.\n\n> It was\n> late.", ["p:> |Late.", "v:|> It was\n> late."]),
        ("Run:\r\n\r\n    a\r\n      b\r\n\r\n[r]: x", ["p:|Run:", "v:|    a\r\n      b", "v:|[r]: x"]),
        ("Rain:\n\na | b\n--|--\n1 | 2", ["p:|Rain:", "v:|a | b\n--|--\n1 | 2"]),
    ],
)
def test_markdown_blocks(text, expected):
    assert outline(read_markdown(text)) == expected


@pytest.mark.parametrize("reader", [read_text, read_markdown])
def test_nested_blocks_have_a_depth_that_is_stored(reader):
    text = "1. Stop.\n   - Check.\n     - Ask.\n\n   Then wait.\n\n   ```\n   x\n   ```\n2. Go.\n\nDone."
    document = reader(text)
    assert [block.depth for block in document.blocks] == [0, 1, 2, 1, 1, 0, 0]
    assert outline(document)[1:4] == ["i:   - |Check.", "i:     - |Ask.", "p:   |Then wait."]
    assert load_document(text, dump_layout(document)) == document


def test_markdown_atoms():
    atoms = [
        "**a `b` c**",
        "***d***",
        "[e *f*][r]",
        "![g](h_(i).png)",
        "<b>j k</b>",
        "~~l m~~",
        "`` n ` o ``",
    ]
    text = " and ".join(atoms) + " but not snake_case_name, 2 * 3 or [this].\n\n[r]: target"
    assert [text[start:end] for start, end in read_markdown(text).atoms] == atoms


def test_plain_atoms():
    text = "Use `rm -r x`, see [the guide](a_(b).md), and ignore ``old quotes'' like `these'."
    assert [text[start:end] for start, end in read_text(text).atoms] == ["`rm -r x`", "[the guide](a_(b).md)"]


@pytest.mark.parametrize("reader", [read_text, read_markdown])
@settings(max_examples=400)
@given(text=ANY_TEXT)
def test_any_text_has_a_layout(reader, text):
    document = reader(text)
    assert document.text == text
    check_layout(document)
