"""Learns from documents with summaries which words matter."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from ..document.tokenizer import tokenize
from ..english.stems import content_stem
from ..evaluation.examples import Example
from ..models.default.features import Features
from ..numeric.arrays import Floats, Singles, owners
from ..parsing.analysis import Discourse
from ..parsing.encoder.layout import WIDTH
from .encoded import Encoded, Encodings
from .onnx_graph import array

_RIDGE, _FOLDS = 1e5, 8
_UNITS, _STEPS, _BATCH = 16, 1500, 2048


@dataclass(frozen=True)
class _Lesson:
    encoded: Encoded
    word_targets: Floats
    sentence_targets: Floats
    weight: float


def summary_targets(discourse: Discourse, summaries: list[str]) -> tuple[Floats, Floats]:
    """By token, the share of summaries that use its stem, or NaN for a function word. By sentence, how
    densely it holds the summaries' words and word pairs, each counted once."""
    lower, edges = discourse.tokens.lower, discourse.segments.sentence_bounds.tolist()
    is_word = discourse.tokens.is_word.tolist()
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


def _probes(lessons: list[_Lesson]) -> tuple[Singles, Singles]:
    """Ridge regressions from a token's vector to its own target and to its sentence's.

    Also returns them fitted without each fold. Trained on a probe's own documents, the perceptron would
    trust it too much.
    """
    products, moments = np.zeros((_FOLDS, 2, WIDTH + 1, WIDTH + 1)), np.zeros((_FOLDS, 2, WIDTH + 1))
    for index, lesson in enumerate(lessons):
        vectors = np.column_stack([lesson.encoded.vectors, np.full(len(lesson.word_targets), 30)]).astype(
            np.float32
        )
        relative = lesson.sentence_targets / (lesson.sentence_targets.mean() + 0.02)
        for probe, targets in enumerate(
            (4 * lesson.word_targets, relative[owners(lesson.encoded.discourse.segments.sentence_bounds)])
        ):
            known, place = ~np.isnan(targets), (index % _FOLDS, probe)
            products[place] += lesson.weight * (vectors[known].T @ vectors[known])
            moments[place] += lesson.weight * (targets[known].astype(np.float32) @ vectors[known])

    def solve(products: Floats, moments: Floats) -> Singles:
        solution = np.linalg.solve(products + _RIDGE * np.eye(WIDTH + 1), moments[..., None])
        return solution[..., :WIDTH, 0].astype(np.float32)

    whole = products.sum(0), moments.sum(0)
    return solve(*whole), solve(whole[0] - products, whole[1] - moments)


def fit_perceptron(
    features: Singles, targets: Floats, weights: Floats, units: int = _UNITS
) -> dict[str, Singles]:
    """A perceptron with one hidden layer."""
    means, scales = features.mean(0), 1 / (features.std(0) + 0.05)
    inputs, wanted, shares = (
        torch.tensor(values).float() for values in ((features - means) * scales, targets, weights)
    )
    hidden, output = nn.Linear(features.shape[1], units), nn.Linear(units, 1)
    optimizer = torch.optim.AdamW([*hidden.parameters(), *output.parameters()], 1e-2, weight_decay=0.5)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, _STEPS)
    for _ in range(_STEPS):
        rows = torch.randint(len(inputs), (_BATCH,))
        scores = output(functional.dropout(functional.relu(hidden(inputs[rows])), 0.2))[:, 0]
        optimizer.zero_grad()
        torch.autograd.backward(
            functional.binary_cross_entropy_with_logits(scores, wanted[rows], shares[rows])
        )
        optimizer.step()
        schedule.step()
    fitted = array(hidden.weight).T * scales[:, None]
    return {
        "weights": np.ascontiguousarray(fitted),
        "offsets": array(hidden.bias) - means @ fitted,
        "output": array(output.weight)[0],
        "bias": array(output.bias),
    }


def train_importance(sets: Sequence[tuple[list[Example], float]], encodings: Encodings, seed: int) -> None:
    torch.manual_seed(seed)
    bundle, lessons = encodings.bundle, []
    for examples, weight in sets:
        for example in examples:
            encoded = encodings(example.text)
            lessons.append(_Lesson(encoded, *summary_targets(encoded.discourse, example.references), weight))
    probes, without_fold = _probes(lessons)
    np.save(bundle.folder / "salience.npy", probes)
    rows, targets, weights = [], [], []
    for index, lesson in enumerate(lessons):
        encoded, known = lesson.encoded, ~np.isnan(lesson.word_targets)
        annotations = replace(
            encoded.discourse.annotations, salience=encoded.vectors @ without_fold[index % _FOLDS].T
        )
        discourse = replace(encoded.discourse, annotations=annotations)
        rows.append(Features(encoded.document, discourse, bundle.labels["tag"], bundle.bigram).words()[known])
        targets.append(lesson.word_targets[known])
        weights.append(np.full(known.sum(), lesson.weight))
    fitted = fit_perceptron(np.concatenate(rows), np.concatenate(targets), np.concatenate(weights))
    np.savez(bundle.folder / "word_importance.npz", **fitted)  # type: ignore[arg-type]
