"""Trains the RST parser on the frozen encoder's vectors."""

import json
import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..document.tokens import read_tokens
from ..parsing.discourse.kernels import size_bucket
from ..parsing.discourse.parser import LAYOUT_FEATURES, edu_inputs
from ..parsing.discourse.segmenter import segment_as_given
from ..parsing.encoder.encoder import Encoder
from ..parsing.encoder.layout import DISCOURSE_SIZE, SIZE_BUCKETS, WIDTH
from .gum import GumDocument
from .onnx_graph import Graph, array

EPOCHS = 24
_HIDDEN = 2 * DISCOURSE_SIZE


@dataclass(frozen=True)
class _Tree:
    pooled: Tensor
    layout: Tensor
    candidates: Tensor  # rows of node, start, split, end and the two size buckets
    gold: Tensor  # each node's row among the candidates
    labels: list[str]


class _Parser(nn.Module):
    def __init__(self, labels: int) -> None:
        super().__init__()
        self.content = nn.Linear(3 * WIDTH, 128)
        self.layout = nn.Linear(LAYOUT_FEATURES, 32)
        self.context = nn.GRU(160, DISCOURSE_SIZE, bidirectional=True)
        self.views = nn.Linear(160 + _HIDDEN, 6 * _HIDDEN)
        self.sizes = nn.Parameter(torch.zeros(2, SIZE_BUCKETS, _HIDDEN))
        self.scorer = nn.Linear(_HIDDEN, 1, bias=False)
        self.label = nn.Linear(_HIDDEN, labels)

    def loss(self, tree: _Tree, labels: Tensor, coarse: Tensor) -> Tensor:
        content = functional.dropout(torch.tanh(self.content(functional.dropout(tree.pooled, 0.4))), 0.3)
        units = torch.cat([content, torch.tanh(self.layout(tree.layout))], 1)
        states = torch.cat([units, functional.dropout(self.context(units)[0], 0.3)], 1)
        views = self.views(states).view(len(units), 6, -1).unbind(1)
        left_sums, right_sums = (functional.pad(view.cumsum(0), (0, 0, 1, 0)) for view in views[4:])
        node, start, split, end, left_size, right_size = tree.candidates.T
        pick = functional.embedding
        left = pick(start, views[0]) + pick(split - 1, views[1]) + pick(left_size, self.sizes[0])
        left = left + (pick(split, left_sums) - pick(start, left_sums)) / (split - start)[:, None]
        right = pick(split, views[2]) + pick(end - 1, views[3]) + pick(right_size, self.sizes[1])
        right = right + (pick(end, right_sums) - pick(split, right_sums)) / (end - split)[:, None]
        hidden = functional.relu(left + right + left * right)
        scores = self.scorer(hidden)[:, 0].clamp(-30, 30)
        normalisers = torch.zeros(len(tree.gold)).index_add(0, node, scores.exp()).log()
        label_log_probs = self.label(functional.dropout(hidden[tree.gold], 0.2)).log_softmax(1)
        # Credit for the right family of relations, as well as for the relation itself.
        family = label_log_probs.masked_fill(coarse[None, :] != coarse[labels][:, None], -1e4).logsumexp(1)
        labelling = (
            functional.nll_loss(label_log_probs, labels, reduction="sum", ignore_index=-1) - family.sum()
        )
        total: Tensor = (normalisers - scores[tree.gold]).sum() + 0.4 * labelling
        return total / 100


def _prepare(source: GumDocument, encoder: Encoder) -> _Tree:
    document, given = source.with_tree()
    tokens = read_tokens(document)
    encoding = encoder.encode(tokens)
    segments, tree = segment_as_given(tokens, encoding, given)
    opens = segments.opens_sentence
    rows: list[tuple[int, ...]] = []
    gold = []
    for node, (start, right_split, end) in enumerate(tree.splits.tolist()):
        inner = range(start + 1, end)
        for split in [split for split in inner if opens[split]] or inner:
            if split == right_split:
                gold.append(len(rows))
            rows.append((node, start, split, end, size_bucket(split - start), size_bucket(end - split)))
    pooled, layout = edu_inputs(document, tokens, encoding.vectors, segments.edu_bounds, opens)
    return _Tree(
        torch.tensor(pooled), torch.tensor(layout), torch.tensor(rows), torch.tensor(gold), tree.labels
    )


def _export(parser: _Parser, labels: list[str], folder: Path) -> None:
    graph = Graph(pooled=(np.float32, [None, 3 * WIDTH]), layout=(np.float32, [None, LAYOUT_FEATURES]))
    parts = (graph.linear("pooled", parser.content), graph.linear("layout", parser.layout))
    units = graph.apply("Tanh", graph.apply("Concat", *parts, axis=1))

    def gates(name: str) -> Tensor:
        # PyTorch orders the gates reset, update, new; ONNX puts update first.
        both = [getattr(parser.context, f"{name}_l0{suffix}").chunk(3) for suffix in ("", "_reverse")]
        return torch.stack([torch.cat([update, reset, new]) for reset, update, new in both])

    context = graph.apply(
        "GRU",
        graph.apply("Unsqueeze", units, [1]),
        gates("weight_ih"),
        gates("weight_hh"),
        torch.cat([gates("bias_ih"), gates("bias_hh")], 1),
        direction="bidirectional",
        hidden_size=DISCOURSE_SIZE,
        linear_before_reset=1,
    )
    states = graph.apply("Concat", units, graph.apply("Reshape", context, [-1, _HIDDEN]), axis=1)
    graph.save(folder / "discourse.onnx", [graph.linear(states, parser.views)])
    np.savez(
        folder / "discourse.npz",
        sizes=array(parser.sizes),
        scorer=array(parser.scorer.weight[0]),
        label_weights=array(parser.label.weight),
        label_offsets=array(parser.label.bias),
    )
    (folder / "relations.json").write_text(json.dumps(labels), "utf-8")


def train_discourse(
    documents: list[GumDocument], folder: Path, seed: int, epochs: int, report: Callable[[str], None]
) -> None:
    rng = random.Random(seed)
    torch.manual_seed(seed)
    encoder = Encoder(folder, folder / "encoder.onnx")
    trees = [_prepare(document, encoder) for document in documents]
    labels = sorted(Counter(label for tree in trees for label in tree.labels))
    families = sorted({label.split("-")[0] for label in labels})
    coarse = torch.tensor([families.index(label.split("-")[0]) for label in labels])
    parser = _Parser(len(labels))
    averaged = torch.optim.swa_utils.AveragedModel(parser)
    optimizer = torch.optim.AdamW(parser.parameters(), 1e-3, weight_decay=0.1, fused=True)
    for epoch in range(epochs):
        total = 0.0
        for tree in rng.sample(trees, len(trees)):
            loss = parser.loss(tree, torch.tensor([labels.index(label) for label in tree.labels]), coarse)
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(parser.parameters(), 2.0)
            optimizer.step()
            total += loss.item()
        if epoch >= epochs // 3:
            averaged.update_parameters(parser)
        report(f"discourse parser: epoch {epoch + 1}/{epochs}, loss {total / len(trees):.3f}")
    assert isinstance(averaged.module, _Parser)
    _export(averaged.module, labels, folder)
