"""Several passages under one budget, and questions as the focus."""

from itertools import product

import numpy as np
import pytest
from promises import CASES, check_cuts, check_result

from dropleaf import BudgetError, Compressor, DropleafError
from dropleaf.compress.passages.knapsack import Knapsack

COMPRESSOR = Compressor()
SALE = "The council sold the old ferry to a Danish shipyard for two million pounds."
TEXTS = [
    f"{SALE} Islanders, who depend on the boat for food and post, have asked for a public meeting.",
    "The Harwick lighthouse stands on a granite ledge. The tower was designed by Edith Marsh, an engineer "
    "from Dorset, in 1898. Visitors can climb its steps on summer weekends.",
    "A bakery on Mill Lane lost its roof in the storm. The owners hope to reopen before Easter.",
]


@pytest.mark.parametrize("model", ["default", "classic"])
@pytest.mark.parametrize(
    ("name", "limit", "measure"),
    [
        ("max_words", 45, lambda text: len(text.split())),
        ("max_chars", 250, len),
        ("max_tokens", 30, lambda text: text.count("e")),
    ],
)
def test_the_budget_is_shared_and_used(model, name, limit, measure):
    results = Compressor(model).compress_passages(TEXTS, **{name: limit}, count_tokens=measure)
    assert 0.7 * limit <= sum(measure(result.text) for result in results) <= limit
    for text, result in zip(TEXTS, results, strict=True):
        check_result(text, result)
        check_cuts(text, result)


def test_budgets_at_the_extremes():
    assert [result.text for result in COMPRESSOR.compress_passages(TEXTS, ratio=1)] == TEXTS
    assert [result.text for result in COMPRESSOR.compress_passages(TEXTS, 1)] == ["", "", ""]
    assert 0 < sum(result.words for result in COMPRESSOR.compress_passages(TEXTS)) < 70
    assert COMPRESSOR.compress_passages([], 10) == []


@pytest.mark.parametrize(
    ("question", "answer", "holder"),
    [
        ("When was the tower designed?", "1898", 1),
        ("How much was the ferry sold for?", "two million pounds", 0),
        ("Which street is the bakery on?", "Mill Lane", 2),
    ],
)
def test_the_budget_goes_to_the_answer(question, answer, holder):
    results = COMPRESSOR.compress_passages(TEXTS, 22, focus=question)
    assert answer in results[holder].text
    for text, result in zip(TEXTS, results, strict=True):
        check_cuts(text, result)


@pytest.mark.parametrize("model", ["default", "classic"])
def test_what_two_passages_say_is_said_once(model):
    texts = [SALE, f"{TEXTS[2]} {SALE}", SALE]
    focus = "Who bought the ferry?" if model == "default" else None
    results = Compressor(model).compress_passages(texts, 50, focus=focus)
    assert " ".join(result.text for result in results).count("shipyard") == 1


@pytest.mark.parametrize("change", [("sold", "never sold"), ("Danish", "Dutch"), ("two", "nine")])
def test_a_different_claim_is_no_repeat(change):
    results = COMPRESSOR.compress_passages(
        [SALE, SALE.replace(*change), TEXTS[2]], 32, focus="the ferry sale"
    )
    assert change[0] in results[0].text and change[1] in results[1].text


def test_blank_and_foreign_passages_are_left_out(caplog):
    french = (CASES / "13_french.txt").read_text(encoding="utf-8")
    results = COMPRESSOR.compress_passages(["", french, COMPRESSOR.parse(SALE)], 500, focus="ferry")
    assert [result.text for result in results] == ["", "", SALE]
    assert "passage 1 is left out: not English" in caplog.text


def test_terms_to_keep(caplog):
    results = COMPRESSOR.compress_passages(TEXTS, 30, keep=["Easter", "zeppelin"], focus="lighthouse")
    assert "Easter" in results[2].text
    assert caplog.text.count("does not occur") == 1
    with pytest.raises(BudgetError, match="nothing fits in 2 words") as raised:
        COMPRESSOR.compress_passages(TEXTS, 2, keep=["Easter"])
    assert "Easter" in raised.value.shortest.text


@pytest.mark.parametrize(("texts", "message"), [(SALE, "a list of texts"), ([None], "must be a string")])
def test_wrong_passages(texts, message):
    with pytest.raises(DropleafError, match=message):
        COMPRESSOR.compress_passages(texts, 10)


@pytest.mark.parametrize("seed", range(10))
def test_the_knapsack_agrees_with_enumeration(seed):
    random = np.random.default_rng(seed)
    lengths = [np.sort(random.choice(9, 4, replace=False)) for _ in range(3)]
    worths = [random.normal(own) for own in lengths]

    def total(values, choices):
        return sum(own[choice] for own, choice in zip(values, choices, strict=True))

    knapsack = Knapsack(lengths, worths, 14)
    for budget in range(15):
        fitting = [choices for choices in product(range(4), repeat=3) if total(lengths, choices) <= budget]
        found = [tuple(knapsack.allocation(each)) for each in knapsack.totals if each <= budget]
        assert found[-1:] == sorted(fitting, key=lambda choices: total(worths, choices))[-1:]
