"""Whether "a" or "an" goes before a word. Where spelling cannot tell, neither does."""

import re

_VOWEL = re.compile(
    r"(?:[ai]|e(?!u|w)|o(?!n[ec]|ui)|u(?:n(?!i|an)|[^aeioun][^aeiou]))[a-z-]*$|h(?:our|onest|onou?r|eir)"
)
_CONSONANT = re.compile(r"(?!h(?:our|onest|onou?r|eir|erb|istor))[b-df-hj-np-tv-wyz][a-z]*[aeiouy]")


def article_for(form: str) -> str | None:
    if form.isupper() and len(form) < 5:  # it may be spelt out
        return None
    word = form.lower()
    return "an" if _VOWEL.match(word) else "a" if _CONSONANT.match(word) else None
