"""Texts with references: documents with summaries, or sentences with compressions."""

import gzip
import io
import json
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ..errors import DropleafError
from ..readers.decoding import decode
from ..readers.items import ReadOptions

Split = Literal["train", "tune", "held-out"]


@dataclass(frozen=True)
class Example:
    name: str
    text: str
    references: list[str]
    is_pair: bool = False


def split_of(record: dict[str, Any]) -> Split:
    """70% train, 10% tune and 20% held out, by a hash of the document's id."""
    bucket = zlib.crc32(str(record.get("doc", record["id"])).encode()) % 10
    return "train" if bucket < 7 else "tune" if bucket == 7 else "held-out"


def _example(record: dict[str, Any], with_references: bool) -> Example:
    if not with_references:
        if not isinstance(record.get("text"), str) or not record["text"].strip():
            raise ValueError("it needs a text with words in it")
        return Example(str(record["id"]), record["text"], [])
    field = next((name for name in ("summaries", "summary", "compression") if record.get(name)), None)
    if field is None or "text" not in record:
        raise ValueError(f"it needs text, and summaries or a compression, but has {', '.join(record)}")
    references = record[field] if isinstance(record[field], list) else [record[field]]
    if not all(isinstance(text, str) and text.strip() for text in (record["text"], *references)):
        raise ValueError("the text and each reference must be a string with words in it")
    return Example(str(record["id"]), record["text"], references, field == "compression")


def read_examples(path: Path, split: Split | None = None, with_references: bool = True) -> list[Example]:
    try:
        data = gzip.decompress(path.read_bytes()) if path.suffix.lower() == ".gz" else path.read_bytes()
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise DropleafError(f"{path} is not a whole gzip file") from error
    examples = []
    for number, line in enumerate(io.StringIO(decode(data, ReadOptions()), newline=None), 1):
        if not line.strip():
            continue
        try:
            fields = json.loads(line, strict=False)
            if not isinstance(fields, dict):
                raise ValueError("it is not a JSON object")
            record = {"id": number} | {name.strip().lower(): value for name, value in fields.items()}
            if split in (None, split_of(record)):
                examples.append(_example(record, with_references))
        except json.JSONDecodeError as error:
            raise DropleafError(
                f"{path}, line {number}: it must be one JSON object ({error.msg}, column {error.colno})"
            ) from error
        except ValueError as error:
            raise DropleafError(f"{path}, line {number}: {error}") from error
    if len({example.is_pair for example in examples}) != 1:
        raise DropleafError(
            f"{path} " + ("mixes summaries with compressions" if examples else "has nothing to score")
        )
    return examples
