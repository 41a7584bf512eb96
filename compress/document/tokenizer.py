"""Treebank-style tokens that keep their source offsets."""

import re
from functools import cache

from tokenizers import Regex, pre_tokenizers

# Abbreviations that never end a sentence, and those that may.
TITLES = (
    "Mr|Mrs|Ms|Dr|Prof|Rev|Gen|Gov|Sen|Rep|Lt|Col|Sgt|Capt|Maj|Cpl|Adm|Pres|Hon|Mt|Ft|vs|cf|Figs?|Eqs?|pp"
)
_ABBREVIATIONS = (
    f"{TITLES}|St|Jr|Sr|Inc|Ltd|Co|Corp|Bros|Mfg|Dept|Univ|Ave|Blvd|Rd|etc|al|approx|Ph\\.D|Calif|Fla|"
    "Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec|[Vv]ol|Ch|Sec|v"
)
_INVISIBLE = r"\x{00AD}\x{200B}-\x{200D}\x{2060}\x{FEFF}"
_LETTER = rf"[\p{{L}}\p{{M}}\p{{N}}_{_INVISIBLE}]"
_CLITIC = r"(?i:n['’]t|['’](?:s|re|ve|ll|d|m))(?![\p{L}\p{N}])"
_PREFIX = "(?i:re|e|co|non|anti|pre|post|ex|semi|multi|mid|sub|un|de|pro|inter|ultra)-"
# Python's whitespace, since `str.split` defines a word.
_SPACE = r"\s\x{1C}-\x{1F}\x{85}"
INLINE_TAG = r"</?(?:[bius]|em|strong|mark|small|span|su[bp])>"
_PATTERN = "|".join(
    (
        r"[a-zA-Z]++(?=[ ,])",  # most tokens; first, for speed
        rf"(?:(?i:https?|ftp)://|www\.)[^{_SPACE}<>\"“”]*(?:[\p{{L}}\p{{N}}/=#_-]|(?<=\w)\(\w+\))",
        r"\w[\w.+-]{0,63}@[\w-]+(?:\.[\w-]+)+",
        r"\w[\w-]{0,63}(?:\.[a-z0-9-]{1,63}){0,4}\.(?:com|org|net|gov|edu|io|uk|html?|pdf|txt|md|py|js)\b",
        rf"(?:{_ABBREVIATIONS})\.(?!\.)|Nos?\.(?= ?\d)",
        r"(?:\p{L}\.){2,}|\p{Lu}\.(?= \p{Lu})",
        rf"(?:(?<![^{_SPACE}(])[-−+.])?\d+(?:[.,:/]\d+|-\d\d-\d\d)*{_LETTER}*",
        _CLITIC,
        INLINE_TAG,
        rf"{_LETTER}{{1,8}}?(?=(?i:n['’]t)(?!\p{{L}}))",
        rf"(?:{_PREFIX})?{_LETTER}+(?:(?:(?!{_CLITIC})['’&]|(?<=\d)[.,:](?=\d)){_LETTER}+)*",
        r"``|''|\.{2,}|-{2,}|[!?]+|\*+|=+|#+|[:;]-?[()](?!\w)",
        rf"[^{_SPACE}](?:[\p{{M}}\x{{1F3FB}}-\x{{1F3FF}}\x{{E0020}}-\x{{E007F}}]|\x{{200D}}[^{_SPACE}]?)*",
    )
)
# The splitter is slow for each token that it returns, so it is spared the nine in ten that need none of its
# rules: a plain word, and the comma or full stop after one. The group takes any other word whole.
_WORD = re.compile(
    r"[a-zA-Z]++(?=,?(?!\S))|[,.](?!\S)|"
    rf"(?!(?:{_ABBREVIATIONS}|Nos?)\.)[a-zA-Z]{{2,}}+(?=\.(?!\S))|(\S+)"
)
_LOOKAHEAD = 2  # the most characters past a word that `_PATTERN` reads


@cache
def _splitter() -> pre_tokenizers.Split:
    return pre_tokenizers.Split(Regex(_PATTERN), "removed", invert=True)


def split_by_rules(text: str) -> list[tuple[int, int]]:
    # Lone surrogates cannot cross into Rust; "?" keeps their width.
    encodable = text.encode("utf-8", "replace").decode()
    return [span for _, span in _splitter().pre_tokenize_str(encodable)]


def token_spans(text: str, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
    """Half-open offsets of the tokens of `text[start:end]`, which cover every character but whitespace."""
    spans, end = [], len(text) if end is None else end
    for word in _WORD.finditer(text, start, end):
        if word.lastindex is None:
            spans.append(word.span())
        else:
            first, limit = word.span()
            parts = split_by_rules(text[first : min(limit + _LOOKAHEAD, end)])
            spans += [(first + left, first + right) for left, right in parts if first + left < limit]
    return spans


def tokenize(text: str) -> list[str]:
    return [text[start:end] for start, end in token_spans(text)]
