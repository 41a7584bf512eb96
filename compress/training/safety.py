"""Trains the head that judges a cut inside a sentence, and calibrates it."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..evaluation.cuts import labelled_ranges
from ..models.default.cuts.evidence import gather_evidence
from ..models.default.cuts.kernels import AFTER, BEFORE, FIRST, GOVERNOR, LAST, TOP
from ..models.default.kernels import SPAN_VIEWS
from ..models.default.networks import VERDICTS
from ..models.default.parse import Parse
from .encoded import Encodings, Report
from .labels import LabelledText, Labeller
from .layers import TokenRows, export_layers, fit, perceptron, stack_rows

EPOCHS = 8
_STATE, _SENTENCES = 80, 48
_SAFE = 2  # the first verdicts


@dataclass(frozen=True)
class CutLesson:
    """One sentence with its labelled stretches."""

    rows: TokenRows
    roles: Tensor
    columns: Tensor
    verdicts: Tensor
    labeller: Labeller
    for_tuning: bool


def cut_lessons(texts: Iterable[LabelledText], encodings: Encodings) -> list[CutLesson]:
    bundle, lessons = encodings.bundle, []
    for text in texts:
        if not text.cuts:
            continue
        parse = Parse(encodings.analysis(text.text))
        ranges, usable = labelled_ranges(parse, [cut[:2] for cut in text.cuts])
        evidence = gather_evidence(parse, ranges[usable], bundle.bigram, bundle.labels["function"])
        verdicts = np.array([VERDICTS.index(cut[2]) for cut in text.cuts])[usable]
        rows = TokenRows.of(encodings(text.text), bundle)
        for start, end in np.unique(evidence.sentences, axis=0).tolist():
            own = evidence.sentences[:, 0] == start
            roles = np.maximum(evidence.roles[own] - start, -1).astype(np.int64)
            tensors = map(torch.from_numpy, (roles, evidence.columns[own], verdicts[own]))
            lessons.append(CutLesson(rows[start:end], *tensors, text.labeller, text.split == "tune"))  # type: ignore[call-arg, arg-type]
    return lessons


class SafetyNetwork(nn.Module):
    def __init__(self, lesson: CutLesson) -> None:
        super().__init__()
        self.tokens = perceptron(lesson.rows.width, 224, _STATE, dropout=0.15).append(nn.Tanh())
        self.head = perceptron(
            SPAN_VIEWS * _STATE + lesson.columns.shape[1], 192, 64, len(VERDICTS), dropout=0.2
        )
        self.base_rates = nn.Parameter(torch.zeros(len(VERDICTS)))

    def forward(self, lessons: Sequence[CutLesson]) -> Tensor:
        """The views are those of `kernels.span_views`."""
        sizes = torch.tensor([len(lesson.rows) for lesson in lessons])
        states = self.tokens(stack_rows([lesson.rows for lesson in lessons], 0.2 * self.training))
        owners = torch.arange(len(lessons)).repeat_interleave(
            torch.tensor([len(lesson.roles) for lesson in lessons])
        )
        roles, firsts = (
            torch.cat([lesson.roles for lesson in lessons]),
            (sizes.cumsum(0) - sizes)[owners, None],
        )
        chosen = states.index_select(0, (firsts + roles.clamp(min=0)).flatten()).view(*roles.shape, -1)
        chosen = chosen * (roles >= 0)[..., None]
        places = torch.arange(int(sizes.max()))
        inside = (roles[:, FIRST, None] <= places) & (places <= roles[:, LAST, None])
        views = [chosen.flatten(1)]
        for mask in (inside, ~inside & (places < sizes[owners, None])):
            members, counts = (firsts + places)[mask], mask.sum(1)
            views += [
                functional.embedding_bag(members, states, counts.cumsum(0) - counts, mode=mode)
                for mode in ("mean", "max")
            ]
        views += [chosen[:, TOP] * chosen[:, GOVERNOR], chosen[:, BEFORE] * chosen[:, AFTER]]
        logits = self.head(torch.cat([*views, torch.cat([lesson.columns for lesson in lessons])], 1))
        labellers = torch.tensor([lesson.labeller for lesson in lessons])[owners]
        result: Tensor = (
            logits + 5 * self.base_rates * (labellers == Labeller.PACKAGED)[:, None] * self.training
        )
        return result


def _loss(logits: Tensor, verdicts: Tensor) -> Tensor:
    """Safe against unsafe counts twice, since that decides."""
    unsafe = logits[:, _SAFE:].logsumexp(1) - logits[:, :_SAFE].logsumexp(1)
    return functional.cross_entropy(logits, verdicts) + functional.binary_cross_entropy_with_logits(
        unsafe, (verdicts >= _SAFE).float()
    )


def _calibrate(layer: nn.Linear, logits: Tensor, verdicts: Tensor) -> None:
    """Folds a temperature and base rates, fitted on sentences kept from training, into the last layer."""
    sharpness, offsets = torch.ones(1, requires_grad=True), torch.zeros(len(VERDICTS), requires_grad=True)
    optimizer = torch.optim.Adam([sharpness, offsets], 0.01)
    for _ in range(200):
        optimizer.zero_grad()
        torch.autograd.backward(_loss(logits * sharpness + offsets, verdicts))
        optimizer.step()
    with torch.no_grad():
        layer.weight.mul_(sharpness)
        layer.bias.mul_(sharpness).add_(offsets)


def train_safety(
    lessons: list[CutLesson], folder: Path, seed: int, epochs: int, report: Report
) -> SafetyNetwork:
    torch.manual_seed(seed)
    network, shuffler = SafetyNetwork(lessons[0]), random.Random(seed)
    standard = min(lesson.labeller for lesson in lessons)  # whose verdicts the risks are to match
    training = [lesson for lesson in lessons if not (lesson.for_tuning and lesson.labeller is standard)]
    tuning = [lesson for lesson in lessons if lesson.for_tuning and lesson.labeller is standard]
    training += [lesson for lesson in lessons if lesson.labeller is Labeller.WRITTEN]  # their kinds are rare

    def batches(chosen: list[CutLesson]) -> list[list[CutLesson]]:
        return [chosen[start : start + _SENTENCES] for start in range(0, len(chosen), _SENTENCES)]

    def verdicts(batch: list[CutLesson]) -> Tensor:
        return torch.cat([lesson.verdicts for lesson in batch])

    def held_out() -> tuple[Tensor, Tensor]:
        return torch.cat([network(batch) for batch in batches(tuning)]).detach(), verdicts(tuning)

    fit(
        network,
        [batches(shuffler.sample(training, len(training))) for _ in range(epochs)],
        lambda batch: _loss(network(batch), verdicts(batch)),
        1.5e-3,
        lambda: f"safety, held-out loss {_loss(*held_out()):.3f}",
        report,
    )
    last = network.head[-1]
    assert isinstance(last, nn.Linear)
    _calibrate(last, *held_out())
    export_layers(network.tokens, folder / "safety_tokens.onnx")
    export_layers(network.head, folder / "safety.onnx")
    return network
