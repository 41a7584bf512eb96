"""What holds for every document and every compression, whatever the model."""

from itertools import pairwise
from pathlib import Path

from hypothesis import strategies

from dropleaf import Result
from dropleaf.compress.document import BlockKind, Document

CASES = Path(__file__).parent / "cases"
EXAMPLES = Path(__file__).parent.parent / "examples"

_FRAGMENTS = [
    *(
        "The pier will close",
        "the board said",
        "not",
        "didn't",
        "3.75",
        "$1,250",
        "Dr.",
        "which is old",
        "It",
    ),
    *(
        " ",
        " ",
        ". ",
        ", ",
        "\n",
        "\n\n",
        "\r\n",
        "\r",
        "\t",
        "    ",
        "\xa0",
        "\x0c",
        "\x1c",
        "\x85",
        "\u2028",
    ),
    *("- ", "1. ", "# ", "> ", "• ", "```", "`", "|", "---", "===", "*", "**", "_", "[a](b)", "<b>", "</b>"),
    *('"', "“", "”", "(", ")", "[", "]", ":", "…", "-", "\ufeff", "\u200b", "\0", "\ud800", "👩‍🍳", "ß", "İ"),
]
# Any Unicode at all, mixed with pieces of English and of layout so that every stage has work to do.
ANY_TEXT = strategies.lists(
    strategies.sampled_from(_FRAGMENTS) | strategies.text(max_size=6), min_size=1, max_size=40
).map("".join)


def check_layout(document: Document) -> None:
    text = document.text
    edges = [0, *(offset for block in document.blocks for offset in (block.start, block.end)), len(text)]
    assert edges == sorted(edges)
    gaps = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    assert not "".join(gaps).strip()
    assert all(gaps[1:-1])
    for block in document.blocks:
        assert block.start <= block.body < block.end
        assert not text[block.end - 1].isspace()
        assert block.kind is BlockKind.VERBATIM or not text[block.body].isspace()
    assert all(before[1] <= after[0] for before, after in pairwise(document.atoms))
    for start, end in document.atoms:
        assert any(block.body <= start < end <= block.end for block in document.blocks)


def check_result(source: str, result: Result) -> None:
    """A true word count, ordered offsets into the source, and no change but deletion and repair."""
    assert result.words == len(result.text.split())
    edges = [0, *(offset for span in result.spans for offset in span), len(source)]
    assert edges == sorted(edges)
    assert all(start < end for start, end in result.spans)
    assert _letters(result.text) == _letters("".join(source[start:end] for start, end in result.spans))
    for edge in edges[1:-1]:
        assert not (0 < edge < len(source) and source[edge - 1].isalpha() and source[edge].isalpha())


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).upper()
