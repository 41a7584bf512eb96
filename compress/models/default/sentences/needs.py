"""What each sentence needs of the others, and what it costs to do without."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import compress

import numpy as np

from ....english.lexicon import ARTICLES, PICKERS
from ....numeric.arrays import Flags, Floats, Ints, ints, sigmoid
from ..cuts.guards import could_be_meant, pronouns
from ..notes import Notes
from ..parse import SUBJECTS, Parse
from ..weights import Weights

_LIKELY = 0.3
_CERTAIN_NEIGHBOUR = 0.4
_SUBJECT_REACH = 2  # sentences
_MEMORY = 300  # tokens


@dataclass(frozen=True)
class Needs:
    """The learned links, and the guards' own: a short name to its full form, a subject to its noun."""

    sources: Ints
    targets: Ints
    risks: Floats  # in hundredths; 0 for a guard's link, which is a rule and not a chance
    misleading: Floats  # the part of that risk which is not mere puzzlement
    costs: Floats
    antecedents: Floats  # by token: what it costs to cut a word that a later sentence leans on, or infinity

    @property
    def likely(self) -> Flags:
        likely: Flags = (self.risks >= _LIKELY) | (self.risks == 0)
        return likely


def _introductions(notes: Notes, sentence_of: Ints) -> Ints:
    """For each short form, the first place that gives it in full and is not junk."""
    rows = notes.short_forms[sigmoid(notes.score("junk"))[sentence_of[notes.short_forms[:, 1]]] < 0.5]
    return ints(rows[np.unique(rows[:, 0], return_index=True)[1]])


def _open_pronouns(parse: Parse) -> dict[int, list[int]]:
    """By sentence, those for which it has no noun of its own."""
    found: dict[int, list[int]] = {}
    for token in pronouns(parse):
        if not could_be_meant(parse, token, range(parse.sentence_range(token).start, token)):
            found.setdefault(parse.sentence_of[token], []).append(token)
    return found


def _rivals(parse: Parse, subject: int, earlier: range, is_open_pronoun: bool) -> list[int]:
    """The earlier words that a subject such as "it", "the company" or "twelve" may stand for."""
    if is_open_pronoun:
        return [at for at in could_be_meant(parse, subject, earlier) if parse.functions[at] in SUBJECTS]
    functions = [parse.functions[child] for child in parse.children[subject]]
    if parse.tags[subject] == "CD" and not functions:
        return [at for at in earlier if parse.tags[at] == "NNS"]
    is_bare = (
        parse.tags[subject] == "NN" and functions == ["det"] and parse.words[subject - 1] not in ARTICLES
    )
    if not is_bare or parse.words[subject] in parse.words[max(subject - _MEMORY, 0) : subject]:
        return []
    names = (at for at in earlier if parse.tags[at] == "NNP" and parse.functions[at] in SUBJECTS)
    return [at for at in names if parse.entities[at] not in ("none", "time", "place")]


def _nearest_subjects(parse: Parse, open_pronouns: dict[int, list[int]], refers: list[bool]) -> Ints:
    """Rows of a sentence's subject, and the nearest earlier word that a reader would take it for."""
    rows, bounds = [], parse.sentence_bounds
    for sentence, root in enumerate(parse.roots):
        subject = parse.child(root, SUBJECTS)
        if subject is not None and (refers[subject] or parse.tags[subject] == "CD"):
            earlier = range(bounds[max(sentence - _SUBJECT_REACH, 0)], bounds[sentence])
            rivals = _rivals(parse, subject, earlier, subject in open_pronouns.get(sentence, ()))
            rows += [(subject, rival) for rival in rivals[-1:]]
    return ints(rows).reshape(-1, 2)


def _antecedents(
    parse: Parse, notes: Notes, costs: Floats, open_pronouns: dict[int, list[int]], refers: list[bool]
) -> Floats:
    """A link holds the words that its two sentences share, and whatever else the later may mean."""
    held, bounds, stems = np.zeros(parse.size), parse.sentence_bounds, notes.stems.tolist()
    costs = costs * sigmoid(notes.score("digest"))[notes.links[:, 0]]  # it must be there to be puzzling
    referring = defaultdict(list)
    for token in compress(range(parse.size), refers):
        referring[parse.sentence_of[token]].append(token)
    for (source, target), chance, cost in zip(
        notes.links.tolist(), notes.chance("needs").tolist(), costs.tolist(), strict=True
    ):
        if target > source or chance < _LIKELY / 2:
            continue
        tokens = range(bounds[target], bounds[target + 1])
        own_stems, wanted = stems[tokens.start : tokens.stop], set()
        for token in referring[source]:
            if stems[token] and stems[token] in own_stems:
                wanted.add(tokens[own_stems.index(stems[token])])
            elif parse.tags[token][:3] not in ("PRP", "NNP") and (entity := parse.entities[token]) != "none":
                wanted.update([at for at in tokens if parse.entities[at] == entity])  # "that year"
        for token in wanted:
            held[token] += np.inf if target == source - 1 and chance >= _CERTAIN_NEIGHBOUR else cost
        for pronoun in open_pronouns.get(source, ()):
            for token in could_be_meant(parse, pronoun, tokens)[:2]:
                held[token] += np.inf if chance >= _LIKELY else cost
    return held


def find_needs(parse: Parse, notes: Notes, weights: Weights) -> Needs:
    sentence_of, chances = ints(parse.sentence_of), notes.chance("needs").astype(np.float64)
    rates = np.where(notes.links[:, 0] < notes.links[:, 1], weights.promise, weights.need)
    costs = rates * chances + weights.misleading * notes.chance("misleads")
    refers = (parse.analysis.discourse.annotations.signal("refers_back") > 0).tolist()
    open_pronouns = _open_pronouns(parse)
    held = _antecedents(parse, notes, costs, open_pronouns, refers)
    named, subjects = _introductions(notes, sentence_of), _nearest_subjects(parse, open_pronouns, refers)
    for _, start, end in named.tolist():
        held[start:end] = np.inf
    held[subjects[:, 1]] = np.inf
    for token in parse.where(PICKERS):  # "the latter" picks from a list just before it
        earlier = range(parse.sentence_bounds[max(parse.sentence_of[token] - 1, 0)], token)
        held[[at for at in earlier if parse.functions[at] == "conj"][-1:]] = np.inf
    pairs = {(source, target) for source, target in sentence_of[named[:, :2]].tolist() if source != target}
    names = ints(sorted(pairs)).reshape(-1, 2)
    sources, targets = np.concatenate([notes.links, names, sentence_of[subjects]]).T
    ruled = np.append(np.full(len(names), weights.name), np.full(len(subjects), np.inf))
    return Needs(
        ints(sources),
        ints(targets),
        np.append(chances.round(2), np.zeros(len(ruled))),
        np.append(notes.chance("misleads"), np.zeros(len(ruled))),
        np.append(costs, ruled),
        held,
    )
