"""`dropleaf compress` and `dropleaf explain`: one document, in process."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import islice, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..document.layout import Document
from ..errors import DocumentSkipped, DropleafError, UsageError
from ..explain.diff import mark_cuts
from ..options import Options
from ..readers import Ignored, ReadOptions, Rejected, read_paths
from ..readers.notes import notes_of
from . import options as cli
from .terminal import printable, tell

if TYPE_CHECKING:
    from ..document.result import Compressions, Result
    from ..parsing.analysis import Analysis
    from ..parsing.discourse.tree import GivenTree

app = typer.Typer()

_TREE_FILES = (".dis", ".rs3", ".rs4")

FileArgument = Annotated[str, typer.Argument(metavar="FILE", help="A document, or - for standard input.")]
MaxWordsOption = Annotated[
    int | None, typer.Option("--max-words", metavar="N", min=1, help="At most N words.")
]
RatioOption = Annotated[
    float | None, typer.Option("--ratio", metavar="R", help="At most this share of the words, such as 0.3.")
]


@dataclass(frozen=True)
class _Compressed:
    name: str
    document: Document
    analysis: Analysis
    compressions: Compressions


@app.command()
def compress(
    file: FileArgument,
    max_words: MaxWordsOption = None,
    ratio: RatioOption = None,
    max_chars: cli.MaxCharsOption = None,
    max_tokens: cli.MaxTokensOption = None,
    tokenizer: cli.TokenizerOption = None,
    every_length: Annotated[bool, typer.Option("--all", help="Print the best at every length.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with spans and scores.")] = False,
    diff: Annotated[bool, typer.Option("--diff", help="Print the source with its cuts marked.")] = False,
    model: cli.ModelOption = Options.model,
    unit: cli.UnitOption = None,
    keep: cli.KeepOption = None,
    focus: cli.FocusOption = None,
    max_risk: cli.MaxRiskOption = None,
    gaps: cli.GapsOption = None,
    text_field: cli.TextFieldOption = ReadOptions.text_field,
    input_format: cli.InputFormatOption = None,
    encoding: cli.EncodingOption = None,
    max_source_words: cli.MaxSourceWordsOption = ReadOptions.max_source_words,
    max_bytes: cli.MaxBytesOption = ReadOptions.max_bytes,
) -> None:
    """Compress one document, with no database.

    Without a budget, the model chooses the length.
    """
    budget = cli.read_budget(max_words, ratio, max_chars, max_tokens, tokenizer)
    if diff and (every_length or as_json):
        raise UsageError("--diff cannot be combined with --all or --json")
    options = Options(model, unit, tuple(keep or ()), focus, max_risk, gaps)
    reading = ReadOptions(text_field, encoding, max_source_words, max_bytes, input_format)
    try:
        done = _compress(file, options, reading)
    except DocumentSkipped as skipped:
        if str(skipped) != "empty":
            raise DropleafError(f"{_label(file)}: skipped: {skipped}") from None
        tell(f"{_label(file)}: skipped: empty")
        if as_json:
            from ..document.result import Result

            _print("[]" if every_length else _json(Result("", 0, 0.0, ()), 0))
        return

    compressions = done.compressions
    result = budget.pick(compressions)
    if every_length:
        longest = compressions.source_words if budget.is_open else result.words
        shorter = takewhile(lambda each: each.words <= longest, compressions)
        _print_all((each for each in shorter if budget.admits(each.text)), compressions, as_json)
    elif as_json:
        _print(_json(result, compressions.source_words))
    elif diff:
        styled = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        print(mark_cuts(done.document.text, result.spans, styled).rstrip("\r\n"))
    else:
        _print(result.text)


@app.command()
def explain(
    file: FileArgument,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="PAGE.html", dir_okay=False, help="The page to write.")
    ],
    max_words: MaxWordsOption = None,
    ratio: RatioOption = None,
    max_chars: cli.MaxCharsOption = None,
    max_tokens: cli.MaxTokensOption = None,
    tokenizer: cli.TokenizerOption = None,
    model: cli.ModelOption = Options.model,
    unit: cli.UnitOption = None,
    keep: cli.KeepOption = None,
    focus: cli.FocusOption = None,
    max_risk: cli.MaxRiskOption = None,
    gaps: cli.GapsOption = None,
    text_field: cli.TextFieldOption = ReadOptions.text_field,
    input_format: cli.InputFormatOption = None,
    encoding: cli.EncodingOption = None,
    max_source_words: cli.MaxSourceWordsOption = ReadOptions.max_source_words,
    max_bytes: cli.MaxBytesOption = ReadOptions.max_bytes,
) -> None:
    """Write a web page that shows what was cut, and why.

    The page covers every length. It opens at the budget, or else at the model's choice.
    """
    from ..explain.page import render_page

    budget = cli.read_budget(max_words, ratio, max_chars, max_tokens, tokenizer)
    if output.exists() and os.path.exists(file) and output.samefile(file):
        raise UsageError(f"the page would overwrite {file}; choose another name")
    options = Options(model, unit, tuple(keep or ()), focus, max_risk, gaps)
    reading = ReadOptions(text_field, encoding, max_source_words, max_bytes, input_format)
    try:
        done = _compress(file, options, reading)
    except DocumentSkipped as skipped:
        raise DropleafError(f"{_label(file)}: skipped: {skipped}") from None
    opening = budget.pick(done.compressions).words
    page = render_page(done.name, options, done.analysis, done.compressions, opening)
    if str(output) == "-":
        print(page)
    else:
        output.write_text(page, encoding="utf-8")
        tell(f"wrote {output}")


def _compress(file: str, options: Options, reading: ReadOptions) -> _Compressed:
    name, document, tree = _read_one(file, reading)

    from ..pipeline import Pipeline

    pipeline = Pipeline(options)
    analysis = pipeline.analyse(document, tree)
    compressions = pipeline.decode(analysis)
    for note in compressions.notes:
        tell(note)
    return _Compressed(name, document, analysis, compressions)


def _read_one(file: str, reading: ReadOptions) -> tuple[str, Document, GivenTree | None]:
    if file != "-" and os.path.isdir(file):
        raise UsageError(f"{file} is a folder; use `dropleaf run` for many documents")
    if file.lower().endswith(_TREE_FILES):
        from ..parsing.discourse.tree_files import read_tree

        reading.check_bytes(os.path.getsize(file))
        document, tree = read_tree(Path(file))
        reading.admit(document.text)
        return file, document, tree
    item, *more = islice(read_paths([file], reading), 2)
    if more:
        raise UsageError(f"{file} holds several documents; use `dropleaf run` for many")
    if isinstance(item, Ignored):
        raise DropleafError(f"{item.name}: {item.reason}; if it is plain text, pass --input-format txt")
    if isinstance(item, Rejected):
        if isinstance(item.error, DocumentSkipped):
            raise item.error
        raise DropleafError(f"{_label(item.name)}: {item.error}")
    for note in notes_of(item.document):
        tell(note)
    return _label(item.name), item.document, None


def _label(name: str) -> str:
    return "standard input" if name == "-" else name


def _print_all(results: Iterator[Result], compressions: Compressions, as_json: bool) -> None:
    """One result at a time: together they grow with the square of the document."""
    for index, result in enumerate(results):
        if as_json:
            _print(("," if index else "[") + _json(result, compressions.source_words))
        else:
            _print(f"{result.words}\t{result.log_prob:.2f}\t{' '.join(result.text.split())}")
    if as_json:
        _print("]")


def _json(result: Result, source_words: int) -> str:
    fields = {
        "text": result.text,
        "words": result.words,
        "source_words": source_words,
        "log_prob": result.log_prob,
        "components": dict(result.components),
        "spans": result.spans,
        "risk": result.risk,
        "cuts": list(map(asdict, result.cuts)),
        "needs": result.needs,
    }
    return json.dumps(fields, ensure_ascii=False)


def _print(text: str) -> None:
    print(printable(text) if sys.stdout.isatty() else text, end="" if text.endswith("\n") else "\n")
