"""Stored results are redone only when the model's version changes, so results must not change without it."""

import json

from golden import RECORD, current_results

from dropleaf.compress.models.manifest import SCORING


def test_results_change_only_with_the_scoring_version():
    recorded = json.loads(RECORD.read_bytes())
    remedy = "raise SCORING if results changed, then run tests/golden.py"
    assert recorded["scoring"] == SCORING, remedy
    assert current_results() == recorded["results"], remedy
