"""The prose before a token, in which its antecedents are sought."""

from collections.abc import Iterator
from typing import NamedTuple

from .parse import Parse
from .passages import Kind, Passages

PRONOUNS = {
    **dict.fromkeys(("he", "him", "his"), "he"),
    **dict.fromkeys(("she", "her", "hers"), "she"),
    **dict.fromkeys(("it", "its"), "it"),
    **dict.fromkeys(("they", "them", "their", "theirs"), "they"),
}
_NAME_PARTS = frozenset(("compound", "flat", "nmod:desc", "amod"))
_NEAR = 3  # sentences


class Reference(NamedTuple):
    token: int
    antecedents: tuple[int, ...]  # all in one sentence
    cost: float | None = None  # of keeping it without them; None where that is not allowed


class Context:
    def __init__(self, parse: Parse, passages: Passages) -> None:
        self.parse = parse
        self.refers_back: list[float] = parse.analysis.discourse.annotations.signal("refers_back").tolist()
        self.is_prose = [kind not in (Kind.HEADING, Kind.FRAGMENT) for kind in passages.sentence_kinds]
        self.mentions: list[list[int]] = [[] for _ in parse.roots]
        for token, tag in enumerate(parse.tags):
            is_noun = tag[:2] == "NN" and parse.functions[token] not in _NAME_PARTS
            if is_noun or parse.words[token] in PRONOUNS:
                self.mentions[parse.sentence_of[token]].append(token)

    def earlier(self, token: int, reach: int = _NEAR) -> Iterator[int]:
        """Sentences, the nearest first."""
        sentence = self.parse.sentence_of[token]
        return filter(self.is_prose.__getitem__, reversed(range(max(sentence - reach, 0), sentence)))

    def main_clauses_before(self, token: int) -> tuple[int, ...]:
        parse = self.parse
        for sentence in self.earlier(token):
            root = parse.roots[sentence]
            return (root, *(child for child in parse.children[root] if parse.functions[child] == "conj"))
        return ()

    def clauses_before(self, token: int) -> tuple[int, ...]:
        parse = self.parse
        for sentence in self.earlier(token):
            return tuple(filter(parse.is_clause, range(*parse.sentence_bounds[sentence : sentence + 2])))
        return ()

    def before_where(self, token: int, labels: list[str], label: str) -> tuple[int, ...]:
        """The tokens of the sentence before that bear a label."""
        for sentence in self.earlier(token):
            tokens = range(*self.parse.sentence_bounds[sentence : sentence + 2])
            return tuple(at for at in tokens if labels[at] == label)
        return ()

    def same_noun_before(self, noun: int) -> tuple[int, ...]:
        words = self.parse.words
        for sentence in self.earlier(noun):
            for mention in self.mentions[sentence]:
                if words[mention].removesuffix("s") == words[noun].removesuffix("s"):
                    return (mention,)
        return ()
