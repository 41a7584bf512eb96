"""Which passage each passage needs. With one apiece they form trees, over which the search stays exact."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from ....numeric.arrays import Flags, Floats, owners
from ....search.forest import NONE
from .context import Reference
from .parse import Parse
from .passages import Kind
from .permitted import Permitted

_HEADLINE_WORDS = 5  # a title this long says something by itself
_MAX_DEPTH = 24  # the chart grows with a tree's depth times its size


@dataclass(frozen=True)
class Needs:
    parents: list[int]
    watched: Flags  # tokens that a child needs in its parent
    alone: Floats  # what each token costs where the parent is absent; infinite if it must go too
    unmet: Flags  # tokens whose antecedent the trees cannot guarantee
    lead_ins: set[int]  # passages that are kept only with a child


def _structure(parse: Parse, permitted: Permitted) -> tuple[dict[int, int], set[int]]:
    """A lead-in or question and what follows need each other; a heading needs its section's opening."""
    kinds, edges = permitted.passages.kinds, permitted.passages.bounds.tolist()
    parents: dict[int, int] = {}
    lead_ins = set()
    lead_in = NONE
    for passage, kind in enumerate(kinds):
        if (
            lead_in != NONE
            and kind is not Kind.HEADING
            and (passage == lead_in + 1 or kind is Kind.ITEM is kinds[passage - 1])
        ):
            parents[passage] = lead_in
            lead_ins.add(lead_in)
        else:
            lead_in = NONE
        if (
            parse.words[edges[passage + 1] - 1] in (":", "?")
            and kind is not Kind.HEADING
            and (kind is not Kind.ITEM or lead_in == NONE)
        ):
            lead_in = passage
    body = NONE
    for passage in reversed(range(len(kinds))):
        is_headline = passage == 0 and parse.analysis.tokens.is_word[: edges[1]].sum() >= _HEADLINE_WORDS
        if kinds[passage] is Kind.HEADING and body != NONE and not is_headline:
            parents[passage] = body
        elif kinds[passage] not in (Kind.HEADING, Kind.FRAGMENT) or passage in lead_ins:
            body = passage
    return parents, lead_ins


def find_needs(parse: Parse, permitted: Permitted) -> Needs:
    passages = permitted.passages
    passage_of, edges = owners(passages.bounds).tolist(), passages.bounds.tolist()
    outward: dict[int, list[tuple[int, Reference]]] = defaultdict(list)
    for reference in permitted.references:
        own, other = passage_of[reference.token], passage_of[reference.antecedents[0]]
        if other < own:
            outward[own].append((other, reference))
    structural, lead_ins = _structure(parse, permitted)
    fixed = np.ones(parse.size, np.bool_)
    for cut in permitted.cuts:
        fixed[cut.start : cut.end] = False
    parents, depths, listed = [NONE] * len(passages), [0] * len(passages), [False] * len(passages)
    watched, unmet, alone = (
        np.zeros(parse.size, np.bool_),
        np.zeros(parse.size, np.bool_),
        np.zeros(parse.size),
    )
    # The passages above each one that it cannot be kept without.
    assured: list[frozenset[int]] = [frozenset()] * len(passages)

    def urgency(entry: tuple[int, Reference]) -> tuple[bool, bool, float, int]:
        other, reference = entry
        return (
            reference.cost is None,
            reference.cost is None and bool(fixed[reference.token]),
            reference.cost or 0,
            other,
        )

    for passage in range(len(passages)):
        entries = outward.get(passage, [])
        parent = structural.get(passage, max(entries, key=urgency)[0] if entries else NONE)
        # A later passage that itself needs the chosen one satisfies both.
        for other, reference in entries if passage not in structural else ():
            if reference.cost is None and parent in assured[other]:
                parent = other
        if parent != NONE and depths[parent] >= _MAX_DEPTH:
            parent = NONE
        whole = parent != NONE and (passage in structural or listed[parent])
        if parent != NONE:
            parents[passage], depths[passage] = parent, depths[parent] + 1
            listed[passage] = listed[parent] or parent in lead_ins
            alone[edges[passage] : edges[passage + 1]] = np.inf if whole else 0
        for other, reference in entries:
            if other == parent:
                alone[reference.token] += np.inf if reference.cost is None else reference.cost
                if reference.cost is None or not fixed[reference.antecedents[0]]:
                    watched[list(reference.antecedents)] = True
                whole |= reference.cost is None and bool(fixed[reference.token])
            elif reference.cost is None:
                above = parent != NONE and other in assured[parent]
                if (
                    above
                    and (fixed[list(reference.antecedents)] | watched[list(reference.antecedents)]).all()
                ):
                    alone[reference.token] = np.inf
                else:
                    unmet[reference.token] = True
        if whole and parent < passage:
            assured[passage] = assured[parent] | {parent}
    return Needs(parents, watched & ~fixed, alone, unmet, lead_ins & set(parents))
