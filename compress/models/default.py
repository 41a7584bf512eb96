"""The default model: a log-linear score over the cuts that keep a text grammatical, true and connected."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..analysis import Analysis
from ..arrays import Flags, Floats, Ints, ints, owners, sigmoid
from ..cuts.junctions import find_junctions
from ..cuts.needs import find_needs
from ..cuts.parse import Parse
from ..cuts.passages import Kind
from ..cuts.permitted import Permitted, find_cuts
from ..options import Options
from ..render import Renderer
from ..search.forest import NONE, ForestBuilder
from ..search.lattice import Arcs, add_lattices, lawful
from ..search.requirements import join_passages
from .bigram import BOUNDARY
from .bundle import Bundle
from .features import Features, Vocabulary
from .focus import relevance
from .importance import redundancy
from .scored import ScoredForest
from .terms import required_tokens

TERMS = (
    "bigram",
    "keep_headline",
    "keep_edited",
    "word_importance",
    "sentence_importance",
    "focus",
    "cuts",
    "cohesion",
)
BIGRAM, HEADLINE, EDITED, WORD, SENTENCE, FOCUS, CUTS, COHESION = range(len(TERMS))
_FOCUS_WEIGHT = 3.0
_PASSAGE_COST = 1.5  # so that a few full sentences beat many scraps
_FLAW_COST = 4.0  # for each word of a byline, a repetition or a sentence whose reference may dangle
_MOSTLY_FRAGMENTS = 0.4


@dataclass(frozen=True)
class Reading:
    """What the model works out from an analysis before it scores anything."""

    analysis: Analysis
    bundle: Bundle

    @cached_property
    def parse(self) -> Parse:
        return Parse(self.analysis)

    @cached_property
    def numbers(self) -> Ints:
        """In the bigram model, with the boundary last, where NONE indexes it."""
        return ints(np.append(self.bundle.bigram.numbers(self.parse.words), BOUNDARY))

    @cached_property
    def keep(self) -> tuple[Floats, Floats]:
        """The chance that a headline writer, and an editor, would keep each token."""
        annotations = self.analysis.discourse.annotations
        return sigmoid(annotations.signal("keep_headline")), sigmoid(annotations.signal("keep_edited"))

    def association(self, before: Ints, after: Ints) -> Floats:
        bigram, words = self.bundle.bigram, self.numbers[after]
        return bigram.log_probs(self.numbers[before], words) - bigram.frequencies[words]

    @cached_property
    def permitted(self) -> Permitted:
        syntax, position = self.analysis.syntax, np.arange(self.parse.size)
        is_case = syntax.functions == self.analysis.labels["function"].index("case")
        association = self.association(
            np.where(is_case, syntax.heads[syntax.heads], position), ints(position + ~is_case)
        )
        return find_cuts(self.parse, self.keep, association)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary.of(self.parse.words, self.numbers[:-1], self.bundle.bigram)

    @cached_property
    def features(self) -> Features:
        return Features(self.parse, self.permitted.passages, self.vocabulary)


def _flawed_passages(reading: Reading, repeats: Flags, dangling: Flags) -> Flags:
    passages = reading.permitted.passages
    kinds, sizes = np.array(passages.kinds), np.diff(passages.bounds)
    fragments = kinds == Kind.FRAGMENT
    flawed: Flags = fragments & (sizes[fragments].sum() < _MOSTLY_FRAGMENTS * sizes.sum())
    flawed |= (
        np.logical_and.reduceat(repeats, passages.sentences[:-1])
        & (kinds != Kind.HEADING)
        & (kinds != Kind.VERBATIM)
    )
    return flawed | np.logical_or.reduceat(dangling, passages.bounds[:-1])


def _token_terms(reading: Reading, options: Options, unmet: Flags) -> tuple[Floats, Flags]:
    """What keeping each token adds to each term, and the passages that are a last resort."""
    analysis, bundle, features, passages = (
        reading.analysis,
        reading.bundle,
        reading.features,
        reading.permitted.passages,
    )
    bounds, sentence_of = analysis.sentence_bounds, features.sentence_of
    importance = bundle.sentence_importance(features.sentences())
    importance -= np.log(np.bincount(features.originals)[features.originals])  # boilerplate recurs
    worth, repeats = redundancy(
        reading.vocabulary.stems, bounds, ints(np.argsort(features.repeats * 100 - importance, kind="stable"))
    )
    repeats |= features.repeats
    terms = np.zeros((reading.parse.size, len(TERMS)))
    terms[:, HEADLINE], terms[:, EDITED] = reading.keep
    terms[:, WORD] = (
        sigmoid(bundle.word_importance(features.words())) * worth * (reading.vocabulary.stems > 0)
    )
    terms[:, SENTENCE] = (importance - importance.min())[sentence_of]
    if options.focus:
        terms[:, FOCUS] = _FOCUS_WEIGHT * relevance(
            options.focus, reading.parse.words, reading.vocabulary, bounds, bundle.embeddings
        )
    terms[reading.permitted.clutter] = 0
    optional = np.zeros(len(terms), np.bool_)
    for cut in reading.permitted.cuts if unmet.any() else ():
        optional[cut.start : cut.end] |= cut.end - cut.start < 5
    flawed = _flawed_passages(reading, repeats, unmet & ~optional)
    flaws = (
        flawed[owners(passages.bounds)]
        | reading.permitted.clutter
        | (repeats[sentence_of] & ~np.isin(sentence_of, passages.sentences))
    )
    terms[:, COHESION] = -_FLAW_COST * (flaws + 4 * (unmet & optional))
    # A word, however many tokens it has, is worth its tokens' mean; punctuation is worth nothing.
    tokens = analysis.tokens
    word_of = np.cumsum(tokens.spaced) - 1
    sizes = np.bincount(word_of, tokens.is_word)[word_of]
    terms[:, :CUTS] *= (tokens.is_word / np.maximum(sizes, 1))[:, None]
    return terms, flawed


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
    token_terms, flawed = _token_terms(reading, options, needs.unmet)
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
    return ScoredForest(forest, renderer, present, flawed & ~np.array(needed))
