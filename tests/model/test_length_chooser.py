"""Which lengths are withheld."""

import numpy as np

from dropleaf.compress.search.length_chooser import strain, unpadded


def withheld(lengths, scores):
    return lengths[~unpadded(lengths, scores, strain(lengths, scores), 300)].tolist()


def test_a_spoilt_summary_is_withheld_before_the_steep_drops_of_a_long_text():
    lengths = np.arange(29, 301, dtype=np.int32)  # two more than nine tenths
    scores = 5.0 * lengths
    scores[lengths == 50] -= 40
    scores[(lengths > 250) & (lengths < 300)] -= 600
    gone = withheld(lengths, scores)
    assert (gone[0], len(gone)) == (50, 2)


def test_a_text_with_few_lengths_loses_only_the_spoilt_ones():
    lengths = np.arange(40, 301, dtype=np.int32)
    scores = 5.0 * lengths
    scores[lengths == 50] -= 100
    scores[lengths == 60] -= 8
    assert withheld(lengths, scores) == [50]
