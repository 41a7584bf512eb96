"""What the layout and names require of a compression, at every length."""

from itertools import islice

import pytest

from dropleaf import Compressor
from dropleaf.compress.training.labels import written_documents

OPENING = "The harbour board met on Tuesday and approved a new pier for the island ferry.\n\n"
TABLE = "| Year | Fare |\n|---|---|\n| 2030 | 4 |\n| 2031 | 5 |"


@pytest.mark.parametrize(
    ("source", "word", "needed"),
    [
        (f"The table below shows the fares.\n\n{TABLE}\n\nWork starts in May.", "table below", "| 2031 |"),
        (
            "It gave three reasons:\n\n- The old pier leaks.\n- Boats are bigger.\n- Trade has grown.",
            "reasons",
            "Trade",
        ),
        ("Bring these:\n\n- a rope\n- a lamp\n\nWork starts in May.", "lamp", "Bring these:"),
        (
            "Costs\n\nThe pier will cost two million pounds.\n\nDates\n\nWork starts in May.",
            "Costs",
            "million",
        ),
        (
            "The vote was close. The plan came from Ana Reis. Work starts in May. Reis was delighted.",
            "Reis",
            "Ana Reis",
        ),
        (
            "The plan needs a licence from the Coastal Works Agency (CWA). Work starts in May. "
            "The CWA meets monthly.",
            "CWA",
            "Coastal Works Agency (CWA)",
        ),
    ],
)
def test_a_part_stays_with_what_it_needs(outputs, source, word, needed):
    texts = outputs(OPENING + source) + outputs(OPENING + source, keep=[word])
    holding = [text for text in texts if word in text]
    assert holding and len(holding) < len(texts)
    assert [text for text in holding if needed not in text] == []


def test_a_kept_term_brings_what_its_sentence_needs(outputs):
    source = (
        "Ana Reis runs the ferry. The growers met in Leeds. She helped them. Work on the pier starts in May."
    )
    texts = outputs(source, keep=["helped"])
    assert texts and all("Ana Reis" in text and "growers" in text for text in texts)


def test_a_long_turn_stays_under_its_speaker(outputs):
    speech = " ".join(f"Gate {number} on the north quay held until noon." for number in range(45))
    source = (
        f"Ana: What happened at the quay today?\n\nBen: {speech}\n\nAna: Thank you.\n\nBen: You are welcome."
    )
    for text in outputs(source, keep=["Gate 40"]):
        before = text[: text.index("Gate 40")]
        assert before.rfind("Ben:") > before.rfind("Ana:")


def test_a_sentence_that_ends_in_a_name_does_not_drag_the_next_along(outputs):
    source = (
        "The manager accepts that he will be blamed for the defeat at Ibrox on Wednesday. Reis scored twice. "
        "The crowd left early. Tickets for the next match go on sale in May."
    )
    assert any("Wednesday" in text and "Reis" not in text for text in outputs(source))


@pytest.mark.parametrize(
    "decision",
    ["For these reasons, I would allow the appeal.", "The petition therefore fails, and is dismissed."],
)
def test_the_decision_at_the_end_of_a_long_text_is_kept(decision):
    body = [text.text for text in islice(written_documents(), 0, 640, 4)]
    assert sum(len(text.split()) for text in body) > 2500
    assert Compressor().compress("\n\n".join([*body, decision]), 80).text.endswith(decision[-18:])
