import pytest

from dropleaf.compress.errors import DocumentSkipped
from dropleaf.compress.readers.language import require_english
from dropleaf.compress.readers.plain import read_text

FRENCH = "La bibliothèque ne rouvrira pas avant le mois de mai, car le toit fuit toujours. "
ENGLISH = "The library will not open again before May, because the roof is still leaking. "


def verdict(text):
    try:
        require_english(read_text(text))
    except DocumentSkipped as skipped:
        return str(skipped)
    return "English"


@pytest.mark.parametrize(
    "text",
    [
        "OK",
        "42",
        "🎉",
        "Café au lait, crème brûlée",
        "Real Madrid beat Bayern München",
        "Set α to π.",
        "The sign said 图书馆 in red.",
        "A control\x01 character\x7f and a lone \ud800 surrogate are no reason to skip a text.",
        FRENCH * 10 + ENGLISH * 100,
        f"```\n{FRENCH * 10}\n```\n{ENGLISH}",
    ],
)
def test_english_and_doubtful_text_pass(text):
    assert verdict(text) == "English"


@pytest.mark.parametrize(
    "text",
    [
        FRENCH,
        ENGLISH + FRENCH * 100,
        "Die Bücherei bleibt bis Mai geschlossen, weil das Dach undicht ist.",
        "La biblioteca no abrirá hasta mayo porque el tejado tiene goteras.",
        "Библиотека закрыта.",
        "図書館は休館です。",
    ],
)
def test_other_languages_are_skipped(text):
    assert verdict(text) == "not English"


@pytest.mark.parametrize("text", ["", " \n\t\xa0", "\ufeff\u200b"])
def test_blank_text_is_skipped(text):
    assert verdict(text) == "empty"
