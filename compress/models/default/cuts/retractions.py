"""Sentences that take back or deny the one before, as "That is false" does."""

from ....english import lexicon
from .parse import SUBJECTS, Parse

_STAND_INS = lexicon.ACCOUNTS.union(
    ("all", "charge", "charges", "it", "none", "that", "them", "these", "this", "those", "wrongdoing")
)
_RETRACTING = lexicon.DENIALS | {"lie", "lies", "myth", "myths", "nonsense"}
_CONTRADICTING = lexicon.DENYING_VERBS - {"clear", "clears", "cleared", "contest", "withdraw"}
_SHORT = 16


def _retracts(parse: Parse, cue: int) -> bool:
    sentence, word = parse.sentence_of[cue], parse.words[cue]
    start, end = parse.sentence_bounds[sentence : sentence + 2]
    if sentence == 0 or end - start > _SHORT or parse.has(cue, ("ccomp", "csubj", "xcomp", "acl")):
        return False
    words, is_verb = parse.words[start:end], parse.tags[cue][:2] == "VB"
    negated = not lexicon.NEGATIONS.isdisjoint(words)
    if word in ("kidding", "joking"):
        return len(words) < 6 and not negated
    if word == "none":
        return parse.words[cue + 1 : cue + 3] in (["of", "this"], ["of", "that"], ["of", "it"])
    denies = word in _CONTRADICTING if is_verb else word in _RETRACTING or word == "true"
    if cue != parse.roots[sentence] or not denies or negated != (word == "true") or "?" in words:
        return False
    # What is denied must be left to the sentence before.
    denied = parse.child(cue, ("obj", "nsubj:pass") if is_verb else SUBJECTS)
    if denied is None or parse.has(denied, ("acl", "acl:relcl")):
        return False
    return parse.words[denied] in _STAND_INS


def retractions(parse: Parse) -> list[int]:
    """The words by which they do it."""
    cues = parse.where(_RETRACTING | _CONTRADICTING | {"joking", "kidding", "none", "true"})
    return [cue for cue in cues if _retracts(parse, cue)]
