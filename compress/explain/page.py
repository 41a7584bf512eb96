"""One self-contained web page on which to check, mend and copy any compression of a document."""

import json
from base64 import b64encode
from hashlib import sha256
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

from ..document.grounds import Ground
from ..document.result import GAPS, Compressions
from ..errors import UsageError
from ..options import Options
from ..parsing.analysis import Analysis
from ..readers.items import storable
from .scores import score_terms
from .tree import tree_rows
from .words import Words

# They share one scope, in this order.
_SCRIPTS = ("base", "repair", "draft", "why", "source", "result", "tree", "score", "length", "main")


def render_page(
    name: str, options: Options, analysis: Analysis, compressions: Compressions, opening_words: int
) -> str:
    """The script draws everything from the data, and only ever as text."""
    data = _data(options, analysis, compressions, opening_words)
    data["fingerprint"] = _hash(ascii(data["tokens"]))
    style = _asset("page.css")
    script = "\n".join(_asset(f"script/{part}.js") for part in _SCRIPTS)
    return Template(_asset("page.html")).substitute(
        name=escape(storable(name)),
        model=escape(storable(options.model)),
        data=json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"),
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
    )


def _data(options: Options, analysis: Analysis, compressions: Compressions, opening: int) -> dict[str, Any]:
    if compressions.grounds is None:
        raise UsageError("only compressions that come straight from a model can be explained")
    grounds, words = compressions.grounds(compressions), Words(analysis)
    lengths = compressions.lengths.tolist()
    chosen, opening = lengths.index(compressions.summary().words), lengths.index(opening)
    wording: dict[str, int] = {}

    def said(text: str) -> int:
        return wording.setdefault(text, len(wording))

    def row(ground: Ground) -> tuple[int, int, int, int, float | None]:
        return ground.start, ground.end, said(ground.kind), said(ground.reason), ground.risk

    return {
        **words.data(grounds),
        **score_terms(compressions, (chosen, opening)),
        "tree": [
            (depth, said(name), int(nucleus), *words.within(span))
            for depth, name, nucleus, span in tree_rows(analysis.document, analysis.outline())
        ],
        "variants": [
            (words.parts(variant), list(map(words.within, variant.spans)), list(map(row, cuts)))
            for variant, cuts in zip(compressions.variants, grounds.cuts, strict=True)
        ],
        "runs": {
            column: compressions.runs[column].tolist() for column in ("variant", "gap", "shortest", "longest")
        },
        "gaps": GAPS,
        "gapMark": options.gaps and options.gaps.strip(),
        "dropped": list(map(row, grounds.dropped)),
        "kept": list(map(said, grounds.kept)),
        "phrases": list(map(row, grounds.phrases)),
        "links": grounds.links,
        "wording": list(wording),
        "lengths": lengths,
        "characters": compressions.chars.tolist(),
        "logProbs": compressions.log_probs.round(2).tolist(),
        "hasRisk": compressions.risks is not None,
        "sourceWords": compressions.source_words,
        "chosen": chosen,
        "whyChosen": grounds.chosen,
        "opening": opening,
        "keep": compressions.keep,
        "focus": options.focus,
        "notes": compressions.notes,
    }


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return b64encode(sha256(source.encode()).digest()).decode()
