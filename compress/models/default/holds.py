"""What holds each phrase in its sentence: a term, a guard, a later sentence, its risk, or only its worth."""

import numpy as np

from ...document.grounds import Ground
from ...numeric.arrays import Flags, Ints, ints
from .cuts.edges import has_clean_edges
from .cuts.guards import respects
from .cuts.proposals import find_clutter, propose
from .cuts.stretches import trimmed
from .scoring import CUT_LIMIT, Scoring

# A phrase may be held by several guards. It is told the first, so the most telling come first.
GUARD_REASONS = {
    "negation": "it holds a negation, without which the sentence could say the opposite",
    "condition": "it sets a condition, without which the claim would sound unconditional",
    "attribution": "it says whose claim this is",
    "hedge": "it says how sure the claim is",
    "figures": "a figure needs it, for its bound, its period or what it counts",
    "dates": "it dates an event that could otherwise be read under another date",
    "scope": "it limits the claim, which could be false without it",
    "antecedents": "a pronoun later in the sentence refers to it",
    "alternatives": "it belongs to a list or a choice that would read wrongly without it",
    "marks": "it belongs to a quotation, a title or a pair of brackets",
    "complements": "its verb would be left hanging without it",
    "arguments": "the grammar of the sentence needs it",
}


def _holding(flags: Flags, ranges: Ints) -> Flags:
    counts = np.append(0, np.cumsum(flags))
    holds: Flags = counts[ranges[:, 1]] > counts[ranges[:, 0]]
    return holds


def _obstacles(scoring: Scoring, ranges: Ints) -> list[tuple[Flags, str]]:
    parse, stretches = scoring.reading.parse, scoring.reading.stretches
    found = [(_holding(scoring.required[0], ranges), "it holds a term that you asked to keep")]
    for name, reason in GUARD_REASONS.items():
        found.append((~respects(ranges, stretches.ties[name], stretches.is_clutter), reason))
    return [
        *found,
        (~has_clean_edges(parse, ranges), "cutting it would break up a name, a number or the punctuation"),
        (_holding(np.isinf(scoring.needs.antecedents), ranges), "a later sentence refers back to it"),
    ]


def held_phrases(scoring: Scoring) -> list[Ground]:
    reading, stretches = scoring.reading, scoring.reading.stretches
    proposals = [*propose(reading.parse), *stretches.connectives.values(), *find_clutter(reading.parse)]
    edges = trimmed(reading.parse, ints([cut[:2] for cut in proposals]).reshape(-1, 2)).tolist()
    kinds = {(start, end): cut.kind for (start, end), cut in zip(edges, proposals, strict=True)}
    obstacles = _obstacles(scoring, ints(list(kinds)).reshape(-1, 2))
    numbers = {(start, end): number for number, (start, end) in enumerate(stretches.ranges.tolist())}
    limit = CUT_LIMIT if scoring.options.max_risk is None else scoring.options.max_risk
    phrases = []
    for row, (span, kind) in enumerate(kinds.items()):
        number = numbers.get(span)
        risk = None if number is None else float(reading.risks[number])
        # The guards have already passed whatever is a stretch.
        possible = obstacles if risk is None else (obstacles[0], obstacles[-1])
        if obstacle := next((reason for holds, reason in possible if holds[row]), None):
            reason, risk = obstacle, None
        elif risk is None:
            reason = "it cannot be cut cleanly by itself"
        elif risk > limit:
            reason = "cutting it is riskier than the limit allows"
        else:
            reason = "it could go, but is worth its words at this length"
        phrases.append(Ground(*span, kind, reason, risk if reading.bundle.has_networks else None))
    return phrases
