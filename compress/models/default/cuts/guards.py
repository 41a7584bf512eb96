"""Hard guards on what a cut may take, over grammar and closed word classes.

Each guard ties tokens to others: a stretch that deletes the first of a pair must delete the second too.
"""

import re
from collections.abc import Callable, Iterator
from itertools import chain, pairwise

import numpy as np

from ....english import lexicon
from ....numeric.arrays import Flags, Ints
from ..parse import AUXILIARIES, SUBJECTS, Parse
from .kernels import hold_their_ties
from .proposals import KINDS, complementisers
from .scope import scope_ties

Ties = Iterator[tuple[int, int]]
_COMPLEMENTS = frozenset(("obj", "iobj", "ccomp", "xcomp"))
_PHRASES = frozenset(("obl", "obl:unmarked", "obl:agent", "nmod", "nmod:unmarked"))
_YEAR = re.compile(r"1[5-9]\d\d|20\d\d")
_QUOTED_TERM = 10  # a quotation this short is a title or a term


def _arguments(parse: Parse) -> Ties:
    """All but optional dependents stay with their head, and so does a phrase that completes its verb."""
    optional = {cut.start for cut in complementisers(parse)}
    completes = (parse.analysis.discourse.annotations.signal("argument") > 0).tolist()
    for token, function in enumerate(parse.functions):
        head = parse.heads[token]
        if parse.is_punctuation[token] or token in optional:
            continue
        if function == "dep" and parse.is_set_off(token) and parse.partner[parse.starts[token]] >= 0:
            pass  # an aside in brackets, of no known function
        elif function == "cc":
            # It can go with either of the two things that it joins.
            if parse.functions[head] == "conj" and not parse.is_independent(head):
                yield token, head
        elif function not in KINDS or (function == "obl" and token > head and completes[parse.starts[token]]):
            yield token, head
        elif function == "appos" and not parse.is_set_off(token):
            yield token, head  # it says which one is meant
        elif function == "conj" and parse.functions[head] in SUBJECTS:
            yield token, head  # the verb agrees with both
        if function != "conj" and function != "root":
            yield head, token  # nothing outlives its head


def _complements(parse: Parse) -> Ties:
    """A passive or a verb with no tense is left hanging without its first phrase, as "carried out" is."""
    for verb in parse.tagged("VB"):
        if not parse.children[verb] or parse.children[verb][-1] < verb:
            continue
        later = [
            child
            for child in parse.children[verb]
            if child > verb and parse.functions[child] != "compound:prt"
        ]
        hangs = parse.functions[verb] in ("acl", "advcl", "xcomp") and not parse.has(verb, SUBJECTS)
        if (
            later
            and (hangs or parse.has(verb, ("aux:pass",)))
            and parse.functions[later[0]] not in ("conj", "parataxis")
        ):
            is_day = not lexicon.WEEKDAYS.isdisjoint(
                parse.words[parse.starts[later[0]] : parse.ends[later[0]]]
            )
            if hangs or not (is_day or parse.is_set_off(later[0])):
                yield later[0], verb
        # In "begged a dispatcher to send help" the parser may see a purpose.
        for before, child in pairwise(later):
            is_told = parse.functions[before] in ("obj", "iobj") and parse.entities[before] == "person"
            if is_told and parse.tags[parse.starts[child]] == "TO" and not parse.is_set_off(child):
                yield child, verb


def _marks(parse: Parse) -> Ties:
    for opener in np.flatnonzero(parse.analysis.marks.partner >= 0).tolist():
        if (closer := parse.partner[opener]) > opener:
            yield from ((opener, closer), (closer, opener))
            if closer - opener <= _QUOTED_TERM and parse.words[opener] not in "([{":
                yield from ((token, opener) for token in range(opener + 1, closer))


def _qualified(parse: Parse, token: int) -> int:
    """The head of the claim that a word bears on: of the clause above, where its own only adds to that."""
    clause = parse.clause_of(token)
    return parse.heads[clause] if parse.functions[clause] in ("advcl", "parataxis") else clause


def _negations(parse: Parse) -> Ties:
    for token in parse.where(lexicon.NEGATIONS):
        yield token, parse.clause_of(token)


def _conditions(parse: Parse) -> Ties:
    for token in parse.conditions:
        yield token, _qualified(parse, token)
    for token in parse.serving(["advcl"]):  # "Had the pump failed, ..."
        if parse.functions[parse.starts[token]] in AUXILIARIES and parse.has(token, SUBJECTS):
            yield token, parse.heads[token]
    for modal in parse.where(lexicon.PREDICTIONS):  # "With a win, Leeds will ..."
        clause = parse.heads[modal]
        for child in parse.children[clause] if parse.tags[modal] == "MD" else ():
            if (
                child < modal
                and parse.functions[child] in ("obl", "advcl")
                and parse.entities[child] != "time"
            ):
                yield from ((token, clause) for token in range(parse.starts[child], parse.ends[child]))
    yield from _satellites(parse, "contingency")


def _hedges(parse: Parse) -> Ties:
    for token in parse.where(lexicon.HEDGES):
        yield token, parse.heads[token]
    for token in parse.where(lexicon.AT_LEAST[1:]):  # "at least in London"
        if parse.words[token - 1] == lexicon.AT_LEAST[0] and "CD" not in parse.tags[token : token + 3]:
            yield token, parse.clause_of(parse.heads[token])


def _attributions(parse: Parse) -> Ties:
    for token in parse.where(lexicon.SOURCES):
        yield token, parse.clause_of(parse.heads[token])
    # In "..., prosecutors charged" the verb lacks a complement, as the rest of the sentence is one.
    for token in parse.serving(("parataxis", "advcl", "acl:relcl")):
        if (
            parse.tags[token][:2] == "VB"
            and parse.is_independent(token)
            and not parse.has(token, _COMPLEMENTS)
        ):
            is_bare = parse.is_set_off(token) and not parse.has(token, _PHRASES)
            if parse.functions[token] == "parataxis" or is_bare:
                yield token, parse.heads[token]
    yield from _satellites(parse, "attribution")


def _satellites(parse: Parse, relation: str) -> Ties:
    """The top word of each such discourse unit, with that of its nucleus in the same sentence."""
    edges, nodes = parse.analysis.discourse.segments.edu_bounds.tolist(), parse.analysis.discourse_nodes

    def top(start: int, end: int) -> list[int]:
        words = [at for at in range(start, end) if not parse.is_punctuation[at]]
        return [at for at in words if parse.heads[at] == at or not start <= parse.heads[at] < end][:1]

    for node in nodes:
        if not node.nucleus and node.relation.startswith(relation):
            start, end = edges[nodes[node.parent].start], edges[nodes[node.parent].end]
            first, limit = edges[node.start], edges[node.end]
            if parse.sentence_of[start] == parse.sentence_of[end - 1]:
                nucleus = top(limit, end) if first == start else top(start, first)
                yield from zip(top(first, limit), nucleus, strict=False)


def _is_exhaustive(parse: Parse, first: int) -> bool:
    """A list of names passes for the whole, unless it is given as examples."""
    before = parse.words[max(parse.starts[first] - 1, 0) : first]
    return parse.tags[first].startswith("NNP") and lexicon.EXAMPLES.isdisjoint(before)


def _alternatives(parse: Parse) -> Ties:
    """ "A or B" and "A but B" do not come down to A, and a list keeps its "and"."""
    lists: dict[int, list[int]] = {}
    for token in parse.serving(["conj"]):
        lists.setdefault(parse.heads[token], []).append(token)
    for first, others in lists.items():
        joiners = {parse.words[parse.starts[other]] for other in others}
        around = parse.words[parse.starts[first] : parse.ends[first] + 2]
        if _is_exhaustive(parse, first) or joiners & lexicon.ALTERNATIVES or lexicon.COLLECTIVES & {*around}:
            yield from ((other, first) for other in others)
            if joiners & lexicon.ALTERNATIVES - lexicon.CONTRASTS:
                yield first, others[-1]
        yield others[-1], others[0]


def _figures(parse: Parse) -> Ties:
    """A figure keeps its bound, its period and the other end of its range."""
    heads, functions = parse.heads, parse.functions
    measured: dict[int, int] = {}
    for token in parse.tagged("CD"):
        noun = heads[token] if functions[token] in ("nummod", "compound") else token
        for child in (*parse.children[token], *parse.children[noun]):
            if functions[child] == "advmod" and child < token:
                yield child, token
            # "2,000 business and political leaders" counts both.
            counted = (
                child
                if functions[child] in ("amod", "compound")
                else noun
                if functions[child] == "conj"
                else None
            )
            if counted is not None and noun != token:
                yield from (
                    (other, token)
                    for other in parse.children[counted]
                    if functions[other] == "conj" and not parse.has(other, ("nummod", "det"))
                )
        if "time" not in (parse.entities[noun], parse.entities[token]) and functions[noun] != "appos":
            measured[parse.clause_of(token)] = token
    for token in parse.serving(_PHRASES):
        start, end = parse.starts[token], parse.ends[token]
        is_period = parse.entities[token] == "time" and lexicon.WEEKDAYS.isdisjoint(parse.words[start:end])
        if is_period and (figure := measured.get(parse.clause_of(token))) is not None:
            yield token, figure
        if parse.entities[token] == "time" and functions[token].endswith("unmarked") and start:
            # "Fifty years ago" and "this weekend" name one time.
            before = start - 1
            while (
                parse.entities[before] != "time" and parse.children[before] and parse.starts[before] < before
            ):
                before -= 1
            if parse.entities[before] == "time" and parse.sentence_of[before] == parse.sentence_of[token]:
                yield before, token
        if parse.words[start] == lexicon.FROM and parse.words[end : end + 1] == [lexicon.TO]:
            yield from ((token, end), (end, token))


def _dates(parse: Parse) -> Ties:
    """In a text that spans several years, an event without its own date would take another's."""
    if sum(word.isdigit() and bool(_YEAR.fullmatch(word)) for word in parse.vocabulary) > 1:
        for token in parse.serving(_PHRASES):
            if parse.entities[token] == "time":
                words = parse.words[parse.starts[token] : parse.ends[token]]
                if lexicon.WEEKDAYS.isdisjoint(words):
                    yield token, parse.clause_of(token)


def could_be_meant(parse: Parse, pronoun: int, candidates: range) -> list[int]:
    """The nouns that agree with a third-person pronoun."""
    word, tags, entities = parse.words[pronoun], parse.tags, parse.entities
    nouns = [at for at in candidates if entities[at] != "none" and tags[at][:2] == "NN"]
    if word in lexicon.HE_OR_SHE:
        return [at for at in nouns if entities[at] == "person" and tags[at][-1] != "S"]
    if word in lexicon.THEY:
        return [at for at in nouns if tags[at][-1] == "S" and entities[at] != "time"]
    if word in lexicon.IT:
        return [at for at in nouns if parse.functions[at] in SUBJECTS and entities[at] != "person"]
    return [at for at in nouns if entities[at] == "place"]


def pronouns(parse: Parse) -> list[int]:
    found = parse.where(lexicon.HE_OR_SHE | lexicon.THEY | lexicon.IT | {lexicon.THERE})
    return [token for token in found if parse.functions[token] != "expl"]


def _antecedents(parse: Parse) -> Ties:
    for token in pronouns(parse):
        nouns = could_be_meant(parse, token, range(parse.sentence_range(token).start, token))
        yield from ((noun, token) for noun in nouns[:1])
    for name in parse.serving(["appos"]):  # the parser may miss whose name it is in "his wife, Ana,"
        noun = parse.starts[name] - 2
        if (
            noun >= 0
            and parse.words[noun + 1] == ","
            and parse.tags[name] == "NNP"
            and parse.tags[noun] == "NN"
        ):
            yield noun, name
    for token in parse.where(lexicon.DEMONSTRATIVES):  # "While prices rose, this was because ..."
        if parse.functions[token] in SUBJECTS and parse.tags[token] == "DT":
            clause = parse.heads[token]
            earlier = [at for at in (parse.heads[clause], *parse.children[clause]) if at < token]
            yield from ((at, token) for at in earlier if parse.is_clause(at))


GUARDS: dict[str, Callable[[Parse], Ties]] = {
    "arguments": _arguments,
    "complements": _complements,
    "marks": _marks,
    "negation": _negations,
    "condition": _conditions,
    "hedge": _hedges,
    "attribution": _attributions,
    "alternatives": _alternatives,
    "figures": _figures,
    "dates": _dates,
    "antecedents": _antecedents,
    "scope": scope_ties,
}


def find_ties(parse: Parse) -> dict[str, Ints]:
    """Each guard's, as rows of a token and one that must go with it."""
    return {
        name: np.fromiter(chain.from_iterable(guard(parse)), np.int32).reshape(-1, 2)
        for name, guard in GUARDS.items()
    }


def respects(stretches: Ints, ties: Ints, is_free: Flags) -> Flags:
    """Which rows of start and end take all that is tied to what they take. A free token has no ties."""
    firsts, lasts = np.arange(len(is_free), dtype=np.int32), np.arange(len(is_free), dtype=np.int32)
    tokens, others = (ties[~is_free[ties].any(1)] if is_free.any() else ties).T
    np.minimum.at(firsts, tokens, others)
    np.maximum.at(lasts, tokens, others)
    return hold_their_ties(stretches, firsts, lasts)
