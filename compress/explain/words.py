"""The source in tokens, with all that the page needs to write a mended sentence as the renderer would."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..document.grounds import Grounds
from ..document.layout import BlockKind, Span
from ..document.render import Renderer
from ..document.result import Variant
from ..models.default.cuts.junctions import separator_owners
from ..models.default.parse import Parse
from ..parsing.analysis import Analysis

_SOLID = re.compile(r"\S")


class Words:
    """The page counts in tokens, so offsets never meet JavaScript's UTF-16."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._text = analysis, analysis.document.text
        self._starts: list[int] = analysis.tokens.starts.tolist()
        self._ends: list[int] = analysis.tokens.ends.tolist()
        starts = analysis.tokens.starts.copy()
        starts[analysis.tokens.block_bounds[:-1]] = [block.start for block in analysis.document.blocks]
        self._sentence_starts: list[int] = [0, *starts[analysis.sentence_bounds[1:-1]].tolist()]

    def within(self, span: Span) -> Span:
        return bisect_left(self._starts, span[0]), bisect_right(self._ends, span[1])

    def parts(self, variant: Variant) -> list[tuple[int, str, str]]:
        """A variant by sentence: its number, the whitespace before it and its text. A gap mark has none."""
        sizes: dict[int, int] = {}  # in characters other than whitespace, which writing leaves as they are
        for start, end in variant.spans:
            first = bisect_right(self._sentence_starts, start)
            edges = [start, *self._sentence_starts[first : bisect_left(self._sentence_starts, end)], end]
            for sentence, (left, right) in enumerate(zip(edges, edges[1:], strict=False), first - 1):
                if size := sum(map(len, self._text[left:right].split())):
                    sizes[sentence] = sizes.get(sentence, 0) + size
        if len(sizes) == 1:
            return [(min(sizes), "", variant.text)]
        ends = [*(match.end() for match in _SOLID.finditer(variant.text))][:-1] + [len(variant.text)]
        parts, done, count = [], 0, 0
        for sentence, size in sizes.items():
            count += size
            text = variant.text[done : ends[count - 1]]
            space = text[: len(text) - len(text.lstrip())] if done else ""
            lead = space[: space.rfind("\n") + 1] or space  # indentation belongs to the line
            parts.append((sentence, lead, text[len(lead) :]))
            done += len(text)
        return parts

    def _blocks(self) -> Iterator[tuple[int, str, str, int, int]]:
        """The first token, kind, marker, depth and paragraph of each."""
        end = paragraph = 0
        firsts = self._analysis.tokens.block_bounds.tolist()
        for block, first in zip(self._analysis.document.blocks, firsts, strict=False):
            paragraph += len((self._text[end : block.start] + ".").splitlines()) > 2
            marker = "" if block.kind is BlockKind.VERBATIM else self._text[block.start : self._starts[first]]
            yield first, block.kind, marker, block.depth, paragraph
            end = block.end

    def _separators(self, parse: Parse) -> dict[int, tuple[int, int, int]]:
        """For each, where the phrase that it closes starts, where the one that it opens ends, and the word
        on which that one hangs."""
        found, owners = {}, separator_owners(parse)
        for mark in np.flatnonzero(self._analysis.marks.separates).tolist():
            start, end = owners[mark].tolist()
            heads = (parse.heads[at] for at in range(mark + 1, end) if not parse.is_punctuation[at])
            found[mark] = start, end, next((head for head in heads if not mark < head < end), -1)
        return found

    def data(self, grounds: Grounds) -> dict[str, Any]:
        analysis, tokens, marks = self._analysis, self._analysis.tokens, self._analysis.marks
        bounds, places, parse = analysis.sentence_bounds, np.arange(len(tokens)), Parse(analysis)
        labels = np.flatnonzero(np.diff((tokens.is_word & ~grounds.spoken).astype(int)) < 0) + 1
        renderer = Renderer(analysis.document, tokens, marks, bounds, bounds, labels.tolist())
        traits = {
            "spaced": tokens.spaced,
            "punctuation": parse.punctuation,
            "stop": marks.stops,
            "bonded": marks.bonded,
            "gluesLeft": marks.glues_left,
            "gluesRight": marks.glues_right,
            "opens": renderer.openings == places,
            "takesCapital": np.array([renderer.can_capitalise(at) for at in range(len(tokens))])
            & ~tokens.tied,
            "startsUnit": np.isin(places, analysis.discourse.segments.edu_bounds),
            "spoken": grounds.spoken,
            "required": grounds.required,
            "focused": grounds.focused,
        }
        paired = np.flatnonzero(marks.partner >= 0)
        return {
            "tokens": tokens.surfaces,
            "traitNames": list(traits),
            "traits": (np.column_stack(list(traits.values())) @ (1 << np.arange(len(traits)))).tolist(),
            "partners": dict(zip(paired.tolist(), marks.partner[paired].tolist(), strict=True)),
            "separators": self._separators(parse),
            "sentenceBounds": bounds.tolist(),
            "blocks": list(self._blocks()),
        }
