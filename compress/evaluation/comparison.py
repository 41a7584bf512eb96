"""Scores systems on the same examples, and lays the result out as a table."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from ..document.budget import Budget
from ..errors import DocumentSkipped
from ..numeric.arrays import Floats
from .examples import Example
from .metrics import ROUGE, rouge, token_f1
from .significance import paired_interval
from .systems import System

BASELINE = "lead"
SUMMARY_WORDS = 50


def markdown_table(rows: list[list[str]]) -> str:
    rows = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows)


@dataclass(frozen=True)
class Comparison:
    metrics: list[str]
    scores: dict[str, Floats]  # by system: [example, metric], then the words and whether they are too many
    skipped: list[str]

    def table(self, seed: int) -> str:
        rows = [["System", *self.metrics, "Words", "Over budget"]]
        for system, scores in self.scores.items():
            cells = [f"{value:.1f}" for value in scores.mean(0)[:-1]] + [f"{scores[:, -1].mean():.0%}"]
            for metric in range(len(self.metrics) if system != BASELINE else 0):
                gap, low, high = paired_interval(scores[:, metric], self.scores[BASELINE][:, metric], seed)
                cells[metric] += f" ({gap:+.1f}; {low:+.1f} to {high:+.1f})"
            rows.append([system, *cells])
        return markdown_table(rows)


def _row(example: Example, system: System, words: int) -> list[float]:
    output = system(example, words)
    scores = (
        [token_f1(output, example.references[0])] if example.is_pair else rouge(output, example.references)
    )
    return [*scores, len(output.split()), len(output.split()) > words]


def compare(examples: Iterable[Example], systems: Mapping[str, System], budget: Budget) -> Comparison:
    """Without a budget, a pair gets its reference's length. What one system must skip, all skip."""
    rows: dict[str, list[list[float]]] = {name: [] for name in systems}
    metrics, skipped = [], []
    for example in examples:
        metrics = ["Token F1"] if example.is_pair else list(ROUGE.values())
        usual = len(example.references[0].split()) if example.is_pair else SUMMARY_WORDS
        words = budget.words(len(example.text.split())) or usual
        try:
            scored = {name: _row(example, system, words) for name, system in systems.items()}
        except DocumentSkipped as reason:
            skipped.append(f"{example.name}: {reason}")
            continue
        for name, row in scored.items():
            rows[name].append(row)
    return Comparison(metrics, {name: np.array(scores, np.float64) for name, scores in rows.items()}, skipped)
