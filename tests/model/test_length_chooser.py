"""Which lengths are withheld, and which is the summary."""

import numpy as np

from dropleaf.compress.models.default.chooser import summary_length, unpadded


def withheld(lengths, scores):
    return lengths[~unpadded(lengths, scores, 300)].tolist()


def test_lengths_whose_words_earn_their_place_all_stay():
    lengths = np.arange(10, 301, dtype=np.int32)
    assert withheld(lengths, np.sqrt(lengths)) == []


def test_a_spoilt_summary_is_withheld_before_the_steep_drops_of_a_long_text():
    lengths = np.arange(57, 301, dtype=np.int32)  # just over two more than must be offered
    scores = 0.02 * lengths
    scores[lengths == 60] -= 0.3
    scores[(lengths > 250) & (lengths < 300)] -= 5
    gone = withheld(lengths, scores)
    assert (gone[0], len(gone)) == (60, 2)


def test_a_text_with_few_lengths_loses_only_the_spoilt_ones():
    lengths = np.arange(80, 301, dtype=np.int32)
    scores = 0.02 * lengths
    scores[lengths == 85] -= 1
    scores[lengths == 90] -= 0.1
    assert withheld(lengths, scores) == [85]


def test_a_budget_stays_mostly_used():
    lengths = np.arange(10, 301, dtype=np.int32)
    scores = np.where((lengths > 20) & (lengths < 70), -1, 0.02 * lengths)
    offered = lengths[unpadded(lengths, scores, 300)]
    assert len(offered) < len(lengths) - 40
    assert (offered[:-1] >= 0.55 * (offered[1:] - 1)).all()


def test_the_summary_stops_where_further_words_do_not_pay():
    lengths = np.arange(10, 301, dtype=np.int32)
    scores = 0.05 * np.minimum(lengths, 47) + 0.001 * lengths
    assert [summary_length(lengths, scores, target, 0.01) for target in (35, 60, 200)] == [47, 47, 125]
