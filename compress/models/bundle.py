"""A model folder's parts, each loaded when first used."""

import json
from dataclasses import dataclass, replace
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
from .default.networks import Networks
from .manifest import FORMAT, SHIPPED, read_manifest


@dataclass(frozen=True)
class Tuning:
    weights: dict[str, float]  # of the default model's terms
    summary_scale: float  # the summary of n words has about this many times the square root of n
    word_price: float  # what a word must add to the score to lengthen the summary


class Bundle:
    def __init__(self, folder: Path, written_format: int = FORMAT, own_folder: Path | None = None) -> None:
        """The encoder's network is in `own_folder`, for a model that shares all else with `folder`."""
        self.folder, self.format = folder, written_format
        self.encoder_file = (own_folder or folder) / "encoder.onnx"
        # A folder of format 1 has no networks of its own. The packaged ones then do without its encoder.
        self.has_networks = written_format > 1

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
        return Encoder(self.folder, self.encoder_file)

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
    def focus(self) -> tuple[Perceptron, Perceptron]:
        """For words and for sentences. A folder that was trained without questions uses the packaged ones."""
        source = self if (self.folder / "focus_sentences.npz").exists() else load_bundle(SHIPPED)
        return Perceptron(**source.arrays("focus_words")), Perceptron(**source.arrays("focus_sentences"))

    @cached_property
    def networks(self) -> Networks:
        return Networks(self.folder, self.labels) if self.has_networks else load_bundle(SHIPPED).networks

    @cached_property
    def tuning(self) -> Tuning:
        stored = json.loads((self.folder / "tuning.json").read_bytes())
        if self.has_networks:
            return Tuning(**stored)
        return replace(load_bundle(SHIPPED).tuning, summary_scale=stored["summary_scale"])

    @cached_property
    def bigram(self) -> Bigram:
        return Bigram(**self.arrays("bigram"))

    @cached_property
    def grammar(self) -> Grammar:
        return Grammar.from_counts(**self.arrays("grammar"))


@cache
def load_bundle(folder: Path) -> Bundle:
    manifest = read_manifest(folder)
    manifest.verify()
    return Bundle(manifest.base or folder, manifest.format, folder)
