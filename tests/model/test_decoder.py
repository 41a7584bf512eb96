"""The decoder against enumeration, on small random trees."""

import random
from collections import defaultdict
from itertools import pairwise, permutations

import numpy as np
import pytest
from brute_force import classic_components, cohesion_score, subsets, with_gaps

from dropleaf.compress.document.marks import read_marks
from dropleaf.compress.document.render import Renderer
from dropleaf.compress.document.result import Compressions
from dropleaf.compress.document.tokens import read_tokens
from dropleaf.compress.models.bundle import load_bundle
from dropleaf.compress.models.classic.forest import classic_forest
from dropleaf.compress.models.classic.grammar import Grammar
from dropleaf.compress.models.manifest import SHIPPED
from dropleaf.compress.numeric.arrays import ints
from dropleaf.compress.parsing.ds_tree import DSTree
from dropleaf.compress.readers.plain import read_text
from dropleaf.compress.search import kernels
from dropleaf.compress.search.cohesion import join_passages
from dropleaf.compress.search.decoder import Chart
from dropleaf.compress.search.forest import NONE, ForestBuilder
from dropleaf.compress.search.lattice import Arcs, add_lattices
from dropleaf.compress.search.plan import Link, plan_search

WORDS = ["the", "ferry", "left", "at", "noon", "with", "a", "full", "load", "again", "but", "slowly"]
LABELS = {name: number for number, name in enumerate("abcde", 2)}


def divide(rng, start, end, most):
    return [
        start,
        *sorted(rng.sample(range(start + 1, end), rng.randint(1, min(most, end - start) - 1))),
        end,
    ]


def random_text(rng, most=5, mark=None):
    words = rng.sample(WORDS, rng.randint(2, 8))
    bounds = divide(rng, 0, len(words), most) if rng.random() < 0.85 else [0, len(words)]
    document = read_text(" ".join(words))
    tokens = read_tokens(document)
    marks = read_marks(tokens)
    return words, bounds, marks, Renderer(document, tokens, marks, ints(bounds), ints(bounds), gap_mark=mark)


def random_tree(rng, bounds):
    discourse, constituents = [], []

    def phrase(start, end):
        constituents.append((start, end, "+".join(rng.sample(sorted(LABELS), rng.randint(1, 2)))))
        for first, limit in pairwise(divide(rng, start, end, 4)) if end - start > 1 else ():
            if limit - first > 1:
                phrase(first, limit)

    def unit(start, end):
        discourse.append((start, end, rng.choice("abcde")))
        inner = [bound for bound in bounds if start <= bound <= end]
        if len(inner) > 2:
            edges = [inner[index] for index in divide(rng, 0, len(inner) - 1, 4)]
        elif end - start > 1 and rng.random() < 0.4:
            edges = divide(rng, start, end, 2)
        else:
            return phrase(start, end)
        for first, limit in pairwise(edges):
            unit(first, limit)

    unit(0, bounds[-1])
    return DSTree.of(discourse, constituents, rng.choices("abcde", k=bounds[-1]), LABELS)


def check_chart(chart, words, scores, bounds, mark=None):
    """`scores` has every allowed choice of tokens. Each length's whole ranking must agree."""
    ranked = defaultdict(list)
    for kept, score in sorted(scores.items(), key=lambda entry: -entry[1]):
        text = with_gaps(words, kept, bounds, mark)
        ranked[len(text.split())].append((text, score))
    assert chart.lengths.tolist() == sorted(ranked)
    stored = Compressions(
        2 * len(words), chart.lengths, chart.scores, 1, *chart.runs(chart.lengths), chart.components
    )
    for result in stored:
        expected = dict(ranked[result.words])
        assert result.log_prob == pytest.approx(ranked[result.words][0][1])
        assert expected[result.text] == pytest.approx(result.log_prob)
        assert sum(result.components.values()) == pytest.approx(result.log_prob)
        everything = chart.n_best(result.words, 200)
        assert {found.text: found.log_prob for found in everything} == pytest.approx(expected)
        best = [found.log_prob for found in chart.n_best(result.words, 3)]
        assert best == pytest.approx(list(expected.values())[:3])
    return stored


@pytest.mark.parametrize("seed", range(60))
def test_classic_search_is_exact(seed):
    rng, draw = random.Random(seed), np.random.default_rng(seed)
    words, bounds, marks, renderer = random_text(rng)
    tree, bigram = random_tree(rng, bounds), load_bundle(SHIPPED).bigram
    tables = [np.log(draw.random(shape, np.float32)) for shape in [(7, 7, 7)] * 4 + [(7, 7)]]
    grammar, numbers = Grammar(LABELS, *tables), bigram.numbers(words)
    required = draw.random(len(words)) < (0.2 if seed % 3 == 0 else 0)
    components = {
        kept: classic_components(tree, numbers, kept, grammar, bigram, bounds)
        for kept in subsets(len(words))
        if np.array(kept)[required].all()
    }
    chart = Chart(classic_forest(tree, numbers, marks, required, renderer, grammar, bigram), renderer)
    for result in check_chart(
        chart, words, {kept: sum(terms.values()) for kept, terms in components.items()}, bounds
    ):
        kept = tuple(word in result.text.split() for word in words)
        assert result.components == pytest.approx(components[kept], abs=1e-4)


@pytest.mark.parametrize("seed", range(120))
def test_search_over_passages_that_need_each_other_is_exact(seed):
    rng, draw = random.Random(seed), np.random.default_rng(seed)
    mark = "[…]" if seed % 3 == 0 else None
    words, bounds, _, renderer = random_text(rng, 8, mark)
    count, values, watched = len(bounds) - 1, draw.normal(size=len(words)), draw.random(len(words)) < 0.3
    certain = {passage for passage in range(count) if rng.random() < 0.1 or count == 1}
    links = [
        Link(passage, passage - 1, rng.random(), rng.random() - 0.5, True) for passage in range(1, count)
    ]
    for source, target in permutations(range(count), 2):
        if rng.random() < 0.25:
            cost = rng.choice([0.3, 0.7, 2.0, np.inf])
            links.append(Link(source, target, cost, rng.choice([cost, 0.1])))
    rows = ints(
        [
            (passage, before, after, NONE)
            for passage, (start, end) in enumerate(pairwise(bounds))
            for before in (NONE, *range(start, end))
            for after in (*range(max(before + 1, start), end), NONE)
            if (before, after) != (NONE, NONE)
        ]
    )
    builder = ForestBuilder(("value", "cohesion"))
    terms = np.column_stack([np.append(values, 0)[rows[:, 2]], np.zeros(len(rows))])
    exits = add_lattices(builder, Arcs(*rows.T, terms), renderer, watched).tolist()
    # As if the passages were long, so that some links are refused.
    plan = plan_search(np.diff(bounds) * rng.choice([1, 1, 2000]), links, certain)
    forest = builder.finish(join_passages(builder, exits, plan, certain, 1, int(bool(mark))))
    assert not any(link.essential for link in plan.refused)
    held = [link for link in links if link not in plan.refused]
    scores = {
        kept: cohesion_score(kept, bounds, values, watched, held, certain) for kept in subsets(len(words))
    }
    allowed = {kept: score for kept, score in scores.items() if score is not None}
    check_chart(Chart(forest, renderer), words, allowed, bounds, mark)


@pytest.mark.parametrize(("noise", "holes"), [(0, 0), (0.001, 0.1), (0.3, 0.5), (30, 0.98)])
def test_long_spans_join_at_their_best_split_though_few_are_tried(noise, holes):
    rng, builder, rows = np.random.default_rng(0), ForestBuilder(("value",)), []
    for size in (700, 900):
        row = np.cumsum(np.sort(rng.exponential(0.1, size).round(2))[::-1]) + rng.normal(0, noise, size)
        row[rng.random(size) < holes] = -np.inf
        node = builder.nodes(1)
        builder.add_edges(
            ints([(node, NONE, NONE, words, NONE, NONE) for words in range(size)]), row[:, None]
        )
        rows.append(row)
    forest = builder.finish(builder.choice((0, 1, [0.5])))
    table, scores, _ = kernels.inside(forest.edges, forest.edge_bounds, forest.terms.sum(1))
    expected = np.full(700 + 900 - 1, -np.inf)
    np.maximum.at(expected, np.add.outer(np.arange(700), np.arange(900)), np.add.outer(*rows) + 0.5)
    assert scores[table[-1, kernels.OFFSET] :].tolist() == expected.tolist()


def test_a_long_document_has_a_bounded_number_of_states_and_keeps_its_hard_links():
    rng, count = random.Random(0), 4000
    hard = [Link(passage, passage - 1, np.inf, np.inf) for passage in range(1, count, 3)]
    soft = [Link(passage, rng.randrange(passage), 1.0, 1.0) for passage in range(1, count) for _ in range(3)]
    plan = plan_search(np.full(count, 25), hard + soft)
    assert plan.admitted[: len(hard)] == hard
    assert len(plan.admitted) > len(hard) and plan.refused
    assert max(len(plan.shared[left] | plan.shared[right]) for left, right in plan.joins) <= 6
