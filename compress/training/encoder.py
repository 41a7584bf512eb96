"""Fine-tunes one encoder on every token-level task at once."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from ..parsing.encoder.layout import ARC_SIZE, MAX_DISTANCE
from ..parsing.encoder.pieces import CLOSE, MASK, OPEN, Shape, Vocabulary, shape_of
from .examples import Example, degraded_pair_examples, gum_examples, pair_examples, treebank_examples, vary
from .gum import read_gum
from .network import PRETRAINED, Network, combine, mixed_precision

_BATCH_TOKENS = 520
_MAX_TOKENS = 110
_DEGRADED_PAIRS_PER_EPOCH = 4500
_TASK_WEIGHTS = {"relation": 0.25, "attachment": 0.25, "news_tag": 0.3, "news_function": 0.5, "entity": 0.5}
_TASK_WEIGHTS |= {"edu_start": 2.0, "sentence_start": 2.0, "keep_edited": 0.7, "role": 2.0}
_IGNORED = -100


def _epochs(corpus: Path, count: int, rng: random.Random) -> Iterator[list[Example]]:
    gum = [example for document in read_gum(corpus, "train") for example in gum_examples(document)]
    masc, craft = treebank_examples(corpus, "masc"), treebank_examples(corpus, "craft")
    headlines = pair_examples(corpus, "google_cased", "keep_headline")
    edited = pair_examples(corpus, "clarke_lapata_written", "keep_edited")
    degraded = degraded_pair_examples(corpus, count * _DEGRADED_PAIRS_PER_EPOCH, rng)
    for epoch in range(count):
        examples = vary(gum, 0.15, rng) + degraded[epoch::count]
        for source, share in ((masc, 0.45), (craft, 0.025), (headlines, 0.15), (edited, 0.35)):
            examples += vary(rng.sample(source, int(share * len(source))), 0.1, rng)
        yield [example for example in examples if 0 < len(example.tokens) <= _MAX_TOKENS]


def _label_sets(examples: list[Example]) -> dict[str, list[str]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for example in examples:
        counts["span"].update((example.spans or {}).values())
        for task, labels in example.labels.items():
            counts[task].update(label for label in labels if label is not None)
    frequent = {
        task: sorted(name for name, count in seen.items() if count >= 8) for task, seen in counts.items()
    }
    return frequent | {"sentence_start": ["no", "yes"]}


def _batches(examples: list[Example], vocabulary: Vocabulary, rng: random.Random) -> list[list[Example]]:
    def length(example: Example) -> int:
        return sum(len(vocabulary.pieces(token)) for token in example.tokens)

    batches: list[list[Example]] = [[]]
    for example in sorted(examples, key=lambda example: length(example) + 2 * rng.random()):
        if (len(batches[-1]) + 1) * (length(example) + 2) > _BATCH_TOKENS * 1.25:
            batches.append([])
        batches[-1].append(example)
    rng.shuffle(batches)
    return batches


def _inputs(batch: list[Example], vocabulary: Vocabulary) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    rows = [[vocabulary.pieces(token) for token in example.tokens] for example in batch]
    width = max(sum(map(len, row)) for row in rows) + 2
    pieces: list[int] = []
    shapes: list[int] = []
    firsts, lasts = [], []
    for example, row in zip(batch, rows, strict=True):
        pieces.append(OPEN)
        shapes.append(0)
        for token, ids in zip(example.tokens, row, strict=True):
            firsts.append(len(pieces))
            pieces += ids
            shapes += [shape_of(token)] + [Shape.CONTINUATION] * (len(ids) - 1)
            lasts.append(len(pieces) - 1)
        pieces += [CLOSE] + [0] * (-(len(pieces) + 1) % width)
        shapes += [0] * (len(pieces) - len(shapes))
    grid = torch.tensor(pieces).view(-1, width)
    grid[(torch.rand(grid.shape) < 0.04) & (grid > 1995)] = MASK  # words only, never punctuation
    return grid, torch.tensor(shapes).view(-1, width), torch.tensor(firsts), torch.tensor(lasts)


class _Loss:
    def __init__(self, network: Network, labels: dict[str, list[str]]) -> None:
        self._network = network
        self._ids = {
            task: {name: index for index, name in enumerate(names)} for task, names in labels.items()
        }

    def __call__(self, batch: list[Example], vectors: Tensor) -> Tensor:
        targets = {task: [_IGNORED] * len(vectors) for task in self._ids}
        offsets = [0]
        for example in batch:
            start, end = offsets[-1], offsets[-1] + len(example.tokens)
            offsets.append(end)
            for task, labels in example.labels.items():
                targets[task][start:end] = [self._ids[task].get(label or "", _IGNORED) for label in labels]
            if "news_tag" not in example.labels:
                later = range(1, end - start)
                targets["sentence_start"][start + 1 : end] = [
                    index in example.sentence_starts for index in later
                ]
        total = vectors.new_zeros(())
        for task, head in self._network.token_heads.items():
            loss = functional.cross_entropy(head(vectors), torch.tensor(targets[task]), reduction="sum")
            total = total + _TASK_WEIGHTS.get(task, 1.0) * loss
        views = self._network.views(vectors)
        total = total + self._spans(batch, offsets, *views[:2])
        return (
            total + self._arcs(batch, offsets, views[2:], torch.tensor(targets["function"]))
        ) / _BATCH_TOKENS

    def _spans(self, batch: list[Example], offsets: list[int], left: Tensor, right: Tensor) -> Tensor:
        rows = []
        for example, offset in zip(batch, offsets, strict=False):
            if example.spans:
                bounds = [*example.sentence_starts, len(example.tokens)]
                for first, limit in zip(bounds, bounds[1:], strict=False):
                    for start in range(first, limit):
                        for end in range(start + 1, limit + 1):
                            label = example.spans.get((start, end))
                            label_id = self._ids["span"].get(label, _IGNORED) if label else _IGNORED
                            rows.append((offset + start, offset + end - 1, label is not None, label_id))
        if not rows:
            return left.new_zeros(())
        starts, lasts, present, labels = torch.tensor(rows).T
        widths = self._network.span_widths((lasts - starts).clamp(max=MAX_DISTANCE))
        hidden = combine(left.index_select(0, starts), right.index_select(0, lasts), widths)
        scores = self._network.span_score(hidden)[:, 0]
        known = labels != _IGNORED
        return functional.binary_cross_entropy_with_logits(
            scores, present.float(), reduction="sum"
        ) * 0.7 + functional.cross_entropy(
            self._network.span_label(hidden[known]), labels[known], reduction="sum"
        )

    def _arcs(
        self, batch: list[Example], offsets: list[int], views: list[Tensor], functions: Tensor
    ) -> Tensor:
        rows = [
            (offset + index, offset + head, offset + max(s for s in example.sentence_starts if s <= index))
            for example, offset in zip(batch, offsets, strict=False)
            for index, head in enumerate(example.heads or [])
        ]
        if not rows:
            return views[0].new_zeros(())
        tokens, heads, sentences = torch.tensor(rows).T
        as_dependent, as_head, label_dependent, label_head = views
        distances = (tokens[None, :] - tokens[:, None]).clamp(-MAX_DISTANCE, MAX_DISTANCE) + MAX_DISTANCE
        scores = as_dependent[tokens] @ as_head[tokens].T * ARC_SIZE**-0.5
        scores = scores + self._network.arc_distances(distances)[..., 0]
        scores = scores.masked_fill(sentences[None, :] != sentences[:, None], -1e4)
        directions = self._network.arc_directions((heads - tokens).sign() + 1)
        hidden = combine(label_dependent[tokens], label_head[heads], directions)
        attach = functional.cross_entropy(
            scores, torch.searchsorted(tokens.contiguous(), heads.contiguous()), reduction="sum"
        )
        label = functional.cross_entropy(self._network.arc_label(hidden), functions[tokens], reduction="sum")
        return 1.5 * attach + label


def pretrained_vocabulary() -> Path:
    return Path(hf_hub_download(PRETRAINED, "vocab.txt"))


def train_encoder(
    corpus: Path, seed: int, epochs: int, report: Callable[[str], None]
) -> tuple[Network, dict[str, list[str]]]:
    """The network, and each task's labels."""
    rng = random.Random(seed)
    torch.manual_seed(seed)
    vocabulary = Vocabulary(pretrained_vocabulary())
    schedule = list(_epochs(corpus, epochs, rng))
    labels = _label_sets(schedule[0])
    network = Network(labels)
    network.load_pretrained(load_file(hf_hub_download(PRETRAINED, "model.safetensors")))
    pretrained = [
        *network.layers.parameters(),
        *network.positions.parameters(),
        *network.embedding_norm.parameters(),
    ]
    heads = [p for p in network.parameters() if p.requires_grad and not any(p is q for q in pretrained)]
    rates = (2.5e-4, 1.5e-3)
    optimizer = torch.optim.AdamW([{"params": pretrained}, {"params": heads}], betas=(0.9, 0.98), fused=True)
    loss_of = _Loss(network, labels)
    for epoch, examples in enumerate(schedule):
        batches = _batches(examples, vocabulary, rng)
        total = 0.0
        for step, batch in enumerate(batches):
            progress = (epoch + (step + 1) / len(batches)) / epochs
            for group, rate in zip(optimizer.param_groups, rates, strict=True):
                group["lr"] = rate * min(progress / 0.03, (1 - progress) / 0.97)
            with mixed_precision():
                vectors = network(*_inputs(batch, vocabulary))
            loss = loss_of(batch, functional.dropout(vectors.float(), 0.15))
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(pretrained + heads, 2.0, foreach=True)
            optimizer.step()
            total += loss.item()
            if (step + 1) % 100 == 0:
                report(f"encoder: epoch {epoch + 1}/{epochs}, step {step + 1}, loss {total / 100:.3f}")
                total = 0.0
    return network.eval(), labels
