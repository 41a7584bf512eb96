"""The encoder and its heads in PyTorch. `export.py` writes the same computation for ONNX Runtime."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..parsing.encoder.layout import ARC_SIZE, ATTENTION_HEADS, MAX_DISTANCE, SPAN_SIZE, SYNTAX_SIZE, WIDTH
from ..parsing.encoder.pieces import Shape

PRETRAINED = "sentence-transformers/all-MiniLM-L6-v2"
LAYERS = 6
HEAD_SIZE = WIDTH // ATTENTION_HEADS
_DROPOUT = 0.1


def mixed_precision() -> torch.autocast:
    """bfloat16 where the processor has it. Emulated, it is far slower than float32."""
    return torch.autocast(
        "cpu", torch.bfloat16, enabled=bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    )


class Layer(nn.Module):
    def __init__(
        self, heads: int = ATTENTION_HEADS, hidden: int = 4 * WIDTH, dropout: float = _DROPOUT
    ) -> None:
        super().__init__()
        self.heads, self._dropout = heads, dropout
        self.query_key_value = nn.Linear(WIDTH, 3 * heads * HEAD_SIZE)
        self.attention_out = nn.Linear(heads * HEAD_SIZE, WIDTH)
        self.attention_norm = nn.LayerNorm(WIDTH, eps=1e-12)
        self.expand = nn.Linear(WIDTH, hidden)
        self.contract = nn.Linear(hidden, WIDTH)
        self.out_norm = nn.LayerNorm(WIDTH, eps=1e-12)

    def attend(self, states: Tensor, mask: Tensor) -> Tensor:
        rows, length, _ = states.shape
        projected = self.query_key_value(states).view(rows, length, 3, self.heads, -1)
        query, key, value = projected.permute(2, 0, 3, 1, 4).float()
        with torch.autocast("cpu", enabled=False):
            weights = (query @ key.transpose(-1, -2) * HEAD_SIZE**-0.5 + mask).softmax(-1)
            attended: Tensor = (weights @ value).transpose(1, 2).flatten(2)
        return attended

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        states = self.attention_norm(states + self._drop(self.attention_out(self.attend(states, mask))))
        update = self.contract(functional.gelu(self.expand(states)))
        result: Tensor = self.out_norm(states + self._drop(update))
        return result

    def _drop(self, values: Tensor) -> Tensor:
        if not (self.training and self._dropout):
            return values
        # Several times quicker on a CPU than `functional.dropout`.
        return values * ((torch.rand(values.shape) > self._dropout) / (1 - self._dropout))


class Body(nn.Module):
    """The encoder without its heads."""

    def __init__(self, layers: Iterable[Layer], vocabulary_size: int = 30522) -> None:
        super().__init__()
        self.words = nn.Embedding(vocabulary_size, WIDTH).requires_grad_(False)
        self.positions = nn.Embedding(512, WIDTH)
        self.embedding_norm = nn.LayerNorm(WIDTH, eps=1e-12)
        self.layers = nn.ModuleList(layers)
        self.shapes = nn.Embedding(len(Shape), WIDTH)

    def embed(self, pieces: Tensor, shapes: Tensor) -> tuple[Tensor, Tensor]:
        """The first layer's states, and the mask that hides padding from attention."""
        embedded = self.words(pieces) + self.shapes(shapes) + self.positions.weight[: pieces.shape[1]]
        return self.embedding_norm(embedded), (pieces == 0)[:, None, None, :] * -1e4

    def forward(self, pieces: Tensor, shapes: Tensor, firsts: Tensor, lasts: Tensor) -> Tensor:
        """One vector per token: the sum at its first and last piece, which index the flattened batch."""
        states, mask = self.embed(pieces, shapes)
        for layer in self.layers:
            states = layer(states, mask)
        flat = states.flatten(0, 1)
        return flat.index_select(0, firsts) + flat.index_select(0, lasts)


class Network(Body):
    def __init__(self, labels: dict[str, list[str]]) -> None:
        super().__init__(Layer() for _ in range(LAYERS))
        self.token_heads = nn.ModuleDict(
            {
                task: nn.Linear(WIDTH, len(names))
                for task, names in labels.items()
                if task not in ("span", "function")
            }
        )
        self.bottleneck = nn.Linear(WIDTH, SYNTAX_SIZE)
        self.syntax_hidden = nn.Linear(SYNTAX_SIZE, 256)
        self.syntax_views = nn.Linear(256, 2 * SPAN_SIZE + 4 * ARC_SIZE)
        self.span_widths = nn.Embedding(MAX_DISTANCE + 1, SPAN_SIZE)
        self.span_score = nn.Linear(SPAN_SIZE, 1)
        self.span_label = nn.Linear(SPAN_SIZE, len(labels["span"]))
        self.arc_distances = nn.Embedding(2 * MAX_DISTANCE + 1, 1)
        self.arc_directions = nn.Embedding(3, ARC_SIZE)
        self.arc_label = nn.Linear(ARC_SIZE, len(labels["function"]))
        for table in (self.shapes, self.span_widths, self.arc_distances, self.arc_directions):
            nn.init.zeros_(table.weight)

    def load_pretrained(self, weights: dict[str, Tensor]) -> None:
        state = {
            "words.weight": weights["embeddings.word_embeddings.weight"],
            "positions.weight": weights["embeddings.position_embeddings.weight"]
            + weights["embeddings.token_type_embeddings.weight"][0],
        }
        names = {
            "attention_out": "attention.output.dense",
            "attention_norm": "attention.output.LayerNorm",
            "expand": "intermediate.dense",
            "contract": "output.dense",
            "out_norm": "output.LayerNorm",
        }
        for kind in ("weight", "bias"):
            state[f"embedding_norm.{kind}"] = weights[f"embeddings.LayerNorm.{kind}"]
            for layer in range(LAYERS):
                theirs = f"encoder.layer.{layer}"
                parts = [
                    weights[f"{theirs}.attention.self.{part}.{kind}"] for part in ("query", "key", "value")
                ]
                state[f"layers.{layer}.query_key_value.{kind}"] = torch.cat(parts)
                for ours, name in names.items():
                    state[f"layers.{layer}.{ours}.{kind}"] = weights[f"{theirs}.{name}.{kind}"]
        self.load_state_dict(state, strict=False)

    def views(self, vectors: Tensor) -> list[Tensor]:
        """Each token as a span's start and end, an arc's dependent and head, and a label's."""
        hidden = functional.relu(self.syntax_hidden(self.bottleneck(vectors)))
        return list(self.syntax_views(hidden).float().split([SPAN_SIZE] * 2 + [ARC_SIZE] * 4, -1))


def combine(left: Tensor, right: Tensor, bias: Tensor) -> Tensor:
    return functional.relu(left + right + left * right + bias)
