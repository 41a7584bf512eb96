"""Cuts with their reasons and risks, `max_risk`, and marks for gaps."""

import json
import re
import subprocess
import sys
from itertools import pairwise

import pytest
from promises import CASES, EXAMPLES, check_cuts

from dropleaf import Compressor, DropleafError, compress_text

HARBOUR = (EXAMPLES / "harbour.txt").read_text("utf-8")
WHOLE_KINDS = {"sentence", "heading", "junk", "repeat", "block"}
SOURCES = [
    HARBOUR,
    *(path.read_text("utf-8") for number in (4, 17, 33) for path in CASES.glob(f"{number:02}_*")),
]


@pytest.mark.parametrize("source", SOURCES, ids=["harbour", "bullets", "quotes", "dialogue"])
def test_cuts_account_for_all_that_is_deleted_and_give_the_risk(source):
    results = Compressor().candidates(source)
    for result in results:
        check_cuts(source, result)
        assert all(cut.risk > 0 for cut in result.cuts if cut.kind not in WHOLE_KINDS | {"punctuation"})
    assert (results[-1].cuts, results[-1].risk) == ((), 0)
    assert any(result.risk > 0 for result in results)


def test_each_cut_says_what_it_is():
    source = "OSLO (Reuters) - The mayor, who took office in May, opened the bridge [4]."
    result = compress_text(source, 5)
    found = {source[cut.start : cut.end]: cut.kind for cut in result.cuts}
    assert found == {"OSLO (Reuters) -": "dateline", ", who took office in May,": "clause", "[4]": "citation"}
    assert result.cuts[1].reason.startswith("a clause that")


def test_a_kept_sentence_names_the_one_that_needs_it():
    source = "Tomas Lind runs the ferry. He sold two boats. The harbour board met on Tuesday."
    result = compress_text(source, 9, keep=["boats"])
    assert [(source[slice(*one)], source[slice(*other)]) for one, other in result.needs] == [
        ("He sold two boats.", "Tomas Lind runs the ferry.")
    ]


def test_a_dropped_sentence_names_the_kept_one_that_may_need_it():
    risky = (
        cut for result in Compressor().candidates(HARBOUR, max_risk=1) for cut in result.cuts if cut.risk
    )
    assert re.search(
        r"though “\w.*” may need it$", next(cut for cut in risky if cut.kind == "sentence").reason
    )


def test_a_limit_is_used_and_never_passed():
    none, low, high = (
        max(result.risk for result in Compressor().candidates(HARBOUR, max_risk=limit))
        for limit in (0, 0.03, 0.3)
    )
    assert none == 0 < low <= 0.03 < high <= 0.3


@pytest.mark.parametrize("model", ["default", "classic"])
def test_no_risk_keeps_sentences_whole(model):
    results = Compressor(model).candidates(HARBOUR, max_risk=0)
    assert len(results) > 3
    assert {cut.kind for result in results for cut in result.cuts} <= WHOLE_KINDS


def test_a_high_limit_lets_a_sentence_get_shorter():
    source = (
        "The city council approved a controversial plan for a new bridge over the river after a long debate."
    )
    careful, bold = (Compressor().candidates(source, max_risk=limit)[0] for limit in (0.05, 0.9))
    assert bold.words < careful.words and bold.risk > 0.05


def test_the_classic_model_has_cuts_but_no_risk():
    result = compress_text(HARBOUR, 60, model="classic")
    check_cuts(HARBOUR, result)
    assert result.risk is None and {cut.risk for cut in result.cuts} == {None}
    with pytest.raises(DropleafError, match="max_risk can only be 0"):
        compress_text(HARBOUR, model="classic", max_risk=0.1)


@pytest.mark.parametrize("mark", ["[…]", "(text left out)"])
def test_a_mark_stands_for_each_run_of_dropped_sentences(mark):
    results = Compressor().candidates(HARBOUR, gaps=mark)
    for result in results[:-1]:
        dropped = [cut for cut in result.cuts if cut.kind in WHOLE_KINDS]
        runs = len(dropped) - sum(
            not HARBOUR[one.end : other.start].strip() for one, other in pairwise(dropped)
        )
        assert (result.text.count(mark), len(result.text.split())) == (runs, result.words)
        assert result.spans
    assert results[-1].text == HARBOUR
    assert mark in compress_text(HARBOUR, 60, gaps=mark).text


def test_the_command_takes_both_options_and_prints_the_cuts():
    command = [
        "compress",
        EXAMPLES / "harbour.txt",
        "--max-words=60",
        "--max-risk=0.1",
        "--gaps=...",
        "--json",
    ]
    printed = json.loads(
        subprocess.run([sys.executable, "-m", "dropleaf", *command], capture_output=True, check=True).stdout
    )
    result = compress_text(HARBOUR, 60, max_risk=0.1, gaps="...")
    assert (printed["text"], printed["risk"]) == (result.text, result.risk)
    assert printed["cuts"] == [vars(cut) for cut in result.cuts]
