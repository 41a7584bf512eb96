"""Folders, names, encodings and limits."""

import gzip
import os
from pathlib import Path

import pytest
from promises import CASES

from dropleaf.compress.errors import UsageError
from dropleaf.compress.readers import ReadOptions

TEXT = "The café’s “winter menu” costs £12. It starts on Monday.\n"


def test_every_file_in_a_folder_is_accounted_for(read):
    for name in (
        "a/B.TXT",
        "a/deep/c.Md",
        "a/.hidden.txt",
        "a/.git/x.txt",
        "a/~$lock.docx",
        "a/d.jpg",
        "a/e",
    ):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("Fine.")
    Path("a/f.txt.GZ").write_bytes(gzip.compress(b"Packed."))
    Path("a/g.txt").write_text(" \n")
    Path("a/loop").symlink_to(".")
    Path("a/lost.txt").symlink_to("nowhere")
    os.mkfifo("a/pipe.txt")
    assert read("./a//") == {
        "a/.git": "ignored: hidden",
        "a/.hidden.txt": "ignored: hidden",
        "a/B.TXT": "Fine.",
        "a/d.jpg": "ignored: unsupported type .jpg",
        "a/deep/c.Md": "Fine.",
        "a/e": "ignored: no file extension",
        "a/f.txt.GZ": "Packed.",
        "a/g.txt": "skipped: empty",
        "a/loop": "ignored: link to a folder that holds it",
        "a/lost.txt": "failed: cannot be read: No such file or directory",
        "a/pipe.txt": "ignored: not a regular file",
        "a/~$lock.docx": "ignored: hidden",
    }
    assert read("a/e") == {"a/e": "Fine."}
    assert read("a/.hidden.txt") == {"a/.hidden.txt": "Fine."}
    assert read("b.txt") == {"b.txt": "failed: no such file or folder"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_common_encodings_need_no_option(read, encoding):
    assert read("a.txt", TEXT.encode(encoding)) == {"a.txt": TEXT}
    assert read("a.csv", f"id,text\nx,{TEXT}".encode(encoding)) == {"a.csv#x": TEXT.strip()}


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "£5",
        "0bn (£10.6",
        "It’s",
        "Café",
        "±2 °C × 3 ÷ ½ § ¶",
        "Zoë…………………41",
        "== €9 == ©®™ ==",
        "Señor Müller’s ÉTÉ",
    ],
)
def test_short_or_odd_text_is_decoded(read, text, encoding):
    assert read("a.txt", text.encode(encoding)) == {"a.txt": text}


def test_closed_standard_input_is_empty(read, monkeypatch):
    monkeypatch.setattr("sys.stdin", None)
    assert read("-") == {"-": "skipped: empty"}


def test_windows_1252(read):
    assert list(read(str(CASES / "24_cp1252.txt")).values()) == [TEXT]


def test_other_encodings_are_named(read):
    text = "Łódź is in Poland."
    assert read("a.txt", text.encode("cp1250"), encoding="cp1250") == {"a.txt": text}
    assert read("a.txt", encoding="utf-8") == {
        "a.txt": "failed: not text in utf-8; name the file's encoding with --encoding"
    }
    with pytest.raises(UsageError, match="unknown encoding 'zip'"):
        ReadOptions(encoding="zip")


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@pytest.mark.parametrize("data", [bytes(range(256)), bytes(range(128)), TEXT.encode("utf-16-le")])
def test_what_is_not_text_is_refused(read, name, data):
    assert read(name, data)[name].endswith("name the file's encoding with --encoding")


def test_what_sql_cannot_hold_is_replaced_in_place(read):
    assert read("a.txt", "The lift\0is out of order.") == {"a.txt": "The lift is out of order."}
    assert read("a.jsonl", r'{"id": "\u0000x\ud800", "text": "a\u0000b\udc00c"}') == {
        "a.jsonl# x\ufffd": "a b\ufffdc"
    }


def test_limits(read):
    assert read("a.txt", "a b c", max_source_words=3, max_bytes=5) == {"a.txt": "a b c"}
    assert read("a.txt", max_source_words=2) == {
        "a.txt": "failed: longer than the limit of 2 words (--max-source-words)"
    }
    assert read("a.txt", max_bytes=4) == {"a.txt": "failed: larger than the limit of 4 bytes (--max-bytes)"}
    assert "3,000,000 characters" in read("a.md", "[" * 3_000_001)["a.md"]
    assert "1,000 bytes" in read("a.txt.gz", gzip.compress(b"a" * 10**5), max_bytes=1000)["a.txt.gz"]


@pytest.mark.parametrize(("name", "opening"), [("a.txt", ""), ("a.html", "<p>")])
def test_dense_punctuation_is_refused_by_its_tokens(read, name, opening):
    (outcome,) = read(name, opening + "a,b;" * 80_000).values()
    assert "longer than the limit of 300,000 tokens" in outcome


def test_the_longest_prose_is_within_the_limit_on_tokens():
    text = TEXT * 10_000  # 100,000 words
    assert ReadOptions().admit(text) == text


@pytest.mark.parametrize("data", [b"not packed", gzip.compress(b"Cut short." * 99, mtime=0)[:-12]])
def test_damaged_gzip(read, data):
    assert read("a.txt.gz", data)["a.txt.gz"].startswith("failed: cannot be read: ")
