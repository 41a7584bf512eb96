"""What a page holds besides its running text, and would land in the middle of a sentence."""

import re
from collections import Counter

from .lines import Line

_PAGE_NUMBER = re.compile(r"[-– ]*(?:page )?\d+(?: ?(?:of|/) ?\d+)?[-– ]*|(?-i:[ivx]{1,5})", re.IGNORECASE)


def without_furniture(pages: list[list[Line]]) -> list[list[Line]]:
    """Drop page numbers and running heads."""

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


def body_then_footnotes(pages: list[list[Line]]) -> list[list[Line]]:
    """The body, and then each footnote."""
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
