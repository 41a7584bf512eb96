"""Training a focus, on a tiny corpus."""

import gzip
import json
from functools import cache

import pytest

pytest.importorskip("torch", reason="needs the train extra")

from dropleaf import Compressor  # noqa: E402
from dropleaf.compress.evaluation.questions import read_questions  # noqa: E402
from dropleaf.compress.models.bundle import Bundle  # noqa: E402
from dropleaf.compress.models.default.focus.relevance import find_relevance  # noqa: E402
from dropleaf.compress.models.manifest import SHIPPED  # noqa: E402
from dropleaf.compress.training import focus, importance  # noqa: E402

THINGS = ("pier", "school", "bridge", "mill", "chapel")


def record(title, thing, year):
    text = f"{title} is a small town. Its {thing} was built in {year} by local people."
    asked = {"question": f"When was the {thing} built?", "answers": [str(year)]}
    return {"title": title, "text": text, "answer_start": text.index(str(year)), **asked}


def test_a_trained_focus_finds_the_answer_in_passages_it_has_not_seen(tmp_path, monkeypatch):
    monkeypatch.setattr(importance, "_STEPS", 60)
    towns = ("Harwick", "Aldby", "Norton", "Selby", "Thorne", "Kirby", "Easton")
    records = [record(town, thing, 1850 + at) for town in towns for at, thing in enumerate(THINGS)]
    (tmp_path / "questions").mkdir()
    with gzip.open(tmp_path / "questions" / "squad.jsonl.gz", "wt") as file:
        file.writelines(json.dumps(each) + "\n" for each in records)
    for name in ("vocabulary.txt", "piece_vectors.npy", "piece_scales.npy"):
        (tmp_path / name).write_bytes((SHIPPED / name).read_bytes())
    bundle, analyse = Bundle(tmp_path), cache(lambda text: Compressor().parse(text).analysis)
    lessons = focus.training_questions(tmp_path)
    focus.train_focus(lessons, analyse, bundle, 0)

    question = next(each for each in read_questions(tmp_path, "squad") if each.held_out)
    assert question not in lessons and (tmp_path / "focus_sentences.npz").exists()
    analyses = list(map(analyse, question.passages))
    worths = find_relevance(question.text, analyses, bundle)
    best = max(range(len(worths)), key=lambda at: worths[at].max())
    assert analyses[best].tokens.forms[worths[best].argmax()] == question.answer
