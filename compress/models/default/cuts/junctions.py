"""From cuts to arcs: which two tokens can meet, and which comma or dash stays between them."""

import numpy as np

from ....document.render import Renderer
from ....english import lexicon
from ....english.sounds import article_for
from ....numeric.arrays import Ints, ints
from ....numeric.compiled import kernel
from ....search.forest import NONE
from ..parse import AUXILIARIES, FINITE, SUBJECTS, Parse

# Token traits, as bits.
(
    _FLOATS,
    _OPENS,
    _ENDS,
    _STOP,
    _ABBREVIATION,
    _A,
    _AN,
    _VOWEL,
    _CONSONANT,
    _STAYS_LOWER,
    _JOINS,
    _COMMA,
    _FINITE,
) = (1 << bit for bit in range(13))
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
        if owners[mark].max() == NONE and parse.opening(parse.sentence_of[mark]) == mark - 1:
            owners[mark, 0] = mark - 1
    return owners


def _traits(parse: Parse, renderer: Renderer, cuts: Ints, owners: Ints) -> Ints:
    marks, position = parse.analysis.marks, np.arange(parse.size)
    floats = owners.max(1) != NONE
    closes = (marks.partner >= 0) & (marks.partner < position)
    traits = _FLOATS * floats + _OPENS * (
        (marks.partner > position) | (marks.separates & ~floats) | marks.stops
    )
    traits += _ENDS * (closes | marks.stops | (marks.separates & ~floats)) + _STOP * marks.stops
    # Only the tokens beside a cut can meet a new neighbour.
    beside = np.unique(np.concatenate([cuts[:, 0] - 2, cuts[:, 0] - 1, cuts[:, 1], cuts[:, 1] + 1]))
    a, an = lexicon.ARTICLES
    for token in beside[(beside >= 0) & (beside < parse.size)].tolist():
        word, form = parse.words[token], parse.forms[token]
        article = article_for(form)
        traits[token] |= (
            _ABBREVIATION * (word[-1] == "." and word[0] != ".")
            | _A * (word == a and parse.tags[token] == "DT")
            | _AN * (word == an)
            | _VOWEL * (article == an)
            | _CONSONANT * (article == a)
            | _STAYS_LOWER
            * (
                form[0].islower()
                and (not renderer.can_capitalise(token) or bool(parse.analysis.tokens.tied[token]))
            )
            | _FINITE * (parse.tags[token] in FINITE)
            | _JOINS * (parse.functions[token] == "cc" and not parse.is_independent(parse.heads[token]))
        )
    traits[[at for at in np.flatnonzero(floats).tolist() if parse.words[at] == ","]] |= _COMMA
    return ints(traits)


@kernel
def _may_meet(traits: Ints, partner: Ints, openings: Ints, before: int, after: int, start: int) -> bool:
    if after == NONE:
        return before != NONE and not (traits[before] & _OPENS and not traits[before] & _STOP)
    if traits[after] & _STAYS_LOWER and start <= openings[after] < after:
        return False
    if before == NONE:
        return not traits[after] & _ENDS
    first, second = traits[before], traits[after]
    if first & _OPENS and second & _ENDS:
        return bool(first & _STOP) and 0 <= partner[after] < before
    if first & _A and not second & _CONSONANT or first & _AN and not second & _VOWEL:
        return False
    return not (first & _ABBREVIATION and second & _STOP)


@kernel
def _mark_between(traits: Ints, owners: Ints, before: int, after: int) -> int:
    """A separator stays while any of the phrase that it sets off does."""
    if before == NONE or after == NONE or traits[before] & _OPENS or traits[after] & _ENDS:
        return NONE
    chosen, dashes = NONE, 0
    for mark in range(before + 1, after):
        if not traits[mark] & _FLOATS:
            continue
        dashes += not traits[mark] & _COMMA
        if dashes == 2 and not traits[mark] & _COMMA:
            continue  # it closes an aside that has gone
        closes = owners[mark, 0] != NONE and owners[mark, 0] <= before
        opens = after < owners[mark, 1] and not (
            traits[after] & _JOINS and traits[mark] & _COMMA and mark > before + 1
        )
        if (
            traits[after] & _FINITE
            and traits[before + 1] & _COMMA
            and traits[after - 1] & _COMMA
            and after > before + 2
        ):
            # Between a subject and its verb, a comma only closes what another opened.
            closes, opens = (
                closes and owners[mark, 0] > 0 and bool(traits[owners[mark, 0] - 1] & _COMMA),
                False,
            )
        if (closes or opens) and (chosen == NONE or traits[chosen] & _COMMA):
            chosen = mark
    return chosen


@kernel
def _arcs(
    bounds: Ints, cut_bounds: Ints, cut_ends: Ints, traits: Ints, owners: Ints, partner: Ints, openings: Ints
) -> Ints:
    rows = [0][:0]
    reached = np.zeros(len(traits) + 1, np.bool_)
    for passage in range(len(bounds) - 1):
        first, limit = bounds[passage], bounds[passage + 1]
        for start in range(first, limit + 1):
            before = start - 1 if start > first else NONE
            if before != NONE and traits[before] & _FLOATS:
                continue
            reached[start], reach, position = True, start, start - 1
            while position < reach:
                position += 1
                if not reached[position]:
                    continue
                reached[position] = False
                after = position if position < limit else NONE
                if after != NONE:
                    for cut in range(cut_bounds[position], cut_bounds[position + 1]):
                        end = min(cut_ends[cut], limit)
                        reached[end], reach = True, max(reach, end)
                if after != NONE and traits[after] & _FLOATS:
                    reached[position + 1], reach = True, max(reach, position + 1)
                    continue
                uncut = position == start or (position == start + 1 and traits[start] & _FLOATS)
                if uncut or _may_meet(traits, partner, openings, before, after, start):
                    mark = _mark_between(traits, owners, before, after)
                    rows.extend([passage, before, after, start if uncut and position > start else mark])
    return np.array(rows, np.int32).reshape(-1, 4)


def find_junctions(parse: Parse, renderer: Renderer, cuts: Ints) -> Ints:
    """Rows of passage, token, next token and mark, for no cut and for each chain of adjacent `cuts`."""
    bounds = renderer.passage_bounds
    owners = separator_owners(parse)
    # A mark floats only between two fixed tokens of one passage.
    beside = parse.analysis.marks.separates
    owners[np.roll(beside, 1) | np.roll(beside, -1) | parse.analysis.marks.bonded] = NONE
    owners[bounds[:-1]] = owners[bounds[1:] - 1] = NONE
    owners[renderer.label_ends - 1] = NONE
    cuts = cuts[np.argsort(cuts[:, 0], kind="stable")]
    owners[cuts[:, 0]] = NONE
    cut_bounds = ints(np.searchsorted(cuts[:, 0], np.arange(parse.size + 1)))
    traits = _traits(parse, renderer, cuts, owners)
    partner = parse.analysis.marks.partner
    return _arcs(bounds, cut_bounds, ints(cuts[:, 1]), traits, owners, partner, renderer.openings)
