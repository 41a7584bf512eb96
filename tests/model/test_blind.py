"""The blind comparison of `dropleaf evaluate`."""

import json

import pytest
from promises import EXAMPLES
from test_model_commands import dropleaf, rows

from dropleaf.compress.document.budget import Budget
from dropleaf.compress.errors import DropleafError
from dropleaf.compress.evaluation.blind import ratings_table, read_ratings, write_packets
from dropleaf.compress.evaluation.examples import Example

HEADER = "document,letter,grammar,coherence,quality,misleads\n"
SYSTEMS = {
    "lead": lambda example, words: "The start.",
    "ours": lambda example, words: f"The point of {example.name}.",
}


def rate(folder, marks):
    key = json.loads((folder / "key.json").read_text())
    lines = {
        f"{entry['document']},{own['letter']},{marks[name]}\n"
        for entry in key
        for name, own in entry["systems"].items()
    }
    return HEADER + "".join(sorted(lines))


@pytest.fixture
def folder(tmp_path):
    write_packets(
        [Example(str(number), "word " * 400, []) for number in range(20)], SYSTEMS, Budget(), tmp_path, 0
    )
    return tmp_path


def test_packets_are_shuffled_and_name_no_system(folder):
    key = json.loads((folder / "key.json").read_text())
    assert [entry["budget"] for entry in key[:3]] == [60, 100, 60]
    assert {entry["systems"]["ours"]["letter"] for entry in key} == {"A", "B"}
    first, second = (path.read_text() for path in sorted((folder / "packets").glob("*.txt")))
    assert (first.count("= Document"), second.count("= Document")) == (16, 4)
    assert "lead " not in first.replace("mislead ", "") and "ours" not in first
    assert f"Shortening {key[19]['systems']['ours']['letter']} ---\nThe point of 19." in second


@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "utf-8"), (";", "utf-8-sig"), ("\t", "utf-16")])
def test_ratings_are_scored_however_a_spreadsheet_saved_them(folder, delimiter, encoding):
    sheet = (
        rate(folder, {"lead": "5,4,2,no", "ours": "4,4,4,Yes"}).replace(",", delimiter).replace("\n", "\r\n")
    )
    (folder / "packets" / "ratings-1.csv").write_bytes(sheet.encode(encoding))
    scores, unrated = read_ratings(folder / "key.json", folder / "packets")
    assert unrated == 0
    assert rows(ratings_table(scores, 0))["ours"] == [
        "4.00",
        "4.00",
        "4.00",
        "100%",
        "5%",
        "+2.00 (+2.00 to +2.00)",
        "20, 0, 0",
    ]


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        (HEADER, "rates all the shortenings"),
        (HEADER + "1,A,5,6,5,no\n", "line 2: give a document's number"),
        (HEADER + "1,Z,5,5,5,no\n", "no shortening 'Z' of document 1"),
        ("document,letter\n", "no column 'grammar'"),
    ],
)
def test_bad_ratings_name_the_cause(folder, sheet, message):
    (folder / "packets" / "ratings-1.csv").write_text(sheet)
    with pytest.raises(DropleafError, match=message):
        read_ratings(folder / "key.json", folder / "packets")


def test_a_round_from_the_command_line(tmp_path):
    (tmp_path / "set.jsonl").write_text(json.dumps({"text": (EXAMPLES / "harbour.txt").read_text("utf-8")}))
    round_ = tmp_path / "round"
    assert dropleaf("evaluate", tmp_path / "set.jsonl", "--packets", round_).returncode == 0
    (round_ / "mine.csv").write_text(
        rate(round_, dict.fromkeys(("lead", "clean-lead", "default"), "5,4,3,no"))
    )
    table = rows(dropleaf("evaluate", round_ / "key.json", "--ratings", round_).stdout)
    assert list(table) == ["lead", "clean-lead", "default"]
    assert table["default"][:3] == ["5.00", "4.00", "3.00"] and table["default"][-1] == "0, 1, 0"
