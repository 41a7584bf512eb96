"""Every compression of a small tree, scored straight from the model's definition."""

from itertools import pairwise, product

import numpy as np

from dropleaf.compress.models.bigram import BOUNDARY
from dropleaf.compress.models.classic.grammar import EDGE


def subsets(size):
    return [kept for kept in product((False, True), repeat=size) if any(kept)]


def classic_components(tree, words, kept, grammar, bigram, sentence_bounds):
    labels = tree.labels.tolist()
    children = [np.flatnonzero(tree.parents == node).tolist() for node in range(len(labels))]
    survives = [any(kept[start:end]) for start, end in zip(tree.starts, tree.ends, strict=True)]
    totals = dict.fromkeys(("bigram", "syntax", "discourse", "channel"), 0.0)

    def rule(node, members):
        row = [EDGE, *(labels[member] for member in members), EDGE]
        return sum(float(grammar.rules[labels[node], a, b]) for a, b in pairwise(row))

    def generation(node):
        return rule(node, children[node]) + sum(map(generation, children[node])) if children[node] else 0.0

    for node, parent in enumerate(labels):
        if not survives[node] or not children[node]:
            continue
        members = [child for child in children[node] if survives[child]]
        if tree.is_discourse[node] and len(members) == 1 and len(children[node]) > 1:
            totals["channel"] += float(grammar.projection[parent, labels[members[0]]])
        else:
            totals["discourse" if tree.is_discourse[node] else "syntax"] += rule(node, members)
        row = [EDGE, *(labels[child] for child in children[node]), EDGE]
        places = [0, *(children[node].index(member) + 1 for member in members), len(row) - 1]
        for first, second in pairwise(places):
            if second == first + 1:
                totals["channel"] += float(grammar.no_insertion[parent, row[first], row[second]])
                continue
            totals["channel"] += float(grammar.insertion[parent, row[first], row[second]])
            steps = pairwise([*row[first:second], EDGE])
            totals["channel"] += sum(float(grammar.inserted[parent, a, b]) for a, b in steps)
            totals["channel"] += sum(map(generation, children[node][first : second - 1]))
    for start, end in pairwise(sentence_bounds):
        row = np.array([BOUNDARY, *(words[at] for at in range(start, end) if kept[at]), BOUNDARY])
        if len(row) > 2:
            totals["bigram"] += bigram.log_probs(row[:-1], row[1:]).sum()
    return totals


def requirement_score(kept, bounds, values, parents, watched, alone, required, lead_ins):
    """The score of kept tokens where passages can need a parent, or None if they break a requirement."""
    own = [range(start, end) for start, end in pairwise(bounds)]
    present = [any(kept[at] for at in tokens) for tokens in own]
    complete = [
        here and all(kept[at] for at in tokens if watched[at])
        for here, tokens in zip(present, own, strict=True)
    ]

    def below(passage):
        return any(
            present[child] or below(child) for child, parent in enumerate(parents) if parent == passage
        )

    score = 0.0
    for passage, (parent, tokens) in enumerate(zip(parents, own, strict=True)):
        if (required[passage] and not present[passage]) or (
            passage in lead_ins and present[passage] and not below(passage)
        ):
            return None
        supported = parent < 0 or complete[parent]
        score += sum(values[at] - (0 if supported else alone[at]) for at in tokens if kept[at])
    return score if np.isfinite(score) else None
