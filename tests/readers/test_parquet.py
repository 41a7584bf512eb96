"""Parquet."""

import sys

from samples import parquet


def test_rows_are_named_and_fail_alone(read):
    data = parquet(
        ID=[7.0, None, 7.0, 9.0, 10.0], Body=["One.", "Two.", "Again.", None, "a b c"], size=range(5)
    )
    assert read("a.parquet", data, text_field="body", max_source_words=2) == {
        "a.parquet#7": "One.",
        "a.parquet#2": "Two.",
        "a.parquet#7 (record 3)": "failed: record 3: the id '7' is already used on record 1",
        "a.parquet#9": "skipped: empty",
        "a.parquet#10": "failed: record 5: longer than the limit of 2 words (--max-source-words)",
    }


def test_rows_are_counted_across_row_groups_and_may_be_bytes(read):
    found = read("a.parquet", parquet(text=[f"Café {n}.".encode() for n in range(1, 251)]))
    assert found == {f"a.parquet#{n}": f"Café {n}." for n in range(1, 251)}


def test_files_that_cannot_be_read(read):
    assert "the columns are 'body'" in read("a.parquet", parquet(body=["One."]))["a.parquet"]
    assert "does not hold strings" in read("a.parquet", parquet(text=[1]))["a.parquet"]
    assert read("a.parquet", "id,text\n1,One.") == {
        "a.parquet": "failed: not a Parquet file, or a damaged one"
    }


def test_the_missing_extra_is_named(read, monkeypatch):
    data = parquet(text=["One."])
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    monkeypatch.delitem(sys.modules, "dropleaf.compress.readers.parquet", raising=False)
    assert "[parquet] extra" in read("a.parquet", data)["a.parquet"]
