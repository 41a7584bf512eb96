"""Members of a coordination. "A and B" entails each of them; "A or B" and "A but B" do not reduce to A."""

from collections.abc import Iterator

import numpy as np

from ....english import lexicon
from ....numeric.arrays import Ints
from . import scope
from .cut import PLAIN, WARY, Cut
from .parse import AUXILIARIES, FINITE, SUBJECTS, Parse
from .passages import Passages

_LONG_LIST, _LIST_ITEM = 8, 9  # inner items, and the tokens of one
_NOT_IN_ITEMS = FINITE | {"CC", "."}
_FRAMING = (
    lexicon.REPORTING_VERBS
    | lexicon.HEDGES
    | lexicon.CONDITIONS
    | lexicon.MODALS
    | lexicon.FRAMES
    | {"would", "could", "might", "when"}
)


def _clause_cuts(parse: Parse, levels: Ints, first: int, others: list[int], joiner: str) -> Iterator[Cut]:
    last = others[-1]
    independent = all(map(parse.is_independent, (first, *others)))
    main = parse.functions[first] == "root"
    asserted = main or (parse.is_main_claim(first) and levels[first] < scope.STRICT)
    safe = (independent and asserted) or max(levels[last], levels[others[0]]) < scope.STRICT
    if not safe or parse.functions[first] not in ("root", "ccomp") or not parse.is_independent(first):
        return
    if joiner in ("and", "so", ";") and (
        independent or parse.has(first, ("obj", "obl", "xcomp", "ccomp", "cop"))
    ):
        yield Cut(parse.starts[others[0]], parse.ends[last], PLAIN, others[0] if len(others) == 1 else -1)
        for middle in others[:-1]:
            yield Cut(parse.starts[middle], parse.ends[middle], PLAIN, middle)
    # The last clause can stand alone only if nothing in the first frames it.
    start, resumes = parse.starts[first], parse.starts[last] + (joiner != ";")
    framed = not _FRAMING.isdisjoint(parse.words[start:resumes]) or parse.has(
        first, ("ccomp", "parataxis", "advcl")
    )
    fronted = any(child < first and parse.functions[child][:3] == "obl" for child in parse.children[first])
    alone = (
        parse.ends[last] == parse.ends[first] and parse.words[resumes % parse.size] not in lexicon.CONNECTIVES
    )
    # "The verdict was overturned" and "the second did not" lean on the clause before.
    subject = parse.child(last, SUBJECTS)
    leans = (
        subject is not None and parse.tags[subject] != "NNP" and "the" in parse.words_of(subject, ("det",))
    )
    alone &= not (leans or parse.is_elliptical(last))
    if main and independent and alone and joiner in ("and", "but") and not framed and not fronted:
        yield Cut(start, resumes, WARY)


def _list_cuts(parse: Parse, levels: Ints, first: int, others: list[int], joiner: str) -> Iterator[Cut]:
    phrase = parse.words[parse.starts[first] : parse.ends[first] + 1]
    function = parse.functions[first]
    examples = not {"including", "such", "like"}.isdisjoint(parse.words_of(first, ("case",)))
    if (
        joiner != "and"
        or not lexicon.COLLECTIVES.isdisjoint(phrase)
        or (levels[others[0]] != scope.OPEN and not examples)
    ):
        return
    if (
        function in SUBJECTS
        or function in ("appos", "compound", "amod", "flat")
        or parse.has(first, AUXILIARIES)
    ):
        return
    if examples or (function == "obj" and len(others) > 1):
        for middle in others[:-1]:
            yield Cut(parse.starts[middle], parse.ends[middle], PLAIN if examples else WARY, middle)


def conjunct_cuts(parse: Parse, levels: Ints) -> Iterator[Cut]:
    coordinations: dict[int, list[int]] = {}
    for token, function in enumerate(parse.functions):
        if function == "conj" or (function == "parataxis" and parse.words[parse.starts[token] - 1] == ";"):
            coordinations.setdefault(parse.heads[token], []).append(token)
    for first, others in coordinations.items():
        if others[0] < first or parse.has(first, ("cc:preconj",)):
            continue
        start = parse.starts[others[-1]]
        joiner = parse.words[start] if parse.has(others[-1], ("cc",)) else parse.words[start - 1]
        if any(
            parse.has(middle, ("cc",)) and parse.words[parse.starts[middle]] != joiner
            for middle in others[:-1]
        ):
            continue
        clauses = parse.is_clause(first) and all(map(parse.is_clause, others))
        yield from (_clause_cuts if clauses else _list_cuts)(parse, levels, first, others, joiner)


def long_list_cuts(parse: Parse, passages: Passages, levels: Ints) -> Iterator[Cut]:
    """The inner items of a list too long for the parser, found by its commas. Each takes its comma along."""
    commas = np.flatnonzero(parse.analysis.marks.separates)
    firsts = np.searchsorted(commas, passages.bounds)
    for passage in np.flatnonzero(np.diff(firsts) >= _LONG_LIST).tolist():
        own = commas[firsts[passage] : firsts[passage + 1]].tolist()
        items = [
            Cut(start, end, WARY)
            for start, end in zip(own, own[1:], strict=False)
            if end - start <= _LIST_ITEM
            and parse.words[start] == parse.words[end] == ","
            and _NOT_IN_ITEMS.isdisjoint(parse.tags[start:end])
        ]
        start, end = passages.bounds[passage : passage + 2].tolist()
        if len(items) < _LONG_LIST or items[-1].end - items[0].start != sum(
            item.end - item.start for item in items
        ):
            continue
        lead, tail = (
            slice(start, items[0].start),
            parse.words[items[-1].end : min(items[-1].end + _LIST_ITEM, end)],
        )
        counted = (
            "CD" in parse.tags[lead]
            or ":" in parse.words[lead]
            or not lexicon.COLLECTIVES.isdisjoint(parse.words[lead])
        )
        root = parse.roots[parse.sentence_of[start]]
        if "and" in tail and not counted and root < items[0].start and levels[lead].max() < scope.STRICT:
            yield from items
