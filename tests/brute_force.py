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


def cohesion_score(kept, bounds, values, watched, links, certain):
    """The score of kept tokens less the costs of their unmet links, or None if they break a requirement."""
    own = [range(start, end) for start, end in pairwise(bounds)]
    present = [any(kept[at] for at in tokens) for tokens in own]
    score = sum(value for value, keep in zip(values, kept, strict=True) if keep)
    for link in links:
        if present[link.source] and not present[link.target]:
            mended = any(watched[at] and not kept[at] for at in own[link.source])
            score -= link.mended_cost if mended else link.cost
    return score if np.isfinite(score) and all(present[passage] for passage in certain) else None


def with_gaps(words, kept, bounds, mark):
    """The kept words, with the mark for each run of passages that has none."""
    written = []
    for start, end in pairwise(bounds):
        own = [words[at] for at in range(start, end) if kept[at]]
        written += own or ([mark] if mark and written[-1:] != [mark] else [])
    return " ".join(written)
