"""The default model's grounds for every length at once, which only the explain page asks for."""

from itertools import pairwise

import numpy as np

from ...document.grounds import Ground, Grounds, Link
from ...document.result import Compressions
from ...document.tokenizer import tokenize
from ...english.stems import content_stem
from ...numeric.arrays import Flags, ints
from .holds import held_phrases
from .reasons import Reasons
from .scoring import Scoring
from .values import FOCUS

_MAIN_SHARE = 0.15  # of the sentences
_NEAR_FOCUS = 0.5  # of what the nearest sentence gains from it


def _focus(scoring: Scoring) -> tuple[Flags, Flags]:
    """The sentences that bear on the focus, and the tokens that are its words."""
    bounds = scoring.reading.analysis.sentence_bounds
    gains = np.add.reduceat(scoring.values.tokens[:, FOCUS], bounds[:-1]) / np.diff(bounds)
    stems = set(filter(None, map(content_stem, tokenize((scoring.options.focus or "").lower()))))
    matches = [bool(stems) and content_stem(word) in stems for word in scoring.reading.parse.words]
    return gains > _NEAR_FOCUS * max(gains.max(), 0), np.array(matches)


def _kept(scoring: Scoring, on_focus: Flags) -> list[str]:
    worth, bounds = scoring.values.sentences, scoring.reading.analysis.sentence_bounds
    reasons = {
        "it holds a term that you asked to keep": np.logical_or.reduceat(scoring.required[0], bounds[:-1]),
        "a sentence with a term that you asked to keep depends on it": scoring.certain_sentences,
        "it bears on your focus": on_focus,
        "it is one of the main points": worth >= np.quantile(worth, 1 - _MAIN_SHARE),
        "it says more than most sentences here": worth > np.median(worth),
    }
    lesser = "it is a lesser point, but there is room for it"
    found: list[str] = np.select(list(reasons.values()), list(reasons), lesser).tolist()
    return found


def _links(scoring: Scoring, reasons: Reasons) -> list[Link]:
    needs, firsts = scoring.needs, scoring.reading.passages.sentences.tolist()
    rules = {(firsts[source], firsts[target]) for source, target in scoring.structure}
    likely = rules.union(
        zip(needs.sources[needs.likely].tolist(), needs.targets[needs.likely].tolist(), strict=True)
    )
    risks = dict.fromkeys(sorted(likely), 0.0)
    for source, target, level in reasons.links.tolist() if scoring.reading.bundle.has_networks else ():
        risks[source, target] = max(risks.get((source, target), 0.0), level / 100)
    return [Link(*pair, risk, pair in likely) for pair, risk in risks.items() if pair[0] != pair[1]]


def find_grounds(scoring: Scoring, reasons: Reasons, compressions: Compressions) -> Grounds:
    reading, variants = scoring.reading, compressions.variants
    has_risk, ranges = reading.bundle.has_networks, reading.stretches.ranges.tolist()
    owners = ints([number for number, variant in enumerate(variants) for _ in variant.spans])
    spans = ints([span for variant in variants for span in variant.spans]).reshape(-1, 2)
    cuts: list[list[Ground]] = [[] for _ in variants]
    for variant, stretch in np.unique(np.column_stack(reasons.finder(owners, spans)), axis=0).tolist():
        (start, end), (kind, reason, risk) = ranges[stretch], reasons.of_stretch(stretch)
        cuts[variant].append(Ground(start, end, kind, reason, risk if has_risk else None))
    sentences = zip(pairwise(reading.parse.sentence_bounds), reasons.of_sentences, strict=True)
    on_focus, focused = _focus(scoring)
    return Grounds(
        "about usual for this size, and further words add too little",
        [Ground(*span, *why, 0.0 if has_risk else None) for span, why in sentences],
        _kept(scoring, on_focus),
        cuts,
        held_phrases(scoring),
        _links(scoring, reasons),
        reading.is_spoken,
        scoring.required[0],
        focused,
    )
