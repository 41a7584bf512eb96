"""What each model offers the pipeline."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from ..document.layout import Document
from ..document.render import Renderer
from ..document.result import Compressions, Result
from ..numeric.arrays import Singles
from ..options import Unit
from ..parsing.analysis import Analysis, Discourse
from ..search.forest import Forest


@dataclass(frozen=True)
class ScoredForest:
    forest: Forest
    renderer: Renderer
    kept_terms: tuple[str, ...]
    offer: Callable[[Compressions], Compressions]  # withholds lengths, and chooses the summary
    describe: Callable[[Result], Result | None]  # adds cuts and risk; None where the risk is too high


class Model(Protocol):
    unit: Unit

    def annotate(self, document: Document, discourse: Discourse, vectors: Singles) -> Mapping[str, Any]:
        """All that the model needs of the encoder's vectors, which go no further than the first stage."""

    def forest(self, analysis: Analysis) -> ScoredForest: ...
