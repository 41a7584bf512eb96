"""dropleaf against an earlier release, LexRank and LLMLingua-2: speed, memory and ROUGE, as Markdown tables.

    pip install --editable '.[peers]'
    python tests/benchmarks/peers.py DOCUMENTS.jsonl[.gz] [--long-text ARCHIVE] [--release CHECKOUT]

Each line of DOCUMENTS has a `text` and a list of reference `summaries`. Every measurement has a fresh
process and one thread, starts from raw text, and leaves out loading and a first, warming document. The
quick systems take turns for several rounds, and each document counts at its fastest.
"""

import argparse
import gzip
import json
import os
import platform
import re
import resource
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial, wraps
from importlib.metadata import version
from itertools import cycle
from multiprocessing import get_context
from pathlib import Path
from statistics import mean, median
from unittest.mock import patch

from llmlingua_peer import open_llmlingua

from dropleaf import Compressor
from dropleaf.compress.readers import ReadOptions, Record, read_paths

BUDGET = 50
WORDS_PER_SIZE = 30_000  # about this much text is timed at each of the shorter lengths
PAGE = Path(__file__).parents[2] / "examples" / "harbour.txt"
THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS")
ROUGES = ("rouge1", "rouge2", "rougeL")


def load_release(_stages):
    compressor = Compressor()
    return lambda text: compressor.compress(text, BUDGET).text


def load_dropleaf(model, stages):
    from dropleaf.compress.models.default.model import DefaultModel
    from dropleaf.compress.parsing.encoder.encoder import Encoder
    from dropleaf.compress.pipeline import Pipeline

    def timed(stage, method):
        @wraps(method)
        def run(*arguments, **keywords):
            started = time.process_time()
            result = method(*arguments, **keywords)
            stages[stage] += time.process_time() - started
            return result

        return run

    for stage, owner, name in (
        ("Encoder", Encoder, "encode"),
        ("Discourse parser", Pipeline, "parse_encoded"),
        ("Syntax parser", Pipeline, "parse_syntax"),
        ("Forest", DefaultModel, "forest"),
        ("Networks", DefaultModel, "annotate"),
        ("Decoder and rendering", Pipeline, "search"),
    ):
        setattr(owner, name, timed(stage, getattr(owner, name)))
    compressor = Compressor(model, max_source_words=sys.maxsize)
    return lambda text: compressor.compress(text, BUDGET).text  # finds every length, and returns one


def load_lexrank(_stages):
    import nltk
    from sumy.nlp.stemmers import Stemmer
    from sumy.nlp.tokenizers import DefaultWordTokenizer, Tokenizer
    from sumy.parsers.plaintext import PlaintextParser
    from sumy.summarizers.lex_rank import LexRankSummarizer
    from sumy.utils import get_stop_words

    # The same NLTK tokenizers, without Punkt's list of abbreviations, which is a separate download.
    Tokenizer.SPECIAL_SENTENCE_TOKENIZERS["english"] = nltk.PunktSentenceTokenizer()
    DefaultWordTokenizer.tokenize = staticmethod(nltk.NLTKWordTokenizer().tokenize)
    tokenizer, summarizer = Tokenizer("english"), LexRankSummarizer(Stemmer("english"))
    summarizer.stop_words = get_stop_words("english")

    def enough(best_first):
        words = 0
        for rated in best_first:
            if words < BUDGET:
                yield rated
            words += len(str(rated.sentence).split())

    return lambda text: " ".join(map(str, summarizer(PlaintextParser(text, tokenizer).document, enough)))


def load_llmlingua(_stages):
    compressor = open_llmlingua(str.split)
    return lambda text: compressor.compress_prompt(text, target_token=BUDGET)["compressed_prompt"]


@dataclass(frozen=True)
class Run:
    words: list[int]
    seconds: list[float]  # of CPU
    outputs: list[str]
    stages: Counter[str]
    megabytes: float

    def speed(self, documents=slice(None)):
        return sum(self.words[documents]) / sum(self.seconds[documents])


def _run(load, texts):
    stages = Counter()
    shorten = load(stages)
    shorten(PAGE.read_text(encoding="utf-8"))
    stages.clear()
    seconds, outputs = [], []
    for text in texts:
        started = time.process_time()
        outputs.append(shorten(text))
        seconds.append(time.process_time() - started)
    stages["Layout, language, tokens and the rest"] = sum(seconds) - stages.total()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run([len(text.split()) for text in texts], seconds, outputs, stages, peak / 1e6)


def run_apart(load, texts, checkout=None):
    """With a `checkout`, the new process imports dropleaf from there."""
    path = [str(checkout.resolve() / "src"), *sys.path] if checkout else sys.path
    with patch("sys.path", path), ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_run, load, texts).result()


def take_turns(runners, rounds):
    every = [{name: run() for name, run in runners.items()} for _ in range(rounds)]
    return {
        name: replace(run, seconds=list(map(min, zip(*(own[name].seconds for own in every), strict=True))))
        for name, run in every[-1].items()
    }


def print_table(title, header, rows):
    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(row), "|", flush=True)


def rouge(outputs, references):
    """F1 with stemming of the first 50 words, averaged over references and then documents."""
    from rouge_score.rouge_scorer import RougeScorer

    scorer = RougeScorer(ROUGES, use_stemmer=True)
    scores = [
        [scorer.score(reference, " ".join(output.split()[:BUDGET])) for reference in own]
        for output, own in zip(outputs, references, strict=True)
    ]
    means = (mean(mean(score[kind].fmeasure for score in own) for own in scores) for kind in ROUGES)
    return " / ".join(f"{100 * value:.1f}" for value in means)


def print_peers(title, runs, records, documents):
    """`runs` gives each system's run, and where `documents` are in it."""
    first = next(iter(runs))
    base = runs[first][0].speed(documents)
    references = [record["summaries"] for record in records[documents]]
    rows = [
        [
            name,
            f"{run.speed(own):,.0f}",
            f"{base / run.speed(own):.3g}",
            f"{run.megabytes:,.0f}",
            rouge(run.outputs[own], references),
        ]
        for name, (run, own) in runs.items()
    ]
    texts = [record["text"] for record in records[documents]]
    print_table(
        f"{title}: {len(texts)} documents, {sum(len(text.split()) for text in texts):,} words",
        ["System", "Words per CPU-second", f"CPU against {first}", "Peak MB", "ROUGE-1 / 2 / L"],
        [*rows, [f"First {BUDGET} words", "", "", "", rouge(texts, references)]],
    )


def print_stages(runs):
    shares = [
        {stage: seconds / run.stages.total() for stage, seconds in run.stages.items()}
        for run in runs.values()
    ]
    rows = [[stage, *(f"{own[stage]:.1%}" for own in shares)] for stage in shares[0]]
    print_table("Share of dropleaf's CPU time", ["Stage", *runs], rows)


def join_texts(texts, words):
    """One text of more than `words` words. The texts repeat if they are too few."""
    joined = []
    for text in cycle(texts):
        joined.append(text)
        if (words := words - len(text.split())) < 0:
            break
    return "\n\n".join(joined)


def stretches(whole, words):
    """Documents of exactly `words` words, from all over `whole`, so that every size meets the same prose."""
    starts = [word.start() for word in re.finditer(r"\S+", whole)]
    step = words * max(1, len(starts) // WORDS_PER_SIZE)
    return [whole[starts[first] : starts[first + words]] for first in range(0, len(starts) - words, step)]


def print_sizes(model, runs):
    base = next(iter(runs.values())).speed()
    rows = [
        [size, f"{1e6 / run.speed():.0f}", f"{base / run.speed():.2f}", f"{run.megabytes:,.0f}"]
        for size, run in runs.items()
    ]
    print_table(
        f"Cost by length, {model}", ["Document", "CPU µs per word", "Against the first", "Peak MB"], rows
    )


def print_start_up(repeats):
    def seconds(arguments):
        started = time.perf_counter()
        subprocess.run([sys.executable, "-P", "-m", "dropleaf", *arguments], check=True, capture_output=True)
        return time.perf_counter() - started

    commands = {"`dropleaf --help`": ["--help"], "`dropleaf compress`, one page": ["compress", PAGE]}
    rows = [
        [name, f"{median([seconds(arguments) for _ in range(1 + repeats)][1:]):.2f}"]
        for name, arguments in commands.items()
    ]
    print_table(f"Start-up: the median of {repeats} runs after a first", ["Command", "Seconds"], rows)


def processor():
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text() if info.exists() else "")
    return named[1] if named else platform.machine()


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("documents")
    parser.add_argument("--long-text", metavar="ARCHIVE", help="joined into the long documents")
    parser.add_argument("--release", type=Path, metavar="CHECKOUT", help="an earlier one, to measure against")
    parser.add_argument("--models", nargs="+", default=["default", "fast"])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--limit", type=int, help="use only the first documents")
    parser.add_argument("--sample", type=int, default=10, help="documents for LLMLingua-2; 0 leaves it out")
    parser.add_argument("--sizes", type=int, nargs="*", default=[1_000, 10_000, 100_000], metavar="WORDS")
    parser.add_argument("--starts", type=int, default=5, help="runs of each command for start-up times")
    options = parser.parse_args()
    os.environ.update(dict.fromkeys(THREAD_SETTINGS, "1"))
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode

    with (gzip.open if options.documents.endswith(".gz") else open)(options.documents, "rb") as lines:
        records = [json.loads(line) for line in lines if line.strip()][: options.limit]
    texts = [record["text"] for record in records]
    packages = ", ".join(f"{name} {version(name)}" for name in ("dropleaf", "sumy", "llmlingua"))
    print(f"{processor()}; Python {platform.python_version()}; {packages}; one thread each")

    # First, so that kernels are compiled, and the compiler's memory is in no peak.
    print_start_up(options.starts)
    # Every run comes before ROUGE is imported: a child's peak memory starts at its parent's.
    everything = slice(None)
    loads = {model: partial(load_dropleaf, model) for model in options.models}
    runners = {"Release": partial(run_apart, load_release, texts, options.release)} if options.release else {}
    runners |= {
        name: partial(run_apart, load, texts) for name, load in (loads | {"LexRank": load_lexrank}).items()
    }
    runs = take_turns(runners, options.rounds)
    long_texts = texts
    if options.long_text:
        items = read_paths([options.long_text], ReadOptions())
        long_texts = (item.document.text for item in items if isinstance(item, Record))
    whole = join_texts(long_texts, max(options.sizes, default=0))
    sized = {
        model: {f"{size:,} words": run_apart(load, stretches(whole, size)) for size in options.sizes}
        for model, load in loads.items()
    }
    if options.sample:
        step = max(1, len(texts) // options.sample)
        sample = slice(0, step * options.sample, step)
        slow = {"LLMLingua-2": (run_apart(load_llmlingua, texts[sample]), everything)}

    print_peers("All", {name: (run, everything) for name, run in runs.items()}, records, everything)
    if options.sample:
        print_peers("Sample", {name: (run, sample) for name, run in runs.items()} | slow, records, sample)
    for model, own in sized.items():
        print_stages({model: runs[model], **own})
        if own:
            print_sizes(model, own)


if __name__ == "__main__":
    main()
