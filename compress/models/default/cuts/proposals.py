"""The stretches of a sentence that might go, read off its trees. Nothing here asks whether a cut is safe."""

from collections.abc import Iterator
from typing import NamedTuple

from ....english import lexicon
from ....english.clutter import dateline_size, is_citation
from ..parse import SUBJECTS, Parse

# The functions of optional dependents, each with the kind of cut that it makes.
KINDS = {
    **dict.fromkeys(("acl", "acl:relcl", "advcl", "advcl:relcl", "parataxis"), "clause"),
    **dict.fromkeys(("nmod", "nmod:unmarked", "obl", "obl:unmarked", "obl:agent"), "phrase"),
    **dict.fromkeys(("advmod", "amod", "compound"), "modifier"),
    **dict.fromkeys(("appos", "nmod:desc"), "description"),
    **dict.fromkeys(("discourse", "reparandum", "vocative"), "filler"),
    "conj": "conjunct",
}
_DATELINE_SENTENCES = 4


class Proposal(NamedTuple):
    start: int
    end: int
    kind: str


def _subtrees(parse: Parse) -> Iterator[Proposal]:
    for token in parse.serving(KINDS):
        if not parse.is_punctuation[token]:
            yield Proposal(parse.starts[token], parse.ends[token], KINDS[parse.functions[token]])


def _satellites(parse: Parse) -> Iterator[Proposal]:
    edges = parse.analysis.discourse.segments.edu_bounds.tolist()
    for node in parse.analysis.discourse_nodes:
        if node.nucleus:
            continue
        start, end = edges[node.start], edges[node.end]
        sentence = parse.sentence_range(start)
        if end > sentence.stop or end - start == len(sentence):
            continue
        while start < end and (parse.separates[start] or parse.partner[start] >= end):
            start += 1
        while start < end and parse.is_punctuation[end - 1] and parse.partner[end - 1] < start:
            end -= 1
        if start < end:
            yield Proposal(start, end, "clause")


def _first_clauses(parse: Parse) -> Iterator[Proposal]:
    """All that comes before the last of two clauses that could each be a sentence."""
    for sentence, root in enumerate(parse.roots):
        last = parse.children[root][-1] if parse.children[root] else root
        is_joined = last > root and parse.functions[last] == "conj"
        # "The second did not" leaves its verb to the first.
        is_elliptical = parse.tags[last] == "MD" or parse.words[last] in lexicon.AUXILIARIES
        if is_joined and not is_elliptical and all(map(parse.is_independent, (root, last))):
            resumes = parse.starts[last] + (parse.functions[parse.starts[last]] == "cc")
            yield Proposal(parse.opening(sentence), resumes, "clause")


def complementisers(parse: Parse) -> Iterator[Proposal]:
    """The "that" of "found that it would", where what follows cannot be misread as an object."""
    for token in parse.where([lexicon.THAT]):
        clause = parse.heads[token]
        if parse.functions[token] != "mark" or parse.functions[clause] != "ccomp":
            continue
        subject = parse.child(clause, SUBJECTS)
        if subject is not None and parse.starts[subject] == token + 1 and parse.heads[clause] == token - 1:
            is_plain = parse.tags[subject] == "PRP" or parse.words[token - 1] in lexicon.SAY
            yield from [Proposal(token, token + 1, "filler")] * is_plain


def opening_connective(parse: Parse, start: int) -> Proposal | None:
    """Such as "But" or "In addition", where a sentence's words begin at `start`."""
    words, end = parse.words, parse.sentence_range(start).stop
    for size in (4, 3, 2):
        if start + size + 1 < end and tuple(words[start : start + size]) in lexicon.CONNECTIVE_PHRASES:
            apart = parse.separates[start + size] or parse.ends[start + size - 1] == start + size
            return Proposal(start, start + size, "connective") if apart else None
    if words[start] not in lexicon.CONNECTIVES or start + 2 >= end:
        return None
    modifies_clause = parse.is_clause(parse.heads[start]) and parse.heads[start] > start + 1
    stands_apart = parse.separates[start + 1] or parse.functions[start] == "cc"
    if stands_apart or (modifies_clause and not parse.children[start]):
        return Proposal(start, start + 1, "connective")
    return None


def find_clutter(parse: Parse) -> list[Proposal]:
    """Datelines and citations. A run such as "[1], [4]-[6]" is one cut."""
    found: list[Proposal] = []
    for start, end in list(zip(parse.sentence_bounds, parse.sentence_bounds[1:], strict=False))[
        :_DATELINE_SENTENCES
    ]:
        if size := dateline_size(parse.forms[start:end]):
            found.append(Proposal(start, start + size, "dateline"))
    citations: list[Proposal] = []
    for opener in parse.brackets:
        end, last_end = parse.partner[opener] + 1, citations[-1].end if citations else -2
        # In "as shown in [4]" the citation is a noun.
        is_noun = parse.tags[opener - 1] in ("IN", "TO") or opener == parse.sentence_range(opener).start
        if opener >= last_end and not is_noun and is_citation(parse.forms[opener:end]):
            joins = opener == last_end or (opener == last_end + 1 and not parse.words[last_end].isalnum())
            joins &= parse.sentence_of[opener] == parse.sentence_of[last_end - 1]
            citations.append(Proposal(citations.pop().start if joins else opener, end, "citation"))
    return found + citations


def propose(parse: Parse) -> list[Proposal]:
    asides = (Proposal(opener, parse.partner[opener] + 1, "aside") for opener in parse.brackets)
    found = (*_satellites(parse), *_first_clauses(parse), *_subtrees(parse), *asides, *complementisers(parse))
    return [cut for cut in found if parse.sentence_of[cut.start] == parse.sentence_of[cut.end - 1]]
