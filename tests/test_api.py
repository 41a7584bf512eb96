import pickle
import subprocess
import sys

import pytest
from promises import CASES, EXAMPLES, check_result

import dropleaf
from dropleaf import Compressor, DocumentSkipped, DropleafError, compress_text

TEXT = (EXAMPLES / "harbour.txt").read_text(encoding="utf-8")
WORDS = len(TEXT.split())


@pytest.fixture(scope="module")
def candidates():
    return Compressor().candidates(TEXT)


def test_candidates_run_from_shortest_to_the_whole(candidates):
    lengths = [result.words for result in candidates]
    assert lengths == sorted(set(lengths))
    assert candidates[-1].text == TEXT
    assert isinstance(candidates[0], dropleaf.Result)


def test_a_budget_gives_the_longest_candidate_within_it(candidates):
    assert compress_text(TEXT, max_words=80) == [result for result in candidates if result.words <= 80][-1]
    assert compress_text(TEXT, ratio=0.25) == compress_text(TEXT, WORDS // 4)


def test_with_no_budget_the_model_chooses(candidates):
    result = compress_text(TEXT)
    assert 0 < result.words < WORDS
    assert result in candidates
    assert sum(result.components.values()) == pytest.approx(result.log_prob, abs=0.01)
    assert pickle.loads(pickle.dumps(result)) == result


@pytest.mark.parametrize("budget", [{"max_words": WORDS}, {"max_words": 10**30}, {"ratio": 1}])
def test_a_full_budget_changes_nothing(budget):
    assert compress_text(TEXT, **budget).text == TEXT


def test_keep_and_a_budget_that_cannot_hold_it():
    term = "annual regatta on 21 June"
    assert term in compress_text(TEXT, ratio=0.3, keep=[term]).text
    shortest = Compressor().candidates(TEXT, keep=[term])[0].words
    with pytest.raises(DropleafError, match=rf"\b{shortest}$"):
        compress_text(TEXT, 2, keep=[term])


def test_a_term_that_does_not_occur_is_logged(caplog):
    compress_text(TEXT, keep=["zeppelin"])
    assert "zeppelin" in caplog.text


def test_n_best(candidates):
    best = candidates[len(candidates) // 4]
    results = Compressor().n_best(TEXT, best.words, 3)
    assert len({result.text for result in results}) == 3
    assert {result.words for result in results} == {best.words}
    assert results[0].log_prob == pytest.approx(best.log_prob)
    assert results == sorted(results, key=lambda result: -result.log_prob)
    for result in results:
        check_result(TEXT, result)


@pytest.mark.parametrize("text", ["", " \n\t\xa0\n"])
def test_blank_text_gives_an_empty_result(text):
    assert compress_text(text, 5) == compress_text(text) == dropleaf.Result("", 0, 0.0, ())
    assert not Compressor().candidates(text)
    assert Compressor().n_best(text, 1, 1) == []


def test_other_languages_are_refused():
    with pytest.raises(DocumentSkipped, match="not English"):
        compress_text((CASES / "13_french.txt").read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"max_words": 0}, "at least 1"),
        ({"max_words": -3}, "at least 1"),
        ({"max_words": 0.3}, "whole number"),
        ({"max_words": True}, "whole number"),
        ({"ratio": 0}, "above 0"),
        ({"ratio": 30}, "at most 1"),
        ({"ratio": float("nan")}, "at most 1"),
        ({"max_words": 5, "ratio": 0.5}, "not both"),
        ({"keep": "pier"}, r"keep=\['pier'\]"),
        ({"keep": [" "]}, "cannot be empty"),
        ({"keep": [7]}, "must be a string"),
        ({"text": b"The pier."}, "not bytes"),
        ({"unit": "word"}, "'sentence' or 'edu'"),
        ({"model": "clasic"}, "clasic"),
    ],
)
def test_wrong_arguments(arguments, message):
    with pytest.raises(DropleafError, match=message):
        compress_text(**{"text": TEXT} | arguments)


def test_the_limits():
    with pytest.raises(DropleafError, match="limit of 3,000,000 characters"):
        compress_text("=" * 3_000_001)
    with pytest.raises(DropleafError, match="limit of 10 words"):
        Compressor(max_source_words=10).compress(TEXT)


def test_importing_loads_nothing_heavy():
    script = "import sys, dropleaf.__main__; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True, check=True)
    heavy = {"numpy", "numba", "onnxruntime", "celery", "sqlalchemy", "torch", "lxml", "markdown_it"}
    heavy |= {"langchain_core", "llama_index", "spacy", "pydantic", "tokenizers"}
    assert not heavy & set(loaded.stdout.split())


def test_the_example_in_the_docs_runs(monkeypatch, capsys):
    monkeypatch.chdir(EXAMPLES.parent)
    page = (EXAMPLES.parent / "docs" / "commands.md").read_text(encoding="utf-8")
    exec(page.split("```python")[1].split("```")[0], {})
    assert "south quay" in capsys.readouterr().out
