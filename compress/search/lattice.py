"""The part of the forest within passages: paths from one kept token to the next."""

from dataclasses import dataclass

import numpy as np

from ..document.render import Renderer
from ..numeric.arrays import Flags, Floats, Ints, ints
from .forest import NONE, ForestBuilder


def gaps_between(passage: Ints, before: Ints, after: Ints, passage_bounds: Ints) -> tuple[Ints, Ints]:
    """The half-open range of tokens that each arc passes over."""
    starts = np.where(before == NONE, passage_bounds[passage], before + 1)
    return starts, np.where(after == NONE, passage_bounds[passage + 1], after)


@dataclass(frozen=True)
class Arcs:
    """Each arc keeps `after` next to `before`, with at most the punctuation `mark` between them.

    `before` is NONE at the start of a passage, and `after` is NONE at its end.
    """

    passage: Ints
    before: Ints
    after: Ints
    mark: Ints
    terms: Floats

    def where(self, chosen: Flags) -> "Arcs":
        if chosen.all():
            return self
        return Arcs(
            self.passage[chosen],
            self.before[chosen],
            self.after[chosen],
            self.mark[chosen],
            self.terms[chosen],
        )

    def gaps(self, passage_bounds: Ints) -> tuple[Ints, Ints]:
        return gaps_between(self.passage, self.before, self.after, passage_bounds)

    def skip(self, tokens: Flags, passage_bounds: Ints) -> Flags:
        """Which arcs drop one of the tokens."""
        starts, ends = self.gaps(passage_bounds)
        counts = np.concatenate(([0], np.cumsum(tokens)))
        skips: Flags = counts[ends] - counts[starts] > (tokens[self.mark] & (self.mark != NONE))
        return skips


def lawful(arcs: Arcs, renderer: Renderer, bonded: Flags, required: Flags) -> Arcs:
    """The arcs that cut inside no word, and that neither drop nor recase a required token."""
    bounds = renderer.passage_bounds
    starts, ends = arcs.gaps(bounds)
    inside = np.append(bonded, False)
    inside[bounds] = False
    allowed = (starts == ends) | ~(inside[starts] | inside[ends])
    if required.any():
        recased = [token for token in np.flatnonzero(required).tolist() if renderer.can_capitalise(token)]
        opening = renderer.openings[arcs.after]
        allowed &= ~arcs.skip(required, bounds)
        allowed &= ~(np.isin(arcs.after, recased) & (starts <= opening) & (opening < ends))
    return arcs.where(allowed)


def add_lattices(
    builder: ForestBuilder, arcs: Arcs, renderer: Renderer, watched: Flags | None = None
) -> Ints:
    """Adds the arcs, and returns two nodes per passage: paths that keep every watched token, and the rest."""
    bounds = renderer.passage_bounds
    size, count = int(bounds[-1]), len(bounds) - 1
    first = builder.nodes(2 * (size + count))
    exits = ints(first + 2 * size + np.arange(2 * count)).reshape(count, 2)
    builder.complete_passages(exits.flatten(), ints(np.arange(2 * count) // 2))

    opens, closes, marked = arcs.before == NONE, arcs.after == NONE, arcs.mark != NONE
    spaces = renderer.space_between(np.where(marked, arcs.mark, arcs.before), arcs.after).astype(np.int32)
    spaces += marked & renderer.space_between(arcs.before, arcs.mark)
    words = (
        np.where(opens, 1 + renderer.marker_words[arcs.passage], spaces) + renderer.inner_spaces[arcs.after]
    )
    heads = np.where(closes, exits[arcs.passage, 0], first + 2 * arcs.after)
    lefts = np.where(opens, NONE, first + 2 * arcs.before)
    columns = (heads, lefts, np.full(len(heads), NONE), np.where(closes, 0, words), arcs.after, arcs.mark)
    edges = np.stack(columns, 1, dtype=np.int32, casting="same_kind")
    if watched is not None and watched.any():
        # The odd nodes are for paths that have dropped a watched token.
        has_watched = np.logical_or.reduceat(watched, bounds[:-1])[arcs.passage] & ~opens
        builder.add_edges(edges[has_watched] + ints([1, 1, 0, 0, 0, 0]), arcs.terms[has_watched])
        edges[:, 0] += arcs.skip(watched, bounds)
    builder.add_edges(edges, arcs.terms)
    return exits
