"""Markdown. The document's text is the source, so that a compression is Markdown too."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.front_matter import front_matter_plugin

from ..document.layout import Block, BlockKind, Document, Span
from .decoding import decode
from .items import ReadOptions
from .plain import with_indent

_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(front_matter_plugin)
_PARSER.core.ruler.disable("inline")  # `_atoms` parses inline marks itself, to learn where they are
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_MARKER = re.compile(r"(?:>\s*|(?:[-*+]|\d{1,9}[.)])\s+(?:\[[ xX]\]\s+)?|[•◦▪●]\s*)*(?:#{1,6}\s+)?")
_TAG = re.compile(r"<(/?)(\w+)")
_VERBATIM = {"fence", "code_block", "html_block", "table_open", "hr", "front_matter"}
_UNICODE_BULLET = re.compile(r"(?<=[\r\n])[ \t]*(?=[•◦▪●])")


def read(data: bytes, options: ReadOptions) -> Document:
    return read_markdown(options.admit(decode(data, options)))


def read_markdown(text: str) -> Document:
    offsets = [0, *accumulate(map(len, _LINE.findall(text)))]
    environment: dict[str, object] = {}  # the parser gathers link definitions here
    blocks: list[Block] = []
    steps = [0] * (len(offsets) + 1)  # how the depth changes at each line
    done = 0
    # A no-break space after "#" or "-" is a slip of the keyboard, so the parser sees a plain one.
    for token in _PARSER.parse(text.replace("\xa0", " "), environment):
        if token.map and token.type == "list_item_open":
            steps[token.map[0] + 1] += 1
            steps[token.map[1]] -= 1
        if token.map and (token.type in _VERBATIM or token.type in ("paragraph_open", "heading_open")):
            start, end = (offsets[min(line, len(offsets) - 1)] for line in token.map)
            blocks += _verbatim(text, done, start)  # link definitions and empty items give no token
            if token.type in _VERBATIM:
                blocks += _verbatim(text, start, end)
            else:
                blocks += _prose(text, start, end, heading=token.type == "heading_open")
            done = end
    blocks += _verbatim(text, done, len(text))
    depths = list(accumulate(steps))
    blocks = [with_indent(text, block, depths[bisect_right(offsets, block.start) - 1]) for block in blocks]
    return Document(text, tuple(blocks), tuple(atom for b in blocks for atom in _atoms(text, b, environment)))


def _verbatim(text: str, start: int, end: int) -> Iterator[Block]:
    source = text[start:end]
    if source.strip():
        blank = source[: len(source) - len(source.lstrip())]
        first = start + len(blank.rstrip(" \t"))  # with its indentation, which is part of code
        yield Block(BlockKind.VERBATIM, first, first, start + len(source.rstrip()))


def _prose(text: str, start: int, end: int, heading: bool) -> Iterator[Block]:
    # Markdown knows no "•", but people type it.
    edges = [start, *(match.start() for match in _UNICODE_BULLET.finditer(text, start + 1, end)), end]
    for left, right in zip(edges, edges[1:], strict=False):
        source = text[left:right].strip()
        first = text.index(source, left)
        marker = match[0] if (match := _MARKER.match(source)) else ""
        body = source[len(marker) :].lstrip()
        # Cutting words from a quotation with ">" on every line would strand the marks mid-sentence.
        if not body or (">" in marker and any(line.lstrip().startswith(">") for line in body.splitlines())):
            yield from _verbatim(text, left, right)
            continue
        kind = BlockKind.ITEM if marker.strip("> \t") else BlockKind.PARAGRAPH
        last = first + len(source)
        yield Block(BlockKind.HEADING if heading else kind, first, last - len(body), last)


def _atoms(text: str, block: Block, environment: dict[str, object]) -> Iterator[Span]:
    """The outermost code spans, links, images, tags and emphasised phrases."""
    source = text[block.body : block.end]
    if block.kind is BlockKind.VERBATIM:
        return
    if block.kind is BlockKind.HEADING and len(source.splitlines()) > 1:
        yield block.body, block.end  # with its underline
        return
    state = StateInline(source, _PARSER, environment, [])
    rules = _PARSER.inline.ruler.getRules("")
    while state.pos < state.posMax:
        start, known = state.pos, len(state.tokens)
        if not any(rule(state, False) for rule in rules):
            state.pending += source[start]
            state.pos += 1
        for token in state.tokens[known:]:
            token.map = [block.body + start, block.body + state.pos]
    for pair_marks in _PARSER.inline.ruler2.getRules("")[:-1]:  # the last would merge tokens
        pair_marks(state)

    yield from _outermost(state.tokens)


def _outermost(tokens: list[Token]) -> Iterator[Span]:
    opened: dict[str, list[int]] = {}  # where each kind of mark or HTML tag was opened
    spans = []
    for token in tokens:
        if token.map is None or not (token.nesting or token.type in ("code_inline", "image", "html_inline")):
            continue
        start, end = token.map
        tag = _TAG.match(token.content) if token.type == "html_inline" else None
        kind, nesting = (f"<{tag[2].lower()}", -1 if tag[1] else 1) if tag else (token.tag, token.nesting)
        if nesting > 0:
            opened.setdefault(kind, []).append(start)
        elif nesting < 0 and opened.get(kind):
            start = opened[kind].pop()
        spans.append((start, end))
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    yield from merged
