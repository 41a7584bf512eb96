"""Writes the trained network as the graphs and arrays that a model folder holds."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import torch
from onnx import TensorProto
from torch import nn

from ..parsing.encoder.layout import SIGNALS, SYNTAX_SIZE, WIDTH
from .encoder import pretrained_vocabulary
from .network import Body, Layer, Network
from .onnx_graph import Graph, array, quantise

# Seven bits: processors without VNNI overflow on products of full bytes.
_WEIGHT_LIMIT = 63
_ARGUMENT_ROLES = ("CLR", "PUT", "DTV", "PRD", "LGS", "DIR")


def _quantised(layer: nn.Linear) -> tuple[Any, Any]:
    weights, scales = quantise(array(layer.weight).T, 0, _WEIGHT_LIMIT)
    return np.ascontiguousarray(weights), scales[0]


def _layer(graph: Graph, states: str, layer: Layer) -> str:
    def linear(values: str, dense: nn.Linear) -> str:
        return graph.apply("DynamicQuantizeMatMul", values, *_quantised(dense), "", dense.bias)

    def add_and_norm(update: str, residual: str, norm: nn.LayerNorm) -> str:
        total = graph.apply("Add", update, residual)
        return graph.apply("LayerNormalization", total, norm.weight, norm.bias, epsilon=norm.eps)

    values, scale, zero = graph.apply_many("DynamicQuantizeLinear", 3, states)
    weights, scales = _quantised(layer.query_key_value)
    bias = layer.query_key_value.bias
    attended = graph.apply(
        "QAttention", values, weights, bias, scale, scales, "lengths", zero, num_heads=layer.heads
    )
    states = add_and_norm(linear(attended, layer.attention_out), states, layer.attention_norm)
    hidden = graph.apply("Gelu", linear(states, layer.expand))
    return add_and_norm(linear(hidden, layer.contract), states, layer.out_norm)


def export_encoder(network: Body, path: Path) -> None:
    graph = Graph(
        words=(np.float32, [None, None, WIDTH]),
        shapes=(np.int64, [None, None]),
        steps=(np.int64, [None]),
        lengths=(np.int32, [None]),
    )
    states = graph.apply("Add", "words", graph.apply("Gather", network.shapes.weight, "shapes"))
    states = graph.apply("Add", states, graph.apply("Gather", network.positions.weight[:192], "steps"))
    norm = network.embedding_norm
    states = graph.apply("LayerNormalization", states, norm.weight, norm.bias, epsilon=norm.eps)
    for layer in network.layers:
        assert isinstance(layer, Layer)
        states = _layer(graph, states, layer)
    graph.save(path, [states])


def _syntax_scales(network: Network) -> Any:
    """One step of each syntax feature. Normalised states bound its spread, so it needs no calibration."""
    last = network.layers[-1]
    assert isinstance(last, Layer)
    spread = 2 * (network.bottleneck.weight * last.out_norm.weight).norm(dim=1)
    return array(spread) * np.float32(16 / 127)


def _token_heads(network: Network, labels: dict[str, list[str]], path: Path) -> None:
    graph = Graph(vectors=(np.float32, [None, WIDTH]))

    def logits(task: str) -> str:
        head = network.token_heads[task]
        assert isinstance(head, nn.Linear)
        return graph.linear("vectors", head)

    def log_odds(task: str, positive: tuple[str, ...]) -> str:
        scores, chosen = logits(task), np.isin(labels[task], positive)
        sides = (graph.apply("Gather", scores, np.flatnonzero(side), axis=1) for side in (chosen, ~chosen))
        return graph.apply("Sub", *(graph.apply("ReduceLogSumExp", side, axes=[1]) for side in sides))

    features = graph.linear("vectors", network.bottleneck)
    syntax = graph.apply(
        "QuantizeLinear", features, _syntax_scales(network), np.zeros(SYNTAX_SIZE, np.int8), axis=1
    )
    tags, entities = (graph.apply("ArgMax", logits(task), axis=1, keepdims=0) for task in ("tag", "entity"))
    signals = [
        log_odds("role", _ARGUMENT_ROLES) if name == "argument" else log_odds(name, ("yes",))
        for name in SIGNALS
    ]
    graph.save(path, [syntax, tags, entities, graph.apply("Concat", *signals, axis=1)])


def _syntax(network: Network, folder: Path) -> None:
    graph = Graph(features=(np.int8, [None, SYNTAX_SIZE]))
    features = graph.apply(
        "Mul", graph.apply("Cast", "features", to=TensorProto.FLOAT), _syntax_scales(network)
    )
    hidden = graph.apply("Relu", graph.linear(features, network.syntax_hidden))
    graph.save(folder / "syntax.onnx", [graph.linear(hidden, network.syntax_views)])
    scorers = ("span_widths", "span_score", "span_label", "arc_distances", "arc_directions", "arc_label")
    state = network.state_dict()
    np.savez(
        folder / "syntax.npz", **{name: array(state[name]) for name in state if name.startswith(scorers)}
    )


@torch.no_grad()
def export_network(network: Network, labels: dict[str, list[str]], folder: Path) -> None:
    export_encoder(network, folder / "encoder.onnx")
    table, scales = quantise(array(network.words.weight), 1, 127)
    np.save(folder / "piece_vectors.npy", table)
    np.save(folder / "piece_scales.npy", scales)
    _token_heads(network, labels, folder / "token_heads.onnx")
    _syntax(network, folder)
    shutil.copyfile(pretrained_vocabulary(), folder / "vocabulary.txt")
    used = {task: labels[task] for task in ("tag", "entity", "span", "function")}
    (folder / "labels.json").write_text(json.dumps(used), "utf-8")
