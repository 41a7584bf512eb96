"""The systems that Daumé III and Marcu compare, the opening words, and the default model."""

import random
from collections.abc import Callable
from functools import cache, lru_cache, partial
from pathlib import Path

import numpy as np

from ..document.cuts import Sentences
from ..document.layout import Document
from ..document.result import Compressions
from ..errors import DocumentSkipped, DropleafError
from ..models.bundle import load_bundle
from ..models.default.notes import Notes
from ..models.manifest import model_folder
from ..options import Options, Unit
from ..parsing.analysis import Analysis
from ..parsing.discourse.tree import GivenTree
from ..parsing.discourse.tree_files import SUFFIXES, read_tree
from ..pipeline import Pipeline
from ..readers.plain import read_text
from .examples import Example

System = Callable[[Example, int], str]


def nearest(compressions: Compressions, words: int) -> str:
    """The longest within the budget, or the shortest there is."""
    return compressions.within(max(words, int(compressions.lengths[0]))).text


def opening_sentences(analysis: Analysis, words: int, skips_junk: bool) -> str:
    """The first sentences that fit, whole; or the first words, if none does."""
    text, bounds = analysis.document.text, analysis.sentence_bounds
    spans = Sentences(analysis.document, analysis.tokens, bounds, analysis.tokens.is_word).spans
    is_junk = Notes(**analysis.discourse.notes).score("junk") > 0
    kept, previous = "", 0
    for (start, end), junk in zip(spans, is_junk & skips_junk & ~is_junk.all(), strict=True):
        if not junk:
            breaks = text.count("\n", previous, start) and start in {
                block.start for block in analysis.document.blocks
            }
            longer = kept + ("\n\n" if breaks else " ") + " ".join(text[start:end].split())
            if len(longer.split()) > words:
                return kept.strip() or " ".join(longer.split()[:words])
            kept, previous = longer, end
    return kept.strip()


def _over_text(text: str, source: Document, given: GivenTree) -> tuple[Document, GivenTree]:
    """Tree files hold tokenised text. Where only spaces differ, the tree is laid over the real one."""
    if "".join(text.split()) != "".join(source.text.split()):
        return source, given
    places = [offset for offset, character in enumerate(text) if not character.isspace()]
    before = np.cumsum([0, *(not character.isspace() for character in source.text)])
    return read_text(text), GivenTree([places[before[offset]] for offset in given.edu_offsets], given.tree)


class Systems:
    def __init__(self, model: str, trees: Path | None, seed: int) -> None:
        self._seed, self._trees = seed, trees
        self._bundle = load_bundle(model_folder(model))
        self._classic = cache(lambda unit: Pipeline(Options("classic", unit), self._bundle))
        self.by_name: dict[str, System] = {
            "lead": lambda example, words: " ".join(example.text.split()[:words]),
            "random": self._random,
            "concat": self._concat,
            "edu": self._parsed(self._classic("edu")),
            "sent": self._parsed(self._classic("sentence")),
            **({"pd-edu": self._given("edu"), "pd-sent": self._given("sentence")} if trees else {}),
            "default": self._parsed(Pipeline(Options(), self._bundle)),
        }
        self._analysis = lru_cache(1)(lambda text: Pipeline(Options(), self._bundle).analyse(read_text(text)))
        # Readers would see at once that a text stops in mid-sentence.
        self.for_readers = self.by_name | {
            "lead": partial(self._whole_lead, False),
            "clean-lead": partial(self._whole_lead, True),
        }

    def _whole_lead(self, skips_junk: bool, example: Example, words: int) -> str:
        return opening_sentences(self._analysis(example.text), words, skips_junk)

    def _random(self, example: Example, words: int) -> str:
        source = example.text.split()
        kept = random.Random(f"{self._seed} {example.name}").sample(
            range(len(source)), min(words, len(source))
        )
        return " ".join(source[index] for index in sorted(kept))

    def _concat(self, example: Example, words: int) -> str:
        """Each sentence compressed alone, at the length that the paper's rule chooses, up to the budget."""
        pipeline, document = self._classic("sentence"), read_text(example.text)
        discourse, _ = pipeline.parse_discourse(document)
        bounds, tokens = discourse.segments.sentence_bounds, discourse.tokens
        output: list[str] = []
        for start, end in zip(tokens.starts[bounds[:-1]], tokens.ends[bounds[1:] - 1], strict=True):
            try:
                compressions = pipeline.decode(pipeline.analyse(read_text(document.text[start:end])))
            except DocumentSkipped:
                continue
            output += (
                nearest(compressions, words) if len(bounds) == 2 else compressions.summary().text
            ).split()
            if len(output) >= words:
                break
        return " ".join(output[:words])

    @staticmethod
    def _parsed(pipeline: Pipeline) -> System:
        return lambda example, words: nearest(
            pipeline.decode(pipeline.analyse(read_text(example.text))), words
        )

    def _given(self, unit: Unit) -> System:
        def compress(example: Example, words: int) -> str:
            assert self._trees is not None
            paths = [
                path for suffix in SUFFIXES if (path := self._trees / f"{example.name}{suffix}").is_file()
            ]
            if not paths:
                raise DropleafError(f"{self._trees} has no {example.name}.dis, .rs3 or .rs4")
            pipeline = self._classic(unit)
            return nearest(
                pipeline.decode(pipeline.analyse(*_over_text(example.text, *read_tree(paths[0])))), words
            )

        return compress
