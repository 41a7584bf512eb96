"""Optional modifiers. Subjects, objects, complements, determiners and parts of names have no rule."""

import re
from collections.abc import Callable, Iterator

from ....english import lexicon
from ....numeric.arrays import Floats, Ints
from . import scope
from .cut import FREE, PLAIN, WARY, Cut
from .parse import SUBJECTS, Parse

_ALTERING_FORM = re.compile(
    r"^(?:un|non|in|im|il|ir|dis|anti|ex-|pre|post|pseudo|quasi|semi)|(?:ed|en|ing|[ai]ble|less|free|like|th)$|\d"
)
_COMPLEMENTS = ("obj", "ccomp", "xcomp", "obl:agent")
_PLACES = ("place", "organization", "event")
_WHEN = frozenset(("on", "in", "at", "during", "over"))
_WHERE = frozenset(("in", "at", "near", "outside", "across", "throughout"))
_EXAMPLES = frozenset(("including", "such", "like"))
_RELATIVES = frozenset(("which", "who", "whom", "whose", "where", "when"))
_TEST_SUBJECTS = frozenset(("animals", "cells", "humans", "mice", "monkeys", "patients", "rats"))
_LIMITING = frozenset(("allowing", "counting", "including", "starting", "beginning", "using"))
_FIELDS = frozenset(("across", "among", "at", "for", "in", "on"))
_COLLOCATION = 3.5  # pointwise mutual information above which two words are one term
_UNLIKELY_KEPT = 0.45


def completes(parse: Parse, token: int, verb: int) -> bool:
    """Whether a verb would be left without a complement."""
    if token < verb:
        return parse.words[verb] in lexicon.LIGHT_VERBS and parse.ends[verb] == verb + 1
    if parse.has(verb, _COMPLEMENTS):
        return parse.words[verb] in lexicon.PLACING_VERBS and parse.entities[token] != "time"
    phrases = [
        child for child in parse.children[verb] if child > verb and parse.functions[child][:3] == "obl"
    ]
    untimed = [phrase for phrase in phrases if parse.entities[phrase] != "time"]
    return token == (untimed or phrases)[0]


def identifies(parse: Parse, token: int, noun: int) -> bool:
    """Whether a phrase is part of a name or an office, as in "Centre for Art" and "head of sales in Peru"."""
    governor = parse.heads[noun] if parse.functions[noun] == "nmod" else noun
    in_office = "person" in (parse.entities[noun], parse.entities[governor]) and parse.tags[governor] == "NN"
    named = parse.forms[noun][0].isupper() and parse.forms[token][0].isupper()
    return in_office or (named and not {"in", "from", "near"} & set(parse.words_of(token, ("case",))))


def limits_claim(parse: Parse, token: int) -> bool:
    """As "in some cases", "in a simulation", "in mice" and an opening "In casual speech," do."""
    word, tag, entity = parse.words[token], parse.tags[token], parse.entities[token]
    partial = not lexicon.PARTITIVES.isdisjoint([word, *parse.words_of(token, ("det", "amod"))])
    if partial or word in lexicon.FRAMES:
        return True
    preposition, verb = parse.words[parse.starts[token]], parse.heads[token]
    if token < verb and entity != "time" and parse.tense(verb) != "VBD" and preposition in _FIELDS:
        return True
    is_group = word in _TEST_SUBJECTS or (tag == "NNS" and entity in ("animal", "person", "plant"))
    return is_group and preposition in ("in", "among")


def alters_noun(parse: Parse, adjective: int) -> bool:
    """Whether it may do more than narrow its noun, as "alleged", "former" and "unlicensed" do."""
    word = parse.words[adjective]
    listed = word in lexicon.ALTERING_ADJECTIVES or word in lexicon.DENIALS or word in lexicon.RANKS
    return listed or parse.tags[adjective] != "JJ" or bool(_ALTERING_FORM.search(word))


class Modifiers:
    """Each rule gives the cost of deleting a token's subtree, or None if it must stay."""

    def __init__(self, parse: Parse, levels: Ints, keep: Floats, association: Floats) -> None:
        """`association` ties a preposition to the word that governs it, and an adjective to the next word."""
        self._parse = parse
        self._levels: list[int] = levels.tolist()
        self._keep: list[float] = keep.tolist()
        self._association: list[float] = association.tolist()
        self._argument: list[float] = parse.analysis.discourse.annotations.signal("argument").tolist()

    def cuts(self) -> Iterator[Cut]:
        parse = self._parse
        rules: dict[str, Callable[[int, int], float | None]] = {
            "acl": self._participle,
            "acl:relcl": self._relative_clause,
            "advcl": self._adverbial_clause,
            "advcl:relcl": self._relative_clause,
            "advmod": self._adverb,
            "amod": self._adjective,
            "appos": self._apposition,
            "discourse": self._interjection,
            "mark": self._complementiser,
            "nmod": self._noun_modifier,
            "obl": self._oblique,
            "obl:unmarked": self._bare_time,
        }
        for token, function in enumerate(parse.functions):
            if function in rules and (cost := rules[function](token, parse.heads[token])) is not None:
                yield Cut(parse.starts[token], parse.ends[token], cost, token)

    def _restrictive(self, token: int, cost: float) -> float | None:
        level = self._levels[token]
        cost += WARY * (level == scope.WARY)
        doubtful = cost >= WARY and self._keep[token] > _UNLIKELY_KEPT
        return None if level >= scope.STRICT or doubtful else cost

    def _set_off(self, token: int) -> bool:
        parse = self._parse
        before = parse.starts[token] - 1
        return parse.separates[before] and parse.words[before] not in (":", ";")

    def _is_enclosed(self, token: int) -> bool:
        parse = self._parse
        return parse.separates[parse.starts[token] - 1] and parse.separates[parse.ends[token]]

    def _adverb(self, token: int, head: int) -> float | None:
        parse, word = self._parse, self._parse.words[token]
        if parse.tags[head] in ("CD", "DT", "IN") or parse.words[head] in ("little", "much", "few", "same"):
            return None
        if word != "ago" and (
            parse.children[token] or parse.words[token + 1 : token + 2] in (["as"], ["if"], ["though"])
        ):
            return None
        if (word == "also" and parse.words[token - 1] == "but") or (
            word == "even" and parse.words[token - 1].startswith(("break", "broke"))
        ):
            return None
        if word in lexicon.CONNECTIVES and (
            word == "also" or self._is_enclosed(token) or (word == "however" and parse.separates[token + 1])
        ):
            return FREE
        # "Simply furnished" and "highly paid" are single ideas.
        if parse.tags[head] == "VBN" and head == token + 1 and not parse.has(head, ("aux", "aux:pass")):
            return None
        if word in lexicon.IDLE_ADVERBS:
            return self._restrictive(token, FREE)
        if word in lexicon.MANNER_ADVERBS and parse.tags[head].startswith("VB"):
            needed = token > head and not parse.has(head, _COMPLEMENTS)
            return (
                None
                if needed or parse.words[head] in lexicon.LIGHT_VERBS
                else self._restrictive(token, PLAIN)
            )
        return None

    def _adjective(self, token: int, head: int) -> float | None:
        parse, word = self._parse, self._parse.words[token]
        if token > head or parse.tags[head] not in ("NN", "NNS") or parse.words[head] in lexicon.LIGHT_NOUNS:
            return None
        if word in ("old", "based") and parse.words[token - 1] == "-" and parse.tags[head] != "NNS":
            return self._restrictive(token, PLAIN)  # "a 39-year-old driver", "the Leeds-based firm"
        if (
            parse.forms[token] != word
            or self._association[token] > _COLLOCATION
            or parse.has(token, ("conj",))
        ):
            return None
        # The adjective is the point of "is a big problem", "has old pipes" and "with small teeth".
        governor = parse.words[parse.heads[head]]
        pointed = (
            parse.has(head, ("cop",))
            or governor in lexicon.LIGHT_VERBS
            and parse.functions[head] in ("obj", "xcomp")
        )
        if (
            pointed
            or not {"with", "of", "as"}.isdisjoint(parse.words_of(head, ("case",)))
            and not parse.has(head, ("det",))
        ):
            return None
        if (
            parse.has(head, ("conj",))
            or parse.functions[head] == "conj"
            or word in lexicon.ALTERING_ADJECTIVES
        ):
            return None
        if word == "little" and not parse.has(head, ("det",)):
            return None
        if word in lexicon.PLAIN_ADJECTIVES:
            return self._restrictive(token, PLAIN)
        return None

    def _apposition(self, token: int, head: int) -> float | None:
        parse = self._parse
        if (
            token < head
            or not self._set_off(token)
            or parse.has(token, ("conj", "cc"))
            or parse.has(head, ("conj",))
        ):
            return None
        if parse.words[head] in lexicon.LIGHT_NOUNS or "a" in parse.words_of(head, ("det",)):
            return None
        return PLAIN if parse.tags[token] == "NNP" else FREE

    def _complementiser(self, token: int, head: int) -> float | None:
        parse = self._parse
        follows = parse.heads[head] == token - 1 and parse.words[token - 1] in lexicon.BRIDGE_VERBS
        subject = parse.child(head, SUBJECTS)
        direct = subject is not None and parse.starts[subject] == token + 1 and not parse.has(head, ("conj",))
        return (
            FREE
            if parse.words[token] == "that" and parse.functions[head] == "ccomp" and follows and direct
            else None
        )

    def _interjection(self, token: int, head: int) -> float | None:
        parse, word = self._parse, self._parse.words[token]
        opens = token == parse.opening(parse.sentence_of[token])
        apart = self._is_enclosed(token) or (opens and (parse.separates[token + 1] or word != "like"))
        return FREE if word in lexicon.INTERJECTIONS and (apart or word in lexicon.FILLERS) else None

    def _relative_clause(self, token: int, head: int) -> float | None:
        parse = self._parse
        opening = parse.words[parse.starts[token] : parse.starts[token] + 3]
        if (
            not self._set_off(token)
            or _RELATIVES.isdisjoint(opening)
            or parse.words[head] in ("those", "anyone", "one")
        ):
            return None
        return FREE

    def _participle(self, token: int, head: int) -> float | None:
        parse = self._parse
        if token > head and self._set_off(token) and not parse.has(token, ("mark", "nsubj")):
            return PLAIN if parse.tags[head].startswith("NNP") else self._restrictive(token, PLAIN)
        return None

    def _adverbial_clause(self, token: int, head: int) -> float | None:
        parse = self._parse
        opening = parse.words[parse.starts[token]]
        apart = self._set_off(token) or (token < head and parse.separates[parse.ends[token]])
        complete = apart or parse.has(head, (*_COMPLEMENTS, "obl"))
        if not complete or parse.words[parse.starts[token] + 1 : parse.starts[token] + 2] in (
            ["long"],
            ["far"],
            ["soon"],
        ):
            return None
        if self._is_afterthought(token, head):
            return WARY
        if opening in ("although", "though", "whereas", "despite") or (opening == "while" and apart):
            return PLAIN if parse.functions[head] == "root" else None
        if opening in ("after", "when", "while", "as", "since"):
            anchored = parse.tense(head) == "VBD" and parse.words[head] not in lexicon.LIGHT_VERBS
            if opening in ("as", "since") and not (apart and parse.is_independent(token)):
                return None
            return self._restrictive(token, PLAIN) if anchored and not parse.has(head, ("cop",)) else None
        if opening == "because":
            return self._restrictive(token, PLAIN) if parse.tags[head].startswith("VB") else None
        if opening == "to" or parse.words[parse.starts[token] : parse.starts[token] + 2] == ["in", "order"]:
            has_object = parse.has(head, ("obj",)) and parse.words[head] not in lexicon.LIGHT_VERBS
            is_purpose = has_object and parse.words[head] not in lexicon.URGING_VERBS
            return self._restrictive(token, WARY) if is_purpose else None
        participle = (
            parse.starts[token] == token and parse.tags[token] in ("VBG", "VBN") and opening != "given"
        )
        loose = apart and parse.finite_verb(token) is None and (participle or opening == "with")
        return self._restrictive(token, PLAIN) if loose else None

    def _is_afterthought(self, token: int, head: int) -> bool:
        """A closing reason or result, which its comma puts outside the scope of what comes before."""
        parse = self._parse
        start, opening = parse.starts[token], parse.words[parse.starts[token]]
        closes = token > head and parse.ends[token] == parse.ends[head] and self._set_off(token)
        if not closes or parse.heads[head] != head or self._levels[token] < scope.STRICT:
            return False
        if opening in ("as", "because", "since", "so") and parse.is_independent(token):
            return parse.words[start + 1] not in ("if", "that", "though") and parse.has(
                token, ("obj", "cop", "aux", "aux:pass")
            )
        # After a modal, a denial or an order, ", giving a week's notice" may be a condition.
        asserts = parse.tense(head) != "MD" and parse.is_independent(head)
        plain = lexicon.NEGATIONS.union(lexicon.OBLIGATIONS, lexicon.NEGATIVE_PREDICATES).isdisjoint(
            parse.words[parse.starts[head] : start]
        )
        return (
            asserts and plain and start == token and parse.tags[token] == "VBG" and opening not in _LIMITING
        )

    def _bare_time(self, token: int, head: int) -> float | None:
        parse = self._parse
        phrase = parse.words[parse.starts[token] : parse.ends[token]]
        dated = not lexicon.DAYS.isdisjoint(phrase) or (
            len(phrase) < 4 and not {"last", "this"}.isdisjoint(phrase)
        )
        if not dated or not parse.tags[head].startswith("VB") or not lexicon.UNIVERSALS.isdisjoint(phrase):
            return None
        return (
            self._restrictive(token, PLAIN)
            if not completes(parse, token, head)
            else self._last_resort(token, head)
        )

    def _last_resort(self, token: int, verb: int) -> float | None:
        """The only phrase after a verb: "was arrested on Monday" can lose it, "was born in 1900" cannot."""
        parse = self._parse
        if parse.words[verb] in lexicon.REPORTING_VERBS:
            return self._restrictive(token, PLAIN)
        stands_alone = self._keep[token] < 0.25 and parse.words[verb] not in lexicon.LIGHT_VERBS
        return self._restrictive(token, WARY) if stands_alone and parse.tense(verb) == "VBD" else None

    def _oblique(self, token: int, head: int) -> float | None:
        parse = self._parse
        marker = parse.child(token, ("case",))
        if marker is None or parse.tags[token][:2] in ("JJ", "RB", "WD", "WP"):
            return None
        preposition, entity = parse.words[marker], parse.entities[token]
        if limits_claim(parse, token):
            return None
        if preposition in ("including", "such"):
            return self._examples(token)
        if not parse.tags[head].startswith("VB") or parse.starts[token] != marker:
            return None
        if entity == "time" and preposition in _WHEN and parse.tags[token] not in ("NNS", "NNPS"):
            return (
                self._last_resort(token, head)
                if completes(parse, token, head)
                else self._restrictive(token, PLAIN)
            )
        if self._argument[marker] > -0.5 or completes(parse, token, head):
            return None
        if preposition in lexicon.CIRCUMSTANCES:
            return self._restrictive(token, PLAIN)
        if token > head and self._association[marker] > 2 and preposition not in _WHERE:
            return None
        if preposition in _WHERE and (entity in _PLACES or parse.words[head] in lexicon.REPORTING_VERBS):
            return self._restrictive(token, PLAIN)
        second = (
            token > head and parse.starts[token] > head + 1 and parse.tags[token] != "CD" and entity != "time"
        )
        if second and preposition in ("for", "with", "in", "on", "at", "through", "via"):
            return self._restrictive(token, WARY)
        return None

    def _examples(self, token: int) -> float | None:
        return FREE if self._set_off(token) else self._restrictive(token, WARY)

    def _noun_modifier(self, token: int, head: int) -> float | None:
        parse = self._parse
        marker = parse.child(token, ("case",))
        if marker is None or token < head or parse.starts[token] != marker:
            return None
        preposition, entity = parse.words[marker], parse.entities[token]
        if preposition in _EXAMPLES and self._set_off(token):
            return FREE
        if (
            parse.words[head] in lexicon.LIGHT_NOUNS
            or parse.tags[head][:2] != "NN"
            or parse.has(head, ("cop",))
        ):
            return None
        if preposition in ("including", "such"):
            return self._examples(token)
        if self._set_off(token) and preposition in ("from", "of", "in") and parse.tags[head] == "NNP":
            return PLAIN if entity == "place" and parse.entities[head] == "person" else None
        if identifies(parse, token, head) or self._association[marker] > 2.2:
            return None
        placed = preposition in _WHERE and entity == "place" and parse.tags[token].startswith("NNP")
        if placed or (preposition in _WHEN and entity == "time" and parse.tags[token] != "NNS"):
            return self._restrictive(token, 0.7 * WARY)
        return None
