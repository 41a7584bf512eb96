"""Whole sentences, and windows of an overlong one, that can be cut from a passage of several."""

from collections.abc import Iterator

from .context import Reference
from .cut import PLAIN, WARY, Cut
from .parse import Parse
from .passages import Passages


def sentence_cuts(parse: Parse, passages: Passages, references: list[Reference]) -> Iterator[Cut]:
    bounds, continues = parse.sentence_bounds, parse.analysis.discourse.segments.continues
    block_starts = set(parse.analysis.tokens.block_bounds.tolist())
    needed = {
        parse.sentence_of[reference.antecedents[0]]
        for reference in references
        if reference.cost is None
        and parse.sentence_of[reference.antecedents[0]] < parse.sentence_of[reference.token]
    }
    for first, limit in zip(passages.sentences, passages.sentences[1:], strict=False):
        if limit - first == 1:
            continue
        end = bounds[limit]
        while 0 <= parse.partner[end - 1] < bounds[limit - 1]:
            end -= 1
        for sentence in range(first, limit):
            start, stop = bounds[sentence : sentence + 2]
            if continues[sentence]:
                if sentence + 1 < limit and continues[sentence + 1]:
                    yield Cut(start, stop, 3 * WARY)
                continue
            if sentence > first:
                yield Cut(start, end, PLAIN)
            start += parse.partner[start] >= stop
            keeps_breaks = stop not in block_starts and (sentence == first or start not in block_starts)
            if (
                sentence + 1 < limit
                and not continues[sentence + 1]
                and sentence not in needed
                and keeps_breaks
            ):
                yield Cut(start, stop, PLAIN if sentence == first else WARY)
