"""The stretches of a source that a compression deletes."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

import numpy as np

from ..numeric.arrays import Flags, Ints, ints
from .layout import Document, Span
from .tokens import Tokens


class Sentences:
    """A document's sentences in characters. `counted` are the tokens whose presence makes one kept."""

    def __init__(self, document: Document, tokens: Tokens, bounds: Ints, counted: Flags) -> None:
        starts = tokens.starts.copy()
        starts[tokens.block_bounds[:-1]] = [block.start for block in document.blocks]
        self._text = document.text
        self.spans: list[Span] = list(
            zip(starts[bounds[:-1]].tolist(), tokens.ends[bounds[1:] - 1].tolist(), strict=True)
        )
        self._starts = [start for start, _ in self.spans]
        # A sentence with no word at all is known by its marks.
        counted = counted | np.repeat(~np.logical_or.reduceat(counted, bounds[:-1]), np.diff(bounds))
        self._offsets = tokens.starts[counted]
        self._owners = np.append(np.searchsorted(bounds, np.flatnonzero(counted), "right") - 1, 0)

    def held(self, spans: Ints) -> Ints:
        """For each kept span, the half-open range of sentences that it keeps."""
        firsts, limits = np.searchsorted(self._offsets, spans.T)
        ranges = np.stack([self._owners[firsts], self._owners[limits - 1] + 1], 1)
        return ints(ranges * (firsts < limits)[:, None])

    def kept(self, spans: Sequence[Span]) -> Flags:
        starts, ends = self.held(ints(spans).reshape(-1, 2)).T
        size = len(self.spans) + 1
        return np.cumsum(np.bincount(starts, minlength=size) - np.bincount(ends, minlength=size))[:-1] > 0

    def deleted(self, spans: Sequence[Span]) -> Iterator[tuple[int, int, int]]:
        """Start, end and sentence of each deleted stretch, without whitespace at its edges."""
        done, text = 0, self._text
        for limit, resumes in (*spans, (len(text), len(text))):
            first = max(bisect_right(self._starts, done) - 1, 0)
            for sentence in range(first, bisect_left(self._starts, limit)):
                start, end = max(done, self.spans[sentence][0]), min(limit, self.spans[sentence][1])
                if piece := text[start:end].strip():
                    start = text.index(piece[0], start)
                    yield start, start + len(piece), sentence
            done = resumes
