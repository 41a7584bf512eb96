"""A rough identity for content words, enough to notice that two sentences share one."""

from functools import lru_cache

_FUNCTION_WORDS = frozenset(
    """
    a about after all also an and any are as at be because been before being but by can could did do does
    for from had has have he her hers him his how i if in into is it its me more most mr mrs ms my no not of
    on one only or other our out over said say says she should so some such than that the their them then
    there these they this those to up us was we were what when where which while who whom why will with
    would you your n't 's 're 've 'll 'd 'm
    """.split()  # noqa: SIM905
)
_ENDINGS = ("ing", "ies", "ied", "ed", "es", "s", "e", "y")


@lru_cache(maxsize=50_000)
def content_stem(word: str) -> str:
    """The stem, or "" for punctuation and function words."""
    word = word.lower().strip('.,;:!?"()“”')
    if word in _FUNCTION_WORDS or not any(map(str.isalnum, word)):
        return ""
    ending = next(
        (ending for ending in _ENDINGS if word.endswith(ending) and len(word) - len(ending) > 2), ""
    )
    return word[: len(word) - len(ending)][:7]
