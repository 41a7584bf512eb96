"""What each pronoun, connective and name leans on in the text before it."""

from collections.abc import Iterator
from typing import NamedTuple

from . import lexicon
from .cut import Cut
from .parse import SUBJECTS, Parse
from .passages import Kind, Passages

_PRONOUNS = {
    **dict.fromkeys(("he", "him", "his"), "he"),
    **dict.fromkeys(("she", "her", "hers"), "she"),
    **dict.fromkeys(("it", "its"), "it"),
    **dict.fromkeys(("they", "them", "their", "theirs"), "they"),
}
_POINTERS = frozenset(("this", "that", "these", "those", "such"))
_CONTRASTS = frozenset(("another", "other", "others", "latter", "same", "both", "neither", "similar", "else"))
_SHIFTS = frozenset(("later", "earlier", "afterwards", "following", "next", "previous", "then"))
_ARGUMENTS = SUBJECTS | {"obj", "iobj", "root", "obl:agent"}
_NAME_PARTS = frozenset(("compound", "flat", "nmod:desc", "amod"))
_REACH = 12  # sentences
_NAME_COST, _NOUN_COST = 2.5, 1.5


class Reference(NamedTuple):
    token: int
    antecedents: tuple[int, ...]  # all in one sentence
    cost: float | None = None  # of keeping it without them; None where that is not allowed


class References:
    def __init__(self, parse: Parse, passages: Passages, connectives: list[Cut]) -> None:
        self._parse, self._connectives = parse, connectives
        self._refers_back: list[float] = parse.analysis.discourse.annotations.signal("refers_back").tolist()
        self._is_prose = [
            kind not in (Kind.HEADING, Kind.FRAGMENT)
            for kind, first, end in zip(
                passages.kinds, passages.sentences, passages.sentences[1:], strict=False
            )
            for _ in range(first, end)
        ]
        self._mentions: list[list[int]] = [[] for _ in parse.roots]
        for token, tag in enumerate(parse.tags):
            if (tag[:2] == "NN" and parse.functions[token] not in _NAME_PARTS) or parse.words[
                token
            ] in _PRONOUNS:
                self._mentions[parse.sentence_of[token]].append(token)
        self._resolved: dict[int, tuple[int, ...]] = {}
        self._quoted = parse.quoted

    def find(self) -> list[Reference]:
        found = [
            *self._pronouns(),
            *self._pointers(),
            *self._openings(),
            *self._descriptions(),
            *self._quotations(),
        ]
        return [
            Reference(token, tuple(self._parse.name_after(noun) or noun for noun in antecedents), cost)
            for token, antecedents, cost in found
            if antecedents
        ]

    def _earlier(self, token: int, reach: int = _REACH) -> Iterator[int]:
        sentence = self._parse.sentence_of[token]
        return (
            earlier
            for earlier in range(sentence - 1, max(sentence - reach, 0) - 1, -1)
            if self._is_prose[earlier]
        )

    def _previous(self, token: int) -> tuple[int, ...]:
        """The main clauses of the sentence before."""
        parse = self._parse
        for sentence in self._earlier(token, 3):
            root = parse.roots[sentence]
            return (root, *(child for child in parse.children[root] if parse.functions[child] == "conj"))
        return ()

    def _fits(self, mention: int, kind: str) -> bool:
        parse = self._parse
        if parse.words[mention] in _PRONOUNS:
            return _PRONOUNS[parse.words[mention]] == kind
        plural, entity = parse.tags[mention][-1] == "S", parse.entities[mention]
        if kind == "they":
            return entity != "time" and (plural or entity == "organization" or parse.has(mention, ("conj",)))
        return not plural and (entity not in ("person", "time") if kind == "it" else entity == "person")

    def _choose(self, mentions: list[int]) -> tuple[int, ...]:
        """The nouns that a pronoun may mean. Where they are uncertain, all are kept."""
        parse = self._parse
        nouns = [mention for mention in mentions if parse.words[mention] not in _PRONOUNS]
        main = [noun for noun in nouns if parse.functions[noun] in _ARGUMENTS]
        inherited = next((mention for mention in mentions if mention in self._resolved), None)
        if inherited is None:
            return tuple(main or nouns)
        named = [noun for noun in main if parse.functions[noun] in SUBJECTS or parse.tags[noun] == "NNP"]
        if _PRONOUNS[parse.words[inherited]] in ("he", "she"):
            return (inherited, *named) if named else self._resolved[inherited]
        return (inherited, *main) if main else self._resolved[inherited]

    def _pronouns(self) -> Iterator[Reference]:
        parse = self._parse
        for token in parse.where(frozenset(_PRONOUNS)):
            kind, sentence, belief = (
                _PRONOUNS[parse.words[token]],
                parse.sentence_of[token],
                self._refers_back[token],
            )
            if kind == "it" and parse.functions[token] == "expl" and belief < 0:
                continue
            own = [mention for mention in self._mentions[sentence] if self._fits(mention, kind)]
            nouns = [noun for noun in own if parse.words[noun] not in _PRONOUNS]
            before = [noun for noun in nouns if noun < token and not self._is_coargument(noun, token)]
            # In "'I like him,' Ana said" the noun comes later, but is not meant.
            fronted = [
                noun for noun in nouns if noun > token and parse.functions[noun] in SUBJECTS and belief < -1
            ]
            if before or fronted:
                yield Reference(token, self._choose(before or fronted))
                if belief < (
                    1 if fronted or any(parse.functions[noun] in _ARGUMENTS for noun in before) else -2
                ):
                    continue
            self._resolved[token] = self._outer_antecedents(token, kind)
            yield Reference(token, self._resolved[token])

    def _is_coargument(self, noun: int, pronoun: int) -> bool:
        parse = self._parse
        return parse.heads[noun] == parse.heads[pronoun] and parse.functions[pronoun] in ("obj", "iobj")

    def _outer_antecedents(self, token: int, kind: str) -> tuple[int, ...]:
        parse = self._parse
        speaks = parse.words[parse.heads[token]] in lexicon.REPORTING_VERBS and not self._quoted[token]
        for sentence in self._earlier(token, _REACH if kind in ("he", "she") else 2):
            fitting = [mention for mention in self._mentions[sentence] if self._fits(mention, kind)]
            if chosen := self._choose(
                [mention for mention in fitting if not (speaks and self._quoted[mention])]
            ):
                return chosen
        return self._previous(token)

    def _same_noun(self, noun: int, reach: int) -> tuple[int, ...]:
        parse = self._parse
        stem = parse.words[noun].removesuffix("s")
        for sentence in self._earlier(noun, reach):
            for mention in self._mentions[sentence]:
                if parse.words[mention].removesuffix("s") == stem:
                    return (mention,)
        return ()

    def _pointers(self) -> Iterator[Reference]:
        parse = self._parse
        for token in parse.where(
            _POINTERS
            | _CONTRASTS
            | _SHIFTS
            | {"there", "also", "too", "however", "therefore", "instead", "otherwise"}
        ):
            word, function, head = parse.words[token], parse.functions[token], parse.heads[token]
            sentence = parse.sentence_of[token]
            clause = parse.clause_of(token)
            # Late in a sentence, it is likelier to point within it.
            early = token < parse.roots[sentence] or (clause == parse.roots[sentence] and token < clause + 6)
            if word in _POINTERS:
                if parse.tags[token] not in ("DT", "PDT", "JJ") or parse.has(
                    token, ("acl:relcl", "acl", "nmod", "fixed")
                ):
                    continue
                modifies = function in ("det", "det:predet", "amod")
                if modifies and word == "this" and parse.words[head] in lexicon.SELF_REFERENCES:
                    continue
                if early or self._refers_back[head if modifies else token] > 0:
                    yield Reference(
                        token, (self._same_noun(head, 3) if modifies else ()) or self._whole_previous(token)
                    )
            elif word in _SHIFTS:
                if (
                    early
                    and parse.entities[head] == "time"
                    and "the" in parse.words_of(head, ("det",))
                    or early
                    and parse.has(token, ("obl:unmarked",))
                ):
                    yield Reference(token, self._previous(token))
            elif word in _CONTRASTS:
                if (
                    token < parse.roots[sentence]
                    and token < parse.opening(sentence) + 4
                    and function != "cc:preconj"
                ):
                    yield Reference(
                        token, self._previous(token), _NAME_COST if word in ("other", "similar") else None
                    )
            elif function == "advmod" and head == parse.roots[sentence] and not parse.children[token]:
                yield Reference(
                    token, self._previous(token), _NOUN_COST if word in ("also", "too", "there") else None
                )

    def _whole_previous(self, token: int) -> tuple[int, ...]:
        """ "This" may mean anything in the sentence before, so its clauses all stay."""
        parse = self._parse
        for sentence in self._earlier(token, 3):
            return tuple(filter(parse.is_clause, range(*parse.sentence_bounds[sentence : sentence + 2])))
        return ()

    def _openings(self) -> Iterator[Reference]:
        parse = self._parse
        for cut in self._connectives:
            yield Reference(cut.start, self._previous(cut.start))
        for sentence, root in enumerate(parse.roots):
            start, end = parse.opening(sentence), parse.sentence_bounds[sentence + 1]
            opener = parse.words[start]
            leans = opener in lexicon.LEANING_OPENERS and (parse.heads[start] == root or start == root)
            # Where stops are missing, a "sentence" may be only the rest of the one before.
            leans |= (
                start > 0
                and parse.words[start - 1].isalnum()
                and parse.forms[start].islower()
                and parse.tags[start] in ("IN", "TO")
            )
            answers = sentence > 0 and "?" in parse.words[parse.sentence_bounds[sentence] - 2 : start]
            subject = parse.child(root, SUBJECTS)
            # "Some did." and "Two were hurt." leave a verb or a noun to the context.
            elliptical = parse.tags[root] == "MD" or (
                parse.words[root] in ("did", "does", "do", "was", "is", "has", "had") and end - root < 4
            )
            if (
                leans
                or answers
                or elliptical
                or (
                    opener in ("no", "so")
                    and parse.functions[start] != "det"
                    and parse.tags[start + 1 : start + 2] in (["VBZ"], ["VBD"], ["VBP"], [","])
                )
            ):
                yield Reference(root, self._previous(root))
            elif (
                subject is not None
                and parse.tags[subject] in ("CD", "DT", "JJ", "JJS")
                and not parse.has(subject, ("nmod:poss", "acl:relcl"))
            ):
                if not any("of" in parse.words_of(child, ("case",)) for child in parse.children[subject]):
                    yield Reference(subject, self._previous(root), 2 * _NAME_COST)

    def _descriptions(self) -> Iterator[Reference]:
        """A bare surname, or "the crane", reads best after its introduction."""
        parse = self._parse
        introduced: dict[str, int] = {}
        for sentence, mentions in enumerate(self._mentions):
            for token in mentions if self._is_prose[sentence] else ():
                word = parse.words[token]
                if parse.tags[token] == "NNP" and parse.entities[token] == "person":
                    name = [
                        token,
                        *(child for child in parse.children[token] if parse.functions[child] == "flat"),
                    ]
                    first = introduced.setdefault(parse.words[name[-1]], name[-1])
                    bare = len(name) == 1 or word.rstrip(".") in ("mr", "mrs", "ms", "dr")
                    if bare and parse.sentence_of[first] < sentence:
                        yield Reference(token, (first,), _NAME_COST)
                elif word not in _PRONOUNS:
                    first = introduced.setdefault(word, token)
                    if parse.functions[token] in SUBJECTS and self._is_plain_definite(token):
                        antecedents = (
                            (first,) if parse.sentence_of[first] < sentence else self._previous(token)
                        )
                        yield Reference(token, antecedents, _NOUN_COST)

    def _is_plain_definite(self, token: int) -> bool:
        parse = self._parse
        plain = not parse.has(token, ("nmod", "acl", "acl:relcl", "appos")) and parse.tags[token][:3] != "NNP"
        return plain and self._refers_back[token] > 0 and "the" in parse.words_of(token, ("det",))

    def _quotations(self) -> Iterator[Reference]:
        """A quotation with no speaker of its own needs the sentence that names one."""
        parse = self._parse
        speaker: tuple[int, ...] = ()
        reach = -1
        for sentence, root in enumerate(parse.roots):
            start, end = parse.sentence_bounds[sentence : sentence + 2]
            continued, reach = reach >= start, max(reach, *parse.partner[start:end])
            outside = [
                token
                for token in range(start, end)
                if not self._quoted[token] and parse.words[token][0].isalpha()
            ]
            if outside and parse.words[start] not in ('"', "“") or outside and parse.partner[start] >= 0:
                speaker = (root,) if self._is_prose[sentence] else speaker
            elif not continued and (
                reach < end
                or not any(
                    word[0].isalpha()
                    for word in parse.words[reach : parse.sentence_bounds[parse.sentence_of[reach] + 1]]
                )
            ):
                yield Reference(root, speaker)
