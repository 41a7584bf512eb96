"""ROUGE for summaries, and token F1 for sentence compressions. Both are percentages."""

from collections import Counter
from functools import cache, lru_cache
from typing import Any

from ..document.tokenizer import tokenize

ROUGE = {"rouge1": "ROUGE-1", "rouge2": "ROUGE-2", "rougeL": "ROUGE-L"}


@cache
def _scorer(kinds: tuple[str, ...]) -> Any:
    from rouge_score import rouge_scorer, tokenizers

    tokenizer = tokenizers.DefaultTokenizer(use_stemmer=True)
    tokenizer.tokenize = lru_cache(maxsize=4096)(tokenizer.tokenize)  # references recur, and stemming is slow
    return rouge_scorer.RougeScorer(kinds, tokenizer=tokenizer)


def rouge(output: str, references: list[str], kinds: tuple[str, ...] = tuple(ROUGE)) -> list[float]:
    """F1 with stemming, averaged over the references."""
    scores = [_scorer(kinds).score(reference, output) for reference in references]
    return [100 * sum(score[kind].fmeasure for score in scores) / len(scores) for kind in kinds]


def _words(text: str) -> Counter[str]:
    return Counter(token for token in tokenize(text.lower()) if any(map(str.isalnum, token)))


def token_f1(output: str, reference: str) -> float:
    """Over lower-cased tokens, without punctuation."""
    ours, theirs = _words(output), _words(reference)
    return 200 * (ours & theirs).total() / max(ours.total() + theirs.total(), 1)
