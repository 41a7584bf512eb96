"""The stages, in order: discourse, syntax, forest, decoder, length chooser."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .document.layout import Document
from .document.render import Renderer
from .document.result import RUN, Compressions, Result, Variant
from .document.tokens import Tokens, read_tokens
from .errors import DropleafError, UsageError
from .models.bundle import Bundle, load_bundle
from .models.classic.forest import classic_forest
from .models.default.forest import default_forest
from .models.default.reading import Reading
from .models.manifest import model_folder, read_manifest
from .models.scored import ScoredForest
from .models.terms import required_tokens
from .numeric.arrays import Flags, ints
from .options import Options, Unit
from .parsing.analysis import Analysis, Annotations, Discourse
from .parsing.discourse.parser import edu_inputs
from .parsing.discourse.segmenter import segment, segment_as_given
from .parsing.discourse.tree import GivenTree
from .parsing.ds_tree import build_ds_tree
from .parsing.encoder.encoder import Encoding
from .parsing.syntax.parser import Syntax, SyntaxPart, divide
from .readers.language import require_english
from .search import length_chooser
from .search.decoder import Chart


class Pipeline:
    def __init__(self, options: Options, bundle: Bundle | None = None) -> None:
        if bundle is None:
            read_manifest(model_folder(options.model))
        self.options = options
        self._given_bundle = bundle
        self._classic = options.model == "classic"
        if self._classic and options.focus:
            raise UsageError("the classic model cannot focus: use the default model")
        self.unit: Unit = options.unit or ("edu" if self._classic else "sentence")

    @cached_property
    def bundle(self) -> Bundle:
        return self._given_bundle or load_bundle(model_folder(self.options.model))

    def parse_discourse(
        self, document: Document, given: GivenTree | None = None
    ) -> tuple[Discourse, NDArray[np.int8]]:
        """Also returns the features that the syntax parser reads, so that the text is encoded only once."""
        require_english(document)
        tokens = read_tokens(document)
        encoding = self.bundle.encoder.encode(tokens)
        return self.parse_encoded(document, tokens, encoding, given), encoding.syntax

    def parse_encoded(
        self, document: Document, tokens: Tokens, encoding: Encoding, given: GivenTree | None = None
    ) -> Discourse:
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
        return Discourse(tokens, annotations, segments, tree)

    def syntax_parts(
        self, discourse: Discourse, features: NDArray[np.int8], edus_per_part: int
    ) -> list[SyntaxPart]:
        segments = discourse.segments
        cuts = np.append(segments.edu_bounds[:-1:edus_per_part], segments.edu_bounds[-1])
        return divide(features, segments.sentence_bounds, discourse.unit_bounds(self.unit), cuts)

    def parse_syntax(self, part: SyntaxPart) -> Syntax:
        return self.bundle.syntax_parser.parse(part)

    def join(self, document: Document, discourse: Discourse, parts: list[Syntax]) -> Analysis:
        return Analysis(document, discourse, Syntax.join(parts), self.unit, self.bundle.labels)

    def analyse(self, document: Document, tree: GivenTree | None = None) -> Analysis:
        return self.complete(document, *self.parse_discourse(document, tree))

    def complete(self, document: Document, discourse: Discourse, features: NDArray[np.int8]) -> Analysis:
        parts = self.syntax_parts(discourse, features, len(discourse.tokens))
        return self.join(document, discourse, [self.parse_syntax(part) for part in parts])

    def forest(self, analysis: Analysis) -> ScoredForest:
        if not self._classic:
            return default_forest(Reading(analysis, self.bundle), self.options, self.bundle.tuning.weights)
        bundle, tokens, bounds = self.bundle, analysis.tokens, analysis.sentence_bounds
        renderer = Renderer(analysis.document, tokens, analysis.marks, bounds, bounds)
        required, present = required_tokens(analysis.document.text, tokens, self.options.keep, None)
        tree, words = build_ds_tree(analysis, bundle.grammar.numbers), bundle.bigram.numbers(tokens.lower)
        forest = classic_forest(
            tree, words, analysis.marks, required, renderer, bundle.grammar, bundle.bigram
        )
        return ScoredForest(forest, renderer, present)

    def decode(self, analysis: Analysis) -> Compressions:
        return self.search(analysis, self.forest(analysis))

    def search(self, analysis: Analysis, scored: ScoredForest) -> Compressions:
        text = analysis.document.text
        source_words = len(text.split())
        chart = Chart(scored.forest, scored.renderer)
        shorter = chart.lengths < source_words
        variants, runs = chart.runs(chart.lengths[shorter])
        # The full length is the source itself, with none of the repairs that a cut allows.
        whole = np.array([(0, len(variants), 0, source_words, source_words)], RUN)
        longest = int(chart.lengths[-1])
        compressions = Compressions(
            source_words,
            ints(np.append(chart.lengths[shorter], source_words)),
            np.append(chart.scores[shorter], chart.scores[-1]),
            source_words,
            [*variants, Variant(text, ((0, len(text)),))],
            np.concatenate([whole, runs]),
            lambda words: chart.components(words if words < source_words else longest),
            self._notes(analysis, scored),
            scored.kept_terms,
        )
        if len(compressions) == 1:
            return compressions
        if scored.last_resorts is None:
            chosen = length_chooser.paper_choice(compressions.lengths[:-1], compressions.log_probs[:-1])
            return replace(compressions, chosen=chosen)
        return self._cleanest(compressions, length_chooser.without_filler(compressions, scored.last_resorts))

    def _cleanest(self, compressions: Compressions, acceptable: Flags) -> Compressions:
        indices = np.flatnonzero(acceptable)
        lengths, tuning = compressions.lengths[indices], self.bundle.tuning
        strains = length_chooser.strain(lengths, compressions.log_probs[indices])
        offered = length_chooser.unpadded(
            lengths, compressions.log_probs[indices], strains, compressions.source_words
        )
        target = tuning.summary_scale * compressions.source_words**0.5
        chosen = length_chooser.calibrated_choice(lengths[offered], strains[offered], target)
        return replace(compressions.at(indices[offered]), chosen=chosen)

    def _notes(self, analysis: Analysis, scored: ScoredForest) -> tuple[str, ...]:
        notes = [
            f"the term {term!r} does not occur in the text"
            for term in self.options.keep
            if term not in scored.kept_terms
        ]
        if analysis.discourse.segments.continues.any():
            notes.append(
                "a sentence was too long to parse whole, so it was parsed in parts; every word was read"
            )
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
