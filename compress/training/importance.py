"""Learns from documents with summaries which words and sentences matter."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from ..document.tokenizer import tokenize
from ..document.tokens import read_tokens
from ..english.stems import content_stem
from ..evaluation.examples import Example
from ..models.bundle import Bundle
from ..models.default.features import DISCOURSE_FEATURES
from ..models.default.reading import Reading
from ..numeric.arrays import Floats, Singles, owners
from ..options import Options
from ..parsing.analysis import Analysis
from ..parsing.encoder.layout import WIDTH
from ..pipeline import Pipeline
from ..readers.plain import read_text
from .onnx_graph import array

_RIDGE, _FOLDS = 1e5, 8
_SENTENCE_UNITS, _WORD_UNITS = 48, 16


@dataclass(frozen=True)
class Lesson:
    analysis: Analysis
    vectors: NDArray[np.float16]
    word_targets: Floats  # the share of summaries that use each token's stem; NaN for function words
    sentence_targets: Floats
    weight: float


def _targets(analysis: Analysis, summaries: list[str]) -> tuple[Floats, Floats]:
    """A sentence's target is how densely it holds the summaries' words and word pairs, each counted once."""
    lower, edges = analysis.tokens.lower, analysis.sentence_bounds.tolist()
    is_word = analysis.tokens.is_word.tolist()
    stems, pairs = Counter[str](), Counter[tuple[str, str]]()
    for summary in summaries:
        words = [word for word in tokenize(summary.lower()) if word[0].isalnum()]
        stems.update(set(map(content_stem, words)) - {""})
        pairs.update(set(zip(words, words[1:], strict=False)))
    by_word = np.array(
        [stems[stem] / len(summaries) if stem else np.nan for stem in map(content_stem, lower)]
    )
    by_sentence = []
    for start, end in zip(edges, edges[1:], strict=False):
        words = [lower[token] for token in range(start, end) if is_word[token]]
        found = sum(stems[stem] for stem in set(map(content_stem, words)))
        found += sum(pairs[pair] for pair in set(zip(words, words[1:], strict=False)))
        by_sentence.append(found / len(summaries) / (len(words) + 6))
    return by_word, np.array(by_sentence)


def prepare_lessons(
    sets: Sequence[tuple[list[Example], float]], bundle: Bundle, report: Callable[[str], None]
) -> list[Lesson]:
    pipeline = Pipeline(Options(), bundle)
    lessons = []
    documents = [(example, weight) for examples, weight in sets for example in examples]
    for index, (source, weight) in enumerate(documents, 1):
        document = read_text(source.text)
        tokens = read_tokens(document)
        encoding = bundle.encoder.encode(tokens)
        analysis = pipeline.complete(
            document, pipeline.parse_encoded(document, tokens, encoding), encoding.syntax
        )
        lessons.append(
            Lesson(
                analysis, encoding.vectors.astype(np.float16), *_targets(analysis, source.references), weight
            )
        )
        if index % 200 == 0:
            report(f"importance: parsed {index}/{len(documents)} documents")
    return lessons


def _probes(lessons: list[Lesson]) -> tuple[Singles, Singles]:
    """Ridge regressions from a token's vector to its own target and to its sentence's.

    Also returns them fitted without each fold. Trained on a probe's own documents, the perceptrons would
    trust it too much.
    """
    products, moments = np.zeros((_FOLDS, 2, WIDTH + 1, WIDTH + 1)), np.zeros((_FOLDS, 2, WIDTH + 1))
    for index, lesson in enumerate(lessons):
        vectors = np.column_stack([lesson.vectors, np.full(len(lesson.vectors), 30)]).astype(np.float32)
        relative = lesson.sentence_targets / (lesson.sentence_targets.mean() + 0.02)
        for probe, targets in enumerate(
            (4 * lesson.word_targets, relative[owners(lesson.analysis.sentence_bounds)])
        ):
            known, place = ~np.isnan(targets), (index % _FOLDS, probe)
            products[place] += lesson.weight * (vectors[known].T @ vectors[known])
            moments[place] += lesson.weight * (targets[known].astype(np.float32) @ vectors[known])

    def solve(products: Floats, moments: Floats) -> Singles:
        solution = np.linalg.solve(products + _RIDGE * np.eye(WIDTH + 1), moments[..., None])
        return solution[..., :WIDTH, 0].astype(np.float32)

    whole = products.sum(0), moments.sum(0)
    return solve(*whole), solve(whole[0] - products, whole[1] - moments)


def _fit(
    features: Singles,
    loss_of: Callable[[Tensor, Tensor], Tensor],
    units: int,
    steps: int,
    batch: int | None,
    use_discourse: bool,
) -> dict[str, Singles]:
    """A perceptron with one hidden layer. `loss_of` takes scores and the rows that they belong to."""
    means, scales = features.mean(0), 1 / (features.std(0) + 0.05)
    if not use_discourse:
        scales[-DISCOURSE_FEATURES:] = 0
    inputs = torch.tensor((features - means) * scales)
    hidden, output = nn.Linear(features.shape[1], units), nn.Linear(units, 1)
    optimizer = torch.optim.AdamW([*hidden.parameters(), *output.parameters()], 1e-2, weight_decay=0.5)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, steps)
    for _ in range(steps):
        rows = torch.arange(len(inputs)) if batch is None else torch.randint(len(inputs), (batch,))
        loss = loss_of(output(functional.dropout(functional.relu(hidden(inputs[rows])), 0.2))[:, 0], rows)
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        optimizer.step()
        schedule.step()
    weights = array(hidden.weight).T * scales[:, None]
    return {
        "weights": np.ascontiguousarray(weights),
        "offsets": array(hidden.bias) - means @ weights,
        "output": array(output.weight)[0],
        "bias": array(output.bias),
    }


def train_importance(lessons: list[Lesson], bundle: Bundle, seed: int, use_discourse: bool = True) -> None:
    torch.manual_seed(seed)
    probes, without_fold = _probes(lessons)
    np.save(bundle.folder / "salience.npy", probes)
    word_rows, sentence_rows = [], []
    for index, lesson in enumerate(lessons):
        discourse = lesson.analysis.discourse
        salience = lesson.vectors.astype(np.float32) @ without_fold[index % _FOLDS].T
        annotations = replace(discourse.annotations, salience=salience)
        features = Reading(
            replace(lesson.analysis, discourse=replace(discourse, annotations=annotations)), bundle
        ).features
        word_rows.append(features.words()[~np.isnan(lesson.word_targets)])
        sentence_rows.append(features.sentences())

    word_targets = torch.tensor(
        np.concatenate([lesson.word_targets[~np.isnan(lesson.word_targets)] for lesson in lessons])
    ).float()
    weights = torch.tensor([lesson.weight for lesson in lessons])
    word_weights = weights.repeat_interleave(torch.tensor(list(map(len, word_rows))))

    def word_loss(scores: Tensor, rows: Tensor) -> Tensor:
        return functional.binary_cross_entropy_with_logits(scores, word_targets[rows], word_weights[rows])

    # Each document's sentences compete, in proportion to the cube of their targets.
    documents = torch.arange(len(lessons)).repeat_interleave(torch.tensor(list(map(len, sentence_rows))))
    cubes = [lesson.sentence_targets**3 + 1e-7 for lesson in lessons]
    shares = torch.tensor(np.concatenate([cube / cube.sum() for cube in cubes])).float() * weights[documents]

    def sentence_loss(scores: Tensor, rows: Tensor) -> Tensor:
        normalisers = torch.zeros(len(lessons)).index_add(0, documents, scores.exp()).log()
        return (shares * (normalisers[documents] - scores)).sum() / weights.sum()

    for name, fitted in (
        (
            "word_importance",
            _fit(np.concatenate(word_rows), word_loss, _WORD_UNITS, 1500, 2048, use_discourse),
        ),
        (
            "sentence_importance",
            _fit(np.concatenate(sentence_rows), sentence_loss, _SENTENCE_UNITS, 200, None, use_discourse),
        ),
    ):
        np.savez(bundle.folder / f"{name}.npz", **fitted)  # type: ignore[arg-type]
