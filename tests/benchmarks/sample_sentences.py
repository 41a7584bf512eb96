"""Prints output sentences to judge, with what was cut from each in [-brackets-].

    python tests/benchmarks/sample_sentences.py SEED COUNT FILE...

Each FILE is one genre, and is drawn from alike. Documents are compressed to 15%, 33% or 60%. Only sentences
with a cut inside are printed; the share of those among all output sentences goes to standard error.
"""

import gzip
import json
import random
import sys
from itertools import pairwise

from dropleaf import DropleafError
from dropleaf.compress.options import Options
from dropleaf.compress.pipeline import Pipeline
from dropleaf.compress.readers.plain import read_text

RATIOS = (0.15, 0.33, 0.6)
CHARACTERS = 6000
FROM_ONE_DOCUMENT = 2


def excerpt(text, rng):
    if len(text) <= CHARACTERS:
        return text
    start = text.find(".\n", rng.randrange(len(text) - CHARACTERS)) + 1
    return text[start : text.rfind(".", start, start + CHARACTERS) + 1]


def output_sentences(pipeline, text, ratio):
    analysis = pipeline.analyse(read_text(text))
    compressions, tokens = pipeline.decode(analysis), analysis.tokens
    spans = compressions.within(int(ratio * compressions.source_words)).spans
    kept = [any(start <= offset < end for start, end in spans) for offset in tokens.starts.tolist()]
    for first, limit in pairwise(analysis.sentence_bounds.tolist()):
        if any(kept[at] and tokens.is_word[at] for at in range(first, limit)):
            pieces = (
                " " * int(tokens.spaced[at])
                + "[-" * (not kept[at] and (at == first or kept[at - 1]))
                + tokens.surfaces[at]
                + "-]" * (not kept[at] and (at + 1 == limit or kept[at + 1]))
                for at in range(first, limit)
            )
            yield "".join(pieces).strip(), not all(kept[first:limit])


def main(seed, count, *paths):
    rng, pipeline, genres = random.Random(seed), Pipeline(Options()), []
    for path in paths:
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            genres.append([json.loads(line)["text"] for line in lines])
    printed, were_cut = set(), []
    while len(printed) < int(count):
        ratio = rng.choice(RATIOS)
        try:
            sentences = list(output_sentences(pipeline, excerpt(rng.choice(rng.choice(genres)), rng), ratio))
        except DropleafError:
            continue
        were_cut += [is_cut for _, is_cut in sentences]
        fresh = sorted({sentence for sentence, is_cut in sentences if is_cut} - printed)
        for sentence in rng.sample(fresh, min(len(fresh), FROM_ONE_DOCUMENT, int(count) - len(printed))):
            printed.add(sentence)
            print(len(printed), f"({ratio:.0%})", sentence)
    print(f"{sum(were_cut)} of {len(were_cut)} output sentences had a cut inside", file=sys.stderr)


if __name__ == "__main__":
    main(*sys.argv[1:])
