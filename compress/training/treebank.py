"""Bracketed trees, without empty elements, as tokens and labelled spans."""

import re
from dataclasses import dataclass, field

from nltk import Tree

_ROLES = ("CLR", "PUT", "DTV", "PRD", "LGS", "DIR", "TMP", "LOC", "PRP", "MNR")


@dataclass
class Bracketing:
    tokens: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    spans: dict[tuple[int, int], str] = field(default_factory=dict)  # a unary chain is "S+VP"
    roles: dict[int, str] = field(default_factory=dict)  # function tags, at a phrase's first token


def read_bracketing(source: str) -> Bracketing:
    result = Bracketing()

    def visit(node: Tree, parent: str) -> None:
        if isinstance(node[0], str):
            if node.label() != "-NONE-":
                result.tokens.append(node[0])
                result.tags.append(node.label())
            return
        category, *functions = re.split("[-=]", node.label())
        start = len(result.tokens)
        for child in node:
            visit(child, category)
        span = (start, len(result.tokens))
        if span[0] == span[1] or category in ("", "ROOT", "TOP"):
            return
        below = result.spans.get(span)
        if below is None or below.split("+")[0] != category:
            result.spans[span] = f"{category}+{below}" if below else category
        if category in ("PP", "ADVP", "SBAR") and parent in ("VP", "S"):
            result.roles[start] = next((role for role in _ROLES if role in functions), "none")

    visit(Tree.fromstring(source), "")
    return result
