"""From cuts to arcs: which two tokens can meet, and which comma or dash stays between them."""

import re

import numpy as np

from ....document.render import Renderer
from ....numeric.arrays import Flags, Floats, Ints, ints
from ....numeric.compiled import kernel
from ....search.forest import NONE
from .cut import Cut
from .parse import AUXILIARIES, SUBJECTS, Parse

# Token traits, as bits.
_FLOATS, _OPENS, _ENDS, _STOP, _ABBREVIATION, _A, _AN, _VOWEL, _CONSONANT, _STAYS_LOWER, _JOINS, _COMMA = (
    1 << bit for bit in range(12)
)
_VOWEL_SOUND = re.compile(
    r"(?:[ai]|e(?!u|w)|o(?!n[ec]|ui)|u(?:n(?!i|an)|[^aeioun][^aeiou]))[a-z-]*$|h(?:our|onest|onou?r|eir)"
)
_CONSONANT_SOUND = re.compile(r"(?!h(?:our|onest|onou?r|eir|erb|istor))[b-df-hj-np-tv-wyz][a-z]*[aeiouy]")
_NEVER_SET_OFF = SUBJECTS | AUXILIARIES | {"mark", "case", "det", "cc", "root", "conj", "punct"}


def _owners(parse: Parse) -> Ints:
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


def _traits(parse: Parse, renderer: Renderer, cuts: list[Cut], owners: Ints) -> Ints:
    marks, position = parse.analysis.marks, np.arange(parse.size)
    floats = owners.max(1) != NONE
    closes = (marks.partner >= 0) & (marks.partner < position)
    traits = _FLOATS * floats + _OPENS * (
        (marks.partner > position) | (marks.separates & ~floats) | marks.stops
    )
    traits += _ENDS * (closes | marks.stops | (marks.separates & ~floats)) + _STOP * marks.stops
    # Only the tokens beside a cut can meet a new neighbour.
    for token in {
        at
        for cut in cuts
        for at in (cut.start - 2, cut.start - 1, cut.end, cut.end + 1)
        if 0 <= at < parse.size
    }:
        word, form = parse.words[token], parse.forms[token]
        spelled = form.isupper() and len(form) < 5
        traits[token] |= (
            _ABBREVIATION * (word[-1] == "." and word[0] != ".")
            | _A * (word == "a" and parse.tags[token] == "DT")
            | _AN * (word == "an")
            | _VOWEL * (not spelled and bool(_VOWEL_SOUND.match(word)))
            | _CONSONANT * (not spelled and bool(_CONSONANT_SOUND.match(word)))
            | _STAYS_LOWER
            * (
                form[0].islower()
                and (not renderer.can_capitalise(token) or bool(parse.analysis.tokens.tied[token]))
            )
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
        if (closes or opens) and (chosen == NONE or traits[chosen] & _COMMA):
            chosen = mark
    return chosen


@kernel
def _arcs(
    bounds: Ints, cut_bounds: Ints, cut_ends: Ints, cut_costs: Floats,
    traits: Ints, owners: Ints, partner: Ints, openings: Ints,
) -> tuple[Ints, Floats]:  # fmt: skip
    rows, costs = [0][:0], [0.0][:0]
    cheapest = np.full(len(traits) + 1, np.inf)
    for passage in range(len(bounds) - 1):
        first, limit = bounds[passage], bounds[passage + 1]
        for start in range(first, limit + 1):
            before = start - 1 if start > first else NONE
            if before != NONE and traits[before] & _FLOATS:
                continue
            cheapest[start], reach, position = 0.0, start, start
            while position <= reach:
                cost, cheapest[position] = cheapest[position], np.inf
                after = position if position < limit else NONE
                if cost < np.inf and after != NONE:
                    for cut in range(cut_bounds[position], cut_bounds[position + 1]):
                        end = min(cut_ends[cut], limit)
                        cheapest[end], reach = min(cheapest[end], cost + cut_costs[cut]), max(reach, end)
                if cost < np.inf and after != NONE and traits[after] & _FLOATS:
                    cheapest[position + 1], reach = (
                        min(cheapest[position + 1], cost),
                        max(reach, position + 1),
                    )
                elif cost < np.inf:
                    uncut = position == start or (position == start + 1 and traits[start] & _FLOATS)
                    if uncut or _may_meet(traits, partner, openings, before, after, start):
                        mark = _mark_between(traits, owners, before, after)
                        rows.extend([passage, before, after, start if uncut and position > start else mark])
                        costs.append(cost)
                position += 1
    return np.array(rows, np.int32).reshape(-1, 4), np.array(costs)


def find_junctions(parse: Parse, renderer: Renderer, cuts: list[Cut]) -> tuple[Ints, Floats, Flags]:
    """Rows of passage, token, next token and mark; the least cost of the cuts between; which rows cut."""
    bounds = renderer.passage_bounds
    owners = _owners(parse)
    # A mark floats only between two fixed tokens of one passage.
    beside = parse.analysis.marks.separates
    owners[np.roll(beside, 1) | np.roll(beside, -1) | parse.analysis.marks.bonded] = NONE
    owners[bounds[:-1]] = owners[bounds[1:] - 1] = NONE
    cuts = sorted(cuts)
    owners[ints([cut.start for cut in cuts])] = NONE
    cut_bounds = ints(np.searchsorted([cut.start for cut in cuts], np.arange(parse.size + 1)))
    ends, costs = ints([cut.end for cut in cuts]), np.array([cut.cost for cut in cuts], np.float64)
    traits = _traits(parse, renderer, cuts, owners)
    rows, row_costs = _arcs(
        bounds, cut_bounds, ends, costs, traits, owners, parse.analysis.marks.partner, renderer.openings
    )
    passage, before, after, mark = rows.T
    gaps = np.where(after == NONE, bounds[passage + 1], after) - np.where(
        before == NONE, bounds[passage], before + 1
    )
    return rows, row_costs, gaps > (mark != NONE)
