"""What the default model works out in the first stage, while the encoder's vectors are at hand."""

from bisect import bisect_right
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from ...document.layout import Document
from ...numeric.arrays import Flags, Ints, Singles, ints, sigmoid
from ...parsing.analysis import Discourse
from ..bundle import Bundle
from .features import Features
from .inputs import TokenInputs
from .networks import LINK_SCORES, SENTENCE_SCORES, States
from .sentences.evidence import find_short_forms, gather_evidence

LEAST_NEED = 0.08  # a link less likely than this is no link
_CAPTION_LOGIT, _POSSIBLE_START = 1.0, -2.5
_MOSTLY_UNSTOPPED, _CLAUSE = 0.4, 4


@dataclass(frozen=True)
class Notes:
    states: States  # by token, for the safety head
    stems: Ints
    word_importance: Singles
    scores: Singles  # [sentence, SENTENCE_SCORES]
    repeats: Flags  # by sentence: it has the very words of an earlier one
    links: Ints  # rows of a sentence and one that it may need
    link_chances: Singles  # [link, LINK_SCORES]
    short_forms: Ints  # rows of a token, and the start and end of a place that gives its name in full

    def score(self, name: str) -> Singles:
        return self.scores[:, SENTENCE_SCORES.index(name)]

    def chance(self, name: str) -> Singles:
        return self.link_chances[:, LINK_SCORES.index(name)]

    def arrays(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


def _run_in_captions(discourse: Discourse) -> Flags:
    """Scraping leaves a caption in its paragraph, without the full stop that the other sentences have."""
    tokens, segments = discourse.tokens, discourse.segments
    ends = segments.sentence_bounds[1:]
    unstopped: Flags = np.array([tokens.forms[end - 1][-1].isalnum() for end in ends.tolist()])
    ends_block = tokens.block_bounds[np.searchsorted(tokens.block_bounds, ends)] == ends
    unstopped &= ~ends_block & ~np.append(segments.continues[1:], False)
    if unstopped.mean() >= _MOSTLY_UNSTOPPED:
        return np.zeros_like(unstopped)
    # Where the splitter was in doubt, the caption and the next sentence are still one.
    bounds = segments.sentence_bounds.tolist()
    for token in np.flatnonzero(discourse.annotations.signal("sentence_start") > _POSSIBLE_START).tolist():
        sentence, before, form = bisect_right(bounds, token) - 1, tokens.forms[token - 1], tokens.forms[token]
        if bounds[sentence] + _CLAUSE < token < bounds[sentence + 1] - _CLAUSE:
            unstopped[sentence] |= form.istitle() and len(form) > 1 and before.isalnum() and before.islower()
    return unstopped


def take_notes(document: Document, discourse: Discourse, vectors: Singles, bundle: Bundle) -> Notes:
    features, networks = Features(document, discourse, bundle.labels["tag"], bundle.bigram), bundle.networks
    shortened = find_short_forms(features, bundle.labels)
    evidence = gather_evidence(features, shortened)
    inputs = TokenInputs.of(
        discourse, vectors if bundle.has_networks else None, bundle.embeddings, bundle.labels, networks.labels
    )
    states, scores, chances = networks.read(inputs, evidence)
    junk = scores[:, SENTENCE_SCORES.index("junk")]
    np.maximum(junk, _CAPTION_LOGIT, out=junk, where=_run_in_captions(discourse))
    if not bundle.has_networks:
        scores[:, SENTENCE_SCORES.index("summary")] = bundle.sentence_importance(features.sentences())
    stems, likely = features.vocabulary.stems, chances[:, 0] >= LEAST_NEED
    importance = (sigmoid(bundle.word_importance(features.words())) * (stems > 0)).astype(np.float32)
    forms = [(form.token, place.start, place.stop) for form in shortened for place in form.introductions]
    return Notes(
        states,
        stems,
        importance,
        scores,
        features.repeats,
        evidence.pairs[likely],
        chances[likely],
        ints(forms).reshape(-1, 3),
    )
