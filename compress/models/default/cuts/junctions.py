"""From cuts to arcs: which two tokens can meet, and which comma or dash stays between them."""

from functools import lru_cache

import numpy as np

from ....document.render import Renderer
from ....english import lexicon
from ....english.sounds import article_for
from ....numeric.arrays import Ints, ints
from ....search.forest import NONE
from ..parse import AUXILIARIES, FINITE, SUBJECTS, Parse
from .kernels import (
    ABBREVIATION,
    AN,
    COMMA,
    CONSONANT,
    ENDS,
    FLOATS,
    IS_FINITE,
    JOINS,
    OPENS,
    STAYS_LOWER,
    STOP,
    VOWEL,
    A,
    chain_cuts,
)

_NEVER_SET_OFF = SUBJECTS | AUXILIARIES | {"mark", "case", "det", "cc", "root", "conj", "punct"}


def separator_owners(parse: Parse) -> Ints:
    """For each separator, the start of the phrase that it closes and the end of the one that it opens."""
    owners = np.full((parse.size, 2), NONE, np.int32)
    starts, ends, heads, functions, separates = (
        parse.starts,
        parse.ends,
        parse.heads,
        parse.functions,
        parse.separates,
    )
    beside_word = (~np.append(parse.punctuation, True)).tolist()
    for mark in np.flatnonzero(parse.analysis.marks.separates).tolist():
        if mark + 1 == parse.size or 0 <= parse.partner[mark + 1] < mark or mark == 0:
            continue
        left = (
            mark - 1
            if beside_word[mark - 1]
            else next((at for at in range(mark - 1, max(mark - 4, -1), -1) if beside_word[at]), mark)
        )
        while ends[left] <= mark:
            set_off = left < heads[left] or separates[starts[left] - 1]
            if ends[left] == mark and set_off and functions[left] not in _NEVER_SET_OFF:
                owners[mark, 0] = starts[left]
            if heads[left] == left:
                break
            left = heads[left]
        right = next((at for at in range(mark + 1, min(mark + 4, parse.size)) if beside_word[at]), mark)
        while starts[right] > mark and heads[right] != right:
            enclosed = (
                separates[ends[right]] and functions[right] not in _NEVER_SET_OFF and owners[mark, 0] == NONE
            )
            if starts[right] == mark + 1 and (heads[right] < mark or enclosed):
                owners[mark, 1] = ends[right]
            right = heads[right]
        if owners[mark, 0] == owners[mark, 1] == NONE and parse.opening(parse.sentence_of[mark]) == mark - 1:
            owners[mark, 0] = mark - 1
    return owners


@lru_cache(maxsize=50_000)
def _spelling(form: str) -> int:
    (a, an), article = lexicon.ARTICLES, article_for(form)
    is_abbreviation = form[-1] == "." and form[0] != "."
    return ABBREVIATION * is_abbreviation | VOWEL * (article == an) | CONSONANT * (article == a)


def _traits(parse: Parse, renderer: Renderer, cuts: Ints, owners: Ints) -> Ints:
    marks, position = parse.analysis.marks, np.arange(parse.size)
    floats = (owners[:, 0] != NONE) | (owners[:, 1] != NONE)
    closes = (marks.partner >= 0) & (marks.partner < position)
    traits = FLOATS * floats + OPENS * (
        (marks.partner > position) | (marks.separates & ~floats) | marks.stops
    )
    traits += ENDS * (closes | marks.stops | (marks.separates & ~floats)) + STOP * marks.stops
    traits += np.fromiter(map(_spelling, parse.forms), np.int32) + IS_FINITE * parse.is_tagged(*FINITE)
    a, an = lexicon.ARTICLES
    traits[[at for at in parse.where([a]) if parse.tags[at] == "DT"]] |= A
    traits[parse.where([an])] |= AN
    traits[[at for at in parse.serving(["cc"]) if not parse.is_independent(parse.heads[at])]] |= JOINS
    # Only a token that follows a cut can come to open a sentence.
    ends, tied = cuts[:, 1].tolist(), parse.analysis.tokens.tied
    following = {*ends, *(end + 1 for end in ends if parse.separates[end])} - {parse.size}
    lower = (at for at in following if parse.forms[at][0].islower())
    traits[[at for at in lower if tied[at] or not renderer.can_capitalise(at)]] |= STAYS_LOWER
    traits[[at for at in np.flatnonzero(floats).tolist() if parse.words[at] == ","]] |= COMMA
    return ints(traits)


def find_junctions(parse: Parse, renderer: Renderer, cuts: Ints) -> Ints:
    """Rows of passage, token, next token and mark, for no cut and for each chain of adjacent `cuts`."""
    bounds = renderer.passage_bounds
    owners = separator_owners(parse)
    # A mark floats only between two fixed tokens of one passage.
    separates = parse.analysis.marks.separates
    owners[1:][separates[:-1]] = owners[:-1][separates[1:]] = owners[parse.analysis.marks.bonded] = NONE
    owners[bounds[:-1]] = owners[bounds[1:] - 1] = NONE
    owners[renderer.label_ends - 1] = NONE
    cuts = cuts[np.argsort(cuts[:, 0], kind="stable")]
    owners[cuts[:, 0]] = NONE
    cut_bounds = ints(np.searchsorted(cuts[:, 0], np.arange(parse.size + 1)))
    traits = _traits(parse, renderer, cuts, owners)
    partner = parse.analysis.marks.partner
    return chain_cuts(bounds, cut_bounds, ints(cuts[:, 1]), traits, owners, partner, renderer.openings)
