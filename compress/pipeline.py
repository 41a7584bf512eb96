"""The stages, in order: discourse, syntax, forest, decoder, length chooser."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .analysis import Analysis, Annotations, Discourse
from .arrays import Ints, ints
from .discourse.parser import edu_inputs
from .discourse.segmenter import segment, segment_as_given
from .discourse.tree import GivenTree
from .document import Document
from .ds_tree import build_ds_tree
from .errors import DropleafError, UsageError
from .models.bundle import Bundle, load_bundle
from .models.classic import classic_forest
from .models.manifest import model_folder, read_manifest
from .models.terms import required_tokens
from .options import Options, Unit
from .readers.language import require_english
from .render import Renderer
from .result import RUN, Compressions, Result, Variant
from .search import length_chooser
from .search.decoder import Chart
from .search.forest import Forest
from .syntax.parser import Syntax, SyntaxPart, divide
from .text.tokens import read_tokens


@dataclass(frozen=True)
class ScoredForest:
    forest: Forest
    renderer: Renderer
    kept_terms: tuple[str, ...]


class Pipeline:
    def __init__(self, options: Options, bundle: Bundle | None = None) -> None:
        if bundle is None:
            read_manifest(model_folder(options.model))
        self.options = options
        self._given_bundle = bundle
        self._classic = options.model == "classic"
        self.unit: Unit = options.unit or ("edu" if self._classic else "sentence")

    @cached_property
    def bundle(self) -> Bundle:
        return self._given_bundle or load_bundle(model_folder(self.options.model))

    def parse_discourse(self, document: Document, given: GivenTree | None = None) -> tuple[Discourse, NDArray[np.int8]]:
        """Also returns the features that the syntax parser reads, so that the text is encoded only once."""
        require_english(document)
        tokens = read_tokens(document)
        encoding = self.bundle.encoder.encode(tokens)
        if given is None:
            segments = segment(tokens, encoding)
            tree = self.bundle.discourse_parser.parse(
                *edu_inputs(document, tokens, encoding.vectors, segments.edu_bounds, segments.opens_sentence),
                segments.opens_sentence,
            )
        else:
            segments, tree = segment_as_given(tokens, encoding, given)
        salience = np.einsum("tw,pw->tp", encoding.vectors, self.bundle.salience_probes)
        annotations = Annotations(encoding.tags, encoding.entities, encoding.signals, salience)
        return Discourse(tokens, annotations, segments, tree), encoding.syntax

    def syntax_parts(self, discourse: Discourse, features: NDArray[np.int8], edus_per_part: int) -> list[SyntaxPart]:
        segments = discourse.segments
        cuts = np.append(segments.edu_bounds[:-1:edus_per_part], segments.edu_bounds[-1])
        return divide(features, segments.sentence_bounds, discourse.unit_bounds(self.unit), cuts)

    def parse_syntax(self, part: SyntaxPart) -> Syntax:
        return self.bundle.syntax_parser.parse(part)

    def join(self, document: Document, discourse: Discourse, parts: list[Syntax]) -> Analysis:
        return Analysis(document, discourse, Syntax.join(parts), self.unit, self.bundle.labels)

    def analyse(self, document: Document, tree: GivenTree | None = None) -> Analysis:
        discourse, features = self.parse_discourse(document, tree)
        parts = self.syntax_parts(discourse, features, len(discourse.tokens))
        return self.join(document, discourse, [self.parse_syntax(part) for part in parts])

    def forest(self, analysis: Analysis) -> ScoredForest:
        bundle, tokens, bounds = self.bundle, analysis.tokens, analysis.sentence_bounds
        renderer = Renderer(analysis.document, tokens, analysis.marks, bounds, bounds)
        required, present = required_tokens(analysis.document.text, tokens, self.options.keep, None)
        tree, words = build_ds_tree(analysis, bundle.grammar.numbers), bundle.bigram.numbers(tokens.lower)
        forest = classic_forest(tree, words, analysis.marks.bonded, required, renderer, bundle.grammar, bundle.bigram)
        return ScoredForest(forest, renderer, present)

    def decode(self, analysis: Analysis) -> Compressions:
        return self.search(analysis, self.forest(analysis))

    def _choose(self, chart: Chart, source_words: int) -> tuple[Ints, int]:
        """The lengths to offer short of the whole, and the summary's."""
        shorter = chart.lengths < source_words
        if not shorter.any():
            return chart.lengths[shorter], source_words
        return chart.lengths[shorter], length_chooser.paper_choice(chart.lengths[shorter], chart.scores[shorter])

    def search(self, analysis: Analysis, scored: ScoredForest) -> Compressions:
        text = analysis.document.text
        source_words = len(text.split())
        chart = Chart(scored.forest, scored.renderer)
        lengths, chosen = self._choose(chart, source_words)
        variants, runs = chart.runs(lengths)
        # The full length is the source itself, with none of the repairs that a cut allows.
        whole = np.array([(0, len(variants), 0, source_words, source_words)], RUN)
        longest = int(chart.lengths[-1])
        return Compressions(
            source_words,
            ints(np.append(lengths, source_words)),
            np.append(chart.scores[np.searchsorted(chart.lengths, lengths)], chart.scores[-1]),
            chosen,
            [*variants, Variant(text, ((0, len(text)),))],
            np.concatenate([whole, runs]),
            lambda words: chart.components(words if words < source_words else longest),
            self._notes(analysis, scored),
            scored.kept_terms,
        )

    def _notes(self, analysis: Analysis, scored: ScoredForest) -> tuple[str, ...]:
        notes = [f"the term {term!r} does not occur in the text" for term in self.options.keep if term not in scored.kept_terms]
        if analysis.discourse.segments.continues.any():
            notes.append("a sentence was too long to parse whole, so it was parsed in parts; every word was read")
        return tuple(notes)

    def n_best(self, analysis: Analysis, words: int, count: int) -> list[Result]:
        scored = self.forest(analysis)
        if words == len(analysis.document.text.split()):
            return [self.search(analysis, scored)[-1]]
        chart = Chart(scored.forest, scored.renderer)
        if words not in chart.lengths:
            nearest = chart.lengths[np.argmin(np.abs(chart.lengths.astype(np.float64) - words))]
            raise DropleafError(f"no compression has exactly {words} words: the nearest length is {nearest}")
        return chart.n_best(words, count)
