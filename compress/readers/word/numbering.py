"""The bullets and numbers that Word draws. They are not in the text."""

import re

from ..assembly import spell
from .package import Element, W, value

_STYLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}


class Numbering:
    def __init__(self, part: Element) -> None:
        self._lists = {each.get(f"{W}numId"): each for each in part.iterchildren(f"{W}num")}
        self._levels = {
            each.get(f"{W}abstractNumId"): each.findall(f"{W}lvl")
            for each in part.iterchildren(f"{W}abstractNum")
        }
        self._numbers: dict[str, dict[int, int]] = {}  # the latest at each depth, for each list definition
        self._begun: set[tuple[str, int]] = set()

    def next_marker(self, owners: list[Element]) -> tuple[str, int]:
        """The marker and depth of a paragraph. `owners` are the paragraph and its styles, nearest first."""

        def setting(name: str) -> str:
            return next(filter(None, (value(owner, "pPr", "numPr", name) for owner in owners)), "0")

        if (list_id := setting("numId")) == "0":
            return "", 0
        depth = int(setting("ilvl")) if setting("ilvl").isdecimal() else 0
        definition = value(self._lists[list_id], "abstractNumId") if list_id in self._lists else ""
        levels = self._levels.get(definition, [])
        if depth >= len(levels) or value(levels[depth], "numFmt") == "bullet":
            return "- ", depth
        # Lists that share a definition count on from each other, unless one says where it starts.
        numbers = {level: n for level, n in self._numbers.get(definition, {}).items() if level <= depth}
        if (list_id, depth) not in self._begun and (restart := self._restart(list_id, depth)):
            numbers[depth] = int(restart)
        else:
            numbers[depth] = numbers[depth] + 1 if depth in numbers else _start(levels[depth])
        self._begun.add((list_id, depth))
        self._numbers[definition] = numbers

        def number(placeholder: re.Match[str]) -> str:
            level = min(int(placeholder[1]) - 1, depth)
            style = _STYLES.get(value(levels[level], "numFmt"), "1")
            return spell(numbers.get(level, _start(levels[level])), style)

        marker = re.sub(r"%([1-9])", number, value(levels[depth], "lvlText")).strip()
        return f"{marker} " if marker else "", depth

    def _restart(self, list_id: str, depth: int) -> str:
        return value(self._lists[list_id], f"lvlOverride[@{W}ilvl='{depth}']", "startOverride")


def _start(level: Element) -> int:
    return int(value(level, "start") or 1)
