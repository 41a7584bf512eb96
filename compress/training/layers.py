"""What the default model's two networks share in training: token rows, the loop, and export."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from ..models.bundle import Bundle
from ..models.default.inputs import TokenInputs
from ..parsing.encoder.layout import WIDTH
from .encoded import Encoded, Report
from .onnx_graph import Graph

Batch = TypeVar("Batch")
# The share of texts that are read without the encoder's vectors, as for a model folder of format 1.
_BLIND_SHARE = 0.12


@dataclass(frozen=True)
class TokenRows:
    """`TokenInputs` in a quarter of the memory."""

    steps: Tensor
    scales: Tensor
    words: Tensor
    word_vectors: Tensor
    columns: Tensor

    @staticmethod
    def of(encoded: Encoded, bundle: Bundle) -> "TokenRows":
        inputs = TokenInputs.of(encoded.discourse, None, bundle.embeddings, bundle.labels, bundle.labels)
        small = (inputs.word_vectors.astype(np.float16), inputs.columns.astype(np.float16))
        return TokenRows(*map(torch.from_numpy, (encoded.steps, encoded.scales, inputs.words, *small)))

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, tokens: slice) -> "TokenRows":
        return TokenRows(
            self.steps[tokens],
            self.scales[tokens],
            self.words[tokens],
            self.word_vectors,
            self.columns[tokens],
        )

    @property
    def width(self) -> int:
        return 2 * WIDTH + 1 + self.columns.shape[1]


def stack_rows(texts: Sequence[TokenRows], dropout: float, spare: int = 0) -> Tensor:
    """As `TokenInputs.rows` lays them out, with `spare` columns unset. One mask serves a text, for speed."""
    rows = torch.empty(sum(map(len, texts)), texts[0].width + spare)
    masks = (torch.rand(len(texts), 2, WIDTH) >= dropout) / (1 - dropout)
    blind = (torch.rand(len(texts)) < _BLIND_SHARE * (dropout > 0)).tolist()
    for text, own, mask, is_blind in zip(
        texts, torch.split(rows, list(map(len, texts))), masks, blind, strict=True
    ):
        own[:, :WIDTH].copy_(text.steps).mul_(text.scales).mul_(mask[0] * (not is_blind))
        own[:, WIDTH] = is_blind
        own[:, WIDTH + 1 : 2 * WIDTH + 1].copy_(text.word_vectors.index_select(0, text.words)).mul_(mask[1])
        own[:, 2 * WIDTH + 1 : text.width] = text.columns
    return rows


def perceptron(*sizes: int, dropout: float = 0.0) -> nn.Sequential:
    layers: list[nn.Module] = []
    for inputs, outputs in zip(sizes, sizes[1:], strict=False):
        layers += [nn.ReLU(), nn.Dropout(dropout), nn.Linear(inputs, outputs)]
    return nn.Sequential(*layers[2:])


def fit(
    network: nn.Module,
    epochs: Sequence[Sequence[Batch]],
    loss_of: Callable[[Batch], Tensor],
    rate: float,
    check: Callable[[], str],
    report: Report,
) -> None:
    """Leaves the network at a moving average of its weights, ready to use."""
    steps = sum(map(len, epochs))
    optimizer = torch.optim.AdamW(network.parameters(), rate, weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / 50, 1.05 - step / steps)
    )
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(max(1 - 24 / steps, 0)))  # type: ignore[no-untyped-call]
    for number, batches in enumerate(epochs, 1):
        network.train()
        for step, batch in enumerate(batches):
            optimizer.zero_grad()
            torch.autograd.backward(loss_of(batch))
            nn.utils.clip_grad_norm_(network.parameters(), 2.0)
            optimizer.step()
            schedule.step()
            if step % 4 == 0:
                average.update_parameters(network)
        network.eval()
        if number == len(epochs):
            network.load_state_dict(average.module.state_dict())
        with torch.no_grad():
            report(f"epoch {number}/{len(epochs)}: {check()}")


def add_layers(graph: Graph, values: str, layers: nn.Sequential) -> str:
    for layer in layers:
        if isinstance(layer, nn.Linear):
            values = graph.linear(values, layer)
        elif not isinstance(layer, nn.Dropout):
            values = graph.apply({nn.ReLU: "Relu", nn.Tanh: "Tanh"}[type(layer)], values)
    return values


def export_layers(layers: nn.Sequential, path: Path) -> None:
    graph = Graph(rows=(np.float32, [None, None]))
    graph.save(path, [add_layers(graph, "rows", layers)])
