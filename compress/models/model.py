"""What each model offers the pipeline."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from ..document.layout import Document
from ..document.render import Renderer
from ..document.result import Compressions, Result
from ..numeric.arrays import Floats, Singles
from ..options import Unit
from ..parsing.analysis import Analysis, Discourse
from ..search.forest import Forest

Memo = dict[object, Any]  # where a model may leave what it worked out from one analysis, for the next call


@dataclass(frozen=True)
class ScoredForest:
    forest: Forest
    renderer: Renderer
    kept_terms: tuple[str, ...]
    offer: Callable[[Compressions], Compressions]  # withholds lengths, and chooses the summary
    describe: Callable[[Result], Result | None]  # adds cuts and risk; None where the risk is too high
    nothing: float | None = None  # the score of keeping no word, where scores measure what a text is worth


class Model(Protocol):
    unit: Unit

    def annotate(self, document: Document, discourse: Discourse, vectors: Singles) -> Mapping[str, Any]:
        """All that the model needs of the encoder's vectors, which go no further than the first stage."""

    def prepare(self, analysis: Analysis, memo: Memo) -> None:
        """Does ahead the work that no focus or budget changes."""

    def relevance(self, analyses: Sequence[Analysis]) -> Sequence[Floats | None]:
        """By text and token, how much each bears on the focus, when all compete for one budget."""

    def forest(
        self, analysis: Analysis, relevance: Floats | None = None, memo: Memo | None = None
    ) -> ScoredForest: ...
