"""Learns from questions which sentences answer them, and with which words."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch

from ..evaluation.questions import SOURCES, Place, Question, read_questions
from ..models.bundle import Bundle
from ..models.default.focus.features import sentence_features, word_features
from ..models.default.focus.matching import Matching, query_words
from ..models.default.importance import Perceptron
from ..numeric.arrays import Flags, Floats, Singles
from ..parsing.analysis import Analysis
from .importance import fit_perceptron

_UNITS = 32
_SEVERAL_PLACES = 3.0  # the weight of a question with evidence in several places, since they are few


def training_questions(corpus: Path) -> list[Question]:
    present = [source for source in SOURCES if (corpus / "questions" / f"{source}.jsonl.gz").exists()]
    return [each for source in present for each in read_questions(corpus, source) if not each.held_out]


def _tokens_at(matching: Matching, places: Sequence[Place]) -> Flags:
    found = np.zeros(len(matching.stems), np.bool_)
    for number, (start, end) in places:
        tokens = matching.analyses[number].tokens
        found[matching.starts[number] : matching.starts[number + 1]] |= (tokens.starts < end) & (
            tokens.ends > start
        )
    return found


def train_focus(
    questions: Sequence[Question], analyse: Callable[[str], Analysis], bundle: Bundle, seed: int
) -> None:
    def matchings() -> Iterator[tuple[Question, Matching]]:
        for question in questions:
            if query_words(question.text):
                yield (
                    question,
                    Matching(question.text, list(map(analyse, question.passages)), bundle.embeddings),
                )

    def fit(name: str, lessons: Sequence[tuple[Question, Singles, Flags]]) -> Perceptron:
        asked, rows, targets = zip(*lessons, strict=True)
        each = [_SEVERAL_PLACES if len(question.evidence) > 1 else 1.0 for question in asked]
        weights: Floats = np.repeat(each, list(map(len, rows)))
        fitted = fit_perceptron(np.concatenate(rows), np.concatenate(targets), weights, _UNITS)
        np.savez(bundle.folder / f"{name}.npz", **fitted)  # type: ignore[arg-type]
        return Perceptron(**fitted)

    torch.manual_seed(seed)
    words, sentences = [], []
    for question, matching in matchings():
        answer = _tokens_at(matching, question.answer_places)
        beside = matching.highest(answer)[matching.sentence_of]
        words.append((question, word_features(matching)[beside], answer[beside]))
    find_words = fit("focus_words", words)
    for question, matching in matchings():
        rows = sentence_features(matching, find_words(word_features(matching)))
        sentences.append((question, rows, matching.highest(_tokens_at(matching, question.evidence))))
    fit("focus_sentences", sentences)
