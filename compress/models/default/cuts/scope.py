"""The guard on scope: where deleting a restrictive phrase could turn a true claim into a false one.

"She sold an old boat" entails "She sold a boat". Under a negation, a condition, an obligation, a universal
or a superlative the entailment runs the other way, so each restrictive phrase is tied to the word that
reverses it.
"""

from collections.abc import Iterator

from ....english import lexicon
from ..parse import SUBJECTS, Parse
from .proposals import KINDS

_ASIDES = frozenset(("appos", "acl:relcl", "advcl:relcl", "advcl", "parataxis", "advmod"))
_NEVER_RESTRICT = frozenset(("discourse", "reparandum", "vocative", "nmod:desc"))
_OF_A_NOUN = frozenset(("det", "det:predet", "amod", "advmod"))


def _restrictions(parse: Parse, top: int, after: int = -1) -> Iterator[int]:
    """The optional dependents below `top`, less asides, clauses joined on and any subject before `after`."""
    pending = [top]
    while pending:
        head = pending.pop()
        for child in parse.children[head]:
            function = parse.functions[child]
            is_aside = function in _NEVER_RESTRICT or (function in _ASIDES and parse.is_set_off(child))
            is_aside &= function != "advcl" or parse.has(child, SUBJECTS)
            is_joined = head == top and function in ("conj", "parataxis") and parse.is_independent(child)
            is_opener = parse.words[child] in lexicon.CONNECTIVES and child == parse.starts[top]
            if is_aside or is_joined or is_opener or (function in SUBJECTS and child < after):
                continue
            pending.append(child)
            if function in KINDS:
                yield child


def _ranked(parse: Parse, trigger: int) -> Iterator[tuple[int, int]]:
    """ "For the first time" and "in twenty years" go together, wherever the parser hung the second."""
    phrase = parse.heads[trigger] if parse.functions[trigger] in _OF_A_NOUN else trigger
    yield trigger, phrase
    yield from ((token, trigger) for token in _restrictions(parse, phrase))
    for token in range(trigger + 1, parse.sentence_range(trigger).stop):
        if parse.separates[token]:
            break
        if parse.functions[token] in ("obl", "nmod") and parse.heads[token] < trigger:
            yield from ((token, trigger), (trigger, token))


def scope_ties(parse: Parse) -> Iterator[tuple[int, int]]:
    tags, heads = parse.tags, parse.heads
    for trigger in parse.where(lexicon.NEGATIONS):
        yield from ((token, trigger) for token in _restrictions(parse, parse.clause_of(trigger), trigger))
    for trigger in parse.conditions:
        yield from ((token, trigger) for token in _restrictions(parse, heads[trigger]))
    for trigger in parse.where(lexicon.OBLIGATIONS):
        if tags[trigger] == "MD":
            yield from ((token, trigger) for token in _restrictions(parse, parse.clause_of(trigger)))
    for trigger in parse.where(lexicon.UNIVERSALS):
        phrase = (
            heads[trigger] if trigger < heads[trigger] and parse.functions[trigger] in _OF_A_NOUN else trigger
        )
        yield from ((token, trigger) for token in _restrictions(parse, phrase))
        yield trigger, phrase
    ranks = [token for token in parse.where(lexicon.RANKS) if tags[token] == "JJ"]
    for trigger in (*parse.tagged("JJS", "RBS"), *ranks):
        yield from _ranked(parse, trigger)
    for than in parse.where(lexicon.COMPARISONS):
        compared = (
            at for at in range(than - 1, parse.sentence_range(than).start - 1, -1) if tags[at][-1] == "R"
        )
        if (comparative := next(compared, None)) is not None:
            yield from ((than, comparative), (comparative, than))
    # An order is an obligation, and a question asserts nothing that could be weakened.
    for root in parse.roots:
        end = parse.sentence_range(root).stop
        if (tags[root] == "VB" and not parse.has(root, SUBJECTS)) or "?" in parse.words[
            max(end - 2, root) : end
        ]:
            yield from ((token, root) for token in _restrictions(parse, root))
