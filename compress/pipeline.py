"""The stages, in order: discourse, syntax, forest, decoder, length chooser."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .document.layout import Document
from .document.result import RUN, Compressions, Result, Variant
from .document.tokens import Tokens, read_tokens
from .errors import DropleafError
from .models.bundle import Bundle, load_bundle
from .models.choice import check_options
from .models.classic.model import ClassicModel
from .models.default.model import DefaultModel
from .models.manifest import model_folder
from .models.model import Memo, Model, ScoredForest
from .numeric.arrays import ints
from .options import Options, Unit
from .parsing.analysis import Analysis, Annotations, Discourse
from .parsing.discourse.parser import edu_inputs
from .parsing.discourse.segmenter import segment, segment_as_given
from .parsing.discourse.tree import GivenTree
from .parsing.encoder.encoder import Encoding
from .parsing.syntax.parser import Syntax, SyntaxPart, divide
from .readers.language import require_english
from .search.decoder import Chart


class Pipeline:
    def __init__(self, options: Options, bundle: Bundle | None = None) -> None:
        check_options(options, bundle.format if bundle else None)
        self.options = options
        self._given_bundle = bundle
        self._model_class = ClassicModel if options.model == "classic" else DefaultModel
        self.unit: Unit = options.unit or self._model_class.unit

    @cached_property
    def bundle(self) -> Bundle:
        return self._given_bundle or load_bundle(model_folder(self.options.model))

    @cached_property
    def model(self) -> Model:
        return self._model_class(self.bundle, self.options)

    def parse_discourse(
        self, document: Document, given: GivenTree | None = None
    ) -> tuple[Discourse, NDArray[np.int8]]:
        """Also returns the features that the syntax parser reads, so that the text is encoded only once."""
        require_english(document)
        tokens = read_tokens(document)
        encoding = self.bundle.encoder.encode(tokens)
        discourse = self.parse_encoded(document, tokens, encoding, given)
        discourse.notes.update(self.model.annotate(document, discourse, encoding.vectors))
        return discourse, encoding.syntax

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

    def decode(self, analysis: Analysis, memo: Memo | None = None) -> Compressions:
        return self.search(analysis, self.model.forest(analysis, memo=memo))

    def search(self, analysis: Analysis, scored: ScoredForest) -> Compressions:
        text = analysis.document.text
        source_words = len(text.split())
        chart = Chart(scored.forest, scored.renderer)
        shorter = chart.lengths < source_words
        variants, runs = chart.runs(chart.lengths[shorter])
        # The full length is the source itself, with none of the repairs that a cut allows.
        whole = np.array([(0, len(variants), 0, source_words, source_words)], RUN)
        fullest = max(int(np.searchsorted(chart.lengths, source_words, "right")) - 1, 0)
        compressions = Compressions(
            source_words,
            ints(np.append(chart.lengths[shorter], source_words)),
            np.append(chart.scores[shorter], chart.scores[fullest]),
            source_words,
            [*variants, Variant(text, ((0, len(text)),))],
            np.concatenate([whole, runs]),
            lambda words: chart.components(words if words < source_words else int(chart.lengths[fullest])),
            self._notes(analysis, scored),
            scored.kept_terms,
        )
        return scored.offer(compressions)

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

    def n_best(self, analysis: Analysis, words: int, count: int, memo: Memo | None = None) -> list[Result]:
        scored = self.model.forest(analysis, memo=memo)
        if words == len(analysis.document.text.split()):
            return [self.search(analysis, scored)[-1]]
        chart = Chart(scored.forest, scored.renderer)
        if words not in chart.lengths:
            nearest = chart.lengths[np.argmin(np.abs(chart.lengths.astype(np.float64) - words))]
            raise DropleafError(f"no compression has exactly {words} words: the nearest length is {nearest}")
        return list(filter(None, map(scored.describe, chart.n_best(words, count))))
