"""The links between passages that the search weighs: needs, the layout, and jumps."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ...document.layout import BlockKind
from ...search.forest import NONE
from ...search.plan import Link
from .scoring import Scoring

_FAR = 8  # passages


def _flow(scoring: Scoring) -> Iterator[tuple[int, int, float]]:
    """The costs of jumps, and of a list that stops short, which passes for the whole."""
    reading, passages, weights = scoring.reading, scoring.reading.passages, scoring.weights
    kinds = [reading.analysis.document.blocks[block].kind for block in passages.blocks.tolist()]
    strays = scoring.stray_costs[passages.sentences[:-1]].tolist()
    hangs = scoring.hang_costs[passages.sentences[1:] - 1].tolist()
    previous, rank, in_later_section = NONE, 0, False
    for passage, kind in enumerate(kinds):
        if passage:
            yield passage, passage - 1, 0.0  # connectives and marks for gaps hang on this link
        if passage and kinds[passage - 1] is kind is BlockKind.ITEM:
            yield passage - 1, passage, weights.list_end
        in_later_section |= kind is BlockKind.HEADING and rank > 0
        if kind is BlockKind.HEADING:
            continue
        if rank:
            # The further in, the further a jump is likely to have come.
            distance = min(rank, _FAR) / _FAR
            cost = weights.jump + weights.far * distance + weights.section * in_later_section
            yield passage, previous, cost + strays[passage]
            if hangs[previous] and not scoring.is_junk[passage]:
                yield previous, passage, hangs[previous]
        if not scoring.is_junk[passage]:
            previous, rank = passage, rank + 1


def passage_links(scoring: Scoring) -> list[Link]:
    """One for each pair of passages, the most important first."""
    reading, needs, passages = scoring.reading, scoring.needs, scoring.reading.passages
    costs: dict[tuple[int, int], float] = defaultdict(float)
    # A later sentence of a passage may itself be cut, so its needs count for less.
    is_first = np.isin(needs.sources, passages.sentences)
    each = np.where(scoring.is_hard, np.inf, needs.costs * np.where(is_first, 1, 0.5))
    for source, target, cost in zip(
        passages.of_sentence[needs.sources].tolist(),
        passages.of_sentence[needs.targets].tolist(),
        each.tolist(),
        strict=True,
    ):
        costs[source, target] += cost
    costs.update(dict.fromkeys(scoring.structure, math.inf))
    for source, target, cost in _flow(scoring):
        costs[source, target] += cost
    # Where its "But" has nothing to answer, cutting that is free.
    refunds = dict(
        zip(map(tuple, reading.stretches.ranges.tolist()), scoring.cut_costs.tolist(), strict=True)
    )
    links, structure = [], set(scoring.structure)
    for (source, target), cost in costs.items():
        if target == source - 1 and source in scoring.connectives:
            cut = reading.stretches.connectives[passages.sentences[source]]
            refund = refunds.get((cut.start, cut.end), math.inf)
            links.append(Link(source, target, math.inf, cost - (refund if refund < math.inf else 0), True))
        elif source != target and (cost or reading.gap_mark):
            links.append(Link(source, target, cost, cost, target == source - 1 and bool(reading.gap_mark)))
    return sorted(
        links,
        key=lambda link: (
            not link.essential,
            link[:2] not in structure,
            -link.cost - (link.target == link.source - 1),
            link.source - link.target,
        ),
    )
