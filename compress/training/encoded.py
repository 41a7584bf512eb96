"""Training texts as the first stage leaves them, with the encoder's vectors kept in bytes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..document.layout import Document
from ..document.tokens import read_tokens
from ..models.bundle import Bundle
from ..numeric.arrays import Singles
from ..options import Options
from ..parsing.analysis import Analysis, Discourse
from ..pipeline import Pipeline
from ..readers.plain import read_text
from .onnx_graph import quantise

Report = Callable[[str], None]


@dataclass(frozen=True)
class Encoded:
    document: Document
    discourse: Discourse
    steps: NDArray[np.int8]
    scales: Singles  # of each token's steps
    analysis: Analysis | None

    @property
    def vectors(self) -> Singles:
        vectors: Singles = self.steps * self.scales
        return vectors


class Encodings:
    """Encodes each text once, since that is most of the cost of training above the encoder."""

    def __init__(self, bundle: Bundle, report: Report) -> None:
        self.bundle, self._report = bundle, report
        self.known: dict[str, Encoded] = {}

    def __call__(self, text: str, with_syntax: bool = False) -> Encoded:
        if text not in self.known or (with_syntax and self.known[text].analysis is None):
            pipeline, document = Pipeline(Options(), self.bundle), read_text(text)
            tokens = read_tokens(document)
            encoding = self.bundle.encoder.encode(tokens)
            discourse = pipeline.parse_encoded(document, tokens, encoding)
            analysis = pipeline.complete(document, discourse, encoding.syntax) if with_syntax else None
            self.known[text] = Encoded(document, discourse, *quantise(encoding.vectors, 1, 127), analysis)
            if len(self.known) % 1000 == 0:
                self._report(f"encoded {len(self.known)} texts")
        return self.known[text]

    def analysis(self, text: str) -> Analysis:
        analysis = self(text, with_syntax=True).analysis
        assert analysis is not None
        return analysis
