"""What a model hands to the decoder."""

from dataclasses import dataclass

from ..document.render import Renderer
from ..numeric.arrays import Ints
from ..search.forest import Forest


@dataclass(frozen=True)
class ScoredForest:
    forest: Forest
    renderer: Renderer
    kept_terms: tuple[str, ...]
    last_resorts: Ints | None = None  # offsets of the tokens that should not stand in for others
