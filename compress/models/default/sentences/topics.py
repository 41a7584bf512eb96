"""How a sentence takes up what the reader has met."""

import numpy as np

from ....english.lexicon import DEMONSTRATIVES, THIS
from ....numeric.arrays import Floats, Ints, owners
from ..parse import Parse

_OPENING_TOKENS = 5


def unrelated_chances(stems: Ints, bounds: Ints, kept_chances: Floats) -> Floats:
    """For each sentence, the chance that earlier ones are kept, and that none shares a stem with it."""
    count, odds = len(kept_chances), -np.log1p(-kept_chances.clip(max=0.99))
    stem, sentence = np.divmod(np.unique((stems.astype(np.int64) * count + owners(bounds))[stems > 0]), count)
    before = np.cumsum(odds[sentence]) - odds[sentence]
    before -= before[np.searchsorted(stem, stem)]
    chances: Floats = np.exp(-np.bincount(sentence, before, count)) - np.exp(odds - np.cumsum(odds))
    return chances.clip(min=0)


def pointing_back(parse: Parse) -> list[int]:
    """The sentences that open with "these delays" or the like, which a reader seeks in the one before."""
    refers = parse.analysis.discourse.annotations.signal("refers_back") > 0
    return sorted(
        {
            parse.sentence_of[token]
            for token in parse.where(DEMONSTRATIVES)
            if token < parse.sentence_range(token).start + _OPENING_TOKENS
            and parse.tags[token] in ("DT", "JJ", "PDT")
            and (parse.words[token] != THIS or refers[parse.heads[token]])  # not "this week"
        }
    )
