"""What holds for every document and every compression, whatever the model."""

import re
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from hypothesis import strategies

from dropleaf import Result
from dropleaf.compress.document.layout import BlockKind, Document

CASES = Path(__file__).parent / "cases"
EXAMPLES = Path(__file__).parent.parent / "examples"

# A run of letters, a contraction, a number.
_UNCUT = re.compile(r"[^\W\d_]+(?:['’](?:t|s|re|ve|ll|d|m)\b)?|[0-9]+(?:[.,][0-9]+)*")
_ENGLISH = ["The pier will close", "the board said", "which is old", "It", "not", "didn't", "3.75", "$1,250"]
_SPACES = [" ", " ", "\n", "\n\n", "\r\n", "\r", "\t", "    ", "\xa0", "\x0c", "\x1c", "\x85", "\u2028"]
_LAYOUT = ["- ", "1. ", "# ", "> ", "• ", "```", "`", "|", "---", "===", "*", "**", "_", "[a](b)", "<b>"]
_MARKS = [". ", ", ", "Dr.", '"', "“", "”", "(", ")", "[", "]", ":", "…", "-", "</b>"]
_ODD = ["\ufeff", "\u200b", "\0", "\ud800", "👩‍🍳", "ß", "İ"]
_FRAGMENTS = _ENGLISH + _SPACES + _LAYOUT + _MARKS + _ODD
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
    assert _uncuttable(source).isdisjoint(edges), result.text


def check_cuts(source: str, result: Result) -> None:
    """Cuts and spans share out all but whitespace, and the result's risk is that of its riskiest cut."""
    pieces = sorted([*result.spans, *((cut.start, cut.end) for cut in result.cuts)])
    edges = [0, *(offset for piece in pieces for offset in piece), len(source)]
    assert edges == sorted(edges)
    assert not "".join(source[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)).strip()
    assert all(cut.kind and cut.reason for cut in result.cuts)
    if result.risk is not None:
        assert result.risk == max((cut.risk for cut in result.cuts), default=0)


@lru_cache(maxsize=1)
def _uncuttable(source: str) -> set[int]:
    return {at for whole in _UNCUT.finditer(source) for at in range(whole.start() + 1, whole.end())}


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).upper()
