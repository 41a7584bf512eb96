"""Trains the network that reads a document: each sentence's importance and junk, and its links."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..evaluation.examples import Example
from ..models.default.features import DISCOURSE_FEATURES, Features
from ..models.default.networks import LINK_SCORES, SENTENCE_SCORES
from ..models.default.sentences.evidence import DocumentEvidence, find_short_forms, gather_evidence
from ..numeric.arrays import Singles
from .encoded import Encodings, Report
from .importance import summary_targets
from .labels import LabelledText, Labeller
from .layers import TokenRows, add_layers, export_layers, fit, perceptron, stack_rows
from .network import mixed_precision
from .onnx_graph import Graph, array

EPOCHS = 13
_TOKEN, _SENTENCE, _MEMORY, _VIEW = 96, 160, 64, 64
_BATCH_TOKENS = 7000
_SUMMARISED_TOKENS = 180_000  # of each genre in an epoch
_WRITTEN_REPEATS = 2  # they are short, and hold the rare links that matter most
_TREE_LINK_COLUMNS = 2
_TOP, _DIGEST, _JUNK, _STRAYS, _HANGS, _OUTCOME, _SUMMARY = range(len(SENTENCE_SCORES))


@dataclass(frozen=True)
class DocumentLesson:
    """A target is NaN where it is unknown."""

    rows: TokenRows
    evidence: DocumentEvidence
    targets: Tensor  # [sentence, SENTENCE_SCORES]
    links: Tensor  # [pair, LINK_SCORES]
    labeller: Labeller | None  # None where the targets come from summaries
    for_tuning: bool


def _read(text: str, encodings: Encodings) -> tuple[TokenRows, DocumentEvidence, Tensor, Tensor]:
    encoded, bundle = encodings(text), encodings.bundle
    features = Features(encoded.document, encoded.discourse, bundle.labels["tag"], bundle.bigram)
    evidence = gather_evidence(features, find_short_forms(features, bundle.labels))
    targets = torch.full((len(evidence.sentences), len(SENTENCE_SCORES)), torch.nan)
    return (
        TokenRows.of(encoded, bundle),
        evidence,
        targets,
        torch.full((len(evidence.pairs), len(LINK_SCORES)), torch.nan),
    )


def labelled_lesson(text: LabelledText, encodings: Encodings) -> DocumentLesson:
    rows, evidence, targets, links = _read(text.text, encodings)
    tokens = encodings(text.text).discourse.tokens
    middles = (tokens.starts[evidence.bounds[:-1]] + tokens.ends[evidence.bounds[1:] - 1]) // 2
    unlinked = replace(evidence, pairs=evidence.pairs[:0], pair_columns=evidence.pair_columns[:0])
    if text.labeller is Labeller.ENDING:
        targets[:, _OUTCOME] = torch.tensor([any(a <= at < b for a, b in text.outcomes) for at in middles])
        return DocumentLesson(rows, unlinked, targets, links[:0], text.labeller, text.split == "tune")
    labelled = np.searchsorted([start for start, _ in text.sentences], middles, "right") - 1
    for column, chosen in ((_TOP, text.top), (_DIGEST, text.top + text.next), (_JUNK, text.junk)):
        if column == _JUNK or text.labeller is not Labeller.WRITTEN:  # those are too short to rank
            targets[:, column] = torch.from_numpy(np.isin(labelled, chosen))
    if text.labeller is Labeller.GRADED:
        targets[:, _STRAYS] = torch.tensor(text.strays)[labelled]
        targets[:, _HANGS] = torch.from_numpy(np.isin(labelled, text.hangs))
        return DocumentLesson(rows, unlinked, targets, links[:0], text.labeller, text.split == "tune")
    pairs = labelled[evidence.pairs]
    for column, chosen_pairs in enumerate((text.needs + text.misleads, text.misleads)):
        links[:, column] = torch.from_numpy(
            np.isin(pairs @ (1 << 20, 1), [(a << 20) + b for a, b in chosen_pairs])
        )
    # Nobody asked what junk needs, and the corpus leaves out what its top sentences supply.
    unasked = np.isin(pairs[:, 0], text.junk)
    if text.labeller is Labeller.CORPUS:
        unasked |= np.isin(pairs[:, 1], text.top) & (pairs[:, 1] > 0)
    links[torch.from_numpy(unasked) & (links[:, 0] == 0), 0] = torch.nan
    return DocumentLesson(rows, evidence, targets, links, text.labeller, text.split == "tune")


def summarised_lesson(example: Example, encodings: Encodings, for_tuning: bool) -> DocumentLesson:
    """A document's sentences compete, in proportion to the cube of their overlap with its summaries."""
    rows, evidence, targets, links = _read(example.text, encodings)
    cubes = summary_targets(encodings(example.text).discourse, example.references)[1] ** 3 + 1e-7
    targets[:, _SUMMARY] = torch.from_numpy(cubes / cubes.sum())
    return DocumentLesson(rows, evidence, targets, links, None, for_tuning)


class DocumentNetwork(nn.Module):
    def __init__(self, lesson: DocumentLesson, use_tree: bool) -> None:
        super().__init__()
        evidence, self.use_tree = lesson.evidence, use_tree
        self.tokens = perceptron(lesson.rows.width + evidence.tokens.shape[1], _TOKEN).append(nn.ReLU())
        self.sentence = perceptron(4 * _TOKEN + evidence.sentences.shape[1], _SENTENCE).append(nn.ReLU())
        # Two one-way layers over padded rows train several times faster than one over packed rows.
        self.onward, self.backward = nn.LSTM(_SENTENCE, _MEMORY), nn.LSTM(_SENTENCE, _MEMORY)
        width = _SENTENCE + 2 * _MEMORY
        self.scores = perceptron(width, 96, len(SENTENCE_SCORES), dropout=0.1)
        self.as_source, self.as_target = perceptron(width, _VIEW), perceptron(width, _VIEW)
        self.links = perceptron(3 * _VIEW + evidence.pair_columns.shape[1], 96, len(LINK_SCORES))
        nn.init.constant_(self.links.get_parameter("3.bias"), -3)  # few pairs are linked
        self.base_rates = nn.Parameter(torch.zeros(len(LINK_SCORES)))

    def _columns(self, tables: list[Singles], of_tree: int) -> Tensor:
        columns = torch.from_numpy(np.concatenate(tables))
        columns[:, -of_tree:] *= self.use_tree
        return columns

    def _context(self, sentences: Tensor, counts: list[int]) -> Iterator[Tensor]:
        documents = torch.arange(len(counts)).repeat_interleave(torch.tensor(counts))
        places = torch.cat([torch.arange(count) for count in counts])
        for layer, steps in (
            (self.onward, places),
            (self.backward, torch.tensor(counts)[documents] - 1 - places),
        ):
            padded = sentences.new_zeros(max(counts), len(counts), _SENTENCE).index_put(
                (steps, documents), sentences
            )
            yield layer(padded)[0][steps, documents]

    def forward(self, lessons: Sequence[DocumentLesson]) -> tuple[Tensor, Tensor]:
        """Logits for each sentence, and for each pair if the lessons are labelled."""
        evidence = [lesson.evidence for lesson in lessons]
        extra = torch.from_numpy(np.concatenate([own.tokens for own in evidence]))
        rows = stack_rows([lesson.rows for lesson in lessons], 0.25 * self.training, extra.shape[1])
        rows[:, -extra.shape[1] :] = extra
        with mixed_precision():
            tokens, counts = self.tokens(rows).float(), [len(own.sentences) for own in evidence]
        sizes = torch.from_numpy(np.concatenate([np.diff(own.bounds) for own in evidence])).long()
        starts, firsts = sizes.cumsum(0) - sizes, np.cumsum(counts) - counts
        mean, most = (
            functional.embedding_bag(torch.arange(len(tokens)), tokens, starts, mode=mode)
            for mode in ("mean", "max")
        )
        headings = torch.from_numpy(np.concatenate([own.headings for own in evidence]))
        above = (
            most[headings.clamp(min=0) + torch.from_numpy(firsts.repeat(counts))] * (headings >= 0)[:, None]
        )
        pooled = functional.dropout(torch.cat([mean, most, tokens[starts], above], 1), 0.25, self.training)
        own = self.sentence(
            torch.cat([pooled, self._columns([own.sentences for own in evidence], DISCOURSE_FEATURES)], 1)
        )
        states = functional.dropout(torch.cat([own, *self._context(own, counts)], 1), 0.15, self.training)
        if lessons[0].labeller is None:
            return self.scores(states), torch.zeros(0, len(LINK_SCORES))
        pairs = torch.from_numpy(
            np.concatenate([own.pairs + first for own, first in zip(evidence, firsts, strict=True)])
        )
        source = self.as_source(states).index_select(0, pairs[:, 0])
        target = self.as_target(states).index_select(0, pairs[:, 1])
        columns = self._columns([own.pair_columns for own in evidence], _TREE_LINK_COLUMNS)
        labellers = torch.from_numpy(
            np.repeat([lesson.labeller or 0 for lesson in lessons], [len(own.pairs) for own in evidence])
        )
        offsets = 5 * self.base_rates * (labellers == Labeller.CORPUS)[:, None]
        return self.scores(states), self.links(
            torch.cat([source, target, source * target, columns], 1)
        ) + offsets

    def losses(self, lessons: Sequence[DocumentLesson]) -> Tensor:
        """For SENTENCE_SCORES and then LINK_SCORES."""
        scores, links = self(lessons)
        targets = torch.cat([lesson.targets for lesson in lessons])
        losses = torch.zeros(len(SENTENCE_SCORES) + len(LINK_SCORES))
        if lessons[0].labeller is None:
            logits = scores[:, _SUMMARY].split([len(lesson.targets) for lesson in lessons])
            losses[_SUMMARY] = -(
                torch.cat([own.log_softmax(0) for own in logits]) * targets[:, _SUMMARY]
            ).sum() / len(lessons)
            return losses
        pair_targets = torch.cat([lesson.links for lesson in lessons])
        for place, logit, wanted in (
            (slice(_SUMMARY), scores[:, :_SUMMARY], targets[:, :_SUMMARY]),
            (slice(_SUMMARY + 1, None), links, pair_targets),
        ):
            each = functional.binary_cross_entropy_with_logits(logit, wanted.nan_to_num(), reduction="none")
            losses[place] = (each * ~wanted.isnan()).sum(0) / len(scores)
        return losses


def _batches(lessons: Iterable[DocumentLesson]) -> list[list[DocumentLesson]]:
    batches: list[list[DocumentLesson]] = []
    size = _BATCH_TOKENS
    for lesson in lessons:
        if size >= _BATCH_TOKENS:
            batches.append([])
            size = 0
        batches[-1].append(lesson)
        size += len(lesson.rows)
    return batches


def _epoch(
    labelled: list[DocumentLesson], genres: list[list[DocumentLesson]], shuffler: random.Random
) -> list[list[DocumentLesson]]:
    batches = _batches(shuffler.sample(labelled, len(labelled)))
    for lessons in genres:
        batches += _batches(shuffler.sample(lessons, len(lessons)))[: _SUMMARISED_TOKENS // _BATCH_TOKENS]
    return shuffler.sample(batches, len(batches))


@torch.no_grad()
def export_document_network(network: DocumentNetwork, folder: Path) -> None:
    graph = Graph(rows=(np.float32, [None, None]))

    def gates(name: str) -> Singles:
        """Both directions, with the gates in ONNX's order."""
        ways = (
            np.split(array(way.get_parameter(f"{name}_l0")), 4) for way in (network.onward, network.backward)
        )
        return np.stack([np.concatenate([enter, leave, forget, cell]) for enter, forget, cell, leave in ways])

    own = add_layers(graph, "rows", network.sentence)
    weights = gates("weight_ih"), gates("weight_hh"), np.concatenate([gates("bias_ih"), gates("bias_hh")], 1)
    context = graph.apply(
        "LSTM", graph.apply("Unsqueeze", own, [1]), *weights, hidden_size=_MEMORY, direction="bidirectional"
    )
    states = graph.apply("Concat", own, graph.apply("Reshape", context, [-1, 2 * _MEMORY]), axis=1)
    heads = (network.scores, network.as_source, network.as_target)
    graph.save(folder / "document.onnx", [add_layers(graph, states, head) for head in heads])
    export_layers(network.tokens, folder / "document_tokens.onnx")
    export_layers(network.links, folder / "links.onnx")


def train_document_network(
    labelled: list[DocumentLesson],
    genres: list[list[DocumentLesson]],
    seed: int,
    epochs: int,
    report: Report,
    use_tree: bool = True,
) -> DocumentNetwork:
    torch.manual_seed(seed)
    network, shuffler = DocumentNetwork(labelled[0], use_tree), random.Random(seed)
    weights = torch.tensor([1.5, 1.0, 1.0, 1.5, 1.0, 3.0, 0.25, 1.0, 1.0])
    training, *summarised = (
        [lesson for lesson in lessons if not lesson.for_tuning] for lessons in (labelled, *genres)
    )
    training += _WRITTEN_REPEATS * [lesson for lesson in training if lesson.labeller is Labeller.WRITTEN]

    def check() -> str:
        totals = torch.zeros(len(weights))
        for lessons in (labelled, [lesson for genre in genres for lesson in genre]):
            if batches := _batches(lesson for lesson in lessons if lesson.for_tuning):
                totals += torch.stack(list(map(network.losses, batches))).mean(0)
        named = zip((*SENTENCE_SCORES, *LINK_SCORES), totals.tolist(), strict=True)
        return "document, held-out loss " + ", ".join(f"{name} {loss:.3f}" for name, loss in named)

    plan = [_epoch(training, summarised, shuffler) for _ in range(epochs)]
    fit(network, plan, lambda batch: network.losses(batch) @ weights, 2e-3, check, report)
    return network
