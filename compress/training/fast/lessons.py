"""Unlabelled text with the teacher's vectors, in batches of chunks of like length."""

import random
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ...document.tokens import read_tokens
from ...models.bundle import Bundle
from ...numeric.arrays import Ints, Singles
from ...parsing.encoder.encoder import PieceRow
from ...readers.plain import read_text
from ..onnx_graph import quantise


class Chunk(NamedTuple):
    pieces: NDArray[np.int64]
    shapes: NDArray[np.int64]
    firsts: Ints
    lasts: Ints
    steps: NDArray[np.int8]  # the teacher's vectors, in bytes
    scales: Singles


def taught_chunks(texts: Iterable[str], teacher: Bundle) -> list[Chunk]:
    chunks = []
    for text in texts:
        row = PieceRow.of(read_tokens(read_text(text)), teacher.embeddings.vocabulary)
        steps, scales = quantise(teacher.encoder.vectors(row), 1, 127)
        bounds = row.chunks.bounds
        for start, size, first, limit in zip(row.opens, row.sizes, bounds, bounds[1:], strict=False):
            pieces, tokens = slice(start, start + size), slice(first, limit)
            places = row.firsts[tokens] - start, row.lasts[tokens] - start
            chunks.append(
                Chunk(row.pieces[pieces], row.shapes[pieces], *places, steps[tokens], scales[tokens])
            )
    return chunks


def batches(chunks: Sequence[Chunk], pieces: int, shuffler: random.Random) -> list[list[Chunk]]:
    found: list[list[Chunk]] = [[]]
    for chunk in sorted(chunks, key=lambda chunk: len(chunk.pieces) + shuffler.random()):
        if (len(found[-1]) + 1) * len(chunk.pieces) > pieces:
            found.append([])
        found[-1].append(chunk)
    return shuffler.sample(found, len(found))


def stack(batch: Sequence[Chunk]) -> tuple[list[Tensor], Tensor]:
    """The inputs of `Body.forward`, and what it should give."""
    width = max(len(chunk.pieces) for chunk in batch)
    pieces, shapes = np.zeros((2, len(batch), width), np.int64)
    for row, chunk in enumerate(batch):
        pieces[row, : len(chunk.pieces)], shapes[row, : len(chunk.pieces)] = chunk.pieces, chunk.shapes
    places = np.concatenate(
        [np.add((chunk.firsts, chunk.lasts), row * width) for row, chunk in enumerate(batch)], 1
    )
    wanted = np.concatenate([chunk.steps * chunk.scales for chunk in batch])
    return list(map(torch.from_numpy, (pieces, shapes, *places))), torch.from_numpy(wanted)
