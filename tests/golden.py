"""Records what the shipped models make of the examples: `python tests/golden.py`, after raising SCORING."""

import json
import sys
from pathlib import Path

from promises import EXAMPLES

from dropleaf import Compressor
from dropleaf.compress.models.manifest import SCORING

RECORD = Path(__file__).with_name("golden.json")
BUDGETS = (None, 25, 50, 100)


def current_results():
    results = {}
    for model in ("default", "fast", "classic"):
        for path in sorted(EXAMPLES.iterdir()):
            found = Compressor(model).candidates(path.read_text("utf-8"))
            for budget in BUDGETS:
                text = found.within(max(budget or found.chosen, found.lengths[0])).text
                results[f"{model} {path.name} {budget or 'summary'}"] = text
    return results


if __name__ == "__main__":
    record = {"scoring": SCORING, "results": current_results()}
    earlier = json.loads(RECORD.read_bytes()) if RECORD.exists() else record
    if earlier["scoring"] == SCORING and earlier != record:
        sys.exit("Results have changed: raise SCORING in compress/models/manifest.py first.")
    RECORD.write_text(json.dumps(record, indent=1, ensure_ascii=False) + "\n", "utf-8")
