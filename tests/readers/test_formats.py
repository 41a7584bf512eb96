"""What holds of every format: the same document, and no harm to a batch from a damaged file."""

import gzip
import io
import json
import os
import threading
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings, strategies
from samples import (
    ARTICLE,
    HTML,
    PARAGRAPHS,
    SITE,
    mbox,
    message,
    parquet,
    pdf_article,
    unzipped,
    word_article,
    zipped,
)

from dropleaf.compress.errors import UsageError
from dropleaf.compress.readers import ReadOptions, read_paths
from dropleaf.compress.readers.formats import FORMATS
from dropleaf.compress.readers.plain import read_text


@cache
def files():
    quoted = ARTICLE.replace('"', '""')
    return {
        "txt": ARTICLE.encode(),
        "md": ARTICLE.encode(),
        "html": SITE.replace("CONTENT", HTML).encode(),
        "docx": word_article(),
        "pdf": pdf_article(),
        "eml": bytes(message(ARTICLE)),
        "mbox": mbox(message(ARTICLE)),
        "jsonl": json.dumps({"text": ARTICLE}).encode(),
        "csv": f'id,text\n1,"{quoted}"\n'.encode(),
        "parquet": parquet(text=[ARTICLE]),
        "zip": zipped({"a.txt": ARTICLE}),
    }


TYPES = ["txt", "md", "html", "docx", "pdf", "eml", "mbox", "jsonl", "csv", "parquet", "zip"]


def pipe_in(monkeypatch, data):
    reading, writing = os.pipe()

    def write():
        with open(writing, "wb") as pipe:
            pipe.write(data)

    threading.Thread(target=write, daemon=True).start()
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(io.FileIO(reading))))


def test_every_reader_has_a_sample():
    assert {FORMATS[kind] for kind in TYPES} == set(FORMATS.values())


@pytest.mark.parametrize("kind", [kind for kind in TYPES if kind != "md"])  # Markdown has no bare headings
def test_every_format_gives_the_document_of_the_clean_text(tmp_path, kind):
    (path := tmp_path / f"a.{kind}").write_bytes(files()[kind])
    (record,) = read_paths([str(path)], ReadOptions())
    assert record.document == read_text(ARTICLE)


@pytest.mark.parametrize("kind", TYPES)
def test_input_format_names_the_type_of_a_pipe(read, monkeypatch, kind):
    for stated, data in ((kind, files()[kind]), (f"{kind}.gz", gzip.compress(files()[kind]))):
        pipe_in(monkeypatch, data)
        assert list(read("-", input_format=stated).values()) == [ARTICLE]


@pytest.mark.parametrize("kind", ["csv", "jsonl", "mbox", "parquet", "pdf", "docx"])
def test_a_pipe_that_is_plainly_not_text_asks_for_its_type(read, monkeypatch, kind):
    pipe_in(monkeypatch, files()[kind])
    assert f"pass --input-format {kind}" in read("-")["-"]


@pytest.mark.parametrize(
    "text", ["Sound, text, and film\nare kept.", "text\nmore", "From here on\nNote: go."]
)
def test_prose_is_not_taken_for_records(read, text):
    assert read("notes", text) == {"notes": text}


def test_input_format_covers_named_files_and_in_a_folder_those_with_no_extension(read):
    Path("in").mkdir()
    Path("in/1.").write_bytes(files()["eml"])
    Path("in/2.txt").write_text("Plain.")
    assert read("in", input_format=".EML") == {"in/1.": ARTICLE, "in/2.txt": "Plain."}
    assert read("a.dat", files()["csv"], input_format="csv") == {"a.dat#1": ARTICLE}
    assert read("a.gz", gzip.compress(files()["csv"]), input_format="csv") == {"a.gz#1": ARTICLE}
    with pytest.raises(UsageError, match="takes one of txt"):
        ReadOptions(input_format="doc")


def test_whatever_a_reader_raises_fails_one_file(read, monkeypatch):
    monkeypatch.setattr("dropleaf.compress.readers.markdown.read", lambda *_: {}["key"])
    assert read("a.zip", zipped({"a.md": "One.", "b.txt": "Two."})) == {
        "a.zip/a.md": "failed: cannot be read, and may be damaged (KeyError: 'key')",
        "a.zip/b.txt": "Two.",
    }


DAMAGE = strategies.lists(
    strategies.tuples(
        strategies.integers(0, 999),
        strategies.sampled_from([0, 1, 4, 60, 10**6]),
        strategies.binary(max_size=4),
    ),
    min_size=1,
    max_size=3,
)


def damaged(data, edits):
    for place, length, insertion in edits:
        start = len(data) * place // 1000
        data = data[:start] + insertion + data[start + length :]
    return data


@pytest.mark.parametrize("kind", [*TYPES, "word/document.xml", "word/_rels/document.xml.rels"])
@settings(max_examples=12, suppress_health_check=list(HealthCheck))
@given(edits=DAMAGE)
def test_a_damaged_file_is_accounted_for_and_the_batch_goes_on(read, tmp_path_factory, kind, edits):
    if kind in TYPES:
        data = damaged(files()[kind], edits)
    else:
        parts = unzipped(files()["docx"])
        data, kind = zipped({**parts, kind: damaged(parts[kind], edits)}, method=0), "docx"
    folder = tmp_path_factory.mktemp("batch")
    (folder / f"a.{kind}").write_bytes(data)
    (folder / "b.txt").write_text(PARAGRAPHS[0], encoding="utf-8")
    *outcomes, last = read(str(folder)).values()
    assert last == PARAGRAPHS[0]
    assert outcomes
    assert not any(outcome.rstrip().endswith(("failed:", "cannot be read:")) for outcome in outcomes)
