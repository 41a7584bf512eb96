"""Finds the sentences that an earlier passage has already said."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ..english.lexicon import NEGATIONS
from ..english.stems import content_stem
from ..numeric.arrays import Flags
from ..parsing.analysis import Analysis

_SAME = 0.85  # the share of a sentence's content words that the earlier one must have
_LEAST_STEMS = 3  # with fewer, as in "It failed.", the same words may be about something else


def _sentences(analysis: Analysis) -> Iterator[tuple[slice, set[str], set[str], bool]]:
    """Each one's tokens, its content words, those that no paraphrase changes, and whether it denies."""
    tokens = analysis.tokens
    for start, end in pairwise(analysis.sentence_bounds.tolist()):
        words = tokens.lower[start:end]
        exact = {
            word
            for word, form in zip(words, tokens.forms[start:end], strict=True)
            if content_stem(word) and (form[0].isupper() or any(map(str.isdigit, form)))
        }
        stems = set(map(content_stem, words)) - {""}
        yield slice(start, end), stems, exact, not NEGATIONS.isdisjoint(words)


def repeated_tokens(analyses: Sequence[Analysis]) -> list[Flags]:
    """By passage and token. A sentence with another name, figure or polarity is no repeat."""
    earlier: list[tuple[set[str], set[str], bool]] = []
    holders: dict[str, list[int]] = defaultdict(list)
    found = []
    for analysis in analyses:
        sentences, repeated = list(_sentences(analysis)), np.zeros(len(analysis.tokens), np.bool_)
        for place, stems, exact, denies in sentences:
            shared = Counter(other for stem in stems for other in holders.get(stem, ()))
            repeated[place] = len(stems) >= _LEAST_STEMS and any(
                count >= _SAME * len(stems)
                and exact <= earlier[other][1]
                and denies == earlier[other][2]
                # A word in place of another, as "fell" for "rose", may be the whole point.
                and (count == len(stems) or count == len(earlier[other][0]))
                for other, count in shared.items()
            )
        for place, stems, _, denies in sentences:
            if not repeated[place.start]:
                for stem in stems:
                    holders[stem].append(len(earlier))
                earlier.append((stems, set(analysis.tokens.lower[place]), denies))
        found.append(repeated)
    return found
