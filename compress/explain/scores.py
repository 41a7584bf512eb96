"""The terms of the score, in plain words."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..document.result import Compressions

TERM_NAMES = {
    "bigram": "Smooth wording",
    "keep_headline": "Words a headline would keep",
    "keep_edited": "Words an editor would keep",
    "word_importance": "Key words",
    "sentence_importance": "Main points",
    "novelty": "No repetition",
    "focus": "Your focus",
    "cuts": "Few and safe cuts",
    "cohesion": "Sentences that connect",
    "junk": "No captions or filler",
    "syntax": "Likely grammar",
    "discourse": "Likely structure",
    "channel": "Likely deletions",
}
# The terms of one score take a pass over the whole document, so a long one has them for a sample of lengths.
_MAX_ITEMISED, _SAMPLE = 2_000, 60


def score_terms(compressions: Compressions, wanted: Sequence[int]) -> dict[str, Any]:
    """By the index of a length, less the terms that never count, such as a focus that was not given."""
    count = len(compressions)
    sample = range(count) if count <= _MAX_ITEMISED else np.geomspace(1, count, _SAMPLE).round() - 1
    found = {
        index: compressions.components_at(int(compressions.lengths[index]))
        for index in sorted({*map(int, sample), *wanted})
    }
    used = [term for term in found[0] if any(terms[term] for terms in found.values())]
    return {
        "termNames": [TERM_NAMES.get(term, term) for term in used],
        "terms": {index: [round(terms[term], 2) for term in used] for index, terms in found.items()},
    }
