"""Tells documents that cannot be compressed: the empty, and those confidently not in English."""

import re
from functools import cache
from typing import Any

from ..document.layout import BlockKind, Document
from ..errors import DocumentSkipped

_SAMPLES = 4
_SAMPLE_CHARACTERS = 600
# These are a sixth of English prose and rare in any other. They spare most runs the second that it takes to
# load the identifier.
_ENGLISH_ONLY = {
    *("the", "and", "that", "with", "this", "which", "from", "they", "their", "you", "were", "have", "has"),
    *("been", "would", "not", "it", "his", "she", "what", "there", "should", "when", "but", "does"),
}
_MIN_ENGLISH_SHARE = 0.04
_MAX_ENGLISH_ODDS = 0.05  # against the likeliest language
# The identifier can be sure and wrong about a few words: a name, a dish, a title.
_MIN_LATIN_WORDS = 8
_VISIBLE = re.compile(r"[^\s\0\u200b\ufeff]")
_LETTERS = re.compile(r"[^\W\d_]+")
_LATIN = re.compile("[a-zA-Z\u00c0-\u024f\u1e00-\u1eff]+")


def is_blank(text: str) -> bool:
    return _VISIBLE.search(text) is None


def require_english(document: Document) -> None:
    if is_blank(document.text):
        raise DocumentSkipped("empty")
    if _is_foreign(_LETTERS.findall(_sample(document))):
        raise DocumentSkipped("not English")


def _sample(document: Document) -> str:
    """Stretches from all over the prose, so that a foreign epigraph or abstract does not decide."""
    blocks = (block for block in document.blocks if block.kind is not BlockKind.VERBATIM)
    prose = " ".join(document.text[block.body : block.end] for block in blocks)
    if len(prose) <= _SAMPLES * _SAMPLE_CHARACTERS:
        return prose
    step = len(prose) // _SAMPLES
    return " ".join(prose[index * step : index * step + _SAMPLE_CHARACTERS] for index in range(_SAMPLES))


def _is_foreign(words: list[str]) -> bool:
    letters = " ".join(words)
    if not letters.isascii():
        other_script = len(_LATIN.sub("", letters).replace(" ", ""))
        if other_script > 3 and other_script > 0.8 * sum(map(len, words)):
            return True
    if len(words) < _MIN_LATIN_WORDS:
        return False
    if sum(word in _ENGLISH_ONLY for word in letters.lower().split()) >= _MIN_ENGLISH_SHARE * len(words):
        return False
    chances = dict(_identifier().rank(letters.lower()))
    return bool(chances["en"] < _MAX_ENGLISH_ODDS * max(chances.values()))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
