"""What a sentence takes up from earlier ones."""

import numpy as np
import pytest

from dropleaf.compress.models.default.parse import Parse
from dropleaf.compress.models.default.sentences.topics import pointing_back, unrelated_chances
from dropleaf.compress.numeric.arrays import ints
from dropleaf.compress.options import Options
from dropleaf.compress.pipeline import Pipeline
from dropleaf.compress.readers.plain import read_text


def test_a_sentence_is_unrelated_unless_one_that_shares_a_stem_is_kept():
    stems = ints([1, 2, 0, 3, 0, 3, 4, 1, 5])  # 0 is a word without content
    found = unrelated_chances(stems, ints([0, 3, 5, 7, 9]), np.array([0.9, 0.5, 0.0, 0.0]))
    assert found == pytest.approx([0, 0.9, 0.9 * 0.5, 0.1 * 0.5])


def test_a_demonstrative_points_back_and_a_conjunction_does_not():
    text = "Trains ran late all week. These delays angered the mayor. She said that fares must fall."
    assert pointing_back(Parse(Pipeline(Options()).analyse(read_text(text)))) == [1]
