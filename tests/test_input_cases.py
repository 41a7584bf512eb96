"""The awkward inputs of cases/cases.tsv that concern reading and writing, at every length."""

import re
import textwrap

import pytest
from promises import CASES, EXAMPLES, check_result

from dropleaf import DocumentSkipped, compress_text
from dropleaf.compress.options import Options
from dropleaf.compress.pipeline import Pipeline
from dropleaf.compress.readers import ReadOptions, Rejected, read_paths
from dropleaf.compress.readers.notes import notes_of
from dropleaf.compress.readers.plain import read_text

# `classic` is the published model, which promises neither grammar nor meaning.
default_only = pytest.mark.parametrize("model", ["default"])


class Case:
    def __init__(self, model, document):
        pipeline = Pipeline(Options(model))
        analysis = pipeline.analyse(document)
        self.source = document.text
        self.sentences = len(analysis.sentence_bounds) - 1
        self.results = pipeline.decode(analysis)
        for result in self.results:
            check_result(self.source, result)
        assert self.results[-1].text == self.source
        self.texts = [result.text for result in self.results]

    def assert_whole_or_gone(self, *pieces):
        for piece in pieces:
            start = self.source.index(piece)
            for result in self.results:
                if any(left < start + len(piece) and start < right for left, right in result.spans):
                    assert piece in result.text


@pytest.fixture(params=["default", "classic"])
def model(request):
    return request.param


@pytest.fixture
def case(model):
    def read(number):
        (item,) = read_paths([str(path) for path in CASES.glob(f"{number:02}_*")], ReadOptions())
        if isinstance(item, Rejected):
            raise item.error
        return Case(model, item.document)

    return read


def test_01_hard_wrapped(case):
    wrapped = case(1)
    assert wrapped.sentences == 3
    for text in wrapped.texts[:-1]:
        assert ("re-" in text.lower()) == ("placed" in text.lower())
        assert "\n" not in text.replace("\n\n", "").replace("re-\n", "")
        assert text.count("\n\n") <= 1


@pytest.mark.parametrize("name", ["harbour.txt", "letter.txt"])
def test_01_wrapping_changes_no_word(model, name):
    text = (EXAMPLES / name).read_text(encoding="utf-8")
    wrapped = "\n\n".join(
        textwrap.fill(paragraph, 60, break_on_hyphens=False) for paragraph in text.split("\n\n")
    )
    plain, folded = (Case(model, read_text(source)).texts for source in (text, wrapped.replace("\n", "\r\n")))
    assert [text.split() for text in plain] == [text.split() for text in folded]


def assert_lines_stay_apart(case):
    lines = [set(re.findall(r"\w+", line.lower())) for line in case.source.splitlines()]
    for text in case.texts:
        for line in text.splitlines():
            assert any(set(re.findall(r"\w+", line.lower())) <= words for words in lines), text


def test_02_headings(case):
    assert_lines_stay_apart(case(2))


def test_03_all_caps(case):
    shouted = case(3)
    assert shouted.sentences == 2
    assert shouted.results.summary().words > 0
    assert len(shouted.texts) > 1


@default_only
def test_03_not_stays_with_drink(case):
    for text in case(3).texts:
        assert "DRINK" not in text or "NOT" in text


def test_04_bullets(case):
    listed = case(4)
    assert_lines_stay_apart(listed)
    items = re.findall(r"(?m)^(-|•|\d[.)]) (.*)", listed.source)
    for result in listed.results:
        lines = [line for line in result.text.splitlines() if line]
        kept = [
            line.group()
            for line in re.finditer(".+", listed.source)
            if any(start < line.end() and line.start() < end for start, end in result.spans)
        ]
        assert len(lines) == len(kept)
        for line, source in zip(lines, kept, strict=True):
            if tuple(source.split(" ", 1)) in items:
                assert re.match(rf"{re.escape(source.split()[0])} \w", line), result.text


@default_only
def test_04_no_lead_in_without_an_item(case):
    for text in case(4).texts:
        assert not re.search(r":\s*+(?![-•\d])", text)


def test_05_abbreviations_decimals_and_addresses(case):
    measured = case(5)
    assert measured.sentences == 3
    measured.assert_whole_or_gone(
        "3.75", "https://example.org/logs/v1.2/wear.html?id=7&raw=1", "j.q.desk@example.org"
    )


def test_06_curly_quotes_and_emoji(case):
    stall = case(6)
    stall.assert_whole_or_gone("We’ve", "didn’t", "wasn’t", "👩‍🍳", "👍🏽")
    for text in stall.texts:
        assert set(text.lower()) <= set(stall.source.lower())


@default_only
def test_06_quotes_stay_paired(case):
    for text in case(6).texts:
        assert text.count("“") == text.count("”")
        assert text.count("‘") == len(re.findall(r"’(?!\w)", text))


def test_07_no_punctuation(case):
    transcript = case(7)
    for budget in (10, 20, 40):
        assert budget / 2 <= transcript.results.within(budget).words <= budget
    assert all(re.fullmatch(r"[\w\s]+", text) for text in transcript.texts)


def test_08_long_sentence(case):
    inventory = case(8)
    assert inventory.results[0].words < 200
    assert any(result.spans[-1][1] > 0.99 * len(inventory.source) for result in inventory.results[:-1])
    assert inventory.results.notes


@pytest.mark.parametrize(
    ("number", "reason"), [(9, "empty"), (10, "empty"), (13, "not English"), (14, "not English")]
)
def test_09_10_13_14_skipped(case, number, reason):
    with pytest.raises(DocumentSkipped, match=f"^{reason}$"):
        case(number)


@pytest.mark.parametrize("budget", [None, 1, 2, 100])
def test_11_one_word(model, budget):
    text = (CASES / "11_one_word.txt").read_text()
    assert compress_text(text, budget, model=model).text == text


def test_20_code(case):
    guide = case(20)
    code = re.search("```.*```", guide.source, re.DOTALL).group()
    guide.assert_whole_or_gone(code, "`--dry-run`", "[the guide](docs/clean_up.md)")


def test_21_table(case):
    rainfall = case(21)
    rainfall.assert_whole_or_gone(re.search(r"\|.*\|", rainfall.source, re.DOTALL).group())


def test_22_missing_space(case):
    choir = case(22)
    assert choir.sentences == 4
    words = set(re.findall(r"\w+", choir.source.lower()))
    assert all(set(re.findall(r"\w+", text.lower())) <= words for text in choir.texts)


def test_23_odd_whitespace(model, case):
    lift = case(23)
    assert lift.sentences >= 3
    assert not any("\0" in text for text in lift.texts)
    lift.assert_whole_or_gone("engi\xadneer")
    untouched = (CASES / "23_odd_whitespace.txt").read_bytes().decode()
    assert len(Case(model, read_text(untouched)).texts) > 1


def test_24_windows_1252(case):
    assert case(24).source == "The café’s “winter menu” costs £12. It starts on Monday.\n"


def test_25_digit_runs(case):
    counter = case(25)
    numbers = set(re.findall(r"\d+", counter.source))
    assert all(set(re.findall(r"\d+", text)) <= numbers for text in counter.texts)


def read_case(number):
    (record,) = read_paths([str(path) for path in CASES.glob(f"{number}_*")], ReadOptions())
    return record.document


@pytest.mark.parametrize(
    ("number", "present", "absent"),
    [
        (28, ["50 µg", "−20 °C", "≥65", "70±5 kg"], []),
        (29, ["pays 1/3 of", "10^4 litres", "√50 metres"], []),
        (30, ["shall keep pets", "rent is £950"], ["landlord"]),
        (31, ["is on Sunday and costs £8. Dogs are allowed"], []),
        (32, ["£55,000"], ["drafter"]),
        (
            34,
            ["Water voles", "The recovery", "The trust now", "Otters", "The club has", "A public"],
            ["Advert"],
        ),
        (35, ["The footpath will be closed to dogs from April until September."], ["Contact"]),
        (39, ["The council approved the new bridge"], []),
        (40, ["The council approved the new bridge"], []),
    ],
)
def test_28_to_40_read_as_a_person_sees_them(number, present, absent):
    document = read_case(number)
    assert [piece for piece in present + absent if piece in document.text] == present
    assert any("struck" in note for note in notes_of(document)) == (number in (30, 31))


@pytest.mark.parametrize("number", [36, 37, 38])
def test_36_to_38_are_the_prose_of_the_clean_page(number):
    document = read_case(number)
    assert len(document.blocks) >= 3
    clean = read_text("\n\n".join(read_case(34).text.split("\n\n")[1 : len(document.blocks) + 1]))
    assert (document.text, document.blocks) == (clean.text, clean.blocks)


@default_only
def test_28_29_no_cut_changes_a_value(case):
    case(28).assert_whole_or_gone("50 µg", "−20 °C", "≥65", "70±5")
    case(29).assert_whole_or_gone("1/3", "10^4", "√50")


def test_43_a_kept_item_keeps_its_indentation(case):
    steps = case(43)
    for result in steps.results:
        kept = [
            line[1]
            for line in re.finditer(r"(?m)^( *\S+) .*", steps.source)
            if any(start < line.end() and line.start() < end for start, end in result.spans)
        ]
        assert re.findall(r"(?m)^( *\S+) ", result.text) == kept
