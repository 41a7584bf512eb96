"""A query's words matched against the tokens of one or more texts, laid end to end."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....document.tokenizer import tokenize
from ....english.questions import KINDS, asked_for
from ....english.stems import content_stem
from ....numeric.arrays import Floats, ints, owners
from ....parsing.analysis import Analysis
from ....parsing.encoder.pieces import Embeddings

_UNRELATED, _SYNONYMOUS = 0.35, 0.75  # cosines between word vectors
_MAX_QUERY_WORDS = 64


def query_words(query: str) -> dict[str, str]:
    """The content words, by stem."""
    found = {content_stem(word): word for word in tokenize(query.lower()) if content_stem(word)}
    return dict(list(found.items())[:_MAX_QUERY_WORDS])


class Matching:
    """The query must have a content word."""

    def __init__(self, query: str, analyses: Sequence[Analysis], embeddings: Embeddings) -> None:
        self.analyses, wanted = analyses, query_words(query)
        self.starts = np.cumsum([0, *(len(analysis.tokens) for analysis in analyses)])
        self.bounds = ints(np.append(self.offset(lambda each: each.sentence_bounds[:-1]), self.starts[-1]))
        self.sentence_of = owners(self.bounds)
        blocks = self.offset(lambda each: each.tokens.block_bounds[:-1])
        self.paragraph_of = np.unique(
            np.searchsorted(blocks, self.bounds[:-1], "right"), return_inverse=True
        )[1]
        self.openers = np.flatnonzero(
            np.diff(self.paragraph_of, prepend=-1)
        )  # each paragraph's first sentence

        spellings: dict[str, int] = {}
        lower = [word for analysis in analyses for word in analysis.tokens.lower]
        self.spelt = ints([spellings.setdefault(word, len(spellings)) for word in lower])
        self.spellings = list(spellings)
        numbers = {stem: number for number, stem in enumerate(("", *wanted))}
        stems = ints([numbers.setdefault(content_stem(word), len(numbers)) for word in spellings])
        self.stems = stems[self.spelt]  # 0 for a function word; the query's come next, in its order

        kind, noun = asked_for(tokenize(query.lower()))
        self.kind = np.eye(len(KINDS))[KINDS.index(kind)]
        own, asked = embeddings.of_words(self.spellings), embeddings.of_words([*wanted.values(), noun or "?"])
        cosines = np.einsum("dw,qw->dq", own, asked) * (stems > 0)[:, None]
        self.like_noun = cosines[self.spelt, -1] * bool(content_stem(noun))
        near = 0.8 * np.clip((cosines[:, :-1] - _UNRELATED) / (_SYNONYMOUS - _UNRELATED), 0, 1)
        near[stems[:, None] == np.arange(1, len(wanted) + 1)] = 1
        self.cosines, self.matches = cosines[self.spelt, :-1], near[self.spelt]  # [token, query word]
        self.by_sentence = self.highest(self.matches)
        # A query word that is everywhere tells the sentences apart least.
        self.rarity = np.log(1 + len(self.by_sentence) / (1 + self.by_sentence.sum(0, np.float64)))
        self.weights = self.rarity / self.rarity.sum()
        self.is_asked = (self.stems > 0) & (self.stems <= len(wanted))

    def joined(self, values: Callable[[Analysis], Any]) -> NDArray[Any]:
        return np.concatenate([values(analysis) for analysis in self.analyses])

    def offset(self, tokens: Callable[[Analysis], Any]) -> NDArray[Any]:
        """Each text's token numbers, as numbers in the whole."""
        return np.concatenate(
            [tokens(each) + at for each, at in zip(self.analyses, self.starts, strict=False)]
        )

    def highest(self, by_token: NDArray[Any]) -> NDArray[Any]:
        return np.maximum.reduceat(by_token, self.bounds[:-1])

    def totals(self, by_token: NDArray[Any]) -> Floats:
        return np.add.reduceat(by_token, self.bounds[:-1], dtype=np.float64)

    def coverage(self, matches: NDArray[Any]) -> Floats:
        """The share of the query that each row matches."""
        shares: Floats = (matches * self.weights).sum(-1)
        return shares
