"""A model folder's parts, each loaded when first used."""

import json
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..numeric.arrays import Singles
from ..parsing.discourse.parser import DiscourseParser
from ..parsing.encoder.encoder import Encoder
from ..parsing.encoder.pieces import Embeddings
from ..parsing.syntax.parser import SyntaxParser
from .bigram import Bigram
from .classic.grammar import Grammar
from .default.importance import Perceptron
from .manifest import read_manifest


@dataclass(frozen=True)
class Tuning:
    weights: dict[str, float]  # of the default model's terms
    summary_scale: float  # the summary of n words has about this many times the square root of n


class Bundle:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def arrays(self, name: str) -> dict[str, Any]:
        with np.load(self.folder / f"{name}.npz") as arrays:
            return dict(arrays)

    @cached_property
    def labels(self) -> dict[str, list[str]]:
        labels: dict[str, list[str]] = json.loads((self.folder / "labels.json").read_bytes())
        return labels

    @cached_property
    def embeddings(self) -> Embeddings:
        return Embeddings(self.folder)

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(self.folder)

    @cached_property
    def discourse_parser(self) -> DiscourseParser:
        return DiscourseParser(self.folder)

    @cached_property
    def syntax_parser(self) -> SyntaxParser:
        return SyntaxParser(self.folder, self.labels["function"])

    @cached_property
    def salience_probes(self) -> Singles:
        """[probe, WIDTH]: what the encoder's vectors say of a word's place in a summary."""
        probes: Singles = np.load(self.folder / "salience.npy")
        return probes

    @cached_property
    def word_importance(self) -> Perceptron:
        return Perceptron(**self.arrays("word_importance"))

    @cached_property
    def sentence_importance(self) -> Perceptron:
        return Perceptron(**self.arrays("sentence_importance"))

    @cached_property
    def tuning(self) -> Tuning:
        return Tuning(**json.loads((self.folder / "tuning.json").read_bytes()))

    @cached_property
    def bigram(self) -> Bigram:
        return Bigram(**self.arrays("bigram"))

    @cached_property
    def grammar(self) -> Grammar:
        return Grammar.from_counts(**self.arrays("grammar"))


@cache
def load_bundle(folder: Path) -> Bundle:
    read_manifest(folder).verify()
    return Bundle(folder)
