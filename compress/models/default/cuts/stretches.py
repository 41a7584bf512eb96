"""Every way to join two tokens of a passage, with the stretch of a sentence that it deletes.

Cuts that are each safe can be unsafe together, so adjacent ones make one stretch, which is guarded and
judged as a whole.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ....document.layout import BlockKind
from ....document.render import Renderer
from ....numeric.arrays import Flags, Ints, ints, owners
from ....search.forest import NONE
from ....search.lattice import gaps_between
from ..parse import Parse
from ..passages import Passages
from .edges import has_clean_edges
from .guards import find_ties, respects
from .junctions import find_junctions
from .proposals import Proposal, find_clutter, opening_connective, propose


@dataclass(frozen=True)
class Stretches:
    arcs: Ints  # rows of passage, token, next token and mark
    of_arc: Ints  # the stretch that each arc deletes, or NONE
    sentences: Ints  # for each arc, the half-open range of whole sentences that it deletes
    ranges: Ints  # rows of start and end, less the separators at their edges
    kinds: list[str]
    is_clutter: Flags  # by token
    connectives: dict[int, Proposal]  # by sentence
    ties: dict[str, Ints]  # by guard


def sentence_bodies(parse: Parse, passages: Passages) -> Ints:
    """Where each sentence starts, past any label."""
    starts = parse.analysis.sentence_bounds[:-1].copy()
    for sentence, end in passages.labels.items():
        for covered in range(sentence, parse.sentence_of[end - 1] + 1):
            starts[covered] = min(end, parse.sentence_bounds[covered + 1])
    return starts


def _sentence_cuts(parse: Parse, passages: Passages, bodies: list[int]) -> Iterator[tuple[int, int]]:
    """The whole sentences that can be cut from a passage of several. Marks around them all stay."""
    bounds, continues = parse.sentence_bounds, [*parse.analysis.discourse.segments.continues.tolist(), False]
    block_starts, edges = set(parse.analysis.tokens.block_bounds.tolist()), passages.sentences.tolist()
    for first, limit in zip(edges, edges[1:], strict=False):
        if limit - first == 1:
            continue
        end = bounds[limit]
        while 0 <= parse.partner[end - 1] < bounds[limit - 1]:
            end -= 1
        for sentence in range(first, limit):
            start, stop = bodies[sentence], bounds[sentence + 1]
            if continues[sentence] or start == stop:
                continue
            if sentence > first and start == bounds[sentence] > bodies[first] and start < end:
                yield start, end
            start += parse.partner[start] >= stop
            keeps_breaks = stop not in block_starts and (sentence == first or start not in block_starts)
            if sentence + 1 < limit and not continues[sentence + 1] and keeps_breaks and start < stop:
                yield start, stop


def guarded(parse: Parse, ranges: Ints, is_clutter: Flags, ties: dict[str, Ints] | None = None) -> Flags:
    """Which stretches every guard allows. `ties` saves finding them again."""
    all_ties = np.concatenate(list((ties or find_ties(parse)).values()))
    return respects(ranges, all_ties, is_clutter) & has_clean_edges(parse, ranges)


def only_clutter(parse: Parse, ranges: Ints, is_clutter: Flags) -> Flags:
    """Which stretches hold nothing but citations, datelines and punctuation."""
    content = np.append(0, np.cumsum(~(is_clutter | parse.punctuation)))
    is_empty: Flags = content[ranges[:, 0]] == content[ranges[:, 1]]
    return is_empty


def trimmed(parse: Parse, ranges: Ints) -> Ints:
    """Without the separators and stops at either edge."""
    marks = parse.analysis.marks
    solid = np.flatnonzero(~(marks.separates | marks.stops))
    firsts, limits = np.searchsorted(solid, ranges.T)
    solid = np.append(solid, 0)
    return ints(
        np.where((firsts < limits)[:, None], np.stack([solid[firsts], solid[limits - 1] + 1], 1), ranges)
    )


def _divide(parse: Parse, bodies: Ints, gaps: Ints) -> tuple[Ints, Ints, Flags]:
    """Each gap as whole sentences and then part of one, and whether it is so."""
    bounds = parse.analysis.sentence_bounds
    sentence_of, words = np.append(owners(bounds), 0), np.flatnonzero(~parse.punctuation)
    words_before = np.append(0, np.cumsum(~parse.punctuation))
    firsts, limits = words_before[gaps.T]
    has_words, words = firsts < limits, np.append(words, 0)
    opening, closing = sentence_of[words[firsts]], sentence_of[words[limits - 1]]
    from_start = firsts == words_before[bodies[opening]]
    to_end = limits == words_before[bounds[closing + 1]]
    whole = np.stack([opening, np.where(from_start & has_words, closing + to_end, opening)], 1)
    inner = np.stack(
        [np.maximum(gaps[:, 0], bounds[closing]), np.minimum(gaps[:, 1], bounds[closing + 1])], 1
    )
    inner[~has_words | (from_start & to_end)] = 0
    return ints(whole), ints(inner), ~has_words | from_start | (opening == closing)


def find_stretches(parse: Parse, passages: Passages, renderer: Renderer) -> Stretches:
    analysis, bodies = parse.analysis, sentence_bodies(parse, passages)
    kinds = [analysis.document.blocks[block].kind for block in passages.blocks[passages.of_sentence].tolist()]
    is_prose, opens = [kind in (BlockKind.PARAGRAPH, BlockKind.ITEM) for kind in kinds], bodies.tolist()
    connectives = {
        sentence: cut
        for sentence, start in enumerate(opens)
        if is_prose[sentence]
        and start < parse.sentence_bounds[sentence + 1]
        and (
            cut := opening_connective(
                parse, start if sentence in passages.labels else parse.opening(sentence)
            )
        )
    }
    clutter = [cut for cut in find_clutter(parse) if cut.start >= opens[parse.sentence_of[cut.start]]]
    is_clutter = np.zeros(parse.size, np.bool_)
    for cut in clutter:
        is_clutter[cut.start : cut.end] = True
    proposals = [
        cut
        for cut in (*propose(parse), *connectives.values())
        if is_prose[sentence := parse.sentence_of[cut.start]]
        and cut.start >= opens[sentence]
        and not is_clutter[cut.start]
    ] + clutter
    cuts = {(cut.start, cut.end): cut.kind for cut in proposals}
    sentence_cuts = [] if renderer.gap_mark else list(_sentence_cuts(parse, passages, opens))
    proposed = np.fromiter(chain(*cuts, *sentence_cuts), np.int32).reshape(-1, 2)
    arcs, ties = find_junctions(parse, renderer, proposed), find_ties(parse)

    passage, before, after, mark = arcs.T
    gaps = ints(np.stack(gaps_between(passage, before, after, passages.bounds), 1))
    sentences, inner, allowed = _divide(parse, bodies, gaps)
    # No arc parts a pair of marks, takes every sentence of its passage, or takes only punctuation.
    is_cut = gaps[:, 1] - gaps[:, 0] > (mark != NONE)
    allowed[is_cut] &= respects(gaps[is_cut], ties["marks"], np.zeros_like(is_clutter))
    is_inner, dropped = inner[:, 0] < inner[:, 1], sentences[:, 1] - sentences[:, 0]
    spoken = np.add.reduceat(bodies < analysis.sentence_bounds[1:], passages.sentences[:-1])
    allowed &= ~is_cut | ((is_inner | (dropped > 0)) & (dropped < spoken[passage]))
    if renderer.gap_mark:
        allowed &= dropped == 0

    starts, ends = trimmed(parse, inner[is_inner]).T.astype(np.int64)
    keys, numbers = np.unique(starts << 32 | ends, return_inverse=True)
    ranges = ints(np.stack(np.divmod(keys, 1 << 32), 1))
    lawful = guarded(parse, ranges, is_clutter, ties) | only_clutter(parse, ranges, is_clutter)
    of_arc = np.full(len(arcs), NONE, np.int32)
    of_arc[is_inner] = np.where(lawful, np.cumsum(lawful) - 1, NONE)[numbers]
    allowed &= ~is_inner | (of_arc != NONE)

    # A chain of cuts takes the kind of the longest that opens it.
    longest = {cut[0]: cuts[cut] for cut in sorted(cuts)}
    exact = dict(zip(map(tuple, trimmed(parse, proposed[: len(cuts)]).tolist()), cuts.values(), strict=True))
    names = [
        exact.get((start, end)) or longest.get(start, "phrase") for start, end in ranges[lawful].tolist()
    ]
    return Stretches(
        arcs[allowed],
        of_arc[allowed],
        sentences[allowed],
        ranges[lawful],
        names,
        is_clutter,
        connectives,
        ties,
    )
