"""Sentences that keep the next ones from being assertions, as "Suppose the bank fails" does."""

from collections.abc import Iterator
from itertools import pairwise

from ....english import lexicon
from .context import Reference
from .parse import SUBJECTS, Parse

_REACH = 4  # sentences, within the paragraph
_SUPPOSING = frozenset(("assume", "imagine", "picture", "pretend", "say", "suppose"))
_DREAMING = frozenset(("dreamed", "dreamt", "fantasised", "fantasized", "imagined"))
_RETURNS = frozenset(("actually", "but", "however", "yet"))
_SHORT = 16


def _frame(parse: Parse, sentence: int) -> int | None:
    """The word by which a sentence makes the next ones a supposition, a story or someone's account."""
    start, end, root = parse.opening(sentence), parse.sentence_bounds[sentence + 1], parse.roots[sentence]
    words = parse.words[start:end]
    if words[0] in _SUPPOSING and not parse.has(start, SUBJECTS) and parse.tags[start][:2] == "VB":
        return start
    if words[:1] == ["let"] and not _SUPPOSING.isdisjoint(words[1:3]):
        return start
    if words[0] == "what" and "if" in words[:5]:
        return start + words.index("if")
    if words[-1] == ":" or any(
        word in ("following", "follows") and mark in ".:" for word, mark in pairwise(words)
    ):
        return root
    if parse.words[root] in _DREAMING:
        return root
    for token in range(start, end):
        if parse.words[token] in lexicon.ACCOUNTS and parse.tags[token][:2] == "NN":
            if (
                words[0] in ("according", "in")
                and token > start + 1
                and parse.heads[token] == root
                and token < root
            ):
                return token
            # Only an account that is announced, and not spelt out here, is left to what follows.
            announced = parse.functions[token] in ("root", "obj") or words[0] in ("here", "there")
            known = "the" in parse.words_of(token, ("det",)) and words[0] != "here"
            told = parse.has(token, ("acl", "acl:relcl", "ccomp"))
            if (
                announced
                and not known
                and not told
                and parse.clause_of(token) == root
                and len(words) < _SHORT
            ):
                return token
    return None


def _is_order(parse: Parse, root: int) -> bool:
    return parse.tags[root] == "VB" and not parse.has(root, SUBJECTS)


def framed_sentences(parse: Parse) -> Iterator[Reference]:
    paragraphs = set(parse.analysis.tokens.block_bounds.tolist())
    cues = parse.where(lexicon.ACCOUNTS | _SUPPOSING | _DREAMING | {"if", ":", "following", "follows"})
    for sentence in sorted({parse.sentence_of[cue] for cue in cues}):
        # "If the alarm sounds, stop work" sets a condition on the orders that follow it, too.
        opening = parse.opening(sentence)
        orders = parse.words[opening] == "if" and _is_order(parse, parse.roots[sentence])
        if (frame := opening if orders else _frame(parse, sentence)) is None:
            continue
        for later in range(sentence + 1, min(sentence + 1 + _REACH, len(parse.roots))):
            root = parse.roots[later]
            if parse.sentence_bounds[later] in paragraphs or parse.words[parse.opening(later)] in _RETURNS:
                break
            if orders and (not _is_order(parse, root) or parse.words[parse.opening(later)] == "if"):
                break
            if parse.words[root] not in lexicon.REPORTING_VERBS:
                yield Reference(root, (frame,))
