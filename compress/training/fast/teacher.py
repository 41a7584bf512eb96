"""Reads a model folder's graphs back into PyTorch, so that any folder can teach a smaller encoder."""

from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from ...parsing.encoder.layout import WIDTH
from ..network import LAYERS, Body, Layer

_READERS = ("token_heads", "safety_tokens", "document_tokens", "discourse")


def _constants(path: Path, *operators: str) -> list[list[Tensor]]:
    """Those of each node that has one of the operators, in order."""
    graph = onnx.load(path).graph
    values = {each.name: torch.tensor(numpy_helper.to_array(each)) for each in graph.initializer}
    nodes = (node for node in graph.node if node.op_type in operators)
    return [[values[name] for name in node.input if name in values] for node in nodes]


@torch.no_grad()
def read_body(folder: Path) -> Body:
    """The inverse of `export_encoder`, but for rounding."""
    body, path = Body(Layer() for _ in range(LAYERS)), folder / "encoder.onnx"
    table = np.load(folder / "piece_vectors.npy") * np.load(folder / "piece_scales.npy")
    body.words.weight.copy_(torch.from_numpy(table))
    (shapes,), (positions,) = _constants(path, "Gather")
    body.shapes.weight.copy_(shapes)
    body.positions.weight[: len(positions)] = positions
    norms = [module for module in body.modules() if isinstance(module, nn.LayerNorm)]
    for norm, (weight, bias) in zip(norms, _constants(path, "LayerNormalization"), strict=True):
        norm.load_state_dict({"weight": weight, "bias": bias})
    attention, others = iter(_constants(path, "QAttention")), iter(_constants(path, "DynamicQuantizeMatMul"))
    for name, dense in body.named_modules():
        if isinstance(dense, nn.Linear):
            if name.endswith("query_key_value"):
                steps, bias, scales = next(attention)
            else:
                steps, scales, bias = next(others)
            dense.load_state_dict({"weight": (steps * scales).T, "bias": bias})
    return body.eval()


def read_projections(folder: Path) -> list[Tensor]:
    """[WIDTH, outputs] each: all that the parsers and networks take from the encoder's vectors."""
    heads, *others = (
        [own[0] for own in _constants(folder / f"{name}.onnx", "Gemm", "MatMul") if own] for name in _READERS
    )
    # Only the differences between a head's logits count. The first is the syntax parser's, and has none.
    centred = [weights - weights.mean(1, keepdim=True) for weights in heads[1:]]
    *networks, discourse = (layers[0] for layers in others)
    pooled = torch.cat(torch.split(discourse, WIDTH), 1)  # it reads several views of each unit
    return [heads[0], *centred, *(weights[:WIDTH] for weights in networks), pooled]
