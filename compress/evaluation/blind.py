"""Blind comparison: shuffled packets for readers, a key to them, and the scores of their ratings."""

import csv
import io
import json
import random
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import numpy as np

from ..document.budget import Budget
from ..errors import DocumentSkipped, DropleafError, UsageError
from ..numeric.arrays import Floats
from ..readers.decoding import decode
from ..readers.items import ReadOptions
from .comparison import BASELINE, markdown_table
from .examples import Example
from .significance import paired_interval
from .systems import System

BUDGETS = (Budget(max_words=60), Budget(ratio=0.25))
_PACKET_SIZE = 16
_SCALES = ("grammar", "coherence", "quality")
_COLUMNS = ("document", "letter", *_SCALES, "misleads")
_ANSWERS = {**dict.fromkeys(("yes", "y", "1", "true"), 1), **dict.fromkeys(("no", "n", "0", "false"), 0)}
_INSTRUCTIONS = """\
Read each document, and then its shortenings, which are lettered at random. Rate each shortening in
{sheet}, from 1 (bad) to 5 (as a professional editor would leave it):

  grammar    its sentences are well formed
  coherence  it reads as one text, with nothing dangling or stray
  quality    it tells a busy reader the document's main points

Under "misleads", write yes if it would mislead a reader about a fact, and otherwise no.
"""


def write_packets(
    examples: Iterable[Example], systems: Mapping[str, System], budget: Budget, folder: Path, seed: int
) -> list[str]:
    """Without a budget, documents take turns at BUDGETS. Returns why any were skipped."""
    if folder.exists() and any(folder.iterdir()):
        raise UsageError(f"{folder} is not empty: name a new folder for the packets")
    shuffler, key, skipped = random.Random(seed), [], []
    pages: list[str] = []
    for example in examples:
        own = BUDGETS[len(pages) % len(BUDGETS)] if budget == Budget() else budget
        words = own.words(len(example.text.split())) or 0
        try:
            outputs = {name: system(example, words).strip() for name, system in systems.items()}
        except DocumentSkipped as reason:
            skipped.append(f"{example.name}: {reason}")
            continue
        # Systems that agree share a letter, so that chance cannot part them.
        texts = sorted(set(outputs.values()))
        shuffler.shuffle(texts)
        letters = dict(zip(texts, ascii_uppercase, strict=False))
        shown = "".join(f"\n--- Shortening {letter} ---\n{text}\n" for text, letter in letters.items())
        pages.append(f"\n===== Document {len(pages) + 1} =====\n{example.text.strip()}\n{shown}")
        entries = {
            name: {"letter": letters[text], "words": len(text.split())} for name, text in outputs.items()
        }
        key.append({"document": len(pages), "id": example.name, "budget": words, "systems": entries})
    if not pages:
        raise DropleafError("no document could be shortened: " + "; ".join(skipped[:3]))
    (folder / "packets").mkdir(parents=True)
    for number, start in enumerate(range(0, len(pages), _PACKET_SIZE), 1):
        sheet, own_pages = folder / "packets" / f"ratings-{number}.csv", pages[start : start + _PACKET_SIZE]
        packet = _INSTRUCTIONS.format(sheet=sheet.name) + "".join(own_pages)
        sheet.with_name(f"packet-{number}.txt").write_text(packet, "utf-8", "replace")
        rows = sorted(_wanted(key[start : start + _PACKET_SIZE]))
        sheet.write_text(
            "\n".join([",".join(_COLUMNS), *(f"{at},{letter},,,," for at, letter in rows), ""]), "utf-8"
        )
    (folder / "key.json").write_text(json.dumps(key, indent=1), "utf-8")
    return skipped


def _wanted(key: list[dict[str, Any]]) -> set[tuple[int, str]]:
    return {(entry["document"], own["letter"]) for entry in key for own in entry["systems"].values()}


def _read_sheet(path: Path) -> Iterator[tuple[tuple[int, str], list[float]]]:
    """Rows that are still blank are passed over."""
    content = decode(path.read_bytes(), ReadOptions())
    delimiter = max(",;\t", key=content.partition("\n")[0].count)  # spreadsheets differ by country
    reader = csv.reader(io.StringIO(content, newline=None), delimiter=delimiter)
    header = [name.strip().lower() for name in next(reader, [])]
    if missing := [name for name in _COLUMNS if name not in header]:
        raise DropleafError(f"{path} has no column {missing[0]!r}")
    for row in reader:
        cells = dict(zip(header, map(str.strip, row), strict=False))
        document, letter, *marks, misleads = (cells.get(name, "") for name in _COLUMNS)
        if not any((*marks, misleads)):
            continue
        if not (document.isdecimal() and set(marks) <= set("12345") and misleads.lower() in _ANSWERS):
            raise DropleafError(
                f"{path}, line {reader.line_num}: give a document's number, "
                "three ratings from 1 to 5, and yes or no"
            )
        yield (int(document), letter.upper()), [*map(float, marks), _ANSWERS[misleads.lower()]]


def read_ratings(key_file: Path, folder: Path) -> tuple[dict[str, Floats], int]:
    """By system, rows of the three ratings, misleads and the share of the budget used, for each document
    that was rated in full; and how many were not. Several readers' ratings of one text are averaged."""
    try:
        key = json.loads(key_file.read_bytes())
        wanted = _wanted(key)
    except (ValueError, LookupError, TypeError) as error:
        raise UsageError(f"with --ratings, give the key.json that --packets wrote, not {key_file}") from error
    ratings: dict[tuple[int, str], list[list[float]]] = {}
    for path in sorted(path for path in folder.rglob("*") if path.suffix.lower() == ".csv"):
        for (document, letter), marks in _read_sheet(path):
            if (document, letter) not in wanted:
                raise DropleafError(f"{path}: the key has no shortening {letter!r} of document {document}")
            ratings.setdefault((document, letter), []).append(marks)
    rated = [entry for entry in key if _wanted([entry]) <= ratings.keys()]
    if not rated:
        raise DropleafError(f"no CSV file in {folder} rates all the shortenings of any document")

    def row(entry: dict[str, Any], name: str) -> list[float]:
        own = entry["systems"][name]
        return [*np.mean(ratings[entry["document"], own["letter"]], 0), own["words"] / entry["budget"]]

    return {name: np.array([row(entry, name) for entry in rated]) for name in key[0]["systems"]}, len(
        key
    ) - len(rated)


def ratings_table(scores: Mapping[str, Floats], seed: int) -> str:
    rows = [
        [
            "System",
            *map(str.title, _SCALES),
            "Misleads",
            "Budget used",
            f"Against {BASELINE}",
            "Won, tied, lost",
        ]
    ]
    for name, own in scores.items():
        means, totals, baseline = own.mean(0), own[:, 1:3].sum(1), scores[BASELINE][:, 1:3].sum(1)
        gap = "{:+.2f} ({:+.2f} to {:+.2f})".format(*paired_interval(totals, baseline, seed))
        record = ", ".join(str((np.sign(totals - baseline) == sign).sum()) for sign in (1, 0, -1))
        shares = (f"{share:.0%}" for share in means[3:])
        rows.append(
            [
                name,
                *(f"{mean:.2f}" for mean in means[:3]),
                *shares,
                *(("", "") if name == BASELINE else (gap, record)),
            ]
        )
    return markdown_table(rows)
