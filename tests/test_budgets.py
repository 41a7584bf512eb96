"""Budgets in characters and tokens, parsed texts, and threads."""

import pickle
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from promises import EXAMPLES

from dropleaf import BudgetError, Compressor, DropleafError

TEXT = (EXAMPLES / "harbour.txt").read_text(encoding="utf-8")
COMPRESSOR = Compressor()


def count(text):
    return len(re.findall(r"\w{1,4}|\S", text))


@pytest.fixture(scope="module")
def parsed():
    return COMPRESSOR.parse(TEXT)


@pytest.mark.parametrize("gaps", [None, "[...]"])
def test_the_longest_text_within_every_budget(parsed, gaps):
    every = list(COMPRESSOR.candidates(parsed, gaps=gaps))
    for words, chars, tokens in ((None, 280, None), (None, None, 90), (30, 900, 400), (99, 300, 70)):
        fitting = [
            each
            for each in every
            if each.words <= (words or 999) and len(each.text) <= (chars or 9999)
            if count(each.text) <= (tokens or 9999)
        ]
        budget = {"max_chars": chars, "max_tokens": tokens, "count_tokens": count}
        assert COMPRESSOR.compress(parsed, words, gaps=gaps, **budget) == fitting[-1]


def test_a_full_budget_changes_nothing(parsed):
    assert (
        COMPRESSOR.compress(parsed, max_chars=len(TEXT), max_tokens=count(TEXT), count_tokens=count).text
        == TEXT
    )


def test_an_erratic_counter_is_obeyed_and_seldom_called(parsed):
    calls = []

    def erratic(text):
        calls.append(text)
        return count(text) + 40 * (len(text) % 3)

    result = COMPRESSOR.compress(parsed, max_tokens=150, count_tokens=erratic)
    assert len(calls) <= 24
    assert erratic(result.text) <= 150


@pytest.mark.parametrize(
    ("name", "measure"),
    [("max_words", lambda text: len(text.split())), ("max_chars", len), ("max_tokens", count)],
)
def test_the_error_holds_the_shortest_result(parsed, name, measure):
    options = {"count_tokens": count, "keep": ["regatta"]}
    with pytest.raises(BudgetError, match="that holds 'regatta'") as raised:
        COMPRESSOR.compress(parsed, **{name: 1}, **options)
    shortest = pickle.loads(pickle.dumps(raised.value)).shortest
    assert str(raised.value).endswith(f" {measure(shortest.text)}")
    assert COMPRESSOR.compress(parsed, **{name: measure(shortest.text)}, **options) == shortest


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"max_chars": 0}, "max_chars must be a whole number"),
        ({"max_tokens": 50}, "needs count_tokens"),
        ({"max_tokens": 50, "count_tokens": str.split}, "must return a whole number, not list"),
    ],
)
def test_wrong_budgets(parsed, arguments, message):
    with pytest.raises(DropleafError, match=message):
        COMPRESSOR.compress(parsed, **arguments)


def test_a_parsed_text_serves_as_the_text_even_when_pickled(parsed):
    wanted = COMPRESSOR.compress(TEXT, 40, focus="ferry")
    assert COMPRESSOR.compress(parsed, 40, focus="ferry") == wanted
    restored = pickle.loads(pickle.dumps(parsed))
    assert COMPRESSOR.n_best(restored, wanted.words, 1, focus="ferry")[0].text == wanted.text
    assert COMPRESSOR.compress(COMPRESSOR.parse(" "), 5).text == ""


@pytest.mark.parametrize("other", [{"model": "classic"}, {"unit": "edu"}])
def test_another_models_parse_is_refused(parsed, other):
    with pytest.raises(DropleafError, match="parse it again"):
        Compressor(**other).compress(parsed)


def test_threads_share_a_compressor_and_a_parsed_text():
    def ask(text, focus):
        return COMPRESSOR.compress(text, 40, focus=focus)

    letter, fresh = (EXAMPLES / "letter.txt").read_text(encoding="utf-8"), COMPRESSOR.parse(TEXT)
    work = [(text, focus) for text in (fresh, letter) for focus in (None, "What will it cost?")]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(ask, *zip(*work, strict=True)))
    assert together == [ask(*each) for each in work]
