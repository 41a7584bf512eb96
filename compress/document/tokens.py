"""A document's tokens: what the parsers read, and what is written when each is kept."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from ..numeric.arrays import Flags, Ints, ints
from .layout import BlockKind, Document, Span
from .tokenizer import INLINE_TAG, token_spans

_INVISIBLE = re.compile(r"[\x00-\x08\x7f\xad\u200b-\u200f\u2060\ufeff]")
_BROKEN_WORD = re.compile(r"-(?<=[^\W\d]-)[ \t]*\r?\n\s*(?!(?:and|or|to)\b)(?=[^\W\d])")
_TAG = re.compile(INLINE_TAG)
_LINK_TARGET = re.compile(r"\][(\[].*\Z", re.DOTALL)
_MARKUP = re.compile(r"\A[*_~\[!<]+|[*_~\]>]+\Z")


@dataclass(frozen=True)
class Tokens:
    starts: Ints
    ends: Ints
    forms: list[str]  # without markup or invisible characters
    surfaces: list[str]
    block_bounds: Ints  # block b has tokens block_bounds[b] to block_bounds[b + 1]
    tied: Flags  # in one atom with the token before

    def __len__(self) -> int:
        return len(self.forms)

    @cached_property
    def lower(self) -> list[str]:
        return [form.lower().replace("’", "'") for form in self.forms]

    @cached_property
    def spaced(self) -> Flags:
        """Whether whitespace comes before each token."""
        return np.concatenate(([True], self.starts[1:] > self.ends[:-1]))

    @cached_property
    def is_word(self) -> Flags:
        is_word = np.fromiter(map(str.isalnum, self.forms), np.bool_)
        for at in np.flatnonzero(~is_word).tolist():
            if len(form := self.forms[at]) > 1:
                is_word[at] = any(map(str.isalnum, form)) and not _TAG.fullmatch(form)
        return is_word


def _atom_tokens(text: str, start: int, end: int) -> list[tuple[int, int, str]]:
    """An atom's words. Its markup joins their spans, so that the parsers never see it."""
    source = text[start:end]
    found = []
    if not source.startswith("`"):
        visible = _LINK_TARGET.sub("", source)
        for left, right in token_spans(visible):
            if form := _MARKUP.sub("", visible[left:right]):
                found.append((start + left, start + right, form))
    if not found:
        return [(start, end, "code")]
    # Each span runs on to the next word, less the space between them.
    starts = [start] + [left for left, _, _ in found[1:]]
    ends = [
        left + len(text[left:right].rstrip()) for left, right in zip(starts, [*starts[1:], end], strict=True)
    ]
    return [(left, right, form) for left, right, (_, _, form) in zip(starts, ends, found, strict=True)]


def _join_broken_words(text: str, offset: int, spans: list[Span]) -> list[Span]:
    breaks = {offset + match.start(): offset + match.end() for match in _BROKEN_WORD.finditer(text)}
    joined: list[Span] = []
    resumes = -1
    for start, end in spans:
        if joined and (start == resumes or (start in breaks and joined[-1][1] == start)):
            joined[-1] = (joined[-1][0], end)
        else:
            joined.append((start, end))
        resumes = breaks.get(start, -1)
    return joined


def read_tokens(document: Document) -> Tokens:
    text = document.text
    spans: list[Span] = []
    forms: list[str] = []
    surfaces: list[str] = []
    tied: list[int] = []

    def add_prose(start: int, end: int) -> None:
        prose, found = text[start:end], token_spans(text, start, end)
        if "\n" in prose and _BROKEN_WORD.search(prose):
            found = _join_broken_words(prose, start, found)
            written = ["".join(text[left:right].split()) for left, right in found]
        else:
            written = [text[left:right] for left, right in found]
        spans.extend(found)
        surfaces.extend(written)
        forms.extend(
            [_INVISIBLE.sub("", form) or "." for form in written] if _INVISIBLE.search(prose) else written
        )

    def add_whole(start: int, end: int, form: str) -> None:
        spans.append((start, end))
        forms.append(form)
        surfaces.append(text[start:end])

    bounds = [0]
    for block in document.blocks:
        position = block.body
        if block.kind is BlockKind.VERBATIM or not text[block.body : block.end].strip():
            add_whole(block.start, block.end, "table")
        else:
            first, last = (bisect_left(document.atoms, (edge, 0)) for edge in (block.body, block.end))
            for start, end in document.atoms[first:last]:
                add_prose(position, start)
                first_token = len(spans)
                for token in _atom_tokens(text, start, end):
                    add_whole(*token)
                tied.extend(range(first_token + 1, len(spans)))
                position = end
            add_prose(position, block.end)
        bounds.append(len(spans))
    offsets = np.fromiter(chain.from_iterable(spans), np.int32).reshape(-1, 2)
    is_tied = np.zeros(len(spans), np.bool_)
    is_tied[tied] = True
    return Tokens(ints(offsets[:, 0]), ints(offsets[:, 1]), forms, surfaces, ints(bounds), is_tied)
