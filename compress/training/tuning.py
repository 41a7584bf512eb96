"""Fits the default model's weights for words to people's compressions, and calibrates its summary length."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np

from ..document.result import Result
from ..evaluation.examples import Example
from ..evaluation.metrics import token_f1
from ..models.bundle import Tuning
from ..models.default.chooser import summary_length, unpadded
from ..models.default.forest import default_forest
from ..models.default.notes import take_notes
from ..models.default.reading import Reading
from ..models.default.scoring import Scoring
from ..models.default.weights import Weights
from ..numeric.arrays import Floats, Ints
from ..options import Options
from ..search.decoder import Chart
from .encoded import Encodings, Report
from .labels import LabelledText

# The other weights are in points of a reader's rating, and stay as blind reading set them.
WORD_WEIGHTS = ("keep_edited", "word_importance", "bigram")
_STEP, _MOST_STEPS = 1.6, 3
_LEAST_GAIN = 1.0  # in standard errors of the difference; less is noise
_PRICES = np.geomspace(0.002, 0.1, 18)


@dataclass(frozen=True)
class _Case:
    reading: Reading

    @staticmethod
    def of(text: str, encodings: Encodings) -> "_Case":
        analysis, bundle = encodings.analysis(text), encodings.bundle
        notes = take_notes(analysis.document, analysis.discourse, encodings(text).vectors, bundle)
        analysis.discourse.notes.update(notes.arrays())
        return _Case(Reading(analysis, bundle))

    @property
    def words(self) -> int:
        return len(self.reading.analysis.document.text.split())

    def search(self, weights: Weights) -> tuple[Chart, Ints, Floats]:
        chart = Chart(default_forest(Scoring(self.reading, Options(), weights))[0], self.reading.renderer)
        offered = unpadded(chart.lengths, chart.scores, self.words)
        return chart, chart.lengths[offered], chart.scores[offered]

    def within(self, weights: Weights, words: int) -> Result:
        chart, lengths, _ = self.search(weights)
        place = max(int(np.searchsorted(lengths, words, "right")) - 1, 0)
        return chart.derivations(int(lengths[place]), 1)[0]


def ascend(
    weights: Weights, names: Sequence[str], scores_of: Callable[[Weights], Floats], report: Report
) -> Weights:
    """Moves each weight in turn for as long as that surely helps."""
    best = scores_of(weights)
    for name in names:
        start = weights
        for factor in (_STEP, 1 / _STEP):
            for _ in range(_MOST_STEPS):
                trial = replace(weights, **{name: round(getattr(weights, name) * factor, 4)})
                gains = (scores := scores_of(trial)) - best
                report(f"tuning: {name} {getattr(trial, name)} gains {gains.mean():+.3f}")
                if gains.mean() <= _LEAST_GAIN * gains.std() / len(gains) ** 0.5:
                    break
                weights, best = trial, scores
            if weights != start:
                break
    return weights


def summary_scale(sets: list[list[Example]]) -> float:
    """The typical ratio of a reference's length to the square root of its source's. Each set counts alike."""

    def log_ratio(example: Example) -> float:
        words = np.mean([len(reference.split()) for reference in example.references])
        return float(np.log(words / len(example.text.split()) ** 0.5))

    means = [np.mean(list(map(log_ratio, examples))) for examples in sets if examples]
    return round(float(np.exp(np.mean(means))), 2)


def _word_price(cases: list[_Case], weights: Weights, scale: float) -> float:
    """The price at which summaries are as often longer than their target as shorter."""
    errors = []
    for case in cases:
        (_, lengths, scores), target = case.search(weights), scale * case.words**0.5
        errors.append([np.log(summary_length(lengths, scores, target, price) / target) for price in _PRICES])
    return round(float(_PRICES[np.abs(np.mean(errors, 0)).argmin()]), 4)


def tune(
    documents: list[LabelledText], pairs: list[Example], scale: float, encodings: Encodings, report: Report
) -> None:
    cases = [_Case.of(document.text, encodings) for document in documents]
    sentences = [_Case.of(pair.text, encodings) for pair in pairs]

    def overlaps(weights: Weights) -> Floats:
        references = [pair.references[0] for pair in pairs]
        texts = (
            case.within(weights, len(wanted.split())).text
            for case, wanted in zip(sentences, references, strict=True)
        )
        return np.array(list(map(token_f1, texts, references)))

    weights = ascend(Weights(), WORD_WEIGHTS, overlaps, report)
    tuning = Tuning(asdict(weights), scale, _word_price(cases, weights, scale))
    (encodings.bundle.folder / "tuning.json").write_text(json.dumps(asdict(tuning), indent=2) + "\n", "utf-8")
