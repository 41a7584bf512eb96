"""Helpers for reading the default model's output at every length."""

import pytest
from promises import check_result

from dropleaf import Compressor


@pytest.fixture(scope="session")
def outputs():
    """Every text short of the source."""
    compressor = Compressor()

    def every_text(source, **options):
        texts = []
        for result in compressor.candidates(source, **options)[:-1]:
            check_result(source, result)
            texts.append(result.text)
        return texts

    return every_text
