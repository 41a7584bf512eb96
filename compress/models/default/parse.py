"""A document's dependency trees in plain lists, which rules read faster than arrays."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, cached_property

import numpy as np

from ...english import lexicon
from ...numeric.arrays import Flags, ints, owners
from ...parsing.analysis import Analysis
from .kernels import extents

SUBJECTS = frozenset(("nsubj", "nsubj:pass", "nsubj:outer", "csubj", "csubj:pass", "csubj:outer", "expl"))
CLAUSES = frozenset(
    ("root", "ccomp", "advcl", "advcl:relcl", "acl", "acl:relcl", "parataxis", "csubj", "csubj:pass")
)
AUXILIARIES = frozenset(("aux", "aux:pass", "cop"))
FINITE = frozenset(("VBD", "VBP", "VBZ", "MD"))
_OF_A_ROLE = frozenset(("det", "amod", "compound", "nmod:poss", "nmod:desc", "nummod", "punct"))


def _places(values: list[str]) -> dict[str, list[int]]:
    places = defaultdict(list)
    for token, value in enumerate(values):
        places[value].append(token)
    return dict(places)


def _find(places: Mapping[str, list[int]], values: Iterable[str]) -> list[int]:
    return sorted([token for value in values if value in places for token in places[value]])


@cache
def _starting(names: tuple[str, ...], prefixes: tuple[str, ...]) -> Flags:
    return np.array([name.startswith(prefixes) for name in names])


class Parse:
    """`starts` and `ends` bound each token's subtree, less the punctuation at its edges."""

    def __init__(self, analysis: Analysis) -> None:
        tokens, syntax, marks = analysis.tokens, analysis.syntax, analysis.marks
        annotations = analysis.discourse.annotations
        self.analysis = analysis
        self.size = len(tokens)
        self.words, self.forms = tokens.lower, tokens.forms
        self.tags = analysis.names("tag", annotations.tags)
        self.entities = analysis.names("entity", annotations.entities)
        self.functions = analysis.names("function", syntax.functions)
        self.heads: list[int] = syntax.heads.tolist()
        self.roots: list[int] = np.flatnonzero(syntax.heads == np.arange(self.size)).tolist()
        self.sentence_bounds: list[int] = analysis.sentence_bounds.tolist()
        self.sentence_of: list[int] = owners(analysis.sentence_bounds).tolist()
        self._part_names_from_roles()
        self.partner: list[int] = marks.partner.tolist()
        self.separates: list[bool] = [*marks.separates.tolist(), False]
        self.punctuation: Flags = marks.separates | marks.stops | (marks.partner >= 0)
        self.is_punctuation: list[bool] = self.punctuation.tolist()
        starts, ends = extents(
            ints(self.heads), ~self.punctuation, marks.partner, marks.separates | marks.stops
        )
        self.starts: list[int] = starts.tolist()
        self.ends: list[int] = ends.tolist()
        self.children: list[list[int]] = [[] for _ in range(self.size)]
        for token in np.flatnonzero(~self.punctuation).tolist():
            if self.heads[token] != token:
                self.children[self.heads[token]].append(token)
        for root in self.roots:
            self.functions[root] = "root"

    def _part_names_from_roles(self) -> None:
        """The treebank heads "striker Ana Reis" by the role. To cut the role, the name must be the head."""
        heads, functions, tags = self.heads, self.functions, self.tags
        for name in [at for at, function in enumerate(functions) if function in ("flat", "appos")]:
            role, first = heads[name], name
            while functions[first - 1] == "compound" and heads[first - 1] == name:
                first -= 1
            is_common = tags[role] in ("NN", "NNS") and tags[name] == "NNP" and self.forms[name][0].isupper()
            if role != first - 1 or not is_common or heads[role] == role:
                continue
            start, end = self.sentence_bounds[self.sentence_of[role] : self.sentence_of[role] + 2]
            for other in range(start, end):
                if heads[other] == role and (other > role or functions[other] not in _OF_A_ROLE):
                    heads[other] = name
            heads[name], functions[name] = heads[role], functions[role]
            heads[role], functions[role] = name, "nmod:desc"

    def child(self, token: int, functions: frozenset[str] | tuple[str, ...]) -> int | None:
        for child in self.children[token]:
            if self.functions[child] in functions:
                return child
        return None

    def has(self, token: int, functions: frozenset[str] | tuple[str, ...]) -> bool:
        return self.child(token, functions) is not None

    def finite_verb(self, token: int) -> int | None:
        auxiliary = self.child(token, AUXILIARIES)
        verb = token if auxiliary is None else auxiliary
        return verb if self.tags[verb] in FINITE else None

    def is_clause(self, token: int) -> bool:
        function = self.functions[token]
        return function in CLAUSES or (
            function == "conj" and (self.tags[token].startswith("VB") or self.has(token, ("cop", "nsubj")))
        )

    def is_independent(self, token: int) -> bool:
        return self.has(token, SUBJECTS) and self.finite_verb(token) is not None

    def clause_of(self, token: int) -> int:
        while not self.is_clause(token):
            token = self.heads[token]
        return token

    def opening(self, sentence: int) -> int:
        """The sentence's first token past any opening marks."""
        start, end = self.sentence_bounds[sentence : sentence + 2]
        while start + 1 < end and not self.words[start][0].isalnum():
            start += 1
        return start

    @cached_property
    def vocabulary(self) -> Mapping[str, list[int]]:
        """Each word's tokens."""
        return _places(self.words)

    @cached_property
    def _by_function(self) -> Mapping[str, list[int]]:
        return _places(self.functions)

    def where(self, words: Iterable[str]) -> list[int]:
        return _find(self.vocabulary, words)

    def serving(self, functions: Iterable[str]) -> list[int]:
        return _find(self._by_function, functions)

    def is_tagged(self, *prefixes: str) -> Flags:
        """Whether each token's tag starts with one of them."""
        wanted = _starting(tuple(self.analysis.labels["tag"]), prefixes)
        return wanted[self.analysis.discourse.annotations.tags]

    def tagged(self, *prefixes: str) -> list[int]:
        tokens: list[int] = np.flatnonzero(self.is_tagged(*prefixes)).tolist()
        return tokens

    @cached_property
    def brackets(self) -> list[int]:
        """Those that open a pair."""
        return [token for token in self.where("([") if self.partner[token] > token]

    @cached_property
    def conditions(self) -> set[int]:
        phrases = lexicon.CONDITION_PHRASES
        leads = (token for token in self.where(phrases) if token + 1 < self.size)
        return {
            *self.where(lexicon.CONDITIONS),
            *(at for at in leads if self.words[at + 1] in phrases[self.words[at]]),
        }

    def is_set_off(self, token: int) -> bool:
        """Whether punctuation parts its phrase from what it modifies."""
        start, end = self.starts[token], self.ends[token]
        if self.partner[start] == end - 1 and self.words[start] in "([":
            return True
        return self.separates[end] if token < self.heads[token] else self.separates[start - 1]

    def sentence_range(self, token: int) -> range:
        sentence = self.sentence_of[token]
        return range(self.sentence_bounds[sentence], self.sentence_bounds[sentence + 1])
