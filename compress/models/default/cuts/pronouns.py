"""The nouns that a third-person pronoun may mean. Where that is uncertain, all of them count."""

from collections.abc import Iterator

from ....english import lexicon
from .context import PRONOUNS, Context, Reference
from .parse import SUBJECTS

_ARGUMENTS = SUBJECTS | {"obj", "iobj", "root", "obl:agent"}
_REACH = {"he": 12, "she": 12, "it": 2, "they": 2}  # in sentences


class Pronouns:
    def __init__(self, context: Context) -> None:
        self._context, self._parse = context, context.parse
        self._resolved: dict[int, tuple[int, ...]] = {}

    def references(self) -> Iterator[Reference]:
        parse = self._parse
        for token in parse.where(frozenset(PRONOUNS)):
            kind, belief = PRONOUNS[parse.words[token]], self._context.refers_back[token]
            if kind == "it" and parse.functions[token] == "expl" and belief < 0:
                continue
            if within := self._within_sentence(token, kind, belief):
                yield Reference(token, self._choose(within))
                prominent = any(parse.functions[noun] in _ARGUMENTS for noun in within)
                if belief < (1 if prominent else -2):
                    continue
            self._resolved[token] = self._before_sentence(token, kind)
            yield Reference(token, self._resolved[token])

    def _fits(self, mention: int, kind: str) -> bool:
        parse = self._parse
        if parse.words[mention] in PRONOUNS:
            return PRONOUNS[parse.words[mention]] == kind
        plural, entity = parse.tags[mention][-1] == "S", parse.entities[mention]
        if kind == "they":
            return entity != "time" and (plural or entity == "organization" or parse.has(mention, ("conj",)))
        if kind == "it":
            return not plural and entity not in ("person", "time")
        may_be_person = entity not in ("organization", "place", "time") and parse.tags[mention] == "NNP"
        return not plural and (entity == "person" or (may_be_person and parse.functions[mention] in SUBJECTS))

    def _choose(self, mentions: list[int]) -> tuple[int, ...]:
        """A like pronoun passes on its own antecedent, unless a noun beside it competes."""
        parse = self._parse
        nouns = [mention for mention in mentions if parse.words[mention] not in PRONOUNS]
        rivals = [noun for noun in nouns if parse.functions[noun] in _ARGUMENTS]
        pronoun = next((mention for mention in mentions if mention in self._resolved), None)
        if pronoun is None:
            return tuple(rivals or nouns)
        if PRONOUNS[parse.words[pronoun]] in ("he", "she"):
            rivals = [
                noun for noun in rivals if parse.functions[noun] in SUBJECTS or parse.tags[noun] == "NNP"
            ]
        return (pronoun, *rivals) if rivals else self._resolved[pronoun]

    def _within_sentence(self, token: int, kind: str, belief: float) -> list[int]:
        parse = self._parse
        mentions = self._context.mentions[parse.sentence_of[token]]
        nouns = [noun for noun in mentions if parse.words[noun] not in PRONOUNS and self._fits(noun, kind)]
        if parse.functions[token] in ("obj", "iobj"):  # "Ana saw her" is not about Ana alone
            nouns = [noun for noun in nouns if parse.heads[noun] != parse.heads[token]]
        before = [noun for noun in nouns if noun < token]
        return before or [noun for noun in nouns if parse.functions[noun] in SUBJECTS and belief < -1]

    def _before_sentence(self, token: int, kind: str) -> tuple[int, ...]:
        parse, context = self._parse, self._context
        # The speaker of a quotation is not someone whom it mentions.
        speaks = parse.words[parse.heads[token]] in lexicon.REPORTING_VERBS and not parse.quoted[token]
        for sentence in context.earlier(token, _REACH[kind]):
            mentions = (
                mention for mention in context.mentions[sentence] if not (speaks and parse.quoted[mention])
            )
            if chosen := self._choose([mention for mention in mentions if self._fits(mention, kind)]):
                return chosen
        return context.main_clauses_before(token)
