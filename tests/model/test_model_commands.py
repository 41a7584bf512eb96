"""`dropleaf evaluate`, and what `dropleaf train` refuses."""

import json
import subprocess
import sys

import numpy as np
import pytest
from test_parsers import DIS

from dropleaf.compress.errors import DropleafError
from dropleaf.compress.evaluation.examples import read_examples
from dropleaf.compress.evaluation.metrics import rouge, token_f1
from dropleaf.compress.evaluation.significance import paired_interval


def dropleaf(*arguments):
    command = [sys.executable, "-m", "dropleaf", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def rows(table):
    cells = (
        [cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()[2:] if "|" in line
    )
    return {name: values for name, *values in cells}


def test_every_system_is_scored_on_a_document_with_a_tree(tmp_path):
    text = "The pilot said the ferry was late because the wind rose (again)."
    (tmp_path / "a.dis").write_text(DIS)
    (tmp_path / "set.jsonl").write_text(
        json.dumps({"id": "a", "text": text, "summaries": ["The pilot said the ferry was late."]})
    )
    done = dropleaf("evaluate", tmp_path / "set.jsonl", "--trees", tmp_path, "--max-words", 7)
    table = rows(done.stdout)
    assert list(table) == ["lead", "random", "concat", "edu", "sent", "pd-edu", "pd-sent", "default"]
    assert table["lead"] == ["100.0", "100.0", "100.0", "7.0", "0%"]


def test_a_pair_is_scored_at_its_references_length(tmp_path):
    pair = {
        "text": "The mayor, who took office in May, opened the bridge.",
        "compression": "The mayor opened the bridge.",
    }
    (tmp_path / "pairs.jsonl").write_text(json.dumps(pair), "utf-8-sig")
    assert rows(dropleaf("evaluate", tmp_path / "pairs.jsonl", "--systems", "default").stdout) == {
        "lead": ["40.0", "5.0", "0%"],
        "default": ["100.0 (+60.0; +60.0 to +60.0)", "5.0", "0%"],
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"text": "A ferry left."}', "line 1: it needs text, and summaries or a compression"),
        ('\n{"text": "A ferry left.", "summary": 3}', "line 2: the text and each reference"),
        ("[1]", "not a JSON object"),
        ('[\n{"text": "A ferry left."}]', "line 1: it must be one JSON object"),
        ('{"text": "A ferry left.", "summary": "It left."}\r{}', "line 2: it needs text"),
        ("", "nothing to score"),
    ],
)
def test_a_bad_evaluation_file_names_the_cause(tmp_path, content, message):
    (tmp_path / "set.jsonl").write_text(content)
    with pytest.raises(DropleafError, match=message):
        read_examples(tmp_path / "set.jsonl")


def test_metrics():
    assert token_f1("The old pier closed.", "the pier opened") == pytest.approx(400 / 7)
    assert rouge("ferries sailed", ["ferry sails", "no boats"]) == [50, 50, 50]


def test_the_bootstrap_is_paired_and_seeded():
    baseline, noise = np.random.default_rng(0).normal(size=(2, 400))
    gap, low, high = paired_interval(30 * baseline + 2 + noise, 30 * baseline, 1)
    assert (low, high) == pytest.approx((gap - 0.098, gap + 0.098), abs=0.015)
    assert (gap, low, high) == paired_interval(30 * baseline + 2 + noise, 30 * baseline, 1)


def test_training_names_what_the_corpus_lacks(tmp_path):
    pytest.importorskip("torch", reason="needs the train extra")
    done = dropleaf("train", tmp_path, "-o", tmp_path / "model")
    assert done.returncode == 2
    assert "lacks gum/splits.md" in done.stderr
    assert not (tmp_path / "model").exists()
