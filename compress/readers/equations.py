"""Equations, from Word's markup or MathML, on one line: 1/3, 10^4, √50."""

import re
from collections.abc import Callable
from typing import Any

Element = Any  # lxml carries no types

_SIMPLE = re.compile(r"√?(?:\d+(?:\.\d+)?|[^\W\d_]+|.|\([^()]*\))")
_OFFICE = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"


def is_office_math(element: Element) -> bool:
    return bool(element.tag.startswith(_OFFICE))


def office_math(element: Element, text_of: Callable[[Element], str]) -> str:
    """`text_of` reads a child, which may be a run with Word's formatting, or more of the equation."""
    kind = element.tag.removeprefix(_OFFICE)

    def each(name: str) -> list[str]:
        return [text_of(child) for child in element.iterchildren(_OFFICE + name)]

    def part(name: str) -> str:
        return "".join(each(name))

    def setting(name: str, default: str) -> str:
        found = element.find(f"{_OFFICE}{kind}Pr/{_OFFICE}{name}")
        return default if found is None else str(found.get(f"{_OFFICE}val", ""))

    match kind:
        case "f" if setting("type", "") == "noBar":
            return f"{part('num')} over {part('den')}"
        case "f":
            return _fraction(part("num"), part("den"))
        case "sSup" | "sSub" | "sSubSup":
            return _scripted(part("e"), part("sub"), part("sup"))
        case "sPre":
            return f"{_scripted('', part('sub'), part('sup'))} {part('e')}"
        case "limLow":
            return _scripted(part("e"), part("lim"), "")
        case "limUpp":
            return _scripted(part("e"), "", part("lim"))
        case "rad":
            return _root(part("e"), part("deg"))
        case "nary":
            return f"{_scripted(setting('chr', '∫'), part('sub'), part('sup'))} {part('e')}"
        case "d":
            return setting("begChr", "(") + setting("sepChr", "|").join(each("e")) + setting("endChr", ")")
        case "func":
            return f"{part('fName')} {part('e')}"
        case "acc":
            return _grouped(part("e")) + setting("chr", "\u0302")
        case "bar":
            return _grouped(part("e")) + ("\u0305" if setting("pos", "bot") == "top" else "\u0332")
        case "m":
            return "; ".join(each("mr"))
        case "mr" | "eqArr":
            return (", " if kind == "mr" else "; ").join(each("e"))
        case "oMathPara":
            return "; ".join(each("oMath"))
        case "phant" if setting("show", "1") in ("0", "off", "false"):
            return ""
    return _in_a_row([(text_of(child), child.tag.endswith(("}r", "}ins"))) for child in element])


def mathml(element: Element) -> str:
    parts = [mathml(child) for child in element]
    first, second, third = (*parts, "", "", "")[:3]
    match element.tag:
        case "annotation" | "annotation-xml" | "mphantom":
            return ""
        case "mfrac":
            return _fraction(first, second)
        case "msup" | "mover":
            return _scripted(first, "", second)
        case "msub" | "munder" | "msubsup" | "munderover":
            return _scripted(first, second, third)
        case "mroot":
            return _root(first, second)
        case "mfenced":
            return f"{element.get('open', '(')}{', '.join(parts)}{element.get('close', ')')}"
        case "mtable" | "mtr":
            return ("; " if element.tag == "mtable" else ", ").join(parts)
    own = re.sub("[\u2061-\u2064]", "", element.text or "").strip()  # operators that are not drawn
    plain = (child.tag in ("mi", "mn", "mo", "mtext") for child in element)
    row = own + _in_a_row(list(zip(parts, plain, strict=True)))
    return _root(row, "") if element.tag == "msqrt" else row


def _in_a_row(pieces: list[tuple[str, bool]]) -> str:
    """Each piece says whether it is plain. A built one stays apart, so that 2½ is not 21/2."""
    row, was_plain = "", True
    for text, is_plain in pieces:
        if text:
            touches = row[-1:].isalnum() and text[0].isalnum() and not (was_plain and is_plain)
            row += " " * (touches and (not was_plain or row[-1].isdecimal() or "/" in text)) + text
            was_plain = is_plain
    return row


def _grouped(text: str) -> str:
    text = text.strip()
    return text if not text or _SIMPLE.fullmatch(text) else f"({text})"


def _fraction(above: str, below: str) -> str:
    return f"{_grouped(above)}/{_grouped(below)}"


def _scripted(base: str, lowered: str, raised: str) -> str:
    def script(sign: str, text: str) -> str:
        return sign + (text if re.fullmatch(r"[-−+]\d+", text) else _grouped(text)) if text.strip() else ""

    return (_grouped(base) if re.search("[/^√]", base) else base) + script("_", lowered) + script("^", raised)


def _root(radicand: str, degree: str) -> str:
    sign = {"": "√", "2": "√", "3": "∛", "4": "∜"}.get(degree.strip())
    return sign + _grouped(radicand) if sign else f"{_grouped(radicand)}^({_fraction('1', degree)})"
