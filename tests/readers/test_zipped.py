"""Files inside a .zip."""

import os

from samples import zipped


def test_an_archive_is_read_like_a_folder_and_nothing_is_unpacked(read):
    files = {
        "news/": "",
        "news/a.txt": "One.",
        "news\\b.csv": "id,text\nx,Two.",
        "../c.md": "Three.",
        "./news/a.txt": "Again.",
        "__MACOSX/news/._a.txt": "x",
        "news/.DS_Store": "x",
        "d.jpg": "x",
        "e.pdf": "x",
        "f.zip": zipped({"g.txt": "Four."}),
    }
    assert read("a.zip", zipped(files)) == {
        "a.zip/news/a.txt": "One.",
        "a.zip/news/b.csv#x": "Two.",
        "a.zip/../c.md": "Three.",
        "a.zip/news/a.txt (again)": "failed: the archive has two files of this name",
        "a.zip/news/.DS_Store": "ignored: hidden",
        "a.zip/d.jpg": "ignored: unsupported type .jpg",
        "a.zip/e.pdf": "failed: not a PDF, or a damaged one",
        "a.zip/f.zip": "ignored: packed again inside an archive",
    }
    assert os.listdir() == ["a.zip"]


def test_expansion_is_limited(read):
    assert (
        "over 100 times its own size"
        in read("a.zip", zipped({"a.csv": " " * 10**6}), max_bytes=1000)["a.zip"]
    )
    assert read("a.zip", zipped({"a.txt": "a " * 600, "b.txt": "Fine."}), max_bytes=1000) == {
        "a.zip/a.txt": "failed: larger than the limit of 1,000 bytes (--max-bytes)",
        "a.zip/b.txt": "Fine.",
    }


def test_archives_that_cannot_be_read(read):
    assert read("a.zip", zipped({})) == {"a.zip": "skipped: empty"}
    assert read("a.zip", "Words.") == {"a.zip": "failed: not a .zip file, or a damaged one"}
    locked = bytearray(zipped({"a.txt": "One."}))
    locked[locked.index(b"PK\x01\x02") + 8] |= 1
    assert "encrypted" in read("a.zip", bytes(locked))["a.zip/a.txt"]
    assert read("a.zip", zipped({"a.txt": "One."})[4:]) == {
        "a.zip/a.txt": "failed: its place in the archive is damaged"
    }
