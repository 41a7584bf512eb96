"""Where deleting a restrictive phrase could turn a true claim into a false one.

"She sold an old boat" entails "She sold a boat". Under negation, a condition, a universal, a superlative or
an obligation the entailment runs the other way, so every restrictive phrase there stays.
"""

import numpy as np

from ....english import lexicon
from ....numeric.arrays import Ints
from .parse import SUBJECTS, Parse

# Under STRICT only the background of an event may go: its cause, its result or what came before.
OPEN, WARY, STRICT, FROZEN = range(4)
_ADJUNCTS = ("obl", "obl:unmarked", "nmod", "appos")
_SHARES = frozenset(("%", "percent", "cent", "third", "thirds", "quarter", "quarters"))
_REVERSING = lexicon.NEGATIONS | lexicon.MODALS | {"when", "where"}
_MEASURING = frozenset(("CD", "JJS", "RBS", "JJR", "RBR"))
_DEFINITE = frozenset(("the", "this", "that", "these", "those"))
_GOVERNING = lexicon.OBLIGATIONS | lexicon.NEGATIVE_PREDICATES | lexicon.DENIALS
_RANKING = lexicon.UNIVERSALS | lexicon.RANKS | {"without"}
_TIME_NOUNS = (
    lexicon.DAYS
    | lexicon.MONTHS
    | {"week", "weekend", "month", "year", "night", "season", "summer", "winter"}
)


class _Scopes:
    def __init__(self, parse: Parse) -> None:
        self.parse = parse
        self.levels = np.zeros(parse.size, np.int32)

    def mark(self, top: int, level: int) -> None:
        """All below `top`, but for clauses that are only joined on."""
        parse = self.parse
        end = parse.ends[top]
        for child in parse.children[top]:
            if (
                child > top
                and parse.functions[child] in ("conj", "parataxis")
                and parse.is_independent(child)
            ):
                end = parse.starts[child]
                break
        own, within = self.levels[top], self.levels[parse.starts[top] : end]
        np.maximum(within, level, out=within)
        self.levels[top] = own

    def reverse(self, trigger: int) -> None:
        parse = self.parse
        clause = parse.clause_of(trigger)
        self.mark(clause, FROZEN)
        # Whatever the parse says, a negation reaches the words that follow it.
        end, limit = trigger + 1, parse.sentence_bounds[parse.sentence_of[trigger] + 1]
        while end < limit and not parse.separates[end]:
            end += 1
        own = self.levels[clause]
        self.levels[trigger:end] = FROZEN
        if parse.functions[clause] == "advcl" and parse.tense(parse.heads[clause]) == "VBD":
            self.levels[clause] = own  # the background to an event can go whole, with the trigger

    def govern(self, trigger: int) -> None:
        """ "Refused to sell old boats" and "must report by noon" reverse only what follows."""
        parse = self.parse
        top = parse.heads[trigger] if parse.functions[trigger] in ("advmod", "amod", "mark") else trigger
        for child in parse.children[top]:
            if child > top and parse.functions[child] not in ("conj", "parataxis"):
                self.mark(child, FROZEN)
        if parse.is_clause(top):
            self.mark(top, WARY if parse.tense(top) == "VBD" and parse.tags[top][:2] == "VB" else FROZEN)

    def rank(self, trigger: int, level: int) -> None:
        """Freezes the trigger's phrase. Its clause takes `level` too, unless the phrase is an adjunct."""
        parse, token = self.parse, trigger
        phrase = trigger if parse.tags[trigger].startswith("NN") else parse.heads[trigger]
        self.mark(trigger, FROZEN)
        self.mark(phrase, level)
        if level == FROZEN:
            self._freeze_period(trigger)
        if parse.tags[phrase][:2] != "VB":
            self.levels[parse.starts[phrase] : phrase] = FROZEN
        while not parse.is_clause(token):
            if parse.functions[token] in _ADJUNCTS:
                self.mark(token, level)
                return
            token = parse.heads[token]
        self.mark(token, min(level, STRICT))

    def _freeze_period(self, trigger: int) -> None:
        """ "Its lowest level since 1974" needs its period, wherever the parser hung it."""
        parse = self.parse
        for token in range(trigger, parse.sentence_bounds[parse.sentence_of[trigger] + 1]):
            word, head = parse.words[token], parse.heads[token]
            is_span = parse.entities[head] == "time" and parse.words[head] not in _TIME_NOUNS | {"morning"}
            if parse.separates[token]:
                break
            if head > token and (word == "since" or (word in ("in", "for") and is_span)):
                self.levels[token : parse.ends[head]] = FROZEN

    def suppose(self, modal: int) -> None:
        """In "With more money, it could have won" any phrase may be the condition."""
        parse, clause = self.parse, self.parse.clause_of(modal)
        is_future = parse.words[modal] == "will"
        if not is_future and parse.words[modal + 1 : modal + 2] in (["have"], ["'ve"]):
            self.mark(clause, FROZEN)
        elif parse.words[modal] in ("could", "might"):
            self.mark(clause, WARY)
        for child in parse.children[clause]:
            if (
                child < modal
                and parse.functions[child] in ("obl", "advcl")
                and parse.entities[child] != "time"
            ):
                self.levels[parse.starts[child] : parse.ends[child]] = FROZEN

    def generalise(self, subject: int) -> None:
        """ "Untreated water spreads cholera" is about a kind, and so is a habit or a rule."""
        parse = self.parse
        predicate = parse.heads[subject]
        if parse.tags[subject] == "NNS" and not parse.has(subject, ("det", "nummod", "nmod:poss")):
            # In any tense, "investors who bought at the peak" are not investors at large.
            for child in parse.children[subject]:
                is_apart = parse.separates[parse.starts[child] - 1]
                if child > subject and not is_apart and parse.entities[child] != "place":
                    self.levels[parse.starts[child] : parse.ends[child]] = FROZEN
        planned = parse.words[predicate] in lexicon.PLANS
        if (
            parse.tense(predicate) == "VBD"
            or planned
            or (parse.tags[predicate] == "VBG" and parse.has(predicate, ("aux",)))
        ):
            return
        specific = parse.tags[subject] not in ("NN", "NNS") or parse.has(subject, ("nmod:poss",))
        if not specific and _DEFINITE.isdisjoint(parse.words_of(subject, ("det",))):
            self.mark(subject, FROZEN)
            self.mark(predicate, WARY if parse.tense(predicate) == "MD" else STRICT)
        elif parse.tense(predicate) != "MD" and parse.words[predicate] not in lexicon.REPORTING_VERBS:
            self.mark(predicate, WARY)


def _is_date(parse: Parse, token: int) -> bool:
    word, neighbours = parse.words[token], parse.words[max(token - 1, 0) : token + 2]
    is_year = word[:4].isdigit() and word[:2] in ("16", "17", "18", "19", "20")
    return is_year or not (lexicon.MONTHS if word[0].isdigit() else _TIME_NOUNS).isdisjoint(neighbours)


def _reverses(parse: Parse, token: int) -> bool:
    word = parse.words[token]
    if word == "few":
        return parse.words[token - 1] not in ("a", "last", "past", "next", "first")
    if word in ("when", "where"):  # "When old pumps fail, ..." is a condition
        return parse.functions[parse.heads[token]] == "advcl"
    is_modal = word in lexicon.MODALS and parse.tags[token] == "MD"
    return is_modal or word in lexicon.NEGATIONS or token in parse.conditions


def _ranking_level(parse: Parse, token: int) -> int:
    """ "The second goal" picks one out; "the tallest", "every" and "80%" say something of all the others."""
    word, tag = parse.words[token], parse.tags[token]
    if tag == "CD" and word not in _RANKING:
        is_share = not _SHARES.isdisjoint(parse.words[token + 1 : token + 3]) and parse.tense(token) != "VBD"
        return STRICT if is_share else WARY
    picks_out = (word in lexicon.RANKS and word not in ("first", "twice")) or tag in ("JJR", "RBR")
    return WARY if picks_out and not parse.has(parse.heads[token], ("cop",)) else FROZEN


def scope_levels(parse: Parse) -> Ints:
    scopes = _Scopes(parse)
    tags, functions = parse.tags, parse.functions
    for token, word in enumerate(parse.words):
        if (word in _REVERSING or token in parse.conditions) and _reverses(parse, token):
            scopes.reverse(token)
        elif word in _GOVERNING or (word == "to" and parse.words[token - 1] in ("have", "has", "had")):
            scopes.govern(token)
        elif word in _RANKING or tags[token] in _MEASURING:
            is_number = word == "last" or tags[token] == "CD"
            if not (is_number and (_is_date(parse, token) or functions[token] == "appos")):
                scopes.rank(token, _ranking_level(parse, token))
        elif word in ("could", "might", "will", "would"):
            scopes.suppose(token)
        elif word == "those" and parse.words[token - 1] in ("than", "with", "to"):  # two groups are compared
            scopes.mark(parse.roots[parse.sentence_of[token]], STRICT)
        if functions[token] in SUBJECTS:
            scopes.generalise(token)
    for sentence, root in enumerate(parse.roots):
        start, end = parse.sentence_bounds[sentence : sentence + 2]
        # Questions, orders, headings and fragments assert nothing that could be weakened.
        if "?" in parse.words[max(end - 2, start) : end] or not (
            parse.has(root, SUBJECTS) or parse.tags[root] == "VBD"
        ):
            scopes.levels[start:end] = FROZEN
    return scopes.levels
