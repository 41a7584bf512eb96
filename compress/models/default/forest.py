"""The default model: a log-linear score over the cuts that keep a text grammatical, true and connected."""

import numpy as np

from ...document.render import Renderer
from ...numeric.arrays import Flags, ints, owners
from ...options import Options
from ...search.forest import NONE, ForestBuilder
from ...search.lattice import Arcs, add_lattices, lawful
from ...search.requirements import join_passages
from ..scored import ScoredForest
from ..terms import required_tokens
from .cuts.junctions import find_junctions
from .cuts.needs import find_needs
from .reading import Reading
from .values import BIGRAM, COHESION, CUTS, SENTENCE, TERMS, token_values

_PASSAGE_COST = 1.5  # so that a few full sentences beat many scraps


def _exits(builder: ForestBuilder, arcs: Arcs, renderer: Renderer, watched: Flags) -> list[list[int]]:
    exits = add_lattices(builder, arcs, renderer, watched)
    count = len(exits)
    opened = np.bincount(arcs.passage[arcs.before == NONE], minlength=count) > 0
    exits[~opened] = NONE
    exits[~np.logical_or.reduceat(watched, renderer.passage_bounds[:-1]), 1] = NONE
    listed: list[list[int]] = exits.tolist()
    return listed


def default_forest(reading: Reading, options: Options, weights: dict[str, float]) -> ScoredForest:
    analysis, parse, permitted = reading.analysis, reading.parse, reading.permitted
    bounds = permitted.passages.bounds
    renderer = Renderer(analysis.document, analysis.tokens, analysis.marks, analysis.sentence_bounds, bounds)
    needs = find_needs(parse, permitted)
    token_terms = token_values(reading, options, needs.unmet)
    scale = np.array([weights.get(term, 1.0) for term in TERMS])
    token_terms *= scale
    independent = np.add.reduceat(np.isinf(needs.alone), bounds[:-1]) == 0
    merit = token_terms[:, SENTENCE] + token_terms[:, COHESION] + independent[owners(bounds)]
    required, present = required_tokens(analysis.document.text, analysis.tokens, options.keep, merit)

    rows, costs, is_cut = find_junctions(parse, renderer, permitted.cuts)
    passage, before, after, mark = rows.T
    terms = np.vstack([token_terms, np.zeros(len(TERMS))])[after]
    terms[is_cut, BIGRAM] = scale[BIGRAM] * np.minimum(
        reading.association(np.where(mark == NONE, before, mark)[is_cut], after[is_cut]), 0
    )
    terms[:, CUTS] = -costs
    terms[before == NONE, COHESION] -= _PASSAGE_COST
    arcs = lawful(Arcs(passage, before, after, mark, terms), renderer, analysis.marks.bonded, required)

    builder = ForestBuilder(TERMS)
    attached = _exits(builder, arcs, renderer, needs.watched)
    alone = np.append(needs.alone, 0)[arcs.after]
    has_parent = ints(needs.parents)[arcs.passage] != NONE
    lone_arcs = arcs.where(has_parent & np.isfinite(alone))
    lone_arcs.terms[:, COHESION] -= alone[has_parent & np.isfinite(alone)]
    detached = _exits(builder, lone_arcs, renderer, needs.watched)
    needed = np.logical_or.reduceat(required, bounds[:-1]).tolist()
    root = join_passages(builder, needs.parents, attached, detached, needed, needs.lead_ins)
    # Scores are of what is lost, so that none is above zero.
    forest = builder.finish(root, (-np.maximum(token_terms, 0).sum(0)).tolist())
    flawed = (token_terms[:, COHESION] < 0) & ~np.repeat(needed, np.diff(bounds))
    return ScoredForest(forest, renderer, present, analysis.tokens.starts[flawed])
