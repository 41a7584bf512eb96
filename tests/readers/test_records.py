"""JSON Lines, CSV and TSV."""

import gzip
import json
import tracemalloc

import pytest

from dropleaf.compress.readers import ReadOptions, read_paths


def test_a_record_is_named_by_its_id_or_row_number(read):
    lines = '{"id": "x", "text": "One."}\r\n\r\n{"Text": "Two\u2028lines."}\n{"ID": 0, "text": "Three."}'
    assert read("a.JSONL.gz", gzip.compress(lines.encode("utf-8-sig"))) == {
        "a.JSONL.gz#x": "One.",
        "a.JSONL.gz#2": "Two\u2028lines.",
        "a.JSONL.gz#0": "Three.",
    }
    assert read("a.jsonl", '{"body": "One."}', text_field="body") == {"a.jsonl#1": "One."}
    assert read("a.jsonl", "\n") == {"a.jsonl": "skipped: empty"}
    assert "one JSON value over many lines" in read("a.jsonl", '[\n  {"text": "One."}\n]')["a.jsonl"]


def test_a_bad_record_fails_alone(read):
    lines = [
        '{"text": "cut',
        "[1]",
        '{"id": "c", "body": "x"}',
        '{"id": "d", "text": 4}',
        '{"id": "e", "text": null}',
        '{"id": "f", "text": "one word too many"}',
        json.dumps({"text": "x" * 9000}),
        '{"text": ' + "9" * 5000 + "}",
        '{"id": 1, "text": "Good."}',
        '{"id": 1, "text": "Again."}',
    ]
    assert read("a.jsonl", "\n".join(lines), max_source_words=3, max_bytes=8000) == {
        "a.jsonl#1 (line 1)": "failed: line 1: not valid JSON: Unterminated string starting at column 10",
        "a.jsonl#2": "failed: line 2: not a JSON object; JSON Lines has one {...} on each line",
        "a.jsonl#c": "failed: line 3: no field named 'text'; the fields are 'id', 'body' "
        "(choose one with --text-field)",
        "a.jsonl#d": "failed: line 4: the field 'text' is not a string",
        "a.jsonl#e": "skipped: empty",
        "a.jsonl#f": "failed: line 6: longer than the limit of 3 words (--max-source-words)",
        "a.jsonl#7": "failed: line 7: larger than the limit of 8,000 bytes (--max-bytes)",
        "a.jsonl#8": "failed: line 8: the JSON is nested too deeply, or holds too long a number",
        "a.jsonl#1": "Good.",
        "a.jsonl#1 (line 10)": "failed: line 10: the id '1' is already used on line 9",
    }


def test_bad_bytes_fail_only_their_record(read):
    found = read("a.jsonl", b'{"text": "caf\xe9"}\n{"text": "Good."}', encoding="utf-8")
    assert found == {
        "a.jsonl#1": "failed: line 1: not text in utf-8; name the file's encoding with --encoding",
        "a.jsonl#2": "Good.",
    }


def test_a_file_cut_short_keeps_the_records_before_the_cut(read):
    lines = "".join(f'{{"text": "Number {n}."}}{" " * 9000}\n' for n in range(1, 200))
    found = read("a.jsonl.gz", gzip.compress(lines.encode())[:-20])
    assert found["a.jsonl.gz#1"] == "Number 1."
    assert found["a.jsonl.gz"].startswith("failed: cannot be read: Compressed file ended")


def test_records_stream(tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_text((json.dumps({"text": "word " * 4000}) + "\n") * 1000)
    tracemalloc.start()
    try:
        assert sum(1 for _ in read_paths([str(path)], ReadOptions())) == 1000
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 2
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "table",
    [
        'id,text\nx,"One, ""two""."\ny,"Three;\nfour."\n',
        '\ufeffID;Text\r\nx;"One, ""two""."\r\ny;"Three;\nfour."\r\n',
        'sep=;\nText; Id \n"One, ""two"".";x\n"Three;\nfour."; y',
        'Notes, March,\nSaved,2031-03-09\n,,\nid,text,\n\nx,"One, ""two"".",\n,,\ny,"Three;\nfour.",\n',
        'id\ttext\rx\tOne, "two".\rid\ttext\ry\t"Three;\nfour."\r',
        'id, text\nx, "One, ""two""."\ny, "Three;\nfour."\n',
    ],
)
def test_tables_as_spreadsheets_save_them(read, table):
    assert read("a.csv", table) == {"a.csv#x": 'One, "two".', "a.csv#y": "Three;\nfour."}


def test_one_column_needs_no_quotes(read):
    assert read("a.csv", "Notes\ntext\nOne, two; three.\n") == {"a.csv#1": "One, two; three."}


def test_tsv_without_quoting(read):
    assert read("a.tsv", 'id\ttext\nx\t"No," she said.\n') == {"a.tsv#x": '"No," she said.'}


def test_a_very_long_cell(read):
    assert read("a.csv", "id,text\nx," + "word " * 90_000) == {"a.csv#x": "word " * 90_000}


@pytest.mark.parametrize("table", ["id;body;type\n1;One.;text\n", "Notes\n\nid,body,type\n1,One.,text\n"])
def test_a_missing_column_lists_the_others(read, table):
    assert read("a.csv", table) == {
        "a.csv": "failed: no column named 'text'; the columns are 'id', 'body', 'type' "
        "(choose one with --text-field)"
    }


def test_a_bad_row_fails_alone(read):
    hint = "is a cell missing its quotes?"
    assert read("a.csv", 'id,text\na,"Open\nb,Fine.\nc,"Fine\ntoo."\nd,One, two\ne\nb,Again.\nf,Last.') == {
        "a.csv#1": "failed: line 2: a quoted cell is not closed, or holds a quote that is not doubled",
        "a.csv#b": "Fine.",
        "a.csv#c": "Fine\ntoo.",
        "a.csv#4": f"failed: line 6: the header has 2 columns but this row has 3; {hint}",
        "a.csv#5": f"failed: line 7: the header has 2 columns but this row has 1; {hint}",
        "a.csv#b (line 8)": "failed: line 8: the id 'b' is already used on line 3",
        "a.csv#f": "Last.",
    }
