"""A model against the corpus folder's development labels and summaries.

python tests/benchmarks/development.py CORPUS cuts|documents|summaries [MODEL]
"""

import sys
from pathlib import Path

import numpy as np

from dropleaf import Compressor, DocumentSkipped
from dropleaf.compress.evaluation.cuts import calibration_error, labelled_ranges, unsafe_share
from dropleaf.compress.evaluation.documents import tally
from dropleaf.compress.evaluation.examples import read_examples
from dropleaf.compress.evaluation.metrics import rouge
from dropleaf.compress.evaluation.systems import nearest
from dropleaf.compress.models.default.cuts.stretches import guarded
from dropleaf.compress.models.default.reading import Reading
from dropleaf.compress.models.default.scoring import CUT_LIMIT
from dropleaf.compress.options import Options
from dropleaf.compress.pipeline import Pipeline
from dropleaf.compress.readers.plain import read_text
from dropleaf.compress.training.labels import corpus_cuts, corpus_documents

BUDGETS = {
    "summaries/wikipedia_dev": 60,
    "summaries/design_dev": 60,
    "summaries/earnings_dev": 50,
    "summaries/papers_dev": 100,
    "summaries/trials_dev": 250,
    "summaries/judgments_in_dev": 500,
    "summaries/meetings_dev": 110,
    "summaries/judgments_uk_dev": 1000,
    "documents/summeval": 50,
    "documents/gum_dev": 50,
}


def cuts(corpus, model):
    pipeline, rows = Pipeline(Options(model)), []
    for text in corpus_cuts(corpus, "cuts_dev"):
        unsafe = np.array([verdict in ("broken", "misleading") for *_, verdict in text.cuts])
        risks, allowed = np.full(len(unsafe), np.nan), np.zeros(len(unsafe), bool)
        try:
            reading = Reading(pipeline.analyse(read_text(text.text)), pipeline.bundle)
            ranges, usable = labelled_ranges(reading.parse, [cut[:2] for cut in text.cuts])
            risks[usable] = reading.judge(ranges[usable])[:, 2:].sum(1)
            allowed[usable] = guarded(reading.parse, ranges[usable], reading.stretches.is_clutter)
        except DocumentSkipped:
            pass
        rows += zip(risks, allowed, unsafe, strict=True)
    risks, allowed, unsafe = map(np.array, zip(*rows, strict=True))
    judged, made = ~np.isnan(risks), allowed & (risks <= CUT_LIMIT)
    for name, chosen in (("the head alone", judged), ("guards and head", allowed)):
        shares = [unsafe_share(np.where(chosen, risks, np.inf), unsafe, share) for share in (0.21, 0.42)]
        error = calibration_error(risks[chosen], unsafe[chosen])
        print(f"{name}: unsafe at 21% {shares[0]:.1%}, at 42% {shares[1]:.1%}; calibration {error:.3f}")
    print(f"at the default limit: {made[~unsafe].mean():.1%} of safe cuts, {unsafe[made].mean():.1%} unsafe")


def documents(corpus, model):
    tallies, offered, use = {"50 words": [], "25%": []}, [], []
    for text in corpus_documents(corpus, "documents_dev"):
        found = Compressor(model).candidates(text.text)
        offered.append(len(found) / found.source_words)
        for own, words in zip(tallies.values(), (50, found.source_words // 4), strict=True):
            result = found.within(max(words, found.lengths[0]))
            own.append(tally(text, result.spans))
            use.append(min(result.words / words, 1))
    for name, own in tallies.items():
        essentials, used, junk, dangling = np.mean(own, 0)
        print(f"{name}: essentials {essentials:.1%}, junk {junk / used:.1%}, dangling {dangling / used:.1%}")
    print(f"budget used {np.mean(use):.1%}; lengths offered {np.mean(offered):.1%}")


def summaries(corpus, model):
    for name, words in BUDGETS.items():
        scores = [
            [
                rouge(text, example.references, ("rouge1",))[0]
                for text in (
                    nearest(Compressor(model).candidates(example.text), words),
                    " ".join(example.text.split()[:words]),
                )
            ]
            for example in read_examples(corpus / f"{name}.jsonl.gz")
        ]
        print("{}: ROUGE-1 {:.1f}, lead {:.1f}".format(name, *np.mean(scores, 0)), flush=True)


if __name__ == "__main__":
    folder, measure, name = [*sys.argv[1:], "default"][:3]
    {"cuts": cuts, "documents": documents, "summaries": summaries}[measure](Path(folder), name)
