"""The source with its cuts marked, for a terminal."""

import re
from collections.abc import Sequence

from ..cli.terminal import printable
from ..document.layout import Span

_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_STRUCK = "\x1b[9;31m", "\x1b[0m"
_BRACKETED = "[-", "-]"  # as in `git diff --word-diff`


def mark_cuts(text: str, kept: Sequence[Span], styled: bool) -> str:
    opening, closing = _STRUCK if styled else _BRACKETED
    text = printable(text)
    pieces: list[str] = []
    done = 0
    for start, end in (*kept, (len(text), len(text))):
        pieces += _LINE.sub(lambda cut: opening + cut[0] + closing, text[done:start]), text[start:end]
        done = end
    return "".join(pieces)
