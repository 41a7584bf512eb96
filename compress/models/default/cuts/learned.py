"""Modifiers that no rule vouches for, but that people were seen to drop while they kept the head."""

from collections.abc import Callable, Iterator

import numpy as np

from ....english import lexicon
from ....numeric.arrays import Floats, Ints
from . import scope
from .cut import DOUBTFUL, WARY, Cut
from .modifiers import alters_noun, completes, identifies, limits_claim
from .parse import Parse

_MOST_KEPT, _LEAST_GAP = 0.72, 0.2
_SURE_ARGUMENT = 1.5
# Prepositions that set a bound, a role or a point of view, which the claim depends on.
_BINDING = frozenset(
    ("according", "as", "below", "between", "beyond", "except", "like", "of", "per", "than", "till")
    + (
        "since",
        "under",
        "unlike",
        "until",
        "up",
        "upon",
        "versus",
        "within",
        "without",
        "against",
        "into",
        "out",
        "instead",
        "but",
    )
)
_LOOSE_OPENERS = frozenset(
    ("after", "as", "because", "since", "when", "where", "while", "with", "to", "for", "by", "in", "so")
)
_CIRCUMSTANTIAL_PHRASES = (
    "as part of",
    "as a result",
    "in the wake",
    "in an effort",
    "in a bid",
    "in a move",
    "in connection",
)
# As in "had her photo taken" and "left the engine running".
_CAUSING = frozenset(("get", "gets", "got", "had", "has", "have", "keep", "keeps", "kept", "left", "saw"))
_MEASURES = frozenset(("CD", "$", "SYM"))


class LearnedCuts:
    """Each rule says whether grammar and meaning allow the cut."""

    def __init__(self, parse: Parse, levels: Ints, keep: tuple[Floats, ...], association: Floats) -> None:
        self._parse, self._levels, self._association = parse, levels, association
        heads = parse.analysis.syntax.heads
        dropped = [(chance < _MOST_KEPT) & (chance[heads] - chance > _LEAST_GAP) for chance in keep]
        self._candidates: list[int] = np.flatnonzero(np.any(dropped, 0)).tolist()
        self._surely_dropped: list[bool] = (keep[0][heads] - keep[0] > 0.6).tolist()
        self._argument = parse.analysis.discourse.annotations.signal("argument")

    def cuts(self) -> Iterator[Cut]:
        parse = self._parse
        rules: dict[str, Callable[[int, int], bool]] = {
            "acl": self._noun_clause,
            "acl:relcl": self._noun_clause,
            "advcl": self._adverbial_clause,
            "amod": self._adjective,
            "appos": self._apposition,
            "conj": self._last_conjunct,
            "nmod": self._noun_phrase,
            "obl": self._oblique,
            "obl:agent": self._agent,
            "obl:unmarked": self._bare_time,
        }
        for token in self._candidates:
            rule = rules.get(parse.functions[token])
            if rule and self._is_outside_scope(token) and rule(token, parse.heads[token]):
                yield Cut(
                    parse.starts[token], parse.ends[token], DOUBTFUL + WARY * self._levels[token] / 2, token
                )

    def _is_outside_scope(self, token: int) -> bool:
        parse, level = self._parse, self._levels[token]
        if level < scope.STRICT:
            return True
        start, function = parse.starts[token], parse.functions[token]
        head = parse.heads[token]
        if function not in ("advcl", "obl") or not parse.is_main_claim(head):
            return False
        if parse.heads[head] != head and self._levels[head] >= scope.STRICT:
            return False
        if parse.words[start] in ("despite", "amid"):
            return True
        background = parse.separates[start - 1] and (function == "advcl" or self._is_circumstance(token))
        eventive = parse.tense(head) == "VBD"
        return bool(
            level == scope.STRICT
            and eventive
            and (background or parse.words[start] in ("after", "following", "as"))
        )

    def _is_circumstance(self, token: int) -> bool:
        parse = self._parse
        opening = " ".join(parse.words[parse.starts[token] : parse.starts[token] + 4])
        return opening.split()[0] in lexicon.CIRCUMSTANCES or opening.startswith(_CIRCUMSTANTIAL_PHRASES)

    def _stands_alone(self, noun: int) -> bool:
        """Whether a noun still says something without what follows it."""
        parse = self._parse
        if (
            parse.tags[noun][:2] != "NN"
            or parse.words[noun] in lexicon.LIGHT_NOUNS
            and not parse.has(noun, ("compound",))
        ):
            return False
        return not parse.has(noun, ("cop",)) or parse.has(noun, ("compound", "amod"))

    def _preposition(self, token: int) -> str | None:
        parse = self._parse
        marker = parse.child(token, ("case",))
        if marker is None or marker > token or parse.words[marker] in _BINDING or limits_claim(parse, token):
            return None
        if parse.words[marker] in ("by", "before") and (
            parse.entities[token] in ("time", "abstract", "none") or parse.has(token, ("nummod",))
        ):
            return None
        if parse.words[marker] == "for" and parse.entities[token] == "time" and parse.tense(token) != "VBD":
            return None
        if parse.tags[token][:2] in ("JJ", "RB", "WD", "WP"):
            return None
        # One end of "from 9 to 5" misleads without the other.
        siblings = {
            word for child in parse.children[parse.heads[token]] for word in parse.words_of(child, ("case",))
        }
        ranged = parse.words[marker] in ("from", "to") and {"from", "to"} <= siblings | set(
            parse.words_of(parse.heads[token], ("case",))
        )
        return None if ranged else parse.words[marker]

    def _oblique(self, token: int, head: int) -> bool:
        parse = self._parse
        if limits_claim(parse, token):
            return False
        if self._is_circumstance(token):
            return parse.words[head] not in lexicon.LIGHT_VERBS or not completes(parse, token, head)
        preposition = self._preposition(token)
        if preposition is None or parse.tags[token] in _MEASURES and parse.entities[token] != "time":
            return False
        if not parse.tags[head].startswith("VB"):
            return parse.entities[token] in ("time", "place") and preposition in ("on", "in", "at")
        argument = float(self._argument[parse.starts[token]])
        if completes(parse, token, head):
            return (
                parse.words[head] not in lexicon.LIGHT_VERBS and argument < 0 and self._surely_dropped[token]
            )
        return argument < (2 * _SURE_ARGUMENT if self._surely_dropped[token] else _SURE_ARGUMENT)

    def _agent(self, token: int, head: int) -> bool:
        parse = self._parse
        spare = parse.has(head, ("obl", "xcomp")) or (
            self._surely_dropped[token] and parse.tense(head) == "VBD"
        )
        spare &= parse.words[head] not in lexicon.LIGHT_VERBS
        return spare and parse.words[head] not in lexicon.REPORTING_VERBS and parse.has(head, ("aux:pass",))

    def _bare_time(self, token: int, head: int) -> bool:
        parse = self._parse
        is_rate = parse.words[parse.starts[token]] in ("a", "an", "per", "each", "every") or parse.has(
            token, ("nummod",)
        )
        is_gap = parse.functions[parse.ends[token] % parse.size] in ("mark", "case") and token < head
        return (
            parse.entities[token] == "time"
            and not is_rate
            and not is_gap
            and parse.tags[head][:2] == "VB"
            and parse.words[head] not in lexicon.LIGHT_VERBS
        )

    def _noun_phrase(self, token: int, head: int) -> bool:
        parse = self._parse
        preposition = self._preposition(token)
        if preposition is None or token < head or identifies(parse, token, head):
            return False
        return self._stands_alone(head) and not parse.has(head, ("nummod",))

    def _noun_clause(self, token: int, head: int) -> bool:
        parse = self._parse
        if token < head or not self._stands_alone(head):
            return False
        if parse.separates[parse.starts[token] - 1]:
            return True
        if parse.tags[head] == "NNP" and parse.words[parse.starts[token]] in ("who", "which"):
            return not parse.has(head, ("cop",))
        if parse.functions[token] == "acl" and parse.words[parse.heads[head]] in _CAUSING:
            return False
        # "The claim that it fell" and "a plan to sell" are complements; "the men who fled" picks out its men.
        complement = parse.functions[token] == "acl" and parse.has(token, ("mark",))
        return (
            not complement and not parse.has(head, ("cop",)) and "the" not in parse.words_of(head, ("det",))
        )

    def _adverbial_clause(self, token: int, head: int) -> bool:
        parse = self._parse
        start = parse.starts[token]
        opening = parse.words[start]
        if parse.words[start + 1 : start + 2] in (
            ["long"],
            ["far"],
            ["soon"],
            ["case"],
            ["though"],
            ["well"],
        ):
            return False
        apart = parse.separates[start - 1] if token > head else parse.separates[parse.ends[token]]
        if opening == "as" and not apart and parse.tense(head) != "VBD":
            return False  # "grows dearer as the load rises"
        if not apart and not any(head < child < token for child in parse.children[head]):
            return (
                opening == "after"
                and parse.tags[head][:2] == "VB"
                and parse.words[head] not in lexicon.LIGHT_VERBS
            )
        if (
            opening == "when"
            and parse.tense(head) != "VBD"
            or not apart
            and parse.tags[head][:2] != "VB"
            and opening not in ("after", "as", "because")
        ):
            return False
        if (
            opening in ("as", "so")
            and not parse.is_independent(token)
            or opening == "to"
            and parse.words[head] in lexicon.URGING_VERBS
        ):
            return False
        participle = (
            not parse.has(token, ("mark",))
            and parse.tags[token] in ("VBG", "VBN")
            and parse.finite_verb(token) is None
        )
        return opening in _LOOSE_OPENERS or (
            participle and (apart or (token == start and self._surely_dropped[token]))
        )

    def _adjective(self, token: int, head: int) -> bool:
        parse = self._parse
        if (
            token > head
            or not self._stands_alone(head)
            or parse.has(head, ("cop", "conj"))
            or self._association[token] > 4
        ):
            return False
        in_name = parse.tags[head].startswith("NNP") or parse.forms[token][0].isupper()
        return not in_name and not alters_noun(parse, token) and self._surely_dropped[token]

    def _apposition(self, token: int, head: int) -> bool:
        parse = self._parse
        return (
            token > head
            and parse.words[parse.starts[token] - 1] in (",", "-", "--", "—", "–")
            and self._stands_alone(head)
        )

    def _last_conjunct(self, token: int, head: int) -> bool:
        parse = self._parse
        joiner = parse.words[parse.starts[token]]
        if sum(parse.functions[child] == "conj" for child in parse.children[head]) > 1 or parse.has(
            head, ("cc:preconj",)
        ):
            return False
        if parse.is_clause(token):
            complete = any(head < child < token for child in parse.children[head]) or parse.has(
                head, ("cop", "aux:pass")
            )
            return complete and joiner == "and"  # a clause with "but" may take the first one back
        words = parse.words[parse.starts[head] : parse.ends[head] + 1]
        separate = parse.functions[head] == "obj" and lexicon.COLLECTIVES.isdisjoint(
            [*words, parse.words[parse.heads[head]], *parse.words_of(parse.heads[head], ("advmod",))]
        )
        return (
            joiner == "and"
            and separate
            and parse.ends[token] - parse.starts[token] > 2
            and parse.tags[token] != "NNP"
        )
