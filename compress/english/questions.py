"""What kind of answer a question asks for."""

from collections.abc import Sequence

KINDS = ("person", "time", "place", "amount", "thing", "reason", "manner", "whether", "topic")
_ASKING = {
    **dict.fromkeys(("who", "whom", "whose"), "person"),
    **dict.fromkeys(("what", "which"), "thing"),
    "when": "time",
    "where": "place",
    "why": "reason",
    "how": "manner",
}
_AFTER_HOW = frozenset(("many", "much", "long", "old", "far", "large", "big", "tall", "high", "often"))
_NOUNS = {
    **dict.fromkeys(("year", "date", "day", "month", "century", "decade", "time", "period"), "time"),
    **dict.fromkeys(("city", "country", "state", "county", "town", "region", "place"), "place"),
    **dict.fromkeys(("percentage", "percent", "number", "population", "amount", "age"), "amount"),
}
_YES_OR_NO = frozenset(("is", "are", "was", "were", "do", "does", "did", "has", "have", "can", "will"))
_VAGUE = frozenset(("is", "are", "was", "were", "the", "a", "an", "of", "name", "type", "kind", "sort"))


def asked_for(words: Sequence[str]) -> tuple[str, str]:
    """Of a query's lower-case tokens: its kind, and the word that names the answer, as in "which river"."""
    places = [at for at, word in enumerate(words) if word in _ASKING]
    if not places:
        return "whether" if words and words[0] in _YES_OR_NO else "topic", ""
    # Far into a question, all but the last are likely to be relative pronouns.
    at = places[0] if places[0] < 3 else places[-1]
    kind, rest = _ASKING[words[at]], [word for word in words[at + 1 :] if word not in _VAGUE]
    if kind == "manner" and rest and rest[0] in _AFTER_HOW:
        kind, rest = "amount", rest[1:]
    noun = rest[0] if rest else ""
    return _NOUNS.get(noun, kind) if kind == "thing" else kind, noun
