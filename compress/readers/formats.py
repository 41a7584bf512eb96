"""The types of file that can be read, and the module that reads each."""

import csv
import re
from dataclasses import dataclass
from enum import Enum, auto
from importlib import import_module
from types import ModuleType


class Holds(Enum):
    DOCUMENT = auto()  # `read(data, options)` gives a `Document`
    LINES = auto()  # `read_rows(lines, options)` gives a `Row` for each record
    RECORDS = auto()  # `read_rows(stream, options)`, on a binary stream that can seek
    FILES = auto()  # `members(stream, options)` gives the files


@dataclass(frozen=True)
class Format:
    reader: str
    holds: Holds

    def module(self) -> ModuleType:
        """It is imported on first use, and its library with it."""
        return import_module(f".{self.reader}", __package__)


FORMATS = {
    **dict.fromkeys(("txt", "text"), Format("plain", Holds.DOCUMENT)),
    **dict.fromkeys(("md", "markdown"), Format("markdown", Holds.DOCUMENT)),
    **dict.fromkeys(("html", "htm", "xhtml"), Format("web_page", Holds.DOCUMENT)),
    "docx": Format("word", Holds.DOCUMENT),
    "pdf": Format("pdf", Holds.DOCUMENT),
    "eml": Format("mail", Holds.DOCUMENT),
    **dict.fromkeys(("jsonl", "ndjson"), Format("json_lines", Holds.LINES)),
    **dict.fromkeys(("csv", "tsv"), Format("delimited", Holds.LINES)),
    "parquet": Format("parquet", Holds.RECORDS),
    "mbox": Format("mail", Holds.RECORDS),
    "zip": Format("zipped", Holds.FILES),
}

_SIGNATURES = {
    "pdf": re.compile(rb"%PDF-\d"),
    "parquet": re.compile(rb"PAR1\x15"),
    "docx or zip": re.compile(rb"PK\x03\x04"),
    "txt.gz, or the like": re.compile(rb"\x1f\x8b"),
    "mbox": re.compile(rb"From \S+ .*\d{4}.*\n[\w-]+: "),
}


def binary_look(data: bytes) -> str | None:
    """The format that input of no stated type plainly has, by its first bytes."""
    return next((name for name, signature in _SIGNATURES.items() if signature.match(data[:1000])), None)


def records_look(text: str, text_field: str) -> str | None:
    """The same, for text whose first line names the field that would hold the documents."""
    first, *rest = text[:2000].strip().splitlines() or [""]
    if first.startswith('{"') and f'"{text_field.lower()}":' in first.lower():
        return "jsonl"
    for delimiter in ",;\t" if rest else "":
        # In a sentence, a space follows each comma, and stays part of the cell.
        names = next(csv.reader([first.lower()], delimiter=delimiter))
        if len(names) > 1 and text_field.lower() in names:
            return "csv"
    return None
