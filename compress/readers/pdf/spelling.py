"""Undoes typesetting: hyphens at the ends of lines, and ligatures."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from functools import cache

from ..symbol_fonts import UNKNOWN
from .glyphs import HYPHEN, UNMAPPED

_HYPHENATED = re.compile(rf"(?<!\w)(\w*+)(?:{HYPHEN} ?|[\xad\u2010] )(\w*)")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_CODE = f"[{chr(UNMAPPED)}-{chr(UNMAPPED + 0xFFFD)}]"
_WITH_CODES = re.compile(f"(?<![a-zA-Z])[a-zA-Z]*+(?:{_CODE}[a-zA-Z]*+)+")
_LIGATURES = ("fi", "fl", "ff", "ffi", "ffl", "ft", "tt", "ti", "tf", "Th", "st", "ct", "fj")
_PUNCTUATION = ".,;:!?()[]'\"-"
# TeX's T1 encoding, which its bitmap fonts follow without saying so. It is known by where it has "fi".
_TEX = {
    0x10: "“",
    0x11: "”",
    0x15: "–",
    0x16: "—",
    0x1B: "ff",
    0x1D: "fl",
    0x1E: "ffi",
    0x1F: "ffl",
    0xBF: "£",
}


def mend_words(text: str, known: set[str]) -> str:
    """A hyphen at a line's end goes if the halves make a word."""

    def mend(halves: re.Match[str]) -> str:
        joined, hyphenated = halves[1] + halves[2], f"{halves[1]}-{halves[2]}"
        is_word = halves[2] and (joined.lower() in known or _is_word(joined))
        return joined if is_word and hyphenated.lower() not in known else hyphenated

    return _HYPHENATED.sub(mend, _LIGATURE.sub(lambda pair: unicodedata.normalize("NFKC", pair[0]), text))


def identify_codes(lines: Iterable[str]) -> dict[int, str]:
    """A table for `str.translate`: what each character that the fonts do not identify stands for."""
    places: defaultdict[str, set[str]] = defaultdict(set)
    for line in lines:
        for word in _WITH_CODES.findall(line):
            for code in re.findall(_CODE, word):
                places[code].add(word)
    table = {ord(code): _at_face_value(code, words) for code, words in places.items()}
    table |= {ord(code): found for code, words in places.items() if (found := _ligature(code, words, table))}
    if table.get(UNMAPPED + 0x1C) == "fi":
        table |= {UNMAPPED + code: text for code, text in _TEX.items()}
    return table


def _at_face_value(code: str, words: set[str]) -> str:
    """Old fonts name no character, but mostly keep to Latin-1. "con®rmed" shows one that does not."""
    own = chr(ord(code) - UNMAPPED)
    misplaced = not (own.isascii() or own.isalpha()) and any(code in word[1:-1] for word in words)
    return own if own <= "ÿ" and own.isprintable() and not misplaced else UNKNOWN


def _ligature(code: str, words: set[str], table: dict[int, str]) -> str | None:
    """The one ligature that makes words of most of the places where `code` occurs."""
    votes: Counter[str] = Counter()
    telling = [word for word in words if len(word) > 2]
    for word in telling:
        # As a ligature, the comma after "the" would make "theft".
        is_sound = table[ord(code)] in _PUNCTUATION and _is_word(word.translate(table))
        votes.update(
            each
            for each in _LIGATURES
            if not is_sound and _is_word(word.replace(code, each).translate(table))
        )
    (best, most), (_, second) = (*votes.most_common(2), ("", 0), ("", 0))[:2]
    return best if most > second and 2 * most >= len(telling) else None


def _is_word(word: str) -> bool:
    word = word.lower().strip(_PUNCTUATION)
    american = word.replace("our", "or").replace("isa", "iza").replace("ise", "ize").replace("isi", "izi")
    return word in _dictionary() or american in _dictionary()


@cache
def _dictionary() -> Container[str]:
    from spellchecker import SpellChecker

    return SpellChecker().word_frequency.dictionary
