"""Scores `focus` against BM25 over whole sentences, and against LLMLingua-2, which needs the `peers` extra.

python tests/benchmarks/questions.py CORPUS [--llmlingua] [--model NAME]

Every question has five passages, none of which was trained on.
"""

import argparse
import math
import random
import re
from collections import Counter, defaultdict
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from llmlingua_peer import MatchedLlmlingua

from dropleaf import Compressor, DocumentSkipped
from dropleaf.compress.english.stems import content_stem
from dropleaf.compress.evaluation.questions import SOURCES, read_questions

BUDGETS = (40, 100)
MOST_QUESTIONS = 200  # of a source
K1, B = 1.5, 0.75


def terms(text):
    return [stem for stem in map(content_stem, re.findall(r"\w+", text)) if stem]


def bm25_spans(question, parses, budget):
    """The best sentences that fit, by dropleaf's own sentence splitter and stems."""
    sentences = [
        (number, (int(parsed.analysis.tokens.starts[first]), int(parsed.analysis.tokens.ends[limit - 1])))
        for number, parsed in enumerate(parses)
        for first, limit in pairwise(parsed.analysis.sentence_bounds)
    ]
    texts = [parses[number].text[slice(*span)] for number, span in sentences]
    bags = [Counter(terms(text)) for text in texts]
    holders, mean = Counter(term for bag in bags for term in bag), np.mean([bag.total() for bag in bags])

    def score(at):
        norm = K1 * (1 - B + B * bags[at].total() / mean)
        return sum(
            math.log(1 + (len(bags) - holders[term] + 0.5) / (holders[term] + 0.5))
            * bags[at][term]
            / (bags[at][term] + norm)
            for term in set(terms(question.text))
        )

    spans = [[] for _ in parses]
    for at in sorted(range(len(bags)), key=score, reverse=True):
        if (words := len(texts[at].split())) <= budget:
            budget -= words
            spans[sentences[at][0]].append(sentences[at][1])
    return [sorted(own) for own in spans]


def plain(text):
    return " {} ".format(" ".join(re.findall(r"\w+", text.lower())))


def measures(question, spans):
    found = {}
    if question.answer_places:
        kept = [
            text[slice(*span)] for text, own in zip(question.passages, spans, strict=True) for span in own
        ]
        found["answer"] = plain(question.answer) in plain(" ".join(kept))
    if len(question.evidence) > 1:
        held = [
            [
                any(first <= start + word.start() < limit for first, limit in spans[number])
                for word in re.finditer(r"\w+", question.passages[number][start:end])
            ]
            for number, (start, end) in question.evidence
        ]
        found["evidence words"] = np.mean(np.concatenate(held))
        found["evidence sentences, whole"] = np.mean([all(words) for words in held])
    return found


def report(source, questions, compressor, parse, llmlingua):
    scores = defaultdict(list)
    for question in questions:
        try:
            parses = list(map(parse, question.passages))
        except DocumentSkipped:
            continue
        for budget in BUDGETS:
            results = compressor.compress_passages(parses, budget, focus=question.text)
            ours = measures(question, [result.spans for result in results])
            rivals = {"BM25": bm25_spans(question, parses, budget)}
            if llmlingua:
                rivals["LLMLingua-2"] = llmlingua.spans(question.passages, [own.text for own in results])
            for rival, spans in rivals.items():
                for name, theirs in measures(question, spans).items():
                    scores[budget, name, rival].append((ours[name], theirs))
    for (budget, name, rival), pairs in sorted(scores.items()):
        ours, theirs = 100 * np.array(pairs, float).T
        margin = 1.96 * np.std(ours - theirs, ddof=1) / len(pairs) ** 0.5
        print(
            f"{source}, {budget} words, {name} (n={len(pairs)}): dropleaf {ours.mean():.1f}, "
            f"{rival} {theirs.mean():.1f}, difference {(ours - theirs).mean():+.1f} ± {margin:.1f}"
        )


def sample(questions, count=MOST_QUESTIONS):
    return random.Random(0).sample(questions, min(count, len(questions)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", default="default")
    parser.add_argument("--llmlingua", action="store_true")
    arguments = parser.parse_args()
    compressor, llmlingua = Compressor(arguments.model), MatchedLlmlingua() if arguments.llmlingua else None
    for source in SOURCES:
        held_out = [question for question in read_questions(arguments.corpus, source) if question.held_out]
        report(source, sample(held_out), compressor, cache(compressor.parse), llmlingua)


if __name__ == "__main__":
    main()
