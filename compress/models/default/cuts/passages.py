"""Passages: the sentences that are searched as one, because marks, a list marker or a denial span them."""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import groupby

import numpy as np

from ....document.layout import BlockKind
from ....numeric.arrays import Ints, ints
from .parse import Parse
from .retractions import retractions

_MAX_TOKENS = 1200
_MAX_STACKED_HEADINGS = 4
_CREDIT = re.compile(
    r"(?:photo\w*|image|picture|figure|fig\.|table|caption|credit|source|video|watch|read(?: more)?|related"
    r"|(?:last )?updated|published|posted|tags?)(?: [\d.]+)? (?::|\||\. |by |courtesy )"
    r"|©|copyright |scroll down|click here|(?:table of )?contents$"
    r"|.* (?:contributed to this (?:report|story|article)|all rights reserved)"
)


class Kind(IntEnum):
    SENTENCE = 0
    HEADING = 1
    ITEM = 2
    FRAGMENT = 3  # no clause: a byline, date or caption
    VERBATIM = 4


@dataclass(frozen=True)
class Passages:
    bounds: Ints  # in tokens
    sentences: list[int]  # bounds in sentences
    kinds: list[Kind]
    retractions: list[int]  # words that deny the sentence before their own

    def __len__(self) -> int:
        return len(self.kinds)

    @cached_property
    def sentence_kinds(self) -> list[Kind]:
        sizes = np.diff(self.sentences).tolist()
        return [kind for kind, size in zip(self.kinds, sizes, strict=True) for _ in range(size)]


def _kind(parse: Parse, block: BlockKind, sentences: range) -> Kind:
    if block in (BlockKind.ITEM, BlockKind.VERBATIM):
        return Kind[block.name]
    start, end = parse.sentence_bounds[sentences.start], parse.sentence_bounds[sentences.stop]
    if _CREDIT.match(" ".join(parse.words[start : min(end, start + 14)])):
        return Kind.FRAGMENT
    root = parse.roots[sentences.start]
    if block is BlockKind.HEADING:
        # The first line may well be a person's name; a later one is a byline.
        named = start > 0 and parse.entities[root] == "person" and parse.tags[root] == "NNP"
        credits = named or parse.entities[root] == "time" or parse.words[start] == "by"
        return Kind.FRAGMENT if credits or end == parse.size else Kind.HEADING
    is_order = parse.tags[root] == "VB" or parse.words[end - 1] == ":"
    has_clause = not {"VBD", "VBP", "VBZ", "MD"}.isdisjoint(parse.tags[start:end])
    is_noun_phrase = parse.tags[root][:2] == "NN" and not parse.has(
        root, ("cop", "nsubj", "parataxis", "conj")
    )
    return (
        Kind.SENTENCE
        if is_order or (has_clause and not (is_noun_phrase and len(sentences) == 1))
        else Kind.FRAGMENT
    )


def _without_fact_boxes(kinds: list[Kind]) -> list[Kind]:
    """A long run of lines with no clause is a fact box or a masthead, and only a title can head it."""
    result: list[Kind] = []
    for is_label, group in groupby(kinds, lambda kind: kind in (Kind.HEADING, Kind.FRAGMENT)):
        run = list(group)
        kept = int(not result) if is_label and len(run) > _MAX_STACKED_HEADINGS else len(run)
        result += run[:kept] + [Kind.FRAGMENT] * (len(run) - kept)
    return result


def find_passages(parse: Parse) -> Passages:
    analysis = parse.analysis
    blocks, block_bounds = analysis.document.blocks, analysis.tokens.block_bounds
    starts = analysis.sentence_bounds[:-1]
    block_of = np.searchsorted(block_bounds, starts, "right") - 1
    reach = np.maximum.accumulate(analysis.marks.partner)
    enclosed = np.append(False, reach[starts[1:] - 1] >= starts[1:])
    marked = np.array([block.start < block.body or block.kind is BlockKind.HEADING for block in blocks])[
        block_of
    ]
    joined = (
        enclosed | analysis.discourse.segments.continues | (marked & (starts > block_bounds[block_of]))
    ).tolist()
    denials = retractions(parse)
    for cue in denials:
        sentence = parse.sentence_of[cue]
        joined[sentence] |= all(
            blocks[at].kind is BlockKind.PARAGRAPH for at in block_of[sentence - 1 : sentence + 1]
        )
    firsts: list[int] = []
    for sentence, start in enumerate(parse.sentence_bounds[:-1]):
        too_long = (
            bool(firsts)
            and start - parse.sentence_bounds[firsts[-1]] > _MAX_TOKENS
            and not enclosed[sentence]
        )
        if not joined[sentence] or too_long:
            firsts.append(sentence)
    edges = [*firsts, len(starts)]
    kinds = [
        _kind(parse, blocks[block_of[a]].kind, range(a, b)) for a, b in zip(edges, edges[1:], strict=False)
    ]
    return Passages(ints(analysis.sentence_bounds[edges]), edges, _without_fact_boxes(kinds), denials)
