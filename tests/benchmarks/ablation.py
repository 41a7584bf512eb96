"""What the discourse tree is worth: importance learned with and without it, scored on the same documents.

python tests/benchmarks/ablation.py CORPUS
"""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch

from dropleaf.compress.document.budget import Budget
from dropleaf.compress.evaluation.comparison import compare
from dropleaf.compress.evaluation.examples import read_examples
from dropleaf.compress.evaluation.significance import paired_interval
from dropleaf.compress.evaluation.systems import Systems
from dropleaf.compress.models.bundle import Bundle
from dropleaf.compress.models.manifest import SHIPPED, write_manifest
from dropleaf.compress.training.gum import read_gum
from dropleaf.compress.training.importance import prepare_lessons, train_importance
from dropleaf.compress.training.sources import importance_sets


def main(corpus, scratch):
    torch.set_num_threads(1)
    lessons = prepare_lessons(importance_sets(corpus, read_gum(corpus, "train")), Bundle(SHIPPED), print)
    without = shutil.copytree(SHIPPED, scratch / "without")
    train_importance(lessons, Bundle(without), 0, use_discourse=False)
    write_manifest(without, {})
    systems = {model: Systems(model, None, 0).by_name["default"] for model in ("default", str(without))}
    for name, split in (("gum_dev", None), ("summeval", None), ("cnn", "held-out")):
        examples = read_examples(corpus / f"documents/{name}.jsonl.gz", split)
        ours, theirs = compare(examples, systems, Budget()).scores.values()
        gains = [np.round(paired_interval(ours[:, metric], theirs[:, metric], 0), 1) for metric in (0, 1)]
        print(f"{name}: gain and 95% interval in ROUGE-1 {gains[0]}, in ROUGE-2 {gains[1]}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
