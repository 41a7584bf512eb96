"""Fonts that draw other characters than those stored: "m" in Symbol is µ."""

import re

UNKNOWN = "\ufffd"
UNKNOWN_NOTE = f"characters of a symbol font could not be read, and stand as {UNKNOWN}"

# Adobe's Symbol encoding. "m" is the micro sign, as a keyboard gives it.
_SYMBOL = {
    **dict(enumerate(" !∀#∃%&∋()∗+,−./0123456789:;<=>?", 0x20)),
    **dict(enumerate("≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_", 0x40)),
    **dict(enumerate("‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼", 0x60)),
    **dict(enumerate("€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵", 0xA0)),
    **dict(enumerate("ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓", 0xC0)),
    **dict(enumerate("◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪", 0xE0)),
    **dict(enumerate("⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭", 0xF1)),
}
# Those that Word types for "-->" and ":)", its bullets, and the marks of forms.
_WINGDINGS = {
    0x20: " ",
    0x4A: "☺",
    0x4C: "☹",
    0x6C: "●",
    0x6E: "■",
    0x6F: "☐",
    0x71: "☐",
    0x76: "◆",
    0x78: "☒",
    0x9F: "•",
    0xA7: "▪",
    0xA8: "☐",
    0xD8: "‣",
    0xDF: "←",
    0xE0: "→",
    0xE1: "↑",
    0xE2: "↓",
    0xE7: "←",
    0xE8: "→",
    0xF3: "⇔",
    0xFB: "✗",
    0xFC: "✓",
    0xFD: "☒",
    0xFE: "☑",
}
_FONT = re.compile(r"(?:[A-Z]{6}\+)?(symbol|w(?:ing|eb)dings ?[23]?)(?: ?mt|-regular|,\w+)?", re.IGNORECASE)
_PRIVATE = 0xF000  # Windows files a symbol font's characters from here


def is_symbol_font(font: str) -> bool:
    return _FONT.fullmatch(font) is not None


def as_drawn(text: str, font: str) -> str:
    """What `text` looks like in `font`."""
    if not (known := _FONT.fullmatch(font)):
        return text
    table = {"symbol": _SYMBOL, "wingdings": _WINGDINGS}.get(known[1].lower(), {})

    def drawn(character: str) -> str:
        code = ord(character) - _PRIVATE * is_private(character)
        return character if code > 0xFF or character.isspace() else table.get(code, UNKNOWN)

    return "".join(map(drawn, text))


def is_private(character: str) -> bool:
    return _PRIVATE <= ord(character) <= _PRIVATE + 0xFF
