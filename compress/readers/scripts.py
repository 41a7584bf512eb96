"""Raised and lowered characters, written on one line so that no number changes: 10⁶ is 10^6, never 106."""

import re

# Unicode keeps these for a program's own use. A reader marks the stretches, and `flatten` spells them.
RAISED, LOWERED, LEVEL = "\ufdd0", "\ufdd1", "\ufdd2"
_STRETCH = re.compile("([\ufdd0\ufdd1])([^\ufdd0-\ufdd2]*)\ufdd2")
_FRACTION = re.compile(r"(\d?)\ufdd0(\d+)\ufdd2[/⁄]\ufdd1(\d+)\ufdd2")
_NUMBER = re.compile(r"[-−–+]?\d")
_POWER = re.compile(r"[-−–+(]?(?!(?i:st|nd|rd|th|tm|o)\b)\w")


def flatten(text: str) -> str:
    if LEVEL not in text:
        return text
    for mark in (RAISED, LOWERED):
        text = re.sub(f"{mark}[^{RAISED}-{LEVEL}]*(?:{LEVEL}{mark}[^{RAISED}-{LEVEL}]*)+", _joined, text)
    text = _FRACTION.sub(lambda found: f"{found[1]} {found[2]}/{found[3]}".lstrip(), text)
    return re.sub(f"[{RAISED}-{LEVEL}]", "", _STRETCH.sub(_spelled, text))


def _joined(stretches: re.Match[str]) -> str:
    """An editor may split one exponent into several runs."""
    mark = stretches[0][0]
    return stretches[0].replace(LEVEL + mark, "")


def _spelled(stretch: re.Match[str]) -> str:
    text = stretch[2]
    before = stretch.string[max(stretch.start() - 1, 0) : stretch.start()]
    after = stretch.string[stretch.end() : stretch.end() + 1]
    if stretch[1] == RAISED:
        sign = "^" if _NUMBER.match(text) or (before.isdecimal() and _POWER.match(text)) else ""
    else:  # CO2 is plain enough
        sign = "_" if before.isdecimal() and text[:1].isalnum() else ""
    runs_on = text[-1:].isdecimal() and after.isdecimal()
    compound = sign and re.search(r"\w[-−+/]\w", text) and before.isalnum()
    return f"{sign}({text})" if compound else sign + text + " " * runs_on
