"""The command-line options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from ..document.budget import Budget
from ..document.tokenizer_file import TokenCounter
from ..errors import UsageError
from ..options import Unit

ModelOption = Annotated[
    str, typer.Option("--model", metavar="NAME", help="default, fast, classic, or a trained folder.")
]
UnitOption = Annotated[
    Unit | None,
    typer.Option("--unit", help="What the parser reads at a time. By default the model decides."),
]
KeepOption = Annotated[
    list[str] | None,
    typer.Option("--keep", metavar="TERM", help="A term that every compression must hold. Repeatable."),
]
FocusOption = Annotated[
    str | None, typer.Option("--focus", metavar="TEXT", help="Favour the parts that bear on this text.")
]
MaxRiskOption = Annotated[
    float | None,
    typer.Option("--max-risk", metavar="P", help="Make no riskier cut, from 0 (whole sentences only) to 1."),
]
GapsOption = Annotated[
    str | None, typer.Option("--gaps", metavar="MARK", help="Write this where sentences were left out.")
]

MaxCharsOption = Annotated[
    int | None, typer.Option("--max-chars", metavar="N", min=1, help="At most N characters.")
]
MaxTokensOption = Annotated[
    int | None, typer.Option("--max-tokens", metavar="N", min=1, help="At most N tokens of --tokenizer.")
]
TokenizerOption = Annotated[
    Path | None, typer.Option("--tokenizer", metavar="FILE", help="The tokenizer.json that counts tokens.")
]

TextFieldOption = Annotated[
    str,
    typer.Option(
        "--text-field", metavar="NAME", help="The JSON Lines field or CSV column that holds the text."
    ),
]
InputFormatOption = Annotated[
    str | None,
    typer.Option(
        "--input-format",
        metavar="TYPE",
        help="The type of standard input, and of files whose names do not give it: csv, pdf, jsonl.gz ...",
    ),
]
EncodingOption = Annotated[
    str | None,
    typer.Option(
        "--encoding", metavar="NAME", help="The encoding of text that is not UTF-8, UTF-16 or Windows-1252."
    ),
]
MaxSourceWordsOption = Annotated[
    int,
    typer.Option("--max-source-words", metavar="N", min=1, help="Refuse a longer document."),
]
MaxBytesOption = Annotated[
    int,
    typer.Option("--max-bytes", metavar="N", min=1, help="Refuse a larger document, packed or unpacked."),
]


def read_budget(
    max_words: int | None,
    ratio: float | None,
    max_chars: int | None,
    max_tokens: int | None,
    tokenizer: Path | None,
) -> Budget:
    if (max_tokens is None) != (tokenizer is None):
        raise UsageError("--max-tokens and --tokenizer go together")
    return Budget(max_words, ratio, max_chars, max_tokens, TokenCounter(tokenizer) if tokenizer else None)
