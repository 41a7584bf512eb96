"""Names and abbreviations that are used in short after they were given in full."""

from typing import NamedTuple

import numpy as np

from ....english import lexicon
from ....numeric.arrays import Flags
from ....parsing.analysis import Discourse

_MOST_INTRODUCTIONS = 3


class ShortForm(NamedTuple):
    token: int
    introductions: tuple[range, ...]  # the first few places that give it in full


def short_forms(discourse: Discourse, is_name: Flags, is_person: Flags) -> list[ShortForm]:
    tokens = discourse.tokens
    forms, lower = tokens.forms, tokens.lower
    is_name = is_name & tokens.is_word
    is_name[[at for at in np.flatnonzero(is_name).tolist() if lower[at] in lexicon.TITLES]] = False
    continues = is_name & np.append(False, is_name[:-1])
    continues[discourse.segments.sentence_bounds[:-1]] = False
    starts = np.flatnonzero(is_name & ~continues).tolist()
    ends = (np.flatnonzero(is_name & ~np.append(continues[1:], False)) + 1).tolist()
    given: dict[str, list[range]] = {}
    found = []
    for start, end in zip(starts, ends, strict=True):
        last = forms[end - 1]
        if end - start > 1 and is_person[start:end].any():
            given.setdefault(last, []).append(range(end - 2, end))
        elif end - start == 1 and last in given:
            found.append(ShortForm(start, tuple(given[last][:_MOST_INTRODUCTIONS])))
    defined: dict[str, range] = {}
    for token in [at for at, form in enumerate(forms) if not form.islower() and form[:-1].isupper()]:
        short = forms[token].removesuffix("s")
        if short in defined:
            found.append(ShortForm(token, (defined[short],)))
        elif (
            len(short) > 1 and token > 2 and forms[token - 1] == "(" and forms[token + 1 : token + 2] == [")"]
        ):
            spelt = lower[max(token - 2 * len(short) - 2, 0) : token - 1]
            if any(word[0] == short[0].lower() for word in spelt):
                defined[short] = range(token - 2, token + 1)
    return found
