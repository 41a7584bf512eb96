"""What the two perceptrons read: one finds the answer in a sentence, the other finds the sentences."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....english.lexicon import MONTHS
from ....numeric.arrays import Floats, Singles
from .matching import Matching

_TAGS = ("NNP", "NN", "CD", "JJ", "VB", "IN", "DT", "RB", "CC", ",")
_ENTITIES = ("abstract", "event", "object", "organization", "person", "place", "time")
_FUNCTIONS = ("nsubj", "obj", "obl", "nmod", "appos", "conj", "compound", "flat", "nummod", "amod", "root")
_WINDOWS = (1, 2, 4, 8, 16)
_TITLE_TOKENS = 6
_LEADERS = 3  # the best matches, whose names may lead on to another paragraph


def _classes(matching: Matching, kind: str, numbers: NDArray[Any], prefixes: tuple[str, ...]) -> NDArray[Any]:
    """By name, since each model folder numbers its labels in its own way."""
    names = matching.analyses[0].labels[kind]
    table: NDArray[Any] = np.array([[name.startswith(prefix) for prefix in prefixes] for name in names])
    return table.take(numbers, 0)


def _tags(matching: Matching) -> NDArray[Any]:
    return _classes(matching, "tag", matching.joined(lambda each: each.discourse.annotations.tags), _TAGS)


def word_features(matching: Matching) -> Singles:
    places, sentence_of = np.arange(len(matching.stems)), matching.sentence_of
    first, limit = matching.bounds[sentence_of], matching.bounds[sentence_of + 1]
    strength = (matching.matches * matching.rarity / matching.rarity.max()).max(1)
    sums, heads = np.append(0, np.cumsum(strength)), matching.offset(lambda each: each.syntax.heads)
    below = np.bincount(heads, strength, len(heads))
    before, after = np.maximum(places - 1, first), np.minimum(places + 1, limit - 1)
    spelling = np.array(
        [(word.isdigit() and len(word) == 4, word in MONTHS, word == '"') for word in matching.spellings]
    )[matching.spelt]
    tags = _tags(matching)
    entities = matching.joined(lambda each: each.discourse.annotations.entities)
    functions = _classes(
        matching, "function", matching.joined(lambda each: each.syntax.functions), _FUNCTIONS
    )
    columns = [
        *(strength, matching.is_asked, matching.stems > 0, spelling, spelling[before, 2], spelling[after, 2]),
        *(sums[places] - sums[np.maximum(places - size, first)] for size in _WINDOWS),
        *(sums[np.minimum(places + 1 + size, limit)] - sums[places + 1] for size in _WINDOWS),
        *(strength[heads], strength[heads[heads]], below, below[heads], below[heads[heads]]),
        *(matching.like_noun[at] for at in (places, before, after, heads, heads[heads])),
        *(
            tags,
            tags[before][:, :3],
            tags[after][:, :3],
            tags[heads][:, :5],
            functions,
            functions[heads][:, :6],
        ),
        _classes(matching, "entity", entities, _ENTITIES),
        np.tile(matching.kind, (len(places), 1)),
        *((places - first) / (limit - first), np.log(limit - first)),
    ]
    return np.column_stack(columns).astype(np.float32)


def _bridges(matching: Matching, coverage: Floats) -> list[Floats]:
    """A paragraph's opening names its subject. A question may reach it only through another paragraph."""
    stems, paragraph_of, tags = matching.stems, matching.paragraph_of, _tags(matching)
    own = paragraph_of[matching.sentence_of]
    opening = matching.bounds[matching.openers][own]
    verbs = np.append(0, np.cumsum(tags[:, _TAGS.index("VB")]))
    is_name = tags[:, _TAGS.index("NNP")] & (stems > 0)
    in_title = is_name & (np.arange(len(stems)) < opening + _TITLE_TOKENS) & (verbs[1:] == verbs[opening])
    sizes = np.maximum(np.bincount(own, in_title), 1)
    rarity = 1 / np.sqrt(np.bincount(stems)[stems])
    named, shared, naming = np.zeros((3, len(coverage)))
    for leader in np.argsort(-coverage, kind="stable")[:_LEADERS].tolist():
        weight = (paragraph_of != paragraph_of[leader]) * coverage[leader] / (coverage.max() + 1e-6)
        said = np.isin(stems, stems[matching.sentence_of == leader]) & ~matching.is_asked
        named = np.maximum(named, weight * (np.bincount(own, in_title & said) / sizes)[paragraph_of])
        shared = np.maximum(shared, weight * matching.totals(said * is_name * rarity))
        subject = np.isin(stems, stems[in_title & (own == paragraph_of[leader])])
        naming = np.maximum(
            naming, weight * matching.totals(subject).clip(max=3) / sizes[paragraph_of[leader]]
        )
    asked = np.bincount(own, in_title & matching.is_asked) / sizes
    return [named, shared, naming, asked[paragraph_of], (asked == 1)[paragraph_of] * 1.0]


def sentence_features(matching: Matching, word_scores: Floats) -> Singles:
    found, paragraph_of, openers = matching.by_sentence, matching.paragraph_of, matching.openers
    coverage, count = matching.coverage(found), len(found)
    rank = np.arange(count) - openers[paragraph_of]
    previous = np.arange(count) - (rank > 0)
    paragraphs, best = np.maximum.reduceat(found, openers), int(coverage.argmax())
    content = np.flatnonzero(matching.stems)
    stems, in_order = matching.stems[content], np.zeros(len(matching.stems))
    in_order[content[1:]] = matching.is_asked[content[1:]] & (stems[1:] == stems[:-1] + 1)
    measures = [
        *(coverage, matching.coverage(found == 1), found.mean(1)),
        matching.coverage(matching.highest(matching.cosines)),
        (found / (found.sum(0) + 0.1)).mean(1),
        matching.totals(in_order) / found.shape[1],
        matching.coverage(paragraphs)[paragraph_of],
        matching.coverage(np.maximum(found, found[previous])),
        matching.coverage(np.maximum(found, found[openers[paragraph_of]])),
        matching.coverage(np.maximum(found - found[best], 0)),
        matching.highest(matching.like_noun),
    ]
    columns = [
        *measures,
        *(measure - measure.max() for measure in measures),
        1 / (1 + np.argsort(np.argsort(-coverage, kind="stable"))),
        coverage - np.maximum.reduceat(coverage, openers)[paragraph_of],
        *(coverage[previous] * (rank > 0), paragraph_of == paragraph_of[best], rank == 0, 1 / (1 + rank)),
        *_bridges(matching, coverage),
        *(matching.highest(word_scores), np.log(matching.totals(np.exp(word_scores)))),
        np.log(np.diff(matching.bounds)),
        np.tile([*matching.kind, np.log(found.shape[1])], (count, 1)),
    ]
    return np.column_stack(columns).astype(np.float32)
