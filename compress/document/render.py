"""Kept tokens back to text."""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from operator import add, sub

import numpy as np

from ..numeric.arrays import Flags, Ints, ints
from .layout import BlockKind, Document, Span
from .marks import QUOTES, Marks
from .result import GAPS, Variant
from .tokens import Tokens


class Renderer:
    """Writes passages: runs of sentences that are searched, and stored, as one.

    The forest counts words with the same rules that place the spaces, so a length is always true.
    """

    def __init__(
        self,
        document: Document,
        tokens: Tokens,
        marks: Marks,
        sentence_bounds: Ints,
        passage_bounds: Ints,
        label_ends: Sequence[int] = (),
        gap_mark: str | None = None,
        passes_quoted_capitals: bool = False,
    ):
        """`label_ends` are the tokens that follow a label such as "Agent:".

        `classic` must give release 0.1's text, where a deleted quotation passes its capital to the next word.
        """
        self._passes_quoted_capitals = passes_quoted_capitals
        self.label_ends, self.gap_mark = ints([end for end in label_ends if end < len(tokens)]), gap_mark
        self._text, self._tokens, self._marks = document.text, tokens, marks
        self._sentence_bounds = sentence_bounds
        self.passage_bounds = passage_bounds
        self._breaks = np.zeros(len(tokens), np.int32)  # newlines before a token that opens a block
        self._markers: dict[int, tuple[int, int]] = {}
        end = 0
        for block, first in zip(document.blocks, tokens.block_bounds.tolist(), strict=False):
            self._breaks[first] = 2 if len((self._text[end : block.start] + ".").splitlines()) > 2 else 1
            if block.start < tokens.starts[first] and block.kind is not BlockKind.VERBATIM:
                self._markers[first] = (block.start, int(tokens.starts[first]))
            end = block.end
        self._passage_markers = {
            passage: self._markers[first]
            for passage, first in enumerate(passage_bounds[:-1].tolist())
            if first in self._markers
        }
        self.lines = ints(np.cumsum(self._breaks > 0)[passage_bounds[:-1]])
        self.paragraphs = ints(np.cumsum(self._breaks > 1)[passage_bounds[:-1]])

    def space_between(self, before: Ints, after: Ints) -> Flags:
        at_cut = ~(self._marks.glues_right[before] | self._marks.glues_left[after])
        return np.where(after == before + 1, self._tokens.spaced[after], at_cut)

    @cached_property
    def inner_spaces(self) -> Ints:
        """Words that each token has beyond its first, as a table has."""
        return ints(
            [0 if surface.isalpha() else len(surface.split()) - 1 for surface in self._tokens.surfaces]
        )

    @cached_property
    def marker_words(self) -> Ints:
        words = np.zeros(len(self.lines), np.int32)
        for passage, (start, end) in self._passage_markers.items():
            words[passage] = len((self._text[start:end] + "word").split()) - 1
        return words

    @cached_property
    def openings(self) -> Ints:
        """For each token, the latest capital that opens a sentence or a quoted one, or -1."""
        tokens, starts = self._tokens, self._sentence_bounds[:-1]
        words = np.append(np.flatnonzero(tokens.is_word), len(tokens) - 1)
        opened = np.flatnonzero(self._marks.partner > np.arange(len(tokens))).tolist()
        # A leading aside, such as "(CNN)", is followed by the real opening.
        after_aside = self._marks.partner[np.intersect1d(starts, ints(opened))]
        firsts = words[np.searchsorted(words, np.concatenate([starts, self.label_ends, after_aside]))]
        capitals = [at for at in firsts.tolist() if tokens.forms[at][0].isupper()]
        openings = np.full(len(tokens), -1, np.int32)
        openings[capitals] = capitals
        quoted = np.full(len(tokens), -1, np.int32)
        for quote in (at for at in opened if tokens.forms[at] in QUOTES):
            if tokens.forms[first := words[np.searchsorted(words, quote)]][0].isupper():
                quoted[first : None if self._passes_quoted_capitals else self._marks.partner[quote]] = first
        return np.maximum(np.maximum.accumulate(openings), quoted)

    @cached_property
    def _tables(
        self,
    ) -> tuple[str, list[int], list[int], list[int], list[int], list[int], list[bool], list[bool]]:
        """The whole text as written, with each token's offsets there and in the source."""
        tokens = self._tokens
        spaces = np.array(GAPS, object)[tokens.spaced + self._breaks].tolist()
        pieces = list(map(add, spaces, tokens.surfaces))
        ends = list(accumulate(map(len, pieces)))
        starts = list(map(sub, ends, map(len, tokens.surfaces)))
        glues = self._marks.glues_left.tolist(), self._marks.glues_right.tolist()
        return (
            "".join(pieces),
            starts,
            ends,
            tokens.starts.tolist(),
            tokens.ends.tolist(),
            self.openings.tolist(),
            *glues,
        )

    def can_capitalise(self, token: int) -> bool:
        """Not "iPhone", an address or code, and not a letter such as "ß" whose capital is two."""
        surface = self._tokens.surfaces[token]
        return surface.islower() and surface.replace("-", "").isalpha() and len(surface[0].upper()) == 1

    def write(self, passage: int, ranges: Sequence[Sequence[int]]) -> Variant:
        """`ranges` has the first and last token of each unbroken stretch. None at all writes a gap."""
        if not ranges:
            return Variant(self.gap_mark or "", ())
        written, starts, ends, source_starts, source_ends, openings, glues_left, glues_right = self._tables
        marker = self._passage_markers.get(passage)
        text = self._text[marker[0] : marker[1]] if marker else ""
        spans = [marker] if marker else []
        previous = int(self.passage_bounds[passage]) - 1
        for index, (first, last) in enumerate(ranges):
            if index and not (glues_left[first] or glues_right[previous]):
                text += " "
            stretch = written[starts[first] : ends[last]]
            word = first + (first < last and self._tokens.forms[first] in QUOTES)
            if (
                previous < openings[first] < first
                and self.can_capitalise(word)
                and not self._tokens.tied[word]
            ):
                at = starts[word] - starts[first]
                stretch = stretch[:at] + stretch[at].upper() + stretch[at + 1 :]
            text += stretch
            start = spans.pop()[0] if spans and spans[-1][1] == source_starts[first] else source_starts[first]
            spans.append((start, source_ends[last]))
            previous = last
        return Variant(text, tuple(spans))

    def write_all(self, kept: Ints) -> Variant:
        """Any increasing tokens, across passages."""
        passages = np.searchsorted(self.passage_bounds, kept, "right") - 1
        text, previous = "", -1
        spans: list[Span] = []
        written = np.unique(passages)
        if self.gap_mark:
            written = np.union1d(written, np.append(0, written[written + 1 < len(self.lines)] + 1))
        for passage in written.tolist():
            own = kept[passages == passage]
            stretches = np.split(own, np.flatnonzero(np.diff(own) > 1) + 1) if len(own) else []
            variant = self.write(passage, [(int(stretch[0]), int(stretch[-1])) for stretch in stretches])
            if previous >= 0:
                breaks = int(self.lines[passage] > self.lines[previous])
                text += GAPS[1 + breaks + int(self.paragraphs[passage] > self.paragraphs[previous])]
            text += variant.text
            spans += variant.spans
            previous = passage
        return Variant(text, tuple(spans))
