"""One self-contained web page that shows every compression of a document."""

import json
from base64 import b64encode
from collections.abc import Iterator, Sequence
from hashlib import sha256
from html import escape
from importlib.resources import files
from itertools import pairwise
from string import Template

from ..document.layout import Document
from ..document.result import GAPS, Compressions
from ..parsing.analysis import OutlineNode
from ..readers.items import storable

# The terms of one score take a pass over the whole document, so a long one shows them for two lengths.
_MAX_ITEMISED_LENGTHS = 2_000


def render_page(
    name: str,
    model: str,
    document: Document,
    outline: Sequence[OutlineNode],
    compressions: Compressions,
    opening_words: int,
) -> str:
    """The script draws everything from `data`, and only ever as text. It counts in pieces, the stretches
    of the source that no compression divides, so offsets never meet JavaScript's UTF-16."""
    edges = _piece_edges(document, outline, compressions)
    piece = {offset: index for index, offset in enumerate(edges)}
    lengths = compressions.lengths.tolist()
    chosen = compressions.summary().words
    itemised = lengths if len(lengths) <= _MAX_ITEMISED_LENGTHS else [chosen, opening_words]
    data = {
        "pieces": [document.text[start:end] for start, end in pairwise(edges)],
        "blocks": [(piece[block.start], piece[block.end], block.kind) for block in document.blocks],
        "tree": [
            (depth, node.relation, node.nucleus, node.is_edu, piece[node.span[0]], piece[node.span[1]])
            for depth, node in _flattened(outline)
        ],
        "variants": [
            (variant.text, [piece[offset] for span in variant.spans for offset in span])
            for variant in compressions.variants
        ],
        "runs": {
            column: compressions.runs[column].tolist() for column in ("variant", "gap", "shortest", "longest")
        },
        "gaps": GAPS,
        "lengths": lengths,
        "logProbs": compressions.log_probs.round(2).tolist(),
        "components": _components(compressions, itemised),
        "sourceWords": compressions.source_words,
        "chosen": lengths.index(chosen),
        "opening": lengths.index(opening_words),
        "notes": compressions.notes,
    }
    style, script = _asset("page.css"), _asset("page.js")
    return Template(_asset("page.html")).substitute(
        name=escape(storable(name)),
        model=escape(storable(model)),
        data=json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"),
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
    )


def _components(compressions: Compressions, lengths: Sequence[int]) -> dict[int, dict[str, float]]:
    """The terms of each length's score, less those that never count, such as a focus that was not given."""
    found = {words: compressions.components_at(words) for words in lengths}
    used = {term for terms in found.values() for term, value in terms.items() if value}
    return {
        words: {term: round(value, 2) for term, value in terms.items() if term in used}
        for words, terms in found.items()
    }


def _piece_edges(document: Document, outline: Sequence[OutlineNode], compressions: Compressions) -> list[int]:
    edges = {0, len(document.text)}
    edges.update(offset for block in document.blocks for offset in (block.start, block.end))
    edges.update(offset for node in outline for offset in node.span)
    edges.update(offset for variant in compressions.variants for span in variant.spans for offset in span)
    # Whitespace at either end of a piece stands alone, so that no stroke runs up to a kept word.
    for start, end in list(pairwise(sorted(edges))):
        source = document.text[start:end]
        edges.update((end - len(source.lstrip()), start + len(source.rstrip())))
    return sorted(edges)


def _flattened(outline: Sequence[OutlineNode]) -> Iterator[tuple[int, OutlineNode]]:
    """Each node with its depth, as RST is drawn: a nucleus stands beside all of its satellites, and the
    members of a list beside each other. Binary nesting alone can be as deep as the document is long."""
    depth_below: list[int] = []
    for index, node in enumerate(outline):
        depth = depth_below[node.parent] if node.parent >= 0 else 0
        same_list = (
            not node.is_edu and outline[index + 1].nucleus and outline[index + 1].relation == node.relation
        )
        merges = not node.is_edu and (
            node.parent < 0 or (node.nucleus and (node.relation == "span" or same_list))
        )
        depth_below.append(depth + (not merges))
        if not merges:
            yield depth, node


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return b64encode(sha256(source.encode()).digest()).decode()
