"""The risk of the compression at each length, from the runs in which they are stored."""

import numpy as np

from ...document.cuts import Sentences
from ...document.result import Compressions
from ...numeric.arrays import Floats, Ints, ints
from .cuts.stretches import sentence_bodies
from .kernels import highest_levels
from .reading import Reading

LEVELS = 101  # risks are in hundredths


class StretchFinder:
    """Tells which stretches a compression deletes, from the spans that it keeps."""

    def __init__(self, reading: Reading) -> None:
        analysis = reading.analysis
        solid = np.flatnonzero(~(analysis.marks.separates | analysis.marks.stops))
        self._offsets, self._owners = analysis.tokens.starts[solid], ints(reading.parse.sentence_of)[solid]
        self._bodies = np.searchsorted(solid, sentence_bodies(reading.parse, reading.passages))
        self._ends = np.searchsorted(solid, analysis.sentence_bounds[1:])
        firsts, limits = np.searchsorted(solid, reading.stretches.ranges.T)
        self._keys = np.append(firsts << 32 | limits, np.iinfo(np.int64).max)  # sorted, as the ranges are

    def __call__(self, texts: Ints, spans: Ints) -> tuple[Ints, Ints]:
        """Pairs of a text and a stretch, where `texts` numbers the text to which each span belongs."""
        firsts, limits = np.searchsorted(self._offsets, spans.T)
        texts, firsts, limits = (values[firsts < limits] for values in (texts, firsts, limits))
        before, after = self._bodies[self._owners[firsts]], self._ends[self._owners[limits - 1]]
        follows = np.flatnonzero(texts[1:] == texts[:-1]) + 1
        before[follows] = np.maximum(before[follows], limits[follows - 1])
        after[follows - 1] = np.minimum(after[follows - 1], firsts[follows])
        keys = np.concatenate([before << 32 | firsts, limits << 32 | after])
        places = np.searchsorted(self._keys, keys)
        found = self._keys[places] == keys
        return ints(np.append(texts, texts)[found]), ints(places[found])


def risks_by_length(
    compressions: Compressions, finder: StretchFinder, cut_risks: Floats, sentences: Sentences, links: Ints
) -> Floats:
    """`links` are rows of a sentence, one that it needs, and the risk in hundredths of doing without."""
    sizes = [len(variant.spans) for variant in compressions.variants]
    spans = ints([at for variant in compressions.variants for span in variant.spans for at in span]).reshape(
        -1, 2
    )
    variants, stretches = finder(ints(np.repeat(np.arange(len(sizes)), sizes)), spans)
    levels = np.zeros(len(sizes), np.int32)
    np.maximum.at(levels, variants, ints(np.rint(100 * cut_risks[stretches])))

    runs, lengths = compressions.runs, compressions.lengths
    places = np.append(
        np.searchsorted(lengths, runs["shortest"]), np.searchsorted(lengths, runs["longest"], "right")
    )
    events = np.column_stack([places, np.repeat([1, -1], len(runs)), np.tile(runs["variant"], 2)])
    ends = np.concatenate(
        [
            np.column_stack([links, np.ones(len(links))]),
            np.column_stack([links[:, [1, 0, 2]], np.zeros(len(links))]),
        ]
    )
    ends = ints(ends[np.argsort(ends[:, 0], kind="stable")])
    link_bounds = np.searchsorted(ends[:, 0], np.arange(len(sentences.spans) + 1))
    highest = highest_levels(
        ints(events[np.argsort(places, kind="stable")]),
        len(lengths),
        levels,
        ints(np.append(0, np.cumsum(sizes))),
        sentences.held(spans),
        ints(link_bounds),
        ints(ends[:, 1:]),
        LEVELS,
    )
    return highest / 100
