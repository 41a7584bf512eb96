"""Seeded properties over arbitrary Unicode: no crash, only deletions, true counts, true offsets."""

import pytest
from hypothesis import given, reject, settings
from promises import ANY_TEXT, check_cuts, check_result

from dropleaf import DocumentSkipped
from dropleaf.compress.options import Options
from dropleaf.compress.pipeline import Pipeline
from dropleaf.compress.readers.markdown import read_markdown
from dropleaf.compress.readers.plain import read_text


@pytest.mark.parametrize(("model", "unit"), [("default", None), ("classic", "edu"), ("classic", "sentence")])
@pytest.mark.parametrize("reader", [read_text, read_markdown])
@settings(max_examples=100)
@given(text=ANY_TEXT)
def test_every_length_of_any_text(model, unit, reader, text):
    pipeline = Pipeline(Options(model, unit))
    try:
        results = pipeline.decode(pipeline.analyse(reader(text)))
    except DocumentSkipped:
        reject()
    lengths = [result.words for result in results]
    assert lengths == sorted(set(lengths))
    assert results.summary().words == results.chosen > 0
    assert results[-1].text == text
    for result in results:
        check_result(text, result)
        check_cuts(text, result)
        assert set(result.text) <= set(text + text.upper() + text.title() + " \n."), result.text
