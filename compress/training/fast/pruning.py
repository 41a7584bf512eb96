"""Thins an encoder to the heads and neurons that best predict its states. Training starts from there."""

from collections.abc import Sequence
from copy import deepcopy
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...parsing.encoder.layout import WIDTH
from ..network import HEAD_SIZE, Body, Layer

_RIDGE = 1e-3


class Size(NamedTuple):
    heads: int
    neurons: int


def _choose(features: Tensor, wanted: Tensor, group: int, count: int) -> Tensor:
    """The columns of `count` groups, each the one that explains most of what the earlier ones left."""
    features = features - features.mean(0)
    gram, cross = (features.T @ features).double(), (features.T @ wanted).double()
    gram += _RIDGE * gram.diagonal().mean() * torch.eye(len(gram))
    groups, chosen = torch.arange(len(gram)).view(-1, group), []
    for _ in range(count):
        own = cross[groups]
        gains = (own * torch.linalg.solve(gram[groups[:, :, None], groups[:, None]], own)).sum((1, 2))
        is_best = torch.arange(len(groups)) == gains.argmax()
        best, groups = groups[is_best][0], groups[~is_best]
        explained = torch.linalg.solve(gram[best][:, best], gram[best]).T
        cross -= explained @ cross[best]
        gram -= explained @ gram[best]
        chosen.append(best)
    return torch.cat(chosen)


def _regress(dense: nn.Linear, features: Tensor, wanted: Tensor) -> None:
    centred = features - features.mean(0)
    gram = centred.T @ centred
    weights = torch.linalg.solve(
        gram + _RIDGE * gram.diagonal().mean() * torch.eye(len(gram)), centred.T @ wanted
    )
    dense.load_state_dict({"weight": weights.T, "bias": wanted.mean(0) - features.mean(0) @ weights})


def _copy_rows(dense: nn.Linear, source: nn.Linear, rows: Tensor) -> None:
    dense.load_state_dict({name: values[rows] for name, values in source.state_dict().items()})


def _thin_layer(source: Layer, size: Size, ours: Tensor, theirs: Tensor, mask: Tensor) -> Layer:
    """It aims at the teacher's states from the student's own, and so makes up for earlier losses."""
    layer, real = Layer(size.heads, size.neurons, 0.0), mask[:, 0, 0] == 0
    layer.attention_norm, layer.out_norm = deepcopy(source.attention_norm), deepcopy(source.out_norm)
    theirs = theirs + source.attention_out(source.attend(theirs, mask))
    features, wanted = source.attend(ours, mask)[real], (theirs - ours)[real]
    columns = _choose(features, wanted, HEAD_SIZE, size.heads)
    _copy_rows(
        layer.query_key_value, source.query_key_value, (torch.arange(3)[:, None] * WIDTH + columns).flatten()
    )
    _regress(layer.attention_out, features[:, columns], wanted)
    ours = layer.attention_norm(ours[real] + layer.attention_out(features[:, columns]))
    theirs = source.attention_norm(theirs[real])
    features = functional.gelu(source.expand(ours))
    wanted = theirs + source.contract(functional.gelu(source.expand(theirs))) - ours
    columns = _choose(features, wanted, 1, size.neurons)
    _copy_rows(layer.expand, source.expand, columns)
    _regress(layer.contract, features[:, columns], wanted)
    return layer


@torch.no_grad()
def prune(teacher: Body, sizes: Sequence[Size], pieces: Tensor, shapes: Tensor) -> Body:
    """`pieces` and `shapes` are a sample of text."""
    student = deepcopy(teacher)
    theirs, mask = teacher.embed(pieces, shapes)
    ours = theirs
    for number, (source, size) in enumerate(zip(teacher.layers, sizes, strict=True)):
        assert isinstance(source, Layer)
        student.layers[number] = _thin_layer(source, size, ours, theirs, mask)
        ours, theirs = student.layers[number](ours, mask), source(theirs, mask)
    return student
