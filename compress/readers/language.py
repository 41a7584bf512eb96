"""Tells documents that cannot be compressed: the empty, and those confidently not in English."""

import re

import pycld2

from ..document.layout import BlockKind, Document
from ..errors import DocumentSkipped

_SAMPLES = 4
_SAMPLE_CHARACTERS = 600
_MIN_ENGLISH_PERCENT = 20
# CLD2 can be sure and wrong about a few words: a name, a dish, a title.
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
    letters = " ".join(words)  # CLD2 refuses control characters
    if not letters.isascii():
        other_script = len(_LATIN.sub("", letters).replace(" ", ""))
        if other_script > 3 and other_script > 0.8 * sum(map(len, words)):
            return True
    if len(words) < _MIN_LATIN_WORDS:
        return False
    reliable, _, languages = pycld2.detect(letters, isPlainText=True)
    shares = {code: percent for _, code, percent, _ in languages if code != "un"}
    return bool(reliable) and shares.get("en", 0) < _MIN_ENGLISH_PERCENT and sum(shares.values()) > 50
