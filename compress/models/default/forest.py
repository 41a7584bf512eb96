"""The default model's forest: the worth of what is kept, less the costs of cuts and of broken links."""

from collections import defaultdict

import numpy as np

from ...numeric.arrays import Floats, ints, sigmoid
from ...search.cohesion import join_passages
from ...search.forest import NONE, Forest, ForestBuilder
from ...search.lattice import Arcs, add_lattices, lawful
from ...search.plan import Plan, plan_search
from .cuts.evidence import association
from .links import passage_links
from .scoring import Scoring
from .values import BIGRAM, COHESION, CUTS, TERMS

_UNSEEN_SHARE = 0.6  # of its cost, which a link pays where the search cannot tell whether it is met


def _sentence_cut_costs(scoring: Scoring) -> Floats:
    """By arc, for the whole sentences that it drops from a passage of several."""
    reading, needs = scoring.reading, scoring.needs
    stretches, parse = reading.stretches, reading.parse
    costs = np.zeros(len(stretches.arcs))
    if not (dropping := np.flatnonzero(stretches.sentences[:, 0] < stretches.sentences[:, 1]).tolist()):
        return costs
    wanted_by = defaultdict(list)
    each = np.where(scoring.is_hard, np.inf, needs.costs)
    for source, target, cost in zip(
        needs.sources.tolist(), needs.targets.tolist(), each.tolist(), strict=True
    ):
        wanted_by[target].append((source, cost))
    shares = np.maximum(sigmoid(reading.notes.score("digest")), 0.01).tolist()
    fixed = scoring.certain_sentences.tolist()
    for first in reading.passages.sentences[1:-1].tolist():  # an answer stays with its question
        fixed[first] |= parse.words[parse.sentence_bounds[first] - 1] == "?"
    connectives = {cut.start for cut in stretches.connectives.values()}
    for arc in dropping:
        (first, limit), (_, before, after, _) = (
            stretches.sentences[arc].tolist(),
            stretches.arcs[arc].tolist(),
        )
        if after in connectives or any(fixed[first:limit]):
            costs[arc] = np.inf
            continue
        # The sentences on either side are surely kept; any other, as likely as it is important.
        beside = {parse.sentence_of[token] for token in (before, after) if token != NONE}
        jump = scoring.weights.jump + scoring.weights.far / 2
        jump += scoring.hang_costs[first - 1] if first - 1 in beside else 0
        jump += scoring.stray_costs[limit] if limit in beside else 0
        costs[arc] = jump + sum(
            cost * (1 if source in beside else shares[source])
            for target in range(first, limit)
            for source, cost in wanted_by[target]
            if not first <= source < limit
        )
    return costs


def _arcs(scoring: Scoring) -> Arcs:
    reading, stretches = scoring.reading, scoring.reading.stretches
    passage, before, after, mark = stretches.arcs.T
    terms = np.vstack([scoring.values.tokens, np.zeros(len(TERMS))])[after]
    is_cut = stretches.of_arc != NONE
    joined = association(
        reading.bundle.bigram,
        reading.numbers,
        np.where(mark == NONE, before, mark)[is_cut],
        after[is_cut],
    )
    terms[is_cut, BIGRAM] = scoring.weights.bigram * np.minimum(joined, 0)
    terms[:, CUTS] = -np.append(scoring.cut_costs, 0)[stretches.of_arc]
    terms[:, COHESION] -= _sentence_cut_costs(scoring)
    arcs = Arcs(passage, before, after, mark, terms).where(np.isfinite(terms.sum(1)))
    return lawful(arcs, reading.renderer, reading.analysis.marks.bonded, scoring.required[0])


def default_forest(scoring: Scoring) -> tuple[Forest, Plan]:
    reading, builder, arcs = scoring.reading, ForestBuilder(TERMS), _arcs(scoring)
    starts = reading.passages.bounds[:-1]
    sizes = ints(np.add.reduceat(reading.analysis.tokens.spaced, starts))
    plan = plan_search(sizes, passage_links(scoring), scoring.certain)
    unseen = np.zeros(len(starts))
    for link in plan.refused:
        unseen[link.source] += _UNSEEN_SHARE * min(max(link.mended_cost, 0), scoring.weights.need)
    arcs.terms[:, COHESION] -= np.where(arcs.before == NONE, unseen[arcs.passage], 0)
    watched = np.zeros(reading.parse.size, np.bool_)
    watched[list(scoring.connectives.values())] = True
    exits = add_lattices(builder, arcs, reading.renderer, watched)
    exits[~np.logical_or.reduceat(watched, starts), 1] = NONE
    gap_words = len((reading.gap_mark or "").split())
    root = join_passages(builder, exits.tolist(), plan, scoring.certain, COHESION, gap_words)
    # Scores are of what is lost, so that none is above zero.
    return builder.finish(root, (-np.maximum(scoring.values.tokens, 0).sum(0)).tolist()), plan
