"""A document's dependency trees in plain lists, which rules read faster than arrays."""

from collections import defaultdict
from functools import cached_property

import numpy as np

from ....english import lexicon
from ....numeric.arrays import Flags, Ints, ints, owners
from ....numeric.compiled import kernel
from ....parsing.analysis import Analysis

SUBJECTS = frozenset(("nsubj", "nsubj:pass", "nsubj:outer", "csubj", "csubj:pass", "csubj:outer", "expl"))
CLAUSES = frozenset(
    ("root", "ccomp", "advcl", "advcl:relcl", "acl", "acl:relcl", "parataxis", "csubj", "csubj:pass")
)
AUXILIARIES = frozenset(("aux", "aux:pass", "cop"))
FINITE = frozenset(("VBD", "VBP", "VBZ", "MD"))
_AUXILIARY_FORMS = frozenset(("did", "does", "do", "was", "were", "is", "are", "has", "have", "had"))


@kernel
def _extents(heads: Ints, counts: Flags) -> tuple[Ints, Ints]:
    starts, ends = np.arange(len(heads), dtype=np.int32), np.arange(1, len(heads) + 1, dtype=np.int32)
    for token in np.flatnonzero(counts):
        ancestor = token
        while heads[ancestor] != ancestor:
            ancestor = heads[ancestor]
            starts[ancestor], ends[ancestor] = min(starts[ancestor], token), max(ends[ancestor], token + 1)
    return starts, ends


@kernel
def _enclose(starts: Ints, ends: Ints, partner: Ints, is_mark: Flags) -> None:
    """Widens each range over the brackets and quotes that it opens, closes or fills."""
    for token in range(len(starts)):
        start, end = starts[token], ends[token]
        while True:
            after = end
            while after < len(partner) and is_mark[after] and partner[after] < 0:
                after += 1
            if start > 0 and start <= partner[start - 1] < end:
                start -= 1
            elif after < len(partner) and max(start - 1, 0) <= partner[after] < end:
                start, end = min(start, partner[after]), after + 1
            else:
                break
        starts[token], ends[token] = start, end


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
        self._part_names_from_roles()
        self.roots: list[int] = np.flatnonzero(syntax.heads == np.arange(self.size)).tolist()
        self.sentence_bounds: list[int] = analysis.sentence_bounds.tolist()
        self.sentence_of: list[int] = owners(analysis.sentence_bounds).tolist()
        self.partner: list[int] = marks.partner.tolist()
        self.separates: list[bool] = [*marks.separates.tolist(), False]
        self.punctuation: Flags = marks.separates | marks.stops | (marks.partner >= 0)
        self.is_punctuation: list[bool] = self.punctuation.tolist()
        starts, ends = _extents(ints(self.heads), ~self.punctuation)
        _enclose(starts, ends, marks.partner, marks.separates | marks.stops)
        self.starts: list[int] = starts.tolist()
        self.ends: list[int] = ends.tolist()
        self.children: list[list[int]] = [[] for _ in range(self.size)]
        for token in np.flatnonzero(~self.punctuation).tolist():
            if self.heads[token] != token:
                self.children[self.heads[token]].append(token)
        for root in self.roots:
            self.functions[root] = "root"

    def _part_names_from_roles(self) -> None:
        """The treebank often makes "striker Ana Reis" one flat name. The rules need the name apart."""
        heads, functions, tags = self.heads, self.functions, self.tags
        for token in [at for at, function in enumerate(functions) if function == "flat"]:
            role = heads[token]
            if tags[role] != "NN" or tags[role + 1 : role + 2] != ["NNP"] or not self.forms[role].islower():
                continue
            if token == role + 1:
                functions[token], self.entities[token] = "appos", self.entities[role]
            elif token > role and heads[role + 1] == role:
                heads[token] = role + 1

    def child(self, token: int, functions: frozenset[str] | tuple[str, ...]) -> int | None:
        for child in self.children[token]:
            if self.functions[child] in functions:
                return child
        return None

    def has(self, token: int, functions: frozenset[str] | tuple[str, ...]) -> bool:
        return self.child(token, functions) is not None

    def words_of(self, token: int, functions: frozenset[str] | tuple[str, ...]) -> list[str]:
        return [self.words[child] for child in self.children[token] if self.functions[child] in functions]

    def finite_verb(self, token: int) -> int | None:
        auxiliary = self.child(token, AUXILIARIES)
        verb = token if auxiliary is None else auxiliary
        return verb if self.tags[verb] in FINITE else None

    def tense(self, token: int) -> str:
        """The tag of the finite verb of the clause that holds a token, or of the nearest above it."""
        while True:
            if (verb := self.finite_verb(token)) is not None:
                perfect = self.words[verb] in ("has", "have") and self.tags[token] == "VBN"
                return "VBD" if perfect else self.tags[verb]
            if self.heads[token] == token:
                return ""
            token = self.heads[token]

    def is_clause(self, token: int) -> bool:
        function = self.functions[token]
        return function in CLAUSES or (
            function == "conj" and (self.tags[token].startswith("VB") or self.has(token, ("cop", "nsubj")))
        )

    def is_independent(self, token: int) -> bool:
        return self.has(token, SUBJECTS) and self.finite_verb(token) is not None

    def is_elliptical(self, token: int) -> bool:
        """Whether a clause leaves its verb to the one before, as "the second did not" does."""
        bare = self.words[token] in _AUXILIARY_FORMS and self.ends[token] - token < 4
        return bare or self.tags[token] == "MD"

    def is_main_claim(self, token: int) -> bool:
        """Whether it heads the sentence, or what the sentence says that someone said."""
        above = self.heads[token]
        is_said = self.words[above] in ("said", "says") and self.heads[above] == above
        return above == token or (is_said and self.functions[token] == "ccomp")

    def clause_of(self, token: int) -> int:
        while not self.is_clause(token):
            token = self.heads[token]
        return token

    def name_after(self, role: int) -> int | None:
        """The name in "striker Ana Reis", whichever of the two the parser made the head."""
        name = role + 1
        if name == self.size or self.tags[name] != "NNP" or self.tags[role] not in ("NN", "NNP"):
            return None
        while self.functions[name] == "compound" and self.heads[name] == name + 1:
            name += 1
        below = self.heads[name] == role and self.functions[name] == "appos"
        describes = self.functions[role] == "nmod:desc" or self.words[role] in lexicon.KINDS_OF_FIRM
        return name if below or (self.heads[role] == name and describes) else None

    def opening(self, sentence: int) -> int:
        """The sentence's first token past any opening marks."""
        start, end = self.sentence_bounds[sentence : sentence + 2]
        while start + 1 < end and not self.words[start][0].isalnum():
            start += 1
        return start

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = defaultdict(list)
        for token, word in enumerate(self.words):
            places[word].append(token)
        return places

    def where(self, words: frozenset[str]) -> list[int]:
        places = self._places
        return sorted(token for word in words.intersection(places) for token in places[word])

    @cached_property
    def brackets(self) -> list[int]:
        """Those that open a pair."""
        return [token for token in self.where(frozenset("([")) if self.partner[token] > token]

    @cached_property
    def conditions(self) -> set[int]:
        phrases = lexicon.CONDITION_PHRASES
        leads = (token for token in self.where(frozenset(phrases)) if token + 1 < self.size)
        return {
            *self.where(lexicon.CONDITIONS),
            *(at for at in leads if self.words[at + 1] in phrases[self.words[at]]),
        }

    @cached_property
    def quoted(self) -> Ints:
        """For each token, the size of the innermost quotation around it, or 0."""
        sizes = np.zeros(self.size, np.int32)
        for opener in np.flatnonzero(ints(self.partner) > np.arange(self.size)).tolist():
            if self.words[opener] not in "([{":
                sizes[opener + 1 : self.partner[opener]] = self.partner[opener] - opener - 1
        return sizes
