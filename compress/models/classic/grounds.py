"""The classic model's grounds. It weighs whole texts, so it has one reason to cut and one to keep."""

from itertools import pairwise

import numpy as np

from ...document.grounds import Ground, Grounds
from ...document.result import Compressions
from ...numeric.arrays import Flags
from ...parsing.analysis import Analysis

CUT_REASON = "the likeliest text of this length does without it"
_KEPT_REASON = "the likeliest text of this length has it"


def find_grounds(analysis: Analysis, required: Flags, compressions: Compressions) -> Grounds:
    def why_kept(start: int, end: int) -> str:
        return "it holds a term that you asked to keep" if required[start:end].any() else _KEPT_REASON

    sentences, bonded = list(pairwise(analysis.sentence_bounds.tolist())), np.append(analysis.marks.bonded, 0)
    units = pairwise(analysis.discourse.segments.edu_bounds.tolist())
    spans = sorted({*units, *((start, end) for start, end, _ in analysis.syntax.brackets.tolist())})
    everywhere = [Ground(0, len(required), "phrase", CUT_REASON)]
    return Grounds(
        "it has the best score for its number of words",
        [Ground(start, end, "sentence", CUT_REASON) for start, end in sentences],
        [why_kept(*span) for span in sentences],
        [everywhere] * len(compressions.variants),
        [Ground(a, b, "phrase", why_kept(a, b)) for a, b in spans if not (bonded[a] or bonded[b])],
        [],
        analysis.tokens.is_word,
        required,
        np.zeros_like(required),
    )
