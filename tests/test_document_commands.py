"""`dropleaf compress` and `dropleaf explain`, from the command line in."""

import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from promises import CASES, EXAMPLES

from dropleaf import Compressor, compress_text
from dropleaf.__main__ import main
from dropleaf.compress.explain.diff import mark_cuts

HARBOUR = EXAMPLES / "harbour.txt"
TEXT = HARBOUR.read_text(encoding="utf-8")


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def dropleaf(capsys, monkeypatch, tmp_path):
    """Runs the command in this process, so that the model is loaded only once."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "argv", ["dropleaf", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        with pytest.raises(SystemExit) as ending:
            main()
        return Outcome(ending.value.code, *capsys.readouterr())

    return run


@pytest.mark.parametrize(
    ("flags", "arguments"),
    [
        ([], {}),
        (["--max-words", 50], {"max_words": 50}),
        (
            ["--ratio", 0.3, "--keep", "shipworm", "--keep", "1887"],
            {"ratio": 0.3, "keep": ["shipworm", "1887"]},
        ),
        (["--focus", "ferry timetable"], {"focus": "ferry timetable"}),
        (["--model", "classic", "--unit", "sentence"], {"model": "classic", "unit": "sentence"}),
    ],
)
def test_the_command_agrees_with_the_api(dropleaf, flags, arguments):
    expected = Outcome(0, compress_text(TEXT, **arguments).text + "\n", "")
    assert dropleaf("compress", HARBOUR, *flags) == expected
    assert dropleaf("compress", "-", *flags, stdin=TEXT) == expected


def test_a_full_budget_prints_the_file(dropleaf):
    assert dropleaf("compress", HARBOUR, "--max-words", 9999).out == TEXT


def test_json(dropleaf):
    result = compress_text(TEXT, 50)
    assert json.loads(dropleaf("compress", HARBOUR, "--json", "--max-words", 50).out) == {
        "text": result.text,
        "words": result.words,
        "source_words": len(TEXT.split()),
        "log_prob": result.log_prob,
        "components": result.components,
        "spans": [list(span) for span in result.spans],
        "risk": result.risk,
        "cuts": [vars(cut) for cut in result.cuts],
        "needs": [list(map(list, need)) for need in result.needs],
    }


def test_every_length(dropleaf):
    candidates = Compressor().candidates(TEXT)
    listed = json.loads(dropleaf("compress", HARBOUR, "--all", "--json").out)
    assert [each["text"] for each in listed] == [result.text for result in candidates]
    lines = dropleaf("compress", HARBOUR, "--all", "--max-words", 40).out.splitlines()
    assert [(int(words), text.split()) for words, _, text in (line.split("\t") for line in lines)] == [
        (result.words, result.text.split()) for result in candidates if result.words <= 40
    ]


def test_diff(dropleaf):
    marked = dropleaf("compress", HARBOUR, "--diff", "--max-words", 50).out
    assert re.sub(r"\[-|-\]", "", marked) == TEXT
    kept = "".join(TEXT[start:end] for start, end in compress_text(TEXT, 50).spans)
    assert "".join(re.sub(r"\[-.*?-\]", "", marked).split()) == "".join(kept.split())


def test_a_styled_diff_holds_only_its_own_escapes():
    marked = mark_cuts("Go \x1b[2Jnow\nand stay.", [(0, 2), (15, 20)], styled=True)
    assert marked == "Go \x1b[9;31m\ufffd[2Jnow\x1b[0m\n\x1b[9;31mand\x1b[0m stay."


def test_a_discourse_tree_as_input(dropleaf):
    Path("a.rs3").write_text(
        '<rst><header><relations><rel name="causal-cause" type="rst"/></relations></header><body>'
        '<segment id="1" parent="3" relname="span">The pier will close</segment>'
        '<segment id="2" parent="1" relname="causal-cause">because its timbers are rotten .</segment>'
        '<group id="3" type="span"/></body></rst>'
    )
    whole = dropleaf("compress", "a.rs3", "--ratio", 1)
    assert (whole.status, whole.out.split()[:6]) == (0, ["The", "pier", "will", "close", "because", "its"])
    assert dropleaf("explain", "a.rs3", "-o", "a.html").status == 0
    assert '"Cause"' in Path("a.html").read_text(encoding="utf-8")


def test_an_empty_document_is_no_failure(dropleaf):
    assert dropleaf("compress", "-") == Outcome(0, "", "dropleaf: standard input: skipped: empty\n")
    assert json.loads(dropleaf("compress", CASES / "10_whitespace_only.txt", "--json").out)["words"] == 0
    assert json.loads(dropleaf("compress", CASES / "09_empty.txt", "--json", "--all").out) == []


def test_notes_go_to_standard_error(dropleaf):
    status, out, err = dropleaf("compress", HARBOUR, "--keep", "zeppelin")
    assert (status, "zeppelin" in out, "zeppelin" in err) == (0, False, True)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["compress", "lost\x1b[2J\n.txt"], 1, "lost\ufffd[2J .txt: no such file"),
        (["compress", "lost.rs3"], 1, "lost.rs3: No such file"),
        (["compress", "a.jpg"], 1, "a.jpg: unsupported type .jpg"),
        (["compress", CASES / "13_french.txt"], 1, "skipped: not English"),
        (["compress", HARBOUR, "--max-source-words", 9], 1, "limit of 9 words"),
        (["compress", HARBOUR, "--max-words", 1, "--keep", "oak piles"], 1, "the shortest compression"),
        (["explain", HARBOUR, "-o", "lost/a.html"], 1, "lost/a.html: No such file"),
        (["explain", CASES / "09_empty.txt", "-o", "a.html"], 1, "skipped: empty"),
        (["compress", EXAMPLES], 2, "is a folder"),
        (["compress", "a.jsonl"], 2, "holds several documents"),
        (["compress", HARBOUR, "--ratio", 30], 2, "at most 1"),
        (["compress", HARBOUR, "--ratio", 0.3, "--max-words", 9], 2, "not both"),
        (["compress", HARBOUR, "--diff", "--json"], 2, "cannot be combined"),
        (["compress", HARBOUR, "--encoding", "klingon"], 2, "unknown encoding"),
        (["explain", "a.jsonl", "-o", "./a.jsonl"], 2, "would overwrite"),
    ],
)
def test_errors_take_one_line(dropleaf, arguments, status, message):
    Path("a.jpg").touch()
    Path("a.jsonl").write_text('{"text": "One."}\n{"text": "Two."}\n')
    outcome = dropleaf(*arguments)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (status, "", 1)
    assert message in outcome.err


def test_a_real_process_with_an_ascii_locale_and_a_closed_pipe():
    command = [sys.executable, "-P", "-m", "dropleaf", "compress", HARBOUR, "--all", "--keep", "£1.4"]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=environment
    ) as process:
        assert "£1.4" in process.stdout.readline().decode()
        process.stdout.close()
        assert [line for line in process.stderr if not line.startswith(b"dropleaf: compiling")] == []


def test_budgets_in_characters_and_tokens(dropleaf, tokenizer_file):
    path, count = tokenizer_file
    assert (
        dropleaf("compress", HARBOUR, "--max-chars", 280).out
        == compress_text(TEXT, max_chars=280).text + "\n"
    )
    flags = ("--max-tokens", 60, "--tokenizer", path)
    wanted = compress_text(TEXT, max_tokens=60, count_tokens=count)
    every = json.loads(dropleaf("compress", HARBOUR, *flags, "--all", "--json").out)
    assert every[-1]["text"] == wanted.text
    assert max(count(each["text"]) for each in every) <= 60
    page = dropleaf("explain", HARBOUR, "-o", "-", *flags).out
    assert page == dropleaf("explain", HARBOUR, "-o", "-", "--max-words", wanted.words).out


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        (["--max-tokens", 9], 2, "go together"),
        (["--max-tokens", 9, "--tokenizer", HARBOUR], 2, "as a tokenizer.json"),
        (["--max-tokens", 9, "--tokenizer", "absent.json"], 2, "cannot read absent.json"),
        (["--max-chars", 3], 1, "nothing fits in 3 characters"),
    ],
)
def test_budgets_that_cannot_be_met(dropleaf, flags, status, message):
    outcome = dropleaf("compress", HARBOUR, *flags)
    assert (outcome.status, outcome.out) == (status, "")
    assert message in outcome.err
