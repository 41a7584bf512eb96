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
from .pieces import CLOSE, OPEN, Embeddings, Shape, Vocabulary, shape_of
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


@dataclass(frozen=True)
class PieceRow:
    """All of a document's pieces in one row, each chunk between its opening and closing piece."""

    chunks: Chunks
    pieces: NDArray[np.int64]  # the last one pads
    shapes: NDArray[np.int64]
    opens: Ints  # by chunk
    sizes: Ints
    firsts: Ints  # by token
    lasts: Ints

    @staticmethod
    def of(tokens: Tokens, vocabulary: Vocabulary) -> "PieceRow":
        by_token = list(map(vocabulary.pieces, tokens.forms))
        counts = ints(list(map(len, by_token)))
        chunks = Chunks(tokens, counts)
        firsts = ints(np.cumsum(counts) - counts + 2 * owners(chunks.bounds) + 1)
        lasts = firsts + counts - 1
        opens, closes = firsts[chunks.bounds[:-1]] - 1, lasts[chunks.bounds[1:] - 1] + 1
        pieces, shapes = np.zeros((2, closes[-1] + 2), np.int64)
        inner = np.ones(len(pieces), np.bool_)
        inner[opens] = inner[closes] = inner[-1] = False
        pieces[opens], pieces[closes], pieces[inner] = OPEN, CLOSE, list(chain.from_iterable(by_token))
        shapes[inner] = Shape.CONTINUATION
        shapes[firsts] = list(map(shape_of, tokens.forms))
        return PieceRow(chunks, pieces, shapes, opens, closes - opens + 1, firsts, lasts)


class Encoder:
    def __init__(self, folder: Path, network: Path) -> None:
        self._embeddings = Embeddings(folder)
        self._session = open_session(network)
        self._heads = open_session(folder / "token_heads.onnx", is_batched=False)

    def vectors(self, row: PieceRow) -> Singles:
        states = np.empty((len(row.pieces), WIDTH), np.float32)
        for batch in _batches(row.sizes.tolist()):
            lengths = row.sizes[batch]
            steps = np.arange(lengths[0])
            grid = np.where(steps < lengths[:, None], row.opens[batch][:, None] + steps, -1)
            words = self._embeddings.of_pieces(row.pieces[grid])
            feed = {"words": words, "shapes": row.shapes[grid], "steps": steps, "lengths": lengths}
            states[grid] = self._session.run(None, feed)[0]
        vectors: Singles = states[row.firsts]
        vectors += states[row.lasts]
        return vectors

    def encode(self, tokens: Tokens) -> Encoding:
        row = PieceRow.of(tokens, self._embeddings.vocabulary)
        vectors = self.vectors(row)
        syntax, tags, entities, signals = self._heads.run(None, {"vectors": vectors})
        return Encoding(
            row.chunks, vectors, syntax.reshape(-1, SYNTAX_SIZE), ints(tags), ints(entities), signals
        )
