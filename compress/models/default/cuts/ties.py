"""Tokens that may be deleted only together with some other token."""

from collections.abc import Iterator

import numpy as np

from ....english import lexicon
from ....numeric.arrays import Ints, ints
from .context import Reference
from .parse import AUXILIARIES, SUBJECTS, Parse

_QUALIFIERS = lexicon.DENIALS.union(
    lexicon.DENYING_VERBS,
    lexicon.HEDGES,
    lexicon.NEGATIONS,
    lexicon.NEGATIVE_PREDICATES,
    lexicon.REPORTING_VERBS,
)
_WITHIN_TIME = frozenset(("after", "at", "before", "during", "in", "on", "over"))
_OF_ONE_EVENT = lexicon.REPORTING_VERBS | lexicon.PLANS
_AMOUNTS = frozenset(("CD", "$"))
_QUALIFYING_RELATIONS = ("attribution", "contingency")


def _qualifiers(parse: Parse) -> Iterator[tuple[int, int]]:
    """Each denial, condition, hedge and attribution, with the head of the claim that it qualifies."""
    for token in {*parse.where(_QUALIFIERS), *parse.conditions}:
        word, clause, is_verb = parse.words[token], parse.clause_of(token), parse.tags[token][:2] == "VB"
        above = parse.clause_of(parse.heads[clause])
        # "..., but failed" and "..., though perhaps not" take back what was said.
        retracts = parse.words[parse.starts[clause]] in ("but", "though", "although", "yet", "despite")
        if word in lexicon.DENIALS or (word in lexicon.DENYING_VERBS and is_verb):
            yield token, parse.roots[parse.sentence_of[token]]
        elif word in lexicon.REPORTING_VERBS:
            reports_own = any(
                child > token and parse.functions[child] in ("ccomp", "xcomp")
                for child in parse.children[token]
            )
            is_verb &= parse.functions[token] != "amod"  # "an expected fall" reports nothing
            if is_verb and not reports_own and (word[:3] in ("cit", "quo") or not parse.has(token, ("obj",))):
                yield token, above
        elif token in parse.conditions:
            yield token, above if parse.functions[clause] == "advcl" or retracts else clause
        elif word in lexicon.HEDGES and word != "according" and not retracts:
            yield token, parse.heads[token]
        elif word in lexicon.HEDGES or word in lexicon.NEGATIONS:
            elliptical = parse.ends[clause] - parse.starts[clause] < 6 and parse.functions[clause] != "conj"
            yield token, above if retracts or elliptical else clause
        elif retracts:
            yield token, above


def _provisos(parse: Parse) -> Iterator[tuple[int, int]]:
    """Exceptions and bases, and openings such as "Taken with alcohol," that may be conditions."""
    for token in parse.where(lexicon.PROVISOS | {"least"}):
        word, before = parse.words[token], parse.words[token - 1]
        if word == "least":
            limits = before == "at" and _AMOUNTS.isdisjoint(parse.tags[token + 1 : token + 2])
        else:
            limits = before == "to" if word in ("hear", "judge") else parse.finite_verb(token) is None
        if limits:
            yield token, parse.clause_of(parse.heads[parse.clause_of(token)])
    for root in parse.roots:
        subject, verb = parse.child(root, SUBJECTS), parse.finite_verb(root)
        if subject is None or verb is None or parse.tags[verb] == "VBD":
            continue
        is_name = parse.tags[subject] == "NNP" and parse.tags[verb] != "MD"
        for child in parse.children[root]:
            opens = child < subject and parse.functions[child] == "advcl" and parse.tags[child] == "VBN"
            if opens and not is_name and not parse.has(child, ("mark", *AUXILIARIES)):
                yield child, root


def _periods(parse: Parse) -> Iterator[tuple[int, int]]:
    """The time within which a standing claim holds, as in "is safe in summer"."""
    for marker in parse.where(_WITHIN_TIME):
        time = parse.heads[marker]
        if parse.entities[time] != "time" or parse.functions[marker] != "case":
            continue
        clause = parse.clause_of(time)
        is_standing = parse.tense(clause) in ("VBZ", "VBP") and parse.tags[clause] != "VBG"
        is_bound = parse.words[marker] in ("after", "before") and parse.tense(clause) != "VBD"
        if is_bound or (is_standing and parse.words[clause] not in _OF_ONE_EVENT):
            yield time, clause


def _places(parse: Parse) -> Iterator[tuple[int, int]]:
    """Each place, with a later "there" in its sentence."""
    for token in parse.where(frozenset(("there",))):
        if parse.functions[token] != "expl":
            earlier = range(parse.sentence_bounds[parse.sentence_of[token]], token)
            yield from ((at, token) for at in earlier if parse.entities[at] == "place")


def _satellites(parse: Parse) -> Iterator[tuple[int, int]]:
    """The discourse parser's attributions and conditions, each with a word of its nucleus."""
    analysis = parse.analysis
    edges, nodes = analysis.discourse.segments.edu_bounds.tolist(), analysis.discourse_nodes
    for node in nodes:
        if not node.nucleus and node.relation.startswith(_QUALIFYING_RELATIONS):
            parent = nodes[node.parent]
            start, end = edges[parent.start], edges[parent.end]
            if parse.sentence_of[start] == parse.sentence_of[end - 1]:
                nucleus = (
                    range(edges[node.end], end)
                    if node.start == parent.start
                    else range(edges[node.start] - 1, start - 1, -1)
                )
                inner = [
                    token
                    for token in range(edges[node.start], edges[node.end])
                    if not parse.is_punctuation[token]
                ]
                claims = [
                    token
                    for token in nucleus
                    if parse.heads[token] not in nucleus or parse.heads[token] == token
                ]
                if inner and (claims := [token for token in claims if not parse.is_punctuation[token]]):
                    verbs = [token for token in inner if parse.words[token] in lexicon.REPORTING_VERBS]
                    speaks = verbs and node.relation.startswith("attribution")
                    yield verbs[0] if speaks else inner[0], claims[0]


def find_ties(parse: Parse, references: list[Reference], retractions: list[int]) -> tuple[Ints, Ints]:
    """For each token, the first and last token that a cut which deletes it must also delete."""
    pairs = [*_qualifiers(parse), *_provisos(parse), *_periods(parse), *_places(parse), *_satellites(parse)]
    pairs += [(cue, parse.roots[parse.sentence_of[cue] - 1]) for cue in retractions]
    for reference in references:
        if (
            reference.cost is None
            and parse.sentence_of[reference.antecedents[0]] == parse.sentence_of[reference.token]
        ):
            pairs += [(antecedent, reference.token) for antecedent in reference.antecedents]
    position, partner = np.arange(parse.size, dtype=np.int32), parse.analysis.marks.partner
    paired = np.where(partner >= 0, partner, position)
    firsts, lasts = np.minimum(position, paired), np.maximum(position, paired)
    tokens, others = ints(pairs).reshape(-1, 2).T
    np.minimum.at(firsts, tokens, others)
    np.maximum.at(lasts, tokens, others)
    return firsts, lasts
