"""Tunes the weights of the default model's terms, and calibrates its summary length."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace

import numpy as np

from ..errors import DocumentSkipped
from ..evaluation.comparison import SUMMARY_WORDS
from ..evaluation.examples import Example
from ..evaluation.metrics import rouge, token_f1
from ..models.bundle import Bundle, Tuning
from ..models.default.forest import default_forest
from ..models.default.reading import Reading
from ..models.default.values import TERMS
from ..models.scored import ScoredForest
from ..numeric.arrays import Floats
from ..options import Options
from ..pipeline import Pipeline
from ..readers.plain import read_text
from ..search.decoder import Chart

# Each weight's start and range. The costs of cuts stay fixed, and the ranges stop the other terms from
# outweighing them, since ROUGE rewards chopping that a reader would not.
_WEIGHTS = {
    "bigram": (0.1, 0.05, 0.4),
    "keep_headline": (0.8, 0.4, 1.6),
    "keep_edited": (0.8, 0.4, 1.6),
    "word_importance": (2.0, 0.5, 2.0),
    "sentence_importance": (1.2, 0.3, 1.2),
    "novelty": (1.0, 1.0, 2.0),
}
_LEAST_GAIN = 0.2  # smaller gains on so few documents are noise


@dataclass(frozen=True)
class _Case:
    example: Example
    scored: ScoredForest  # with every weight at 1

    def score(self, scale: Floats) -> float:
        example, forest = self.example, self.scored.forest
        chart = Chart(replace(forest, terms=forest.terms * scale), self.scored.renderer)
        words = len(example.references[0].split()) if example.is_pair else SUMMARY_WORDS
        fitting = chart.lengths[chart.lengths <= words]
        text = chart.derivations(int(fitting[-1] if len(fitting) else chart.lengths[0]), 1)[0].text
        if example.is_pair:
            return token_f1(text, example.references[0])
        return sum(rouge(text, example.references, ("rouge1", "rouge2")))


def _cases(examples: list[Example], bundle: Bundle) -> list[_Case]:
    pipeline, cases = Pipeline(Options(), bundle), []
    for example in examples:
        try:
            reading = Reading(pipeline.analyse(read_text(example.text)), bundle)
        except DocumentSkipped:
            continue
        cases.append(_Case(example, default_forest(reading, Options(), {})))
    return cases


def _tuned_weights(sets: list[list[_Case]], report: Callable[[str], None]) -> dict[str, float]:
    """Coordinate ascent on the mean of the sets' scores."""

    def objective(weights: dict[str, float]) -> float:
        scale = np.array([weights.get(term, 1.0) for term in TERMS])
        scores = [float(np.mean([case.score(scale) for case in cases])) for cases in sets]
        report(f"tuning: weights {list(weights.values())} score {np.round(scores, 1).tolist()}")
        return float(np.mean(scores))

    weights = {term: start for term, (start, _, _) in _WEIGHTS.items()}
    best = objective(weights)
    for term, (_, least, most) in [*reversed(_WEIGHTS.items())] * 2:
        for weight in (2 * weights[term], weights[term] / 2):
            if (
                least <= weight <= most
                and (score := objective(weights | {term: weight})) > best + _LEAST_GAIN
            ):
                weights, best = weights | {term: weight}, score
                break
    return weights


def _summary_scale(sets: list[list[Example]]) -> float:
    """The typical ratio of a reference's length to the square root of its source's. Each set counts alike."""

    def log_ratio(example: Example) -> float:
        words = np.mean([len(reference.split()) for reference in example.references])
        return float(np.log(words / len(example.text.split()) ** 0.5))

    return round(float(np.exp(np.mean([np.mean(list(map(log_ratio, examples))) for examples in sets]))), 2)


def tune(sets: list[list[Example]], bundle: Bundle, report: Callable[[str], None]) -> None:
    tuning = Tuning(
        _tuned_weights([_cases(examples, bundle) for examples in sets], report), _summary_scale(sets)
    )
    (bundle.folder / "tuning.json").write_text(json.dumps(asdict(tuning), indent=2) + "\n", "utf-8")
