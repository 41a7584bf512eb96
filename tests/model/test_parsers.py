"""Tokens, sentences and trees."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from promises import EXAMPLES

from dropleaf import DropleafError
from dropleaf.compress.document.tokenizer import split_by_rules, token_spans, tokenize
from dropleaf.compress.options import Options
from dropleaf.compress.parsing.discourse.tree import DiscourseTree
from dropleaf.compress.parsing.discourse.tree_files import read_tree
from dropleaf.compress.parsing.syntax import kernels
from dropleaf.compress.pipeline import Pipeline
from dropleaf.compress.readers.plain import read_text
from dropleaf.compress.stages import Stages

DIS = """( Root (span 1 3)
  ( Satellite (leaf 1) (rel2par attribution-positive) (text _!The pilot said_!) )
  ( Nucleus (span 2 3) (rel2par span)
    ( Nucleus (leaf 2) (rel2par span) (text _!the ferry was late_!) )
    ( Satellite (leaf 3) (rel2par causal-cause) (text _!because the wind rose (again) ._!) ) ) )"""
RS3 = """<rst><header><relations><rel name="causal-cause" type="rst"/></relations></header><body>
<segment id="1" parent="4" relname="attribution-positive">The pilot said</segment>
<segment id="2" parent="4" relname="span">the ferry was late</segment>
<segment id="3" parent="2" relname="causal-cause">because the wind rose (again) .</segment>
<group id="4" type="span" parent="5" relname="span"/><group id="5" type="span"/></body></rst>"""


def test_numbers_and_addresses_are_single_tokens():
    pieces = [
        "Dr.",
        "-18.5",
        "1,250,000",
        "Rs1,250",
        "v3.75",
        "2031-03-09",
        "a.b@example.org",
        "U.S.",
        "re-election",
    ]
    assert tokenize(" ".join(pieces)) == pieces
    assert tokenize("didn't (see it).") == ["did", "n't", "(", "see", "it", ")", "."]


FRAGMENTS = [
    *"aAI5.,.,    \n\xa0'(-@é\u0301",
    "the",
    "No",
    "Mr",
    "etc",
    "v",
    "www",
    "com",
    "n't",
    "'s",
    "re-",
]


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join))
def test_the_short_cut_for_plain_words_splits_as_the_rules_do(text):
    assert token_spans(text) == split_by_rules(text)
    assert token_spans(f"x{text}x", 1, len(text) + 1) == [(a + 1, b + 1) for a, b in split_by_rules(text)]


def test_a_clause_with_its_own_verb_is_a_discourse_unit():
    text = "The ferry was late because the wind rose. Dr. Lind waited."
    analysis = Pipeline(Options()).analyse(read_text(text))
    units = [node for node in analysis.outline() if node.is_edu]
    assert [text[slice(*unit.span)] for unit in units] == [
        "The ferry was late",
        "because the wind rose.",
        "Dr. Lind waited.",
    ]
    assert units[0].nucleus and not units[1].nucleus
    starts, ends, labels = analysis.syntax.brackets.T
    assert (0, 2, "NP") in zip(starts, ends, analysis.names("span", labels), strict=True)


def test_a_spaced_closing_quote_ends_its_sentence():
    analysis = Pipeline(Options()).analyse(
        read_text('Lind said , " We are ready . " The ferry left at noon .')
    )
    assert [analysis.tokens.forms[start] for start in analysis.sentence_bounds[:-1]] == ["Lind", "The"]


def projective_trees(start, end, head):
    """Every way for the tokens of a range to hang, as whole subtrees, from a head outside it."""
    if start == end:
        yield {}
    for limit in range(start + 1, end + 1):
        for top in range(start, limit):
            for left in projective_trees(start, top, top):
                for right in projective_trees(top + 1, limit, top):
                    for rest in projective_trees(limit, end, head):
                        yield {top: top if head is None else head} | left | right | rest


@pytest.mark.parametrize("seed", range(10))
def test_eisner_finds_the_best_projective_tree(seed):
    scores = np.random.default_rng(seed).normal(size=(5, 5))
    rooted = [
        tree
        for tree in projective_trees(0, 5, None)
        if sum(token == head for token, head in tree.items()) == 1
    ]
    best = max(rooted, key=lambda tree: sum(scores[arc] for arc in tree.items()))
    assert dict(enumerate(kernels.eisner(scores).tolist())) == best


@pytest.mark.parametrize(("name", "content"), [("a.dis", DIS), ("a.rs3", RS3), ("a.RS4", RS3)])
def test_both_tree_formats_give_the_same_tree(tmp_path, name, content):
    (tmp_path / name).write_text(content, "utf-8-sig", newline="\r\n")
    document, given = read_tree(tmp_path / name)
    assert document.text == "The pilot said the ferry was late because the wind rose (again) ."
    assert given.tree.splits.tolist() == [[0, 1, 3], [1, 2, 3]]
    assert given.tree.labels == ["SN:attribution-positive", "NS:causal-cause"]


@pytest.mark.parametrize(("name", "content"), [("a.dis", DIS[:150]), ("a.dis", ""), ("a.rs3", RS3[:200])])
def test_a_broken_tree_is_named(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(DropleafError, match=f"{name} is not a valid discourse tree"):
        read_tree(tmp_path / name)


def test_a_tree_as_deep_as_its_document_needs_no_recursion():
    tree = DiscourseTree.from_ranks([(0, 0)] * 5000, ["NS:elaboration"] * 5000)
    assert len(tree.nodes()) == 10_001


@pytest.mark.parametrize("model", ["default", "classic"])
@pytest.mark.parametrize("unit", ["edu", "sentence"])
def test_results_do_not_depend_on_the_size_of_syntax_jobs(model, unit):
    document, options = read_text((EXAMPLES / "moths.txt").read_text("utf-8")), Options(model, unit)
    pipeline, stages = Pipeline(options), Stages(options)
    expected = pipeline.decode(pipeline.analyse(document))
    for size in (1, 7):
        discourse, parts = stages.discourse(document, size)
        assert stages.decode(document, discourse, [stages.syntax(part) for part in parts]) == expected
