"""Finds the terms that a user wants kept."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from ..document.tokens import Tokens
from ..numeric.arrays import Flags, Floats


def _occurrences(text: str, term: str) -> list[tuple[int, int]]:
    """Whole words in the given case if there are any, else in any case."""
    spellings = {unicodedata.normalize(form, term) for form in ("NFC", "NFD")}
    patterns = (r"\s+".join(map(re.escape, spelling.split())) for spelling in sorted(spellings))
    body = re.sub("['’]", "['’]", "|".join(patterns))
    for pattern in (rf"(?<!\w)(?:{body})(?!\w)", rf"(?i)(?<!\w)(?:{body})(?!\w)", f"(?i){body}"):
        if found := [match.span() for match in re.finditer(pattern, text)]:
            return found
    return []


def first_holder(texts: Sequence[str], term: str) -> int | None:
    """The first of the texts with the closest match."""
    found = _occurrences("\0".join(texts), term)
    return bisect_right(list(accumulate(len(text) + 1 for text in texts)), found[0][0]) if found else None


def required_tokens(
    text: str, tokens: Tokens, terms: tuple[str, ...], merit: Floats | None
) -> tuple[Flags, tuple[str, ...]]:
    """The tokens of one occurrence of each term, the first with the most merit, and the terms that occur."""
    required = np.zeros(len(tokens), np.bool_)
    present = []
    for term in terms:
        spans = np.array(_occurrences(text, term)).reshape(-1, 2)
        starts, ends = (
            np.searchsorted(tokens.ends, spans[:, 0], "right"),
            np.searchsorted(tokens.starts, spans[:, 1]),
        )
        starts, ends = starts[starts < ends], ends[starts < ends]
        if len(starts):
            best = 0 if merit is None else int(np.argmax(merit[starts]))
            required[starts[best] : ends[best]] = True
            present.append(term)
    return required, tuple(present)
