"""Sentences and elementary discourse units, from the encoder's boundary scores."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...document.marks import BRACKETS, DASHES
from ...document.tokens import Tokens
from ...numeric.arrays import Flags, Ints, ints
from ..encoder.encoder import Encoding
from .tree import DiscourseTree, GivenTree

_TRANSCRIPT, _SPOKEN_SENTENCE, _CLAUSE = 40, 12, 4  # in words
_POSSIBLE_START = -3.0  # a logit


@dataclass(frozen=True)
class Segments:
    sentence_bounds: Ints
    continues: Flags  # a window of a sentence too long to parse whole, after its first
    edu_bounds: Ints

    @cached_property
    def opens_sentence(self) -> Flags:
        """For each EDU."""
        opens = np.zeros(len(self.edu_bounds), np.bool_)
        opens[np.searchsorted(self.edu_bounds, self.sentence_bounds)] = True
        return opens[:-1]


def _transcript_starts(tokens: Tokens, encoding: Encoding, bounds: Ints) -> list[int]:
    """A long run with no punctuation is split at its likeliest clauses, though none is likely by itself."""
    opens_clause = (encoding.signal("edu_start") > 0) & tokens.spaced & ~tokens.tied
    logits = np.where(opens_clause, encoding.signal("sentence_start"), -np.inf)
    is_bare = np.logical_and.reduceat(tokens.is_word, bounds[:-1]) & (np.diff(bounds) >= _TRANSCRIPT)
    pending = list(zip(bounds[:-1][is_bare].tolist(), bounds[1:][is_bare].tolist(), strict=True))
    starts = []
    while pending:
        start, end = pending.pop()
        if end - start > _SPOKEN_SENTENCE:
            best = start + _CLAUSE + int(logits[start + _CLAUSE : end - _CLAUSE].argmax())
            if logits[best] > _POSSIBLE_START:
                starts.append(best)
                pending += [(start, best), (best, end)]
    return sorted(starts)


def segment(tokens: Tokens, encoding: Encoding) -> Segments:
    sentence_bounds, continues = encoding.chunks.sentences(encoding.signal("sentence_start"))
    if spoken := _transcript_starts(tokens, encoding, sentence_bounds):
        places = np.searchsorted(sentence_bounds, spoken)
        sentence_bounds, continues = (
            np.insert(sentence_bounds, places, spoken),
            np.insert(continues, places, False),
        )
    likely = np.flatnonzero((encoding.signal("edu_start") > 0) & ~tokens.tied).tolist()
    forms = tokens.forms
    starts = [
        at
        for at in likely
        if tokens.spaced[at] or forms[at] in BRACKETS or not DASHES.isdisjoint(forms[at - 1 : at + 1])
    ]
    return Segments(sentence_bounds, continues, ints(sorted({*starts, *sentence_bounds.tolist()})))


def segment_as_given(tokens: Tokens, encoding: Encoding, given: GivenTree) -> tuple[Segments, DiscourseTree]:
    """The given EDUs, the sentences that they form, and the given tree with each sentence a subtree."""
    starts = np.minimum(np.searchsorted(tokens.ends, given.edu_offsets, "right"), len(tokens) - 1)
    allowed = np.zeros(len(tokens), np.bool_)
    allowed[starts] = allowed[tokens.block_bounds[:-1]] = True
    sentence_bounds, continues = encoding.chunks.sentences(encoding.signal("sentence_start"), allowed)
    segments = Segments(sentence_bounds, continues, ints(np.union1d(starts, sentence_bounds)))
    given_edu = {start: edu for edu, start in enumerate(starts.tolist())}
    boundaries = [given_edu.get(start, 0) for start in segments.edu_bounds[1:-1].tolist()]
    return segments, given.tree.fitted(boundaries, segments.opens_sentence)
