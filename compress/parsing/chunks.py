"""Sentence boundaries. Certain ones cut the text into chunks; the encoder decides the rest."""

import re

import numpy as np

from ..document.marks import BRACKETS, CLOSERS, QUOTES, is_emphasis, is_stop
from ..document.tokenizer import TITLES
from ..document.tokens import Tokens
from ..numeric.arrays import Flags, Ints, Singles, ints

MAX_CHUNK_PIECES = 140
_TITLE = re.compile(rf"(?:{TITLES}|e\.g|i\.e)\.")
_UNPUNCTUATED_RUN = 70
_COUNTED_TOKENS = 5000
_SURE_START = 4.0  # as a logit


def _closes(tokens: Tokens, mark: int) -> bool:
    form = tokens.forms[mark]
    if form not in "\"'“" or not tokens.spaced[mark]:
        return True
    if mark + 1 < len(tokens) and not tokens.spaced[mark + 1]:
        return False
    # In tokenised text a straight quote has a space on both sides, and only counting tells its role.
    block = tokens.block_bounds[np.searchsorted(tokens.block_bounds, mark, "right") - 1]
    return form == "'" or tokens.forms[max(block, mark - _COUNTED_TOKENS) : mark].count(form) % 2 == 1


def _after_stop(tokens: Tokens, stop: int, limit: int) -> int:
    """Where the next sentence would start: past closing marks, and citation marks such as [6]."""
    forms, position = tokens.forms, stop + 1
    while position < limit:
        form = forms[position]
        if (
            form == "["
            and position + 2 < limit
            and forms[position + 2] == "]"
            and len(forms[position + 1]) < 4
        ):
            position += 3
        elif (
            is_stop(form)
            or (form in CLOSERS and _closes(tokens, position))
            or not (tokens.spaced[position] or tokens.is_word[position])
            and is_emphasis(form)
        ):
            position += 1
        else:
            break
    return position


def _opens_with_capital(forms: list[str], start: int, limit: int) -> bool:
    first = start + (forms[start] in QUOTES or forms[start] in BRACKETS)
    return first < limit and forms[first][0].isupper()


def _windows(tokens: Tokens, piece_counts: Ints, start: int, end: int) -> list[int]:
    """Where a chunk too long for the encoder is cut: before a late separator, if it has one."""
    cuts = []
    used = np.cumsum(piece_counts[start:end])
    position = 0
    while used[-1] - (before := used[position - 1] if position else 0) > MAX_CHUNK_PIECES:
        budget = min(MAX_CHUNK_PIECES, (used[-1] - before) * 0.7)
        limit = int(np.searchsorted(used, before + budget, "right"))
        late = range(limit, (position + limit) // 2, -1)
        at_separator = (at for at in late if tokens.forms[start + at] in (",", ";"))
        position = next(at_separator, next((at for at in late if tokens.spaced[start + at]), limit))
        cuts.append(start + position)
    return cuts


class Chunks:
    """Token ranges that are encoded apart, and the places within them where a sentence may start."""

    def __init__(self, tokens: Tokens, piece_counts: Ints) -> None:
        forms = tokens.forms
        self._tokens = tokens
        self._certain = np.zeros(len(tokens) + 1, np.bool_)
        self._certain[tokens.block_bounds] = True
        self._possible = np.zeros(len(tokens), np.bool_)
        stops = [index for index, form in enumerate(forms) if form[-1] in ".!?…"]
        limits = tokens.block_bounds[np.searchsorted(tokens.block_bounds, stops, "right")].tolist()
        start = 0
        for stop, limit in zip(stops, limits, strict=True):
            if stop < start:
                continue
            start = _after_stop(tokens, stop, limit)
            if start == limit or tokens.tied[start] or _TITLE.fullmatch(forms[stop]) or forms[start] in ",;:":
                continue
            capital, before = _opens_with_capital(forms, start, limit), forms[stop - 1]
            if tokens.spaced[start]:
                self._possible[start] = True
                plain_word = not before[0].isupper() or len(before) > 4 or before.isupper()
                self._certain[start] |= capital and forms[stop] == "." and plain_word
            else:
                self._possible[start] = is_stop(forms[stop]) and capital and not forms[start][1:2].isupper()
        self._forced = np.zeros(len(tokens) + 1, np.bool_)
        bounds = np.flatnonzero(self._certain)
        sizes = np.add.reduceat(piece_counts, bounds[:-1])
        for start, end, size in zip(bounds[:-1].tolist(), bounds[1:].tolist(), sizes.tolist(), strict=True):
            if size > MAX_CHUNK_PIECES:
                self._forced[_windows(tokens, piece_counts, start, end)] = True
        self.bounds = ints(np.flatnonzero(self._certain | self._forced))

    def sentences(self, start_logits: Singles, allowed: Flags | None = None) -> tuple[Ints, Flags]:
        """Sentence bounds, and which "sentences" only continue one that was too long to parse whole."""
        tokens = self._tokens
        likely = start_logits > 0
        likely[self.bounds[:-1]] = False
        starts = self._certain | self._forced
        starts[:-1] |= likely & self._possible
        # Only text that lacks its stops is split where there is none.
        bounds = np.flatnonzero(self._certain | np.append(likely & self._possible, False))
        for index in np.flatnonzero(likely & ~self._possible & tokens.spaced & ~tokens.tied).tolist():
            after = int(np.searchsorted(bounds, index))
            start, end = bounds[after - 1], bounds[after]
            bare = tokens.is_word[max(start, index - 4) : index + 4].all() and start + 2 < index < end - 2
            unpunctuated = tokens.is_word[end - 1] and end - start > 15
            # A caption or a heading that has run into the next sentence.
            run_in = start_logits[index] > _SURE_START and tokens.forms[index][0].isupper()
            starts[index] |= bare and (unpunctuated or run_in or end - start > _UNPUNCTUATED_RUN)
        if allowed is not None:
            starts[1:-1] &= allowed[1:] | self._forced[1:-1]
        result = ints(np.flatnonzero(starts))
        return result, (self._forced[:-1] & ~self._possible)[result[:-1]]
