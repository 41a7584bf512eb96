"""Each cut of a compression, with its kind, its reason in plain words and its risk."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...document.cuts import Sentences
from ...document.layout import BlockKind, Span
from ...document.result import Cut, Need
from ...numeric.arrays import Ints, ints
from ...search.plan import Plan
from .networks import VERDICTS
from .risks import LEVELS, StretchFinder
from .scoring import Scoring

_WHAT = {
    "clause": "a clause",
    "phrase": "a phrase",
    "modifier": "a describing word",
    "description": "a description of someone or something named",
    "filler": "a word",
    "conjunct": "one of several things joined together",
    "aside": "an aside in brackets",
}
_FIXED = {
    "connective": "a link word that the shorter text can do without",
    "citation": "a citation or cross-reference",
    "dateline": "a dateline or credit",
}
_QUOTED_WORDS = 6


class Reasons:
    def __init__(self, scoring: Scoring, plan: Plan) -> None:
        self._scoring, self._reading, self._plan = scoring, scoring.reading, plan
        analysis = self._reading.analysis
        self.sentences = Sentences(
            analysis.document, analysis.tokens, analysis.sentence_bounds, self._reading.is_spoken
        )
        self.finder = StretchFinder(self._reading)

    @cached_property
    def links(self) -> Ints:
        """For `risks_by_length`. A need of the layout that the search could not hold is past any limit."""
        needs, firsts = self._scoring.needs, self._reading.passages.sentences
        learned = np.column_stack([needs.sources, needs.targets, np.rint(100 * needs.risks)])
        structure = set(self._scoring.structure)
        unheld = [(firsts[a], firsts[b], LEVELS) for a, b, *_ in self._plan.refused if (a, b) in structure]
        return ints(np.concatenate([learned[needs.risks > 0], ints(unheld).reshape(-1, 3)]))

    def of_stretch(self, stretch: int) -> tuple[str, str, float]:
        kind, verdicts = self._reading.stretches.kinds[stretch], self._reading.verdicts[stretch]
        is_central = verdicts[VERDICTS.index("central")] > verdicts[VERDICTS.index("dispensable")]
        why = "matters, but less than what was kept" if is_central else "the sentence can do without"
        return kind, _FIXED.get(kind) or f"{_WHAT[kind]} that {why}", float(self._reading.risks[stretch])

    @cached_property
    def of_sentences(self) -> list[tuple[str, str]]:
        reading, passages = self._reading, self._reading.passages
        junk, digest = (reading.notes.score(name).tolist() for name in ("junk", "digest"))
        found = []
        for sentence, block in enumerate(passages.blocks[passages.of_sentence].tolist()):
            kind = reading.analysis.document.blocks[block].kind
            if self._scoring.values.repeats[sentence]:
                found.append(("repeat", "it repeats another sentence"))
            elif junk[sentence] > 0:
                found.append(("junk", "it looks like a caption, a credit or other filler"))
            elif kind is BlockKind.HEADING:
                found.append(("heading", "a heading that the shorter text can do without"))
            elif kind is BlockKind.VERBATIM:
                found.append(("block", "a table or code, which is kept whole or not at all"))
            else:
                why = (
                    "it matters, but does not fit with what it needs"
                    if digest[sentence] > 0
                    else "it is a lesser point"
                )
                found.append(("sentence", why))
        return found

    def _opening(self, sentence: int) -> str:
        words = self._reading.analysis.document.text[slice(*self.sentences.spans[sentence])].split()
        return " ".join(words[:_QUOTED_WORDS]) + "…" * (len(words) > _QUOTED_WORDS)

    def __call__(self, spans: Sequence[Span]) -> tuple[tuple[Cut, ...], tuple[Need, ...]]:
        reading, kept, needs = self._reading, self.sentences.kept(spans), self._scoring.needs
        tokens, ranges = reading.analysis.tokens, reading.stretches.ranges
        made = np.unique(self.finder(np.zeros(len(spans), np.int32), ints(spans).reshape(-1, 2))[1])
        starts, ends = tokens.starts[ranges[made, 0]].tolist(), tokens.ends[ranges[made, 1] - 1].tolist()
        unmet = self.links[kept[self.links[:, 0]] & ~kept[self.links[:, 1]]]
        wanted = {
            target: (source, level)
            for source, target, level in unmet[np.argsort(unmet[:, 2], kind="stable")].tolist()
        }
        cuts, place = [], 0
        for start, end, sentence in self.sentences.deleted(spans):
            while place < len(made) and ends[place] <= start:
                place += 1
            if not kept[sentence]:
                (kind, reason), risk = self.of_sentences[sentence], 0.0
                if sentence in wanted:
                    source, level = wanted[sentence]
                    reason, risk = f"{reason}, though “{self._opening(source)}” may need it", level / 100
            elif place < len(made) and starts[place] < end:
                kind, reason, risk = self.of_stretch(made[place])
            else:
                kind, reason, risk = "punctuation", "it went with the words beside it", 0.0
            cuts.append(Cut(start, end, kind, reason, risk if reading.bundle.has_networks else None))
        met = kept[needs.sources] & kept[needs.targets] & needs.likely
        pairs = sorted(set(zip(needs.sources[met].tolist(), needs.targets[met].tolist(), strict=True)))
        return tuple(cuts), tuple((self.sentences.spans[a], self.sentences.spans[b]) for a, b in pairs)
