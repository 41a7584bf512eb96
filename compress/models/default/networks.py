"""Runs the default model's two networks: one judges cuts inside sentences, and one reads the document."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...numeric.arrays import Floats, Singles, sigmoid
from ...parsing.encoder.session import open_session
from .cuts.evidence import Evidence
from .inputs import Labels, TokenInputs
from .kernels import span_views
from .sentences.evidence import DocumentEvidence

States = NDArray[np.int8]
VERDICTS = ("dispensable", "central", "broken", "misleading")
# Logits. A sentence `strays` if it jars after a jump, and `hangs` if it does before one. An `outcome` says
# what a long document decided or found. The last is relative to the document.
SENTENCE_SCORES = ("top", "digest", "junk", "strays", "hangs", "outcome", "summary")
LINK_SCORES = ("needs", "misleads")  # the first includes the second
STATE_STEP = 1 / 127
_ROWS = 128  # at a time, so that they stay in the cache


def _batches(size: int) -> Iterator[slice]:
    return (slice(start, start + _ROWS) for start in range(0, max(size, 1), _ROWS))


class Networks:
    def __init__(self, folder: Path, labels: Labels) -> None:
        self._folder, self.labels = folder, labels

    @cached_property
    def _sessions(self) -> dict[str, Any]:
        names = ("safety_tokens", "safety", "document_tokens", "document", "links")
        return {
            name: open_session(self._folder / f"{name}.onnx", is_batched=name != "document") for name in names
        }

    def _run(self, name: str, *columns: NDArray[Any]) -> list[Singles]:
        rows = np.concatenate(columns, 1) if len(columns) > 1 else columns[0]
        outputs: list[Singles] = self._sessions[name].run(None, {"rows": rows})
        return outputs

    def read(self, inputs: TokenInputs, evidence: DocumentEvidence) -> tuple[States, Singles, Singles]:
        """Each token's state for the safety head, each sentence's logits, and each pair's chances."""
        states, hidden = [], []
        for batch in _batches(len(evidence.tokens)):
            rows = inputs.rows(batch)
            states.append(np.rint(self._run("safety_tokens", rows)[0] / STATE_STEP).astype(np.int8))
            hidden.append(self._run("document_tokens", rows, evidence.tokens[batch])[0])
        tokens, starts = np.concatenate(hidden), evidence.bounds[:-1]
        most = np.maximum.reduceat(tokens, starts)
        mean = np.add.reduceat(tokens, starts) / np.diff(evidence.bounds).astype(np.float32)[:, None]
        heading = np.where(evidence.headings[:, None] >= 0, most[evidence.headings], np.float32(0))
        scores, as_source, as_target = self._run(
            "document", mean, most, tokens[starts], heading, evidence.sentences
        )
        chances = []
        for batch in _batches(len(evidence.pairs)):
            source, target = as_source[evidence.pairs[batch, 0]], as_target[evidence.pairs[batch, 1]]
            chances.append(
                sigmoid(self._run("links", source, target, source * target, evidence.pair_columns[batch])[0])
            )
        return np.concatenate(states), scores, np.concatenate(chances).astype(np.float32)

    def judge(self, states: States, evidence: Evidence) -> Floats:
        """Each stretch's chance of each of VERDICTS."""
        logits = np.concatenate(
            [
                self._run(
                    "safety",
                    span_views(states, STATE_STEP, evidence.roles[at], evidence.sentences[at]),
                    evidence.columns[at],
                )[0]
                for at in _batches(len(evidence.roles))
            ]
        )
        odds = np.exp(logits - logits.max(1, keepdims=True), dtype=np.float64)
        chances: Floats = odds / odds.sum(1, keepdims=True)
        return chances
