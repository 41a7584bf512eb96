"""What each pronoun, connective, name and quotation leans on in the text before it."""

from collections.abc import Iterator

from ....english import lexicon
from .context import PRONOUNS, Context, Reference
from .cut import Cut
from .frames import framed_sentences
from .parse import SUBJECTS, Parse
from .passages import Passages
from .pronouns import Pronouns

_NAME_COST, _NOUN_COST = 2.5, 1.5
_DEMONSTRATIVES = frozenset(("this", "that", "these", "those", "such"))
_SHIFTS = frozenset(("later", "earlier", "afterwards", "following", "next", "previous"))
# With the cost of keeping each without the sentence before.
_CONTRASTS: dict[str, float | None] = {
    **dict.fromkeys(("another", "others", "latter", "same", "both", "neither", "else")),
    **dict.fromkeys(("other", "similar"), _NAME_COST),
}
_ADVERBS: dict[str, float | None] = {
    **dict.fromkeys(("however", "therefore", "instead", "otherwise", "nevertheless", "thus")),
    **dict.fromkeys(("then", "though")),
    **dict.fromkeys(("also", "too", "there", "again"), _NOUN_COST),
}
_REMAINDERS = frozenset(("former", "latter", "opposite", "remainder", "rest", "reverse"))
_SURE_CONNECTIVES = lexicon.CONNECTIVES - {"besides", "further", "however", "rather", "so", "still", "though"}
_PRO_FORMS = frozenset(("another", "both", "different", "more", "one", "ones", "other", "so", "why"))
_PAIRS = frozenset(("both", "former", "latter", "neither"))


def _is_early(parse: Parse, token: int) -> bool:
    """Later in a sentence, a word is likelier to point within it."""
    root = parse.roots[parse.sentence_of[token]]
    return token < root or (parse.clause_of(token) == root and token < root + 6)


def _demonstratives(context: Context) -> Iterator[Reference]:
    parse = context.parse
    for token in parse.where(_DEMONSTRATIVES):
        if parse.tags[token] not in ("DT", "PDT", "JJ") or parse.has(
            token, ("acl:relcl", "acl", "nmod", "fixed")
        ):
            continue
        noun = parse.heads[token] if parse.functions[token] in ("det", "det:predet", "amod") else token
        if parse.words[token] == "this" and parse.words[noun] in lexicon.SELF_REFERENCES:
            continue
        if _is_early(parse, token) or context.refers_back[noun] > 0:
            dates = context.before_where(token, parse.entities, "time") * (parse.entities[noun] == "time")
            yield Reference(token, context.same_noun_before(noun) or context.clauses_before(token) + dates)


def _relative_words(context: Context) -> Iterator[Reference]:
    """As in "a week later", "another crew" and "was otherwise calm"."""
    parse = context.parse
    for token in parse.where(_SHIFTS.union(_CONTRASTS, _ADVERBS)):
        word, head, sentence = parse.words[token], parse.heads[token], parse.sentence_of[token]
        if word in _SHIFTS:
            dated = parse.entities[head] == "time" and "the" in parse.words_of(head, ("det",))
            points = (dated or parse.has(token, ("obl:unmarked",))) and _is_early(parse, token)
        elif word in _CONTRASTS:
            opens = token < min(parse.roots[sentence], parse.opening(sentence) + 4)
            points = opens and parse.functions[token] != "cc:preconj"
        else:
            points = (
                parse.functions[token] == "advmod"
                and head == parse.roots[sentence]
                and not parse.children[token]
            )
        if points:
            antecedents = context.main_clauses_before(token)
            if word in _PAIRS:
                antecedents += context.before_where(token, parse.functions, "conj")
            yield Reference(token, antecedents, _CONTRASTS.get(word, _ADVERBS.get(word)))


def _bare_words(context: Context) -> Iterator[Reference]:
    """Words that leave their noun or their clause unsaid: "the rest", "take another", "asked why"."""
    parse = context.parse
    for token in parse.where(_REMAINDERS | _PRO_FORMS):
        word, head = parse.words[token], parse.heads[token]
        closes = token + 1 == parse.size or parse.is_punctuation[token + 1]
        if word == "so":
            bare = parse.words[token - 1] in ("do", "does", "did", "done", "doing") and _is_early(
                parse, token
            )
        elif word in ("why", "different"):
            bare = closes and parse.roots[parse.sentence_of[token]] in (token, head)
        else:
            determined = "the" in parse.words_of(token, ("det",)) or word in ("another", "both", "more")
            is_argument = parse.functions[token] in SUBJECTS or parse.functions[token] == "obj"
            described = parse.has(token, ("nmod", "acl", "acl:relcl", "advcl", "obl", "fixed"))
            bare = (
                determined and is_argument and not described and head == parse.roots[parse.sentence_of[token]]
            )
        if bare:
            pair = context.before_where(token, parse.functions, "conj") if word in _PAIRS else ()
            yield Reference(token, context.main_clauses_before(token) + pair)


def _continues(parse: Parse, sentence: int) -> bool:
    """Whether a sentence is an answer, an elliptical clause or the rest of one that lacks its stop."""
    start, root = parse.opening(sentence), parse.roots[sentence]
    opener, following = parse.words[start], parse.tags[start + 1 : start + 2]
    if opener in lexicon.LEANING_OPENERS and root in (start, parse.heads[start]):
        return True
    if opener in ("no", "so") and following in (["VBZ"], ["VBD"], ["VBP"], [","]):
        return True
    if (
        parse.words[start - 1].isalnum()
        and parse.forms[start].islower()
        and parse.tags[start] in ("IN", "TO")
    ):
        return True
    if opener in ("if", "doing") and parse.words[start + 1 : start + 2] in (["so"], ["not"]):
        return True
    if opener in lexicon.LEANING_PLACES and following in (["VBZ"], ["VBD"], ["VBP"], [","]):
        return True
    return parse.is_elliptical(root) or "?" in parse.words[parse.sentence_bounds[sentence] - 2 : start]


def _openings(context: Context) -> Iterator[Reference]:
    parse = context.parse
    for sentence, root in enumerate(parse.roots[1:], 1):
        subject = parse.child(root, SUBJECTS)
        opener = parse.opening(sentence)
        if _continues(parse, sentence):
            yield Reference(root, context.main_clauses_before(root))
        elif parse.words[opener] in _SURE_CONNECTIVES and not parse.children[opener]:
            yield Reference(opener, context.main_clauses_before(root))  # also where it cannot be cut
        elif parse.tags[root] == "JJR" and "than" not in parse.words[root : parse.ends[root]]:
            yield Reference(root, context.main_clauses_before(root), 2 * _NAME_COST)
        elif subject is not None and parse.tags[subject] in ("CD", "DT", "JJ", "JJS"):
            # "Two were hurt" leaves its noun to the context.
            cases = [word for child in parse.children[subject] for word in parse.words_of(child, ("case",))]
            if "of" not in cases and not parse.has(subject, ("nmod:poss", "acl:relcl")):
                cost = (
                    None
                    if parse.tags[subject] == "CD" or parse.words[subject] in lexicon.RANKS
                    else 2 * _NAME_COST
                )
                yield Reference(subject, context.main_clauses_before(root), cost)


def _is_plain_definite(context: Context, noun: int) -> bool:
    parse = context.parse
    if (
        parse.functions[noun] not in SUBJECTS
        or parse.tags[noun][:3] == "NNP"
        or context.refers_back[noun] < 0
    ):
        return False
    return "the" in parse.words_of(noun, ("det",)) and not parse.has(
        noun, ("nmod", "acl", "acl:relcl", "appos")
    )


def _renamed(context: Context, noun: int) -> int | None:
    """The name that "the firm" or "the runner" stands for. Without it, another name could take its place."""
    parse = context.parse
    kind = "organization" if parse.words[noun] in lexicon.KINDS_OF_FIRM else parse.entities[noun]
    if kind not in ("organization", "person") or parse.tags[noun] != "NN" or not _is_early(parse, noun):
        return None
    for sentence in context.earlier(noun, 1):
        subject = parse.child(parse.roots[sentence], SUBJECTS)
        if subject is not None and parse.tags[subject] == "NNP":
            return subject
    return None


def _descriptions(context: Context) -> Iterator[Reference]:
    """A bare surname, or "the crane", reads best after its introduction."""
    parse = context.parse
    introduced: dict[str, int] = {}
    for sentence, mentions in enumerate(context.mentions):
        for token in mentions if context.is_prose[sentence] else ():
            word = parse.words[token]
            if parse.tags[token] == "NNP" and parse.entities[token] == "person":
                parts = [child for child in parse.children[token] if parse.functions[child] == "flat"]
                surname = parts[-1] if parts else token
                first = introduced.setdefault(parse.words[surname], surname)
                bare = not parts or word.rstrip(".") in ("mr", "mrs", "ms", "dr")
                if bare and parse.sentence_of[first] < sentence:
                    yield Reference(token, (first,), _NAME_COST)
            elif word not in PRONOUNS:
                first = introduced.setdefault(word, token)
                if _is_plain_definite(context, token):
                    known = parse.sentence_of[first] < sentence
                    if not known and (name := _renamed(context, token)) is not None:
                        yield Reference(token, (name,))
                    else:
                        antecedents = (first,) if known else context.main_clauses_before(token)
                        yield Reference(token, antecedents, _NOUN_COST)


def _quotations(context: Context, passages: Passages) -> Iterator[Reference]:
    """A quotation with no speaker of its own needs the sentence that names one."""
    parse, edges = context.parse, passages.bounds.tolist()
    speaker: tuple[int, ...] = ()
    for start, end in zip(edges, edges[1:], strict=False):
        root = parse.roots[parse.sentence_of[start]]
        opens = parse.words[start] in ('"', "“", "``", "'", "‘")
        outside = (token for token in range(start, end) if not parse.quoted[token])
        if opens and (parse.partner[start] < 0 or not any(parse.words[token].isalpha() for token in outside)):
            yield Reference(start, speaker)
        elif context.is_prose[parse.sentence_of[start]]:
            speaker = (root,)


def find_references(parse: Parse, passages: Passages, connectives: list[Cut]) -> list[Reference]:
    context = Context(parse, passages)
    found = [Reference(cut.start, context.main_clauses_before(cut.start)) for cut in connectives]
    found += [*Pronouns(context).references(), *_quotations(context, passages), *framed_sentences(parse)]
    found += [Reference(cue, context.main_clauses_before(cue)) for cue in passages.retractions]
    for find in (_demonstratives, _relative_words, _bare_words, _openings, _descriptions):
        found += find(context)
    return [
        Reference(token, tuple(parse.name_after(noun) or noun for noun in antecedents), cost)
        for token, antecedents, cost in found
        if antecedents
    ]
