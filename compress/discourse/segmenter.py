"""Sentences and elementary discourse units, from the encoder's boundary scores."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Ints, ints
from ..encoder.encoder import Encoding
from ..text.marks import BRACKETS, DASHES
from ..text.tokens import Tokens
from .tree import DiscourseTree, GivenTree


@dataclass(frozen=True)
class Segments:
    sentence_bounds: Ints
    continues: Flags  # a window of a sentence too long to parse whole, after its first
    edu_bounds: Ints

    @property
    def opens_sentence(self) -> Flags:
        """For each EDU."""
        opens = np.zeros(len(self.edu_bounds), np.bool_)
        opens[np.searchsorted(self.edu_bounds, self.sentence_bounds)] = True
        return opens[:-1]


def segment(tokens: Tokens, encoding: Encoding) -> Segments:
    sentence_bounds, continues = encoding.chunks.sentences(encoding.signal("sentence_start"))
    likely = np.flatnonzero((encoding.signal("edu_start") > 0) & ~tokens.tied).tolist()
    forms = tokens.forms
    starts = [
        at
        for at in likely
        if tokens.spaced[at] or forms[at] in BRACKETS or not DASHES.isdisjoint(forms[at - 1 : at + 1])
    ]
    return Segments(sentence_bounds, continues, ints(np.union1d(ints(starts), sentence_bounds)))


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
