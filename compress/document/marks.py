"""Punctuation: which marks pair up, and between which tokens a cut may fall."""

from dataclasses import dataclass

import numpy as np

from ..numeric.arrays import Flags, Ints
from .tokens import Tokens

BRACKETS = {"(": ")", "[": "]", "{": "}"}
QUOTES = {'"': '"', "“": "”", "``": "''", "‘": "’", "'": "'", "`": "'", "«": "»", "„": "“"}
CLOSERS = frozenset(BRACKETS.values()) | frozenset(QUOTES.values())
DASHES = frozenset(("-", "–", "—", "--", "---"))
_MAX_PAIR_TOKENS = 400
_DOUBLE = frozenset(('"', "“", "”", "``", "''"))


def is_stop(form: str) -> bool:
    return not form.strip(".!?…")


@dataclass(frozen=True)
class Marks:
    partner: Ints  # the other mark of a pair, or -1
    separates: Flags  # a comma, colon, semicolon or dash between phrases
    stops: Flags
    bonded: Flags  # kept or dropped with the token before
    glues_left: Flags  # takes no space before it at a cut
    glues_right: Flags


def _closes(opener: str, form: str) -> bool:
    return (opener in _DOUBLE and form in _DOUBLE) or form == (BRACKETS.get(opener) or QUOTES[opener])


def _pair(tokens: Tokens, marks: list[int]) -> Ints:
    """Pairs stay within a block, but for a quotation that reopens at each new paragraph."""
    forms, spaced, size = tokens.forms, tokens.spaced, len(tokens)
    partner = np.full(size, -1, np.int32)
    blocks = np.searchsorted(tokens.block_bounds, marks, "right").tolist()
    stack: list[int] = []
    current = -1
    for index, block in zip(marks, blocks, strict=True):
        form = forms[index]
        if block != current:
            reopens = block == current + 1 and index == tokens.block_bounds[block - 1] and form in ('"', "“")
            stack = [opener for opener in stack if reopens and forms[opener] == form][-1:]
            current = block
            if stack:
                continue
        stack = [opener for opener in stack[-8:] if index - opener <= _MAX_PAIR_TOKENS]
        free_left = spaced[index] or forms[index - 1] in BRACKETS or forms[index - 1] in DASHES
        free_right = index + 1 == size or spaced[index + 1]
        opens = form in BRACKETS or form in QUOTES
        closes = form in CLOSERS
        if form in ('"', "'"):
            before_word = not free_right and tokens.is_word[index + 1]
            opens = bool(free_left or (before_word and not tokens.is_word[index - 1])) and (
                form == '"' or not free_right
            )
            closes = not (opens and not free_right and (spaced[index] or before_word))
        elif form == "“":
            closes = any(forms[opener] == "„" for opener in stack)
        match = next((at for at in reversed(range(len(stack))) if _closes(forms[stack[at]], form)), None)
        if closes and match is not None and not _is_possessive(tokens, index):
            partner[index], partner[stack[match]] = stack[match], index
            del stack[match:]
        elif opens:
            stack.append(index)
    return partner


def _is_possessive(tokens: Tokens, index: int) -> bool:
    """As in ‘the players’ union agreed’: a later single quote is left to close the pair."""
    forms = tokens.forms
    if forms[index] not in ("'", "’") or not forms[index - 1].endswith("s"):
        return False
    later = (at for at in range(index + 1, min(index + 40, len(forms))) if forms[at] in ("'", "’", "‘"))
    following = next(later, None)
    return following is not None and not tokens.spaced[following] and not forms[following - 1].endswith("s")


def is_emphasis(form: str) -> bool:
    """For a token that is not a word: asterisks, or a tag such as <b>."""
    return form in ("*", "**", "***") or (form[0] == "<" and len(form) > 2)


def _pair_emphasis(tokens: Tokens, marks: list[int], partner: Ints) -> None:
    """Markup in text that was not read as Markdown or HTML, such as a cell of a table."""
    spaced = np.append(tokens.spaced, True)
    blocks = np.searchsorted(tokens.block_bounds, marks, "right").tolist()
    waiting: dict[tuple[int, str], int] = {}
    for index, block in zip(marks, blocks, strict=True):
        form = tokens.forms[index]
        key, is_tag = (block, form.replace("/", "")), form[0] == "<"
        closes = form[1] == "/" if is_tag else not spaced[index]
        if closes and index - (opener := waiting.pop(key, -_MAX_PAIR_TOKENS)) < _MAX_PAIR_TOKENS:
            partner[index], partner[opener] = opener, index
        elif (
            not closes
            if is_tag
            else not spaced[index + 1] and (spaced[index] or not tokens.is_word[index - 1])
        ):
            waiting[key] = index


def _edited_letters(tokens: Tokens, openers: list[int], partner: Ints) -> Flags:
    """The tokens that continue a word such as "[t]here" or "walk[ed]"."""
    continues = np.zeros(len(tokens) + 1, np.bool_)
    joins = np.append(~tokens.spaced & (tokens.is_word | np.roll(tokens.is_word, 1)), False)
    for opener in openers:
        letters = tokens.forms[opener + 1]
        if partner[opener] == opener + 2 and letters.isalpha() and len(letters) < 4:
            sides = [at for at in (opener, opener + 3) if joins[at] and tokens.is_word[at - (at == opener)]]
            continues[[opener + 1, opener + 2, *sides] if sides else []] = True
    return continues[:-1]


def read_marks(tokens: Tokens) -> Marks:
    forms, spaced, size = tokens.forms, tokens.spaced, len(tokens)
    punctuation = np.flatnonzero(~tokens.is_word).tolist()
    partner = _pair(
        tokens,
        [at for at in punctuation if forms[at] in CLOSERS or forms[at] in QUOTES or forms[at] in BRACKETS],
    )
    _pair_emphasis(tokens, [at for at in punctuation if is_emphasis(forms[at])], partner)
    spaced_after = np.append(spaced[1:], True)
    separates, stops = np.zeros(size, np.bool_), np.zeros(size, np.bool_)
    stops[[at for at in punctuation if is_stop(forms[at])]] = True
    is_dash, is_parenthesis = np.zeros(size, np.bool_), np.zeros(size, np.bool_)
    for index in punctuation:
        form = forms[index]
        if form in (",", ";", ":"):
            separates[index] = spaced_after[index] or not tokens.is_word[index + 1]
        elif form in DASHES:
            separates[index] = (spaced[index] and spaced_after[index]) or form not in ("-", "–")
            is_dash[index] = True
        elif form == "(":
            is_parenthesis[index] = True
    position = np.arange(size)
    opens, closes = partner > position, (partner >= 0) & (partner < position)
    # "car(s)" is one word, but "(CNN)A" and "1821.[6]" are not.
    inside_word = opens & ~spaced & np.append(False, tokens.is_word[:-1]) & is_parenthesis
    loose = (separates | stops | opens | closes) & ~inside_word
    bonded = tokens.tied | (~spaced & ~loose & ~np.append(False, loose[:-1])) | inside_word
    if squares := [at for at in np.flatnonzero(opens).tolist() if forms[at] == "["]:
        bonded |= _edited_letters(tokens, squares, partner)
    glues_left = ~spaced & (separates | stops | closes)
    glues_right = ~spaced_after & (opens | (separates & ~spaced & is_dash))
    return Marks(partner, separates, stops, bonded, glues_left, glues_right)
