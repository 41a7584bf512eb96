"""How a run looks, once its styles and its own formatting are put together."""

from typing import NamedTuple

from .package import Element, W, value

_OFF = ("0", "false", "off")
_TOGGLES = ("strike", "vanish")  # set by a paragraph's style and again by a run's, they cancel out
_SWITCHES = (*_TOGGLES, "dstrike")

Properties = dict[str, str]


class Look(NamedTuple):
    hidden: bool
    struck: bool
    font: str
    rise: int  # 1 if raised, -1 if lowered


class Styles:
    def __init__(self, part: Element) -> None:
        self._styles = {style.get(f"{W}styleId"): style for style in part.iterchildren(f"{W}style")}
        self._defaults = _properties(part.find(f"{W}docDefaults/{W}rPrDefault/{W}rPr"))
        self._normal = ""
        for name, style in self._styles.items():
            if style.get(f"{W}type") == "paragraph" and style.get(f"{W}default", "0") not in _OFF:
                self._normal = name
        self._inherited: dict[str, Properties] = {}

    def of_paragraph(self, paragraph: Element) -> str:
        return value(paragraph, "pPr", "pStyle") or self._normal

    def lineage(self, name: str) -> list[Element]:
        """The style, and then those on which it is based."""
        line: dict[str, Element] = {}
        while name in self._styles and name not in line:
            line[name] = self._styles[name]
            name = value(line[name], "basedOn")
        return list(line.values())

    def look(self, run: Element, outer: tuple[str, ...]) -> Look:
        """`outer` names the styles of the table and paragraph that hold the run."""
        found = dict(self._defaults)
        for name in (*outer, value(run, "rPr", "rStyle")):
            for key, setting in self._of_style(name).items():
                found[key] = (
                    ("on" if bool(setting) != bool(found.get(key)) else "") if key in _TOGGLES else setting
                )
        found |= _properties(run.find(f"{W}rPr"))
        return Look(
            bool(found.get("vanish")),
            bool(found.get("strike") or found.get("dstrike")),
            found.get("font", ""),
            {"superscript": 1, "subscript": -1}.get(
                found.get("vertAlign", ""), _rise(found.get("position", ""))
            ),
        )

    def _of_style(self, name: str) -> Properties:
        if name not in self._inherited:
            layers = (_properties(style.find(f"{W}rPr")) for style in reversed(self.lineage(name)))
            self._inherited[name] = {key: setting for layer in layers for key, setting in layer.items()}
        return self._inherited[name]


def _properties(settings: Element) -> Properties:
    found = {}
    for setting in () if settings is None else settings:
        key = setting.tag.removeprefix(W)
        if key in _SWITCHES:
            found[key] = "" if setting.get(f"{W}val") in _OFF else "on"
        elif key in ("vertAlign", "position"):
            found[key] = setting.get(f"{W}val", "")
        elif key == "rFonts":
            fonts = (setting.get(W + slot) for slot in ("asciiTheme", "ascii", "hAnsi"))
            if font := next(filter(None, fonts), None):
                found["font"] = font
    return found


def _rise(position: str) -> int:
    """`position` is in half points, or has a unit. Less than two points only aligns a line."""
    try:
        points = float(position.removesuffix("pt")) / (1 if position.endswith("pt") else 2)
    except ValueError:
        return 0
    return (points >= 2) - (points <= -2)
