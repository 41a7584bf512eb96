"""Teaches a thin encoder to give the full one's vectors, so that every head above it can be shared."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from ...models.bundle import Bundle
from ...models.manifest import FAST, write_manifest
from ...parsing.encoder.layout import WIDTH
from ..encoded import Report
from ..export import export_encoder
from ..gum import read_gum
from ..network import Body, mixed_precision
from ..parser_scores import parser_scores
from ..sources import plain_texts
from .lessons import Chunk, batches, stack, taught_chunks
from .optimiser import Muon
from .pruning import Size, prune
from .teacher import read_body, read_projections

WORDS_AN_EPOCH = 112_500  # of text to learn from, for each epoch that a full encoder is given
PASSES = 3
# Six thin layers learn faster than four wider ones of the same cost.
SIZES = (Size(2, 128), Size(3, 160), Size(3, 192), Size(3, 224), Size(3, 224), Size(3, 224))
_BATCH_PIECES = 2048
_SAMPLE_CHUNKS, _SAMPLE_WIDTHS = 900, range(12, 40)
_MATRIX_RATE, _VECTOR_RATE = 6e-4, 1e-3
_REPORTED = 50  # steps
_PLAIN_WEIGHT = 3.0  # of the vectors themselves, against each projection of them


def _metric(folder: Path, vectors: Tensor) -> Tensor:
    """An error counts by what the heads make of it: each by the share of its variance that is missed."""
    projections = [*read_projections(folder), torch.eye(WIDTH)]
    shares = [weights @ weights.T / (vectors @ weights).var(0).sum() for weights in projections]
    shares[-1] *= _PLAIN_WEIGHT
    return torch.stack(shares).sum(0) / (len(shares) - 1 + _PLAIN_WEIGHT)


def distil(
    chunks: Sequence[Chunk], folder: Path, sizes: Sequence[Size], epochs: int, seed: int, report: Report
) -> Body:
    shuffler = random.Random(seed)
    typical = [chunk for chunk in chunks if len(chunk.pieces) in _SAMPLE_WIDTHS]
    (pieces, shapes, *_), vectors = stack(shuffler.sample(typical, min(_SAMPLE_CHUNKS, len(typical))))
    student, metric = prune(read_body(folder), sizes, pieces, shapes), _metric(folder, vectors)
    matrices = [weights for weights in student.layers.parameters() if weights.dim() == 2]
    others = [
        own for own in student.parameters() if own.requires_grad and not any(own is m for m in matrices)
    ]
    muon, adam = Muon(matrices), torch.optim.Adam(others, betas=(0.9, 0.98), fused=True)
    plan = [batch for _ in range(epochs) for batch in batches(chunks, _BATCH_PIECES, shuffler)]
    total = 0.0
    for step, batch in enumerate(plan, 1):
        inputs, wanted = stack(batch)
        pace = min(step / 30, 1.01 - step / len(plan))
        with mixed_precision():
            vectors = student(*inputs).float()
            errors = vectors.detach() - wanted
            gradient = (errors @ metric).float() / len(errors)
        student.zero_grad()
        vectors.backward(gradient)
        adam.param_groups[0]["lr"] = _VECTOR_RATE * pace
        adam.step()
        with mixed_precision():
            muon.step(_MATRIX_RATE * pace)
        total += float((gradient * errors).sum())
        if step % _REPORTED == 0:
            report(f"fast encoder: step {step}/{len(plan)}, variance missed {total / _REPORTED:.2%}")
            total = 0.0
    return student


def save_fast(student: Body, corpus: Path, folder: Path, provenance: dict[str, Any]) -> None:
    (folder / FAST).mkdir(exist_ok=True)
    export_encoder(student, folder / FAST / "encoder.onnx")
    scores = parser_scores(read_gum(corpus, "dev"), Bundle(folder, own_folder=folder / FAST))
    write_manifest(folder / FAST, {"shares_parent": True, **provenance, "f1_on_gum_dev": scores})


def train_fast(corpus: Path, folder: Path, seed: int, words: int, report: Report) -> None:
    """Adds the fast model to a finished folder."""
    texts = plain_texts(corpus, read_gum(corpus, "train"), words, seed)
    report(f"fast encoder: encoding {len(texts)} texts")
    student = distil(taught_chunks(texts, Bundle(folder)), folder, SIZES, PASSES, seed, report)
    save_fast(student, corpus, folder, {"seed": seed, "words": words})
