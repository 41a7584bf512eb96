"""Model-labelled deletions and documents: the corpus folder's, and those that come with the package.

`written/` has sentences and documents made up as minimal pairs. The `.jsonl.gz` files have labels for texts
of the corpus folder, as offsets alone.
"""

import gzip
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from importlib.resources import files
from pathlib import Path
from typing import Any

from ..document.layout import Span
from ..evaluation.examples import Split, split_of
from ..models.default.networks import VERDICTS
from .corpora import records

_MARK = re.compile(r"\{([dcbm]) |\}")
_VERDICT_OF = {verdict[0]: verdict for verdict in VERDICTS}


class Labeller(IntEnum):
    """Each set was labelled under its own guidelines, so each has its own base rates."""

    CORPUS = 0
    PACKAGED = 1  # its links hold for a reader who has seen only the opening sentence
    WRITTEN = 2
    GRADED = 3  # no links, but how each sentence reads after a jump and before one
    ENDING = 4  # the last part of a long document, with nothing but its outcome


@dataclass(frozen=True)
class LabelledText:
    text: str
    labeller: Labeller
    split: Split
    cuts: list[tuple[int, int, str]] = field(default_factory=list)  # offsets and verdict
    sentences: list[Span] = field(default_factory=list)
    top: list[int] = field(default_factory=list)
    next: list[int] = field(default_factory=list)
    junk: list[int] = field(default_factory=list)
    needs: list[tuple[int, int]] = field(default_factory=list)
    misleads: list[tuple[int, int]] = field(default_factory=list)
    strays: list[float] = field(default_factory=list)  # by sentence, from seamless at 0 to baffling at 1
    hangs: list[int] = field(default_factory=list)
    outcomes: list[Span] = field(default_factory=list)


def _split(record: dict[str, Any]) -> Split:
    """Labels are dear, so only a tenth is kept from training."""
    return "tune" if split_of({"id": record["doc"]}) == "tune" else "train"


def _document(record: dict[str, Any], text: str, labeller: Labeller) -> LabelledText:
    names = ("sentences", "top", "next", "junk", "needs", "misleads")
    return LabelledText(
        text, labeller, _split(record), record.get("cuts", []), *(record[name] for name in names)
    )


def corpus_cuts(corpus: Path, name: str = "cuts_train") -> Iterator[LabelledText]:
    for record in records(corpus, f"labels/{name}"):
        cuts = [(cut["start"], cut["end"], cut["label"]) for cut in record["cuts"]]
        yield LabelledText(record["text"], Labeller.CORPUS, _split(record), cuts)


def corpus_documents(corpus: Path, name: str = "documents_train") -> Iterator[LabelledText]:
    return (
        _document(record, record["text"], Labeller.CORPUS) for record in records(corpus, f"labels/{name}")
    )


def _with_texts(corpus: Path, name: str) -> Iterator[tuple[dict[str, Any], str]]:
    """The packaged records whose texts the corpus folder has."""
    lines = gzip.decompress(files(__package__).joinpath(f"{name}.jsonl.gz").read_bytes()).splitlines()
    labelled = list(map(json.loads, lines))
    for file in sorted({record["file"] for record in labelled}):
        if (corpus / f"{file}.jsonl.gz").exists():
            texts = {str(record["id"]): record["text"] for record in records(corpus, file)}
            for record in labelled:
                if record["file"] == file and record["doc"] in texts:
                    yield record, texts[record["doc"]][record["start"] : record["end"]]


def packaged_documents(corpus: Path) -> Iterator[LabelledText]:
    """They have labelled deletions too."""
    for record, text in _with_texts(corpus, "labelled"):
        record["cuts"] = [(start, end, _VERDICT_OF[mark]) for start, end, mark in record["cuts"]]
        yield _document(record, text, Labeller.PACKAGED)


def graded_documents(corpus: Path) -> Iterator[LabelledText]:
    """Each sentence has a digit for its `value`, and one for its `fit` straight after the document's opening.

    Values run from junk at 0 to top at 3, and fits from baffling to seamless. A sentence `hangs` if a text
    feels cut off without the next one.
    """
    for record, text in _with_texts(corpus, "graded"):
        top, further, junk = ([at for at, own in enumerate(record["value"]) if own == mark] for mark in "320")
        yield LabelledText(
            text,
            Labeller.GRADED,
            record["split"],
            sentences=record["sentences"],
            top=top,
            next=further,
            junk=junk,
            strays=[1 - int(mark) / 3 for mark in record["fit"]],
            hangs=record["hangs"],
        )


def endings(corpus: Path) -> Iterator[LabelledText]:
    """Each has the sentences, if any, that say what was decided or found."""
    for record, text in _with_texts(corpus, "endings"):
        yield LabelledText(text, Labeller.ENDING, _split(record), outcomes=record["outcomes"])


def _written(prefix: str) -> Iterator[str]:
    for path in sorted(files(__package__).joinpath("written").iterdir(), key=lambda path: path.name):
        if path.name.startswith(prefix):
            yield path.read_text("utf-8")


def written_cuts() -> Iterator[LabelledText]:
    """A sentence to a line. "{m in mice}" marks a deletion with its verdict's initial, and marks nest."""
    for line in (line for content in _written("cuts_") for line in content.splitlines() if line):
        text, done, cuts = "", 0, []
        opened: list[tuple[int, str]] = []
        for mark in _MARK.finditer(line):
            text, done = text + line[done : mark.start()], mark.end()
            if mark[1]:
                opened.append((len(text), _VERDICT_OF[mark[1]]))
            else:
                start, verdict = opened.pop()
                cuts.append((start, len(text), verdict))
        yield LabelledText(text + line[done:], Labeller.WRITTEN, "train", cuts)


def written_documents() -> Iterator[LabelledText]:
    """Lines of "FLAGS | SENTENCE": Top, neXt, Junk, Paragraph, and nK or mK to need or mislead without K."""
    for block in (block for content in _written("documents_") for block in content.strip().split("\n\n")):
        text = ""
        found: dict[str, list[Any]] = {flag: [] for flag in "STXJnm"}
        for number, line in enumerate(block.splitlines()):
            flags, sentence = line.split(" | ", 1)
            text += "" if not text else "\n\n" if "P" in flags else " "
            found["S"].append((len(text), len(text := text + sentence)))
            for flag in flags.split():
                if flag[0] in found:
                    found[flag[0]].append((number, int(flag[1:])) if flag[1:] else number)
        yield LabelledText(text, Labeller.WRITTEN, "train", [], *found.values())
