"""A spaCy component: `nlp.add_pipe("dropleaf")` sets `doc._.compressed` and `token._.kept`."""

from __future__ import annotations

import logging
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

try:
    from spacy.language import Language
    from spacy.tokens import Doc, Token
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("spaCy is missing: pip install 'dropleaf[spacy]'") from error

from ..api import Compressor
from ..document.tokenizer_file import TokenCounter
from ..errors import BudgetError, DocumentSkipped, UsageError

if TYPE_CHECKING:
    from ..document.result import Result

_KEY = "dropleaf"  # in `Doc.user_data`, as plain values, so that a `Doc` can still be serialised
_DEFAULTS: dict[str, Any] = {
    **dict.fromkeys(("max_words", "ratio", "max_chars", "max_tokens", "tokenizer")),
    "keep": [],
    "focus": None,
    "max_risk": None,
    "gaps": None,
    "model": "default",
}


def _compressed(doc: Doc) -> Result | None:
    from ..document.result import Cut, Result

    if (stored := doc.user_data.get(_KEY)) is None:
        return None
    rebuilt = {
        "spans": tuple(map(tuple, stored["spans"])),
        "cuts": tuple(Cut(**cut) for cut in stored["cuts"]),
        "needs": tuple(tuple(map(tuple, need)) for need in stored["needs"]),
    }
    return Result(**stored | rebuilt)


def _kept(token: Token) -> bool:
    spans = token.doc.user_data.get(_KEY, {}).get("spans", ())
    return any(start < token.idx + len(token) and token.idx < end for start, end in spans)


Doc.set_extension("compressed", getter=_compressed, force=True)
Token.set_extension("kept", getter=_kept, force=True)


@dataclass(frozen=True)
class DropleafComponent:
    compressor: Compressor
    keywords: dict[str, Any]

    def __call__(self, doc: Doc) -> Doc:
        try:
            doc.user_data[_KEY] = asdict(self.compressor.compress(doc.text, **self.keywords))
        except (BudgetError, DocumentSkipped) as error:  # one such text should not end a stream of them
            logging.getLogger("dropleaf").warning("a document was not compressed: %s", error)
            doc.user_data.pop(_KEY, None)
        return doc


@Language.factory("dropleaf", default_config=_DEFAULTS, assigns=["doc._.compressed", "token._.kept"])
def make_component(
    nlp: Language,
    name: str,
    max_words: int | None,
    ratio: float | None,
    max_chars: int | None,
    max_tokens: int | None,
    tokenizer: str | None,
    keep: list[str],
    focus: str | None,
    max_risk: float | None,
    gaps: str | None,
    model: str,
) -> DropleafComponent:
    if (max_tokens is None) != (tokenizer is None):
        raise UsageError("max_tokens and tokenizer, the path of a tokenizer.json, go together")
    keywords: dict[str, Any] = {
        "max_words": max_words,
        "ratio": ratio,
        "max_chars": max_chars,
        "max_tokens": max_tokens,
        "count_tokens": TokenCounter(Path(tokenizer)) if tokenizer else None,
        "keep": keep,
        "focus": focus,
        "max_risk": max_risk,
        "gaps": gaps,
    }
    component = DropleafComponent(Compressor(model), keywords)
    component.compressor.compress("", **keywords)  # wrong settings are refused here, not at the first text
    return component
