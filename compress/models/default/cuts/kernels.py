"""Loops over the stretches that may be cut: their ties, their place in the trees, and what they join."""

from functools import partial

import numpy as np

from ....numeric.arrays import Flags, Floats, Ints, Singles
from ....numeric.compiled import gather_rows, inner, kernel
from ....numeric.signatures import IntRows, SingleRows
from ....search.forest import NONE

# The tokens whose states stand for a stretch. BEFORE and AFTER are NONE at the edge of the sentence.
BEFORE, FIRST, LAST, AFTER, TOP, GOVERNOR, ROOT = range(7)
ROLES = 7

# Token traits, as bits.
(
    FLOATS,
    OPENS,
    ENDS,
    STOP,
    ABBREVIATION,
    A,
    AN,
    VOWEL,
    CONSONANT,
    STAYS_LOWER,
    JOINS,
    COMMA,
    IS_FINITE,
) = (1 << bit for bit in range(13))


@kernel
def _hold_their_ties(stretches: IntRows, firsts: Ints, lasts: Ints, whole: Flags) -> None:
    for row in range(len(stretches)):
        start, end = stretches[row, 0], stretches[row, 1]
        for token in range(start, end):
            if firsts[token] < start or lasts[token] >= end:
                whole[row] = False
                break


def hold_their_ties(stretches: Ints, firsts: Ints, lasts: Ints) -> Flags:
    """`firsts` and `lasts` are the furthest tokens to which each is tied."""
    whole = np.ones(len(stretches), np.bool_)
    _hold_their_ties(stretches, firsts, lasts, whole)
    return whole


@kernel
def _structure(
    stretches: IntRows, sentences: IntRows, heads: Ints, skipped: Ints, roles: IntRows, counts: SingleRows
) -> None:
    for row in range(len(stretches)):
        start, end, first, limit = stretches[row, 0], stretches[row, 1], sentences[row, 0], sentences[row, 1]
        before, after, top, root = start - 1, end, -1, first
        while before >= first and skipped[before] == 1:
            before -= 1
        while after < limit and skipped[after] == 1:
            after += 1
        for token in range(start, end):
            if not skipped[token] and (heads[token] == token or not start <= heads[token] < end):
                counts[row, 0] += 1
                top = token if top < 0 else top
        top = start if top < 0 else top
        for token in range(first, limit):
            root = token if heads[token] == token else root
            if not skipped[token] and not start <= token < end:
                counts[row, 1] += start <= heads[token] < end
                counts[row, 2 + (token >= end)] += heads[token] == heads[top] and token != heads[top]
        ancestor = top
        while heads[ancestor] != ancestor:
            ancestor = heads[ancestor]
            counts[row, 4] += 1
        role = roles[row]
        role[BEFORE], role[AFTER] = before if before >= first else NONE, after if after < limit else NONE
        role[FIRST], role[LAST], role[TOP], role[GOVERNOR], role[ROOT] = start, end - 1, top, heads[top], root


def structure(stretches: Ints, sentences: Ints, heads: Ints, skipped: Ints) -> tuple[Ints, Singles]:
    """The roles, and counts of subtrees taken, dependents left behind and siblings on either side."""
    roles, counts = np.empty((len(stretches), ROLES), np.int32), np.zeros((len(stretches), 5), np.float32)
    _structure(stretches, sentences, heads, skipped, roles, counts)
    return roles, counts


def crossed(firsts: Ints, limits: Ints, starts: Ints, ends: Ints, size: int) -> Floats:
    """1 for each stretch that some phrase crosses."""
    # Gaps between words are the tokens here, and a phrase ties those at its two ends.
    earliest, latest = np.tile(np.arange(size + 1, dtype=np.int32), (2, 1))
    np.minimum.at(earliest, limits, firsts)
    np.maximum.at(latest, firsts, limits)
    inner_gaps = np.stack([starts + 1, ends], 1)
    return (~hold_their_ties(inner_gaps, earliest + 1, latest - 1)).astype(np.float64)


@inner
def _may_meet(traits: Ints, partner: Ints, openings: Ints, before: int, after: int, start: int) -> bool:
    if after == NONE:
        return before != NONE and not (traits[before] & OPENS and not traits[before] & STOP)
    if traits[after] & STAYS_LOWER and start <= openings[after] < after:
        return False
    if before == NONE:
        return not traits[after] & ENDS
    first, second = traits[before], traits[after]
    if first & OPENS and second & ENDS:
        return bool(first & STOP) and 0 <= partner[after] < before
    if first & A and not second & CONSONANT or first & AN and not second & VOWEL:
        return False
    return not (first & ABBREVIATION and second & STOP)


@inner
def _mark_between(traits: Ints, owners: IntRows, before: int, after: int) -> int:
    """A separator stays while any of the phrase that it sets off does."""
    if before == NONE or after == NONE or traits[before] & OPENS or traits[after] & ENDS:
        return NONE
    chosen, dashes = NONE, 0
    for mark in range(before + 1, after):
        if not traits[mark] & FLOATS:
            continue
        dashes += not traits[mark] & COMMA
        if dashes == 2 and not traits[mark] & COMMA:
            continue  # it closes an aside that has gone
        closes = owners[mark, 0] != NONE and owners[mark, 0] <= before
        opens = after < owners[mark, 1] and not (
            traits[after] & JOINS and traits[mark] & COMMA and mark > before + 1
        )
        if (
            traits[after] & IS_FINITE
            and traits[before + 1] & COMMA
            and traits[after - 1] & COMMA
            and after > before + 2
        ):
            # Between a subject and its verb, a comma only closes what another opened.
            closes, opens = (
                closes and owners[mark, 0] > 0 and bool(traits[owners[mark, 0] - 1] & COMMA),
                False,
            )
        if (closes or opens) and (chosen == NONE or traits[chosen] & COMMA):
            chosen = mark
    return chosen


@kernel
def _chain_cuts(
    bounds: Ints, cut_bounds: Ints, cut_ends: Ints, traits: Ints, owners: IntRows, partner: Ints,
    openings: Ints, reached: Flags, rows: IntRows,
) -> int:  # fmt: skip
    count = 0
    for passage in range(len(bounds) - 1):
        first, limit = bounds[passage], bounds[passage + 1]
        for start in range(first, limit + 1):
            before = start - 1 if start > first else NONE
            if before != NONE and traits[before] & FLOATS:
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
                if after != NONE and traits[after] & FLOATS:
                    reached[position + 1], reach = True, max(reach, position + 1)
                    continue
                uncut = position == start or (position == start + 1 and traits[start] & FLOATS)
                if uncut or _may_meet(traits, partner, openings, before, after, start):
                    mark = _mark_between(traits, owners, before, after)
                    if count < len(rows):
                        rows[count, 0], rows[count, 1], rows[count, 2] = passage, before, after
                        rows[count, 3] = start if uncut and position > start else mark
                    count += 1
    return count


def chain_cuts(
    bounds: Ints, cut_bounds: Ints, cut_ends: Ints, traits: Ints, owners: Ints, partner: Ints, openings: Ints
) -> Ints:
    """The rows of `find_junctions`."""
    reached = np.zeros(len(traits) + 1, np.bool_)
    write = partial(_chain_cuts, bounds, cut_bounds, cut_ends, traits, owners, partner, openings, reached)
    return gather_rows(write, 4, 8 * len(traits))
