"""Passages: the sentences that are searched as one, because marks, a list marker or a label span them."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...document.layout import BlockKind
from ...numeric.arrays import Ints, ints, owners
from ...parsing.analysis import Analysis

_MAX_TOKENS = 1200
_MAX_TURN_TOKENS = 250  # arcs grow with the square of a passage's sentences
_MAX_LABEL_TOKENS = 30
_MAX_LABEL_WORDS = 6
_LABEL_OPENING = re.compile(r"[\W_]*[^\Wa-z]")


@dataclass(frozen=True)
class Passages:
    bounds: Ints  # in tokens
    sentences: Ints  # bounds in sentences
    blocks: Ints  # the block in which each starts
    labels: dict[int, int]  # for a sentence that opens with "Agent:" or the like, the token after that
    turns: dict[int, int]  # for a passage under an earlier one's label, that passage

    def __len__(self) -> int:
        return len(self.blocks)

    @cached_property
    def of_sentence(self) -> Ints:
        return owners(self.sentences)


def _labels(analysis: Analysis) -> tuple[dict[int, int], bool]:
    """The labels that open lines, and whether they name the speakers of a transcript."""
    tokens, text, bounds = analysis.tokens, analysis.document.text, analysis.sentence_bounds
    names: dict[int, str] = {}
    ends: dict[int, int] = {}
    for colon in [at for at, form in enumerate(tokens.forms) if form == ":"]:
        block = int(np.searchsorted(tokens.block_bounds, colon, "right")) - 1
        opening = int(tokens.block_bounds[block])
        # From the nearest line start, since the sentence splitter may have parted "Dr. J. Reis:".
        starts = (
            at
            for at in range(colon - 1, max(opening, colon - _MAX_LABEL_TOKENS) - 1, -1)
            if at == opening or ("\n" in text[tokens.ends[at - 1] : tokens.starts[at]] and at in bounds)
        )
        if (start := next(starts, None)) is None or analysis.document.blocks[block].kind is BlockKind.HEADING:
            continue
        name, sentence = (
            text[tokens.starts[start] : tokens.starts[colon]],
            int(np.searchsorted(bounds, start)),
        )
        if (
            _LABEL_OPENING.match(name)
            and len(name.partition("(")[0].split()) <= _MAX_LABEL_WORDS
            and sentence not in ends
        ):
            end = colon + 1
            while end < len(tokens) and not tokens.spaced[end] and 0 <= analysis.marks.partner[end] < end:
                end += 1
            names[sentence], ends[sentence] = re.sub(r"\d+(:\d+)+|\(.*", "", name).strip(), end
    recurring = [count for count in Counter(names.values()).values() if count > 1]
    return ends, len(names) > 2 and 2 * sum(recurring) >= len(names)


def find_passages(analysis: Analysis) -> Passages:
    blocks, block_bounds = analysis.document.blocks, analysis.tokens.block_bounds
    starts = analysis.sentence_bounds[:-1]
    block_of = ints(np.searchsorted(block_bounds, starts, "right") - 1)
    labels, is_transcript = _labels(analysis)
    reach = np.maximum.accumulate(analysis.marks.partner)
    enclosed = np.append(False, reach[starts[1:] - 1] >= starts[1:]).tolist()
    within_block = (starts > block_bounds[block_of]).tolist()
    continues = analysis.discourse.segments.continues.tolist()
    firsts: list[int] = []
    turns: dict[int, int] = {}
    turn = label_end = -1
    for sentence, (start, number) in enumerate(zip(starts.tolist(), block_of.tolist(), strict=True)):
        block, size = blocks[number], start - starts[firsts[-1]] if firsts else 0
        if block.kind is BlockKind.HEADING or not (within_block[sentence] or is_transcript):
            turn = -1
        is_marked = block.start < block.body or block.kind is BlockKind.HEADING
        in_turn = turn >= 0 and size < _MAX_TURN_TOKENS and sentence not in labels
        joins = continues[sentence] or (
            within_block[sentence] and (is_marked or in_turn or start < label_end)
        )
        if not (enclosed[sentence] or (joins and size <= _MAX_TOKENS)):
            if sentence not in labels and turn >= 0:
                turns[len(firsts)] = turn
            firsts.append(sentence)
        if sentence in labels:
            turn, label_end = len(firsts) - 1 if len(labels) > 1 else -1, labels[sentence]
    edges = ints([*firsts, len(starts)])
    return Passages(ints(analysis.sentence_bounds[edges]), edges, block_of[firsts], labels, turns)
