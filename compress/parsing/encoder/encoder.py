"""Runs the encoder over a document's chunks."""

from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...document.tokens import Tokens
from ...numeric.arrays import Ints, Singles, ints, owners
from ..chunks import Chunks
from .layout import SIGNALS, SYNTAX_SIZE, WIDTH
from .pieces import CLOSE, OPEN, Embeddings, Shape, shape_of
from .session import open_session

_BATCH_PIECES = 160
_MAX_PADDING = 8


@dataclass(frozen=True)
class Encoding:
    chunks: Chunks
    vectors: Singles  # [token, WIDTH]
    syntax: NDArray[np.int8]  # [token, SYNTAX_SIZE]
    tags: Ints
    entities: Ints
    signals: Singles  # [token, SIGNALS], as logits

    def signal(self, name: str) -> Singles:
        return self.signals[:, SIGNALS.index(name)]


def _batches(sizes: list[int]) -> list[list[int]]:
    """Chunks of like size. Activations are quantised by batch, so batches depend on the document alone."""
    batches: list[list[int]] = []
    padding = 0
    for chunk in sorted(range(len(sizes)), key=lambda chunk: -sizes[chunk]):
        if batches:
            width = sizes[batches[-1][0]]
            padding += width - sizes[chunk]
            if padding <= _MAX_PADDING and width * (len(batches[-1]) + 1) <= _BATCH_PIECES:
                batches[-1].append(chunk)
                continue
        batches.append([chunk])
        padding = 0
    return batches


class Encoder:
    def __init__(self, folder: Path) -> None:
        self._embeddings = Embeddings(folder)
        self._session = open_session(folder / "encoder.onnx")
        self._heads = open_session(folder / "token_heads.onnx")

    def encode(self, tokens: Tokens) -> Encoding:
        pieces = list(map(self._embeddings.vocabulary.pieces, tokens.forms))
        counts = ints(list(map(len, pieces)))
        chunks = Chunks(tokens, counts)
        # All pieces in one row, each chunk between its opening and closing piece.
        firsts = np.cumsum(counts) - counts + 2 * owners(chunks.bounds) + 1
        lasts = firsts + counts - 1
        opens, closes = firsts[chunks.bounds[:-1]] - 1, lasts[chunks.bounds[1:] - 1] + 1
        row = np.zeros((2, closes[-1] + 2), np.int64)  # ids and shapes; the last column pads
        inner = np.ones(row.shape[1], np.bool_)
        inner[opens] = inner[closes] = inner[-1] = False
        row[0, opens], row[0, closes], row[0, inner] = OPEN, CLOSE, list(chain.from_iterable(pieces))
        row[1, inner] = Shape.CONTINUATION
        row[1, firsts] = list(map(shape_of, tokens.forms))
        sizes = ints(closes - opens + 1)
        states = np.empty((row.shape[1], WIDTH), np.float32)
        for batch in _batches(sizes.tolist()):
            lengths = sizes[batch]
            steps = np.arange(lengths[0])
            grid = np.where(steps < lengths[:, None], opens[batch][:, None] + steps, -1)
            words = self._embeddings.of_pieces(row[0, grid])
            feed = {"words": words, "shapes": row[1, grid], "steps": steps, "lengths": lengths}
            states[grid] = self._session.run(None, feed)[0]
        vectors = states[firsts]
        vectors += states[lasts]
        syntax, tags, entities, signals = self._heads.run(None, {"vectors": vectors})
        return Encoding(chunks, vectors, syntax.reshape(-1, SYNTAX_SIZE), ints(tags), ints(entities), signals)
