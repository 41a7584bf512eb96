"""Shares one budget among passages, so that each word goes where it is worth most."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ..document.budget import Budget, last_fitting, nothing_fits
from ..document.result import Compressions, Result
from ..models.terms import first_holder
from ..numeric.arrays import Flags, Floats, Ints, ints
from ..parsed import Parsed
from ..pipeline import Pipeline
from ..search.forest import TOKEN, Forest
from .knapsack import Knapsack
from .repeats import repeated_tokens

_WORD_WORTH = 0.04  # of any word, so that a budget is used even where little is left to say
_REPEAT_COST = 0.3  # of a token that an earlier passage has said
_REPEAT_LOG_PROB = 50.0  # the same, where scores are log probabilities
_EMPTY = Result("", 0, 0.0, ())


@dataclass(frozen=True)
class _Offer:
    """What one passage can give. The first of `lengths` is 0, unless it holds a term to keep."""

    compressions: Compressions
    lengths: Ints
    worths: Floats

    def _index(self, choice: int) -> int:
        return choice - (len(self.lengths) - len(self.compressions))

    def text(self, choice: int) -> str:
        return self.compressions.text(self._index(choice)) if self.lengths[choice] else ""

    def result(self, choice: int) -> Result:
        found = self.compressions
        if self.lengths[choice]:
            return found[self._index(choice)]
        cuts = found.explain(())[0] if found.explain else ()
        return replace(_EMPTY, cuts=cuts, risk=None if found.risks is None else 0.0)


def _without_repeats(forest: Forest, repeated: Flags, cost: float) -> Forest:
    """A repeated token earns nothing, and costs a little."""
    is_repeat = np.append(repeated, False)[forest.edges[:, TOKEN]]
    penalty = np.where(is_repeat, -np.maximum(forest.terms, 0).sum(1) - cost, 0)
    return replace(
        forest, terms=np.column_stack([forest.terms, penalty]), term_names=(*forest.term_names, "said_before")
    )


def _offer(pipeline: Pipeline, passage: Parsed, relevance: Floats | None, repeated: Flags) -> _Offer:
    assert passage.analysis is not None
    scored = pipeline.model.forest(passage.analysis, relevance, passage.memo)
    if repeated.any():
        cost = _REPEAT_LOG_PROB if scored.nothing is None else _REPEAT_COST
        scored = replace(scored, forest=_without_repeats(scored.forest, repeated, cost))
    found = pipeline.search(passage.analysis, scored)
    if scored.nothing is None:
        # Probabilities of different texts do not compare, so shares follow how much each has that is new.
        fresh = float((passage.analysis.tokens.spaced & ~repeated).sum())
        worths = np.sqrt(fresh * np.minimum(found.lengths, fresh)) - np.maximum(found.lengths - fresh, 0)
    else:
        worths = found.log_probs - scored.nothing + _WORD_WORTH * found.lengths
    if found.keep:
        return _Offer(found, found.lengths, worths)
    return _Offer(found, ints(np.append(0, found.lengths)), np.append(0, worths))


def _offers(pipeline: Pipeline, passages: Sequence[Parsed], warn: Callable[[str], None]) -> list[_Offer]:
    options, texts = pipeline.options, [passage.text for passage in passages]
    analyses = [passage.analysis for passage in passages if passage.analysis is not None]
    holders = {term: first_holder(texts, term) for term in options.keep}
    for term in (term for term, holder in holders.items() if holder is None):
        warn(f"the term {term!r} does not occur in any passage")
    offers = []
    for number, (passage, relevance, repeated) in enumerate(
        zip(passages, pipeline.model.relevance(analyses), repeated_tokens(analyses), strict=True)
    ):
        keep = tuple(term for term, holder in holders.items() if holder == number)
        offers.append(_offer(Pipeline(replace(options, keep=keep)), passage, relevance, repeated))
        for note in offers[-1].compressions.notes:
            warn(note)
    return offers


def _choose(offers: Sequence[_Offer], budget: Budget, source_words: int) -> list[int]:
    words = budget.words(source_words) or source_words
    if budget.is_open:
        words = sum(offer.compressions.chosen for offer in offers)
    text = cache(lambda number, choice: offers[number].text(choice))
    tokens = cache(lambda text: budget.tokens(text) if text else 0)

    def excess(choices: Sequence[int]) -> tuple[int, str, int] | None:
        """The first limit that is passed, its unit, and the size in that unit."""
        texts = [text(*each) for each in enumerate(choices)]
        limits: tuple[tuple[int | None, str, Callable[[str], int]], ...] = (
            (words, "word", lambda text: len(text.split())),
            (budget.max_chars, "character", len),
            (budget.max_tokens, "token", tokens),
        )
        for limit, unit, measure in limits:
            if limit is not None and (size := sum(map(measure, texts))) > limit:
                return limit, unit, size
        return None

    if not excess(whole := [len(offer.lengths) - 1 for offer in offers]):
        return whole
    most = min(words, budget.max_chars or words, source_words)
    knapsack = Knapsack([offer.lengths for offer in offers], [offer.worths for offer in offers], most)
    if (
        total := last_fitting(knapsack.totals, lambda total: not excess(knapsack.allocation(total)))
    ) is not None:
        return knapsack.allocation(total)
    # Only terms to keep can bring this about, since otherwise every passage may be left out.
    if passed := excess(least := [0] * len(offers)):
        keep = [term for offer in offers for term in offer.compressions.keep]
        raise nothing_fits(*passed, max((offer.result(0) for offer in offers), key=lambda r: r.words), keep)
    return least


def share_budget(
    pipeline: Pipeline, passages: Sequence[Parsed], budget: Budget, warn: Callable[[str], None]
) -> list[Result]:
    results = [_EMPTY] * len(passages)
    numbers = [number for number, passage in enumerate(passages) if passage.analysis is not None]
    if numbers:
        offers = _offers(pipeline, [passages[number] for number in numbers], warn)
        choices = _choose(offers, budget, sum(len(passage.text.split()) for passage in passages))
        for number, offer, choice in zip(numbers, offers, choices, strict=True):
            results[number] = offer.result(choice)
    return results
