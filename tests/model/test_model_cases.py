"""The cases that concern grammar, meaning and cohesion, at every length."""

import csv
import re

import pytest
from promises import CASES

from dropleaf import Compressor, DropleafError, compress_text
from dropleaf.compress.options import Options
from dropleaf.compress.pipeline import Pipeline
from dropleaf.compress.readers.markdown import read_markdown


def case(number):
    return next(CASES.glob(f"{number}_*")).read_text("utf-8")


def test_12_one_sentence_is_cut_inside(outputs):
    texts = outputs(case(12))
    assert min(len(text.split()) for text in texts) <= 6
    pattern = (
        r"The (old )?footbridge(, which was built( by volunteers)?,)? "
        r"will close( on Sunday)?( for repairs)?\."
    )
    assert all(re.fullmatch(pattern, text) for text in texts)
    assert compress_text(case(12)).words < 12


def test_15_claims_keep_their_negation_condition_and_hedge(outputs):
    texts = outputs(case(15))
    claims = {
        "find": "did not find any evidence that the valve was faulty",
        "faulty": "did not find any evidence",
        "restart": "must never restart the pump unless the tank is empty",
        "admitted": "hasn't admitted liability",
        "refund": "o refund is due",
        "ignored": "allegedly ignored the alarm",
    }
    for word, claim in claims.items():
        holding = [text for text in texts if word in text]
        assert holding
        assert all(claim in text for text in holding)


def test_16_numbers_keep_their_sign_unit_and_bound(outputs):
    texts = outputs(case(16))
    numbers = {
        "250": "from $1,250,000 to $980,500.75",
        "980": "from $1,250,000 to $980,500.75",
        "21": "a drop of 21.6%",
        "18": "at -18.5 °C",
        "24": "for 24-48 hours",
        "0.25": "no more than 0.25 mg per litre",
        "2031": "on 2031-03-09",
    }
    for digits, phrase in numbers.items():
        holding = [text for text in texts if digits in text]
        assert holding
        assert all(phrase in text for text in holding)


def test_17_marks_stay_paired_and_quoted_words_quoted(outputs):
    texts = outputs(case(17))
    assert any('"' in text for text in texts) and any("(" in text for text in texts)
    for text in texts:
        unquoted = re.sub(r'The owner said, "\w[^"]*\."', "", text)
        assert not re.search(r'"|gave up|refused|paid', unquoted)
        assert not re.search(r"[][()]", re.sub(r"\(\w[^][()]*\)", "", text.replace("[see note 4]", "")))


def test_18_an_open_mark_locks_nothing(outputs):
    texts = outputs(case(18))
    assert "We moved out in May." in texts
    assert any("options" in text and "moved out" not in text for text in texts)
    assert all(text.count(mark) <= case(18).count(mark) for text in texts for mark in '()"')


def test_19_a_repeated_sentence_comes_last(outputs):
    texts = outputs(case(19))
    assert all(text.count("Subscribe") <= 1 for text in texts if len(text.split()) <= 19)
    assert "dam gates" in compress_text(case(19), max_words=12).text


def test_26_nothing_dangles(outputs):
    texts = outputs(case(26))
    assert any("collapsed" in text for text in texts) and any("warned" in text for text in texts)
    for text in texts:
        assert "It collapsed" not in text or re.search(r"The crane arrived( in March)?\. It collapsed", text)
        assert "warned" not in text or "hired a surveyor" in text
        assert "However" not in text or "collapsed" in text


def test_27_a_kept_term_comes_whole_in_its_clause(outputs):
    texts = outputs(case(27), keep=["KT-77/B"])
    assert any("Sales" not in text for text in texts)
    assert all("A few, from batch KT-77/B, have a loose handle." in text for text in texts)
    with pytest.raises(DropleafError, match="KT-77/B.* has \\d+"):
        compress_text(case(27), max_words=8, keep=["KT-77/B"])
    assert compress_text(case(27), max_words=100, keep=["KT-77/B"]).text == case(27)


def test_33_a_sentence_stays_under_its_speaker():
    source = case(33)
    turns = [match.span() for match in re.finditer(r"(?m)^\w+:", source)]
    results = Compressor().candidates(source)
    assert len(results) > 20
    for result in results:
        kept = {at for start, end in result.spans for at in range(start, end) if source[at].isalpha()}
        for start, end in turns:
            assert (start in kept) == (not kept.isdisjoint(range(end, source.index("\n", end))))
        assert all(re.match(r"(Agent|Customer): [A-Z]", line) for line in result.text.splitlines())


def test_41_no_phrase_outlives_what_it_depends_on(outputs):
    texts = outputs(case(41))
    assert any("voles" in text for text in texts) and any("carried out" not in text for text in texts)
    for text in texts:
        assert "twenty" not in text or "for the first time in twenty years" in text
        assert "first time" not in text or "in twenty years" in text
        assert "carried out" not in text or "carried out last summer" in text


@pytest.mark.parametrize(("opening", "closing"), [("**", "**"), ("<b>", "</b>"), ("*", "*")])
def test_42_both_marks_of_a_pair_stay(outputs, opening, closing):
    cell = next(csv.DictReader(case(42).splitlines()))["text"].strip("*")
    texts = outputs(opening + cell + closing)
    assert any("May" not in text for text in texts)
    assert all(
        re.fullmatch(rf"{re.escape(opening)}[A-Z][^*<>]+\.{re.escape(closing)}", text) for text in texts
    )


def test_43_a_kept_item_keeps_its_parent():
    pipeline = Pipeline(Options())
    texts = [result.text for result in pipeline.decode(pipeline.analyse(read_markdown(case(43))))]
    assert any("- Check" in text and "- Ask" not in text for text in texts)
    for child, parent in (("     - Ask", "   - Check"), ("   - Check", "1. Stop"), ("   - Tell", "1. Stop")):
        assert all(parent in text and child in text for text in texts if child.strip() in text)


@pytest.mark.parametrize("model", ["default", "classic"])
def test_44_a_word_with_an_edited_letter_stays_whole(model):
    texts = [result.text for result in Compressor(model).candidates(case(44))[:-1]]
    assert texts
    assert not any(re.search(r"[][]|\b[Hh]ere\b", text.replace("[t]here", "")) for text in texts)


def test_45_each_figure_keeps_its_year(outputs):
    texts = outputs(case(45))
    for figure, year in (("14 million", "2004"), ("11 million", "2003")):
        holding = [text for text in texts if figure in text]
        assert holding and all(year in text for text in holding)
