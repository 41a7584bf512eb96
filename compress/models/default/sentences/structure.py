"""What a passage cannot do without, by the layout alone."""

from collections.abc import Iterator
from itertools import pairwise

from ....document.layout import BlockKind
from ....document.marks import QUOTES
from ....english import lexicon
from ....numeric.arrays import Flags
from ..parse import Parse
from ..passages import Passages

_TITLE_WORDS = 3  # a title this long says something by itself
_FIGURE_REACH = 2
_MOSTLY_LOWER = 0.25
_ABBREVIATION_LETTERS = 4
_SURE_START = 2.0  # a logit


def _lead_in(
    parse: Parse, passages: Passages, kinds: list[BlockKind], lead: int
) -> Iterator[tuple[int, int]]:
    """A line that ends in a colon goes with what follows, and "three reasons:" with all three."""
    blocks = parse.analysis.document.blocks
    depth, items = blocks[passages.blocks[lead + 1]].depth, []
    yield from ((lead, lead + 1), (lead + 1, lead))
    for later in range(lead + 1, len(kinds) if kinds[lead + 1] is BlockKind.ITEM else lead):
        own = blocks[passages.blocks[later]].depth
        if own < depth or (own == depth and kinds[later] is not BlockKind.ITEM):
            break
        if own == depth:
            items.append(later)
            if later + 1 < len(kinds) and parse.words[passages.bounds[later + 1] - 1] == ":":
                break
    yield from ((item, lead) for item in items if kinds[lead] is not BlockKind.ITEM)
    words = parse.words[parse.sentence_range(passages.bounds[lead + 1] - 1).start : passages.bounds[lead + 1]]
    if len(items) > 1 and any(
        word == str(len(items)) or lexicon.SMALL_NUMBERS.get(word) == len(items) for word in words
    ):
        yield from zip(items, items[1:], strict=False)


def _quotes_on(parse: Parse, start: int, end: int) -> bool:
    """Whether a quotation is left open, and the next passage takes it up."""
    mark, spaced = parse.words[end], parse.analysis.tokens.spaced
    return mark in QUOTES and any(
        parse.words[at] == mark and spaced[at] and parse.partner[at] < 0 for at in range(start, end)
    )


def _broken_sentences(parse: Parse, passages: Passages, kinds: list[BlockKind]) -> Iterator[tuple[int, int]]:
    """Where a line break or an abbreviation may have parted one sentence, the parts go together."""
    starts = passages.bounds[1:-1].tolist()
    logits = parse.analysis.discourse.annotations.signal("sentence_start")
    lower = [parse.forms[start].islower() and parse.forms[start].isalpha() for start in starts]
    is_cased = sum(lower) < _MOSTLY_LOWER * len(starts)
    for passage, (start, is_lower) in enumerate(zip(starts, lower, strict=True), 1):
        if kinds[passage] is BlockKind.PARAGRAPH and kinds[passage - 1] is not BlockKind.VERBATIM:
            is_open = parse.tags[start - 1] in ("IN", "DT", "CC", "TO", "PRP$")
            is_abbreviated = (
                logits[start] < _SURE_START
                and parse.words[start - 1] == "."
                and parse.forms[start - 2].istitle()
                and len(parse.forms[start - 2]) <= _ABBREVIATION_LETTERS
                and parse.tags[start] in ("NNP", "CD")
            )
            is_labelled = passages.sentences[passage] in passages.labels
            if (is_cased and is_lower) or ((is_open or is_abbreviated) and not is_labelled):
                yield from ((passage, passage - 1), (passage - 1, passage))


def _bare_quotations(parse: Parse, passages: Passages) -> Iterator[tuple[int, int]]:
    """A quotation that names no speaker follows what does."""
    for passage, (start, end) in enumerate(pairwise(passages.bounds.tolist())):
        if passage and parse.words[start] in QUOTES and parse.partner[start] >= end - 2:
            yield passage, passage - 1


def structural_needs(parse: Parse, passages: Passages, is_junk: Flags) -> Iterator[tuple[int, int]]:
    """Pairs of a passage and one without which it is never kept."""
    blocks = [parse.analysis.document.blocks[number] for number in passages.blocks.tolist()]
    kinds, edges, count = [block.kind for block in blocks], passages.bounds.tolist(), len(passages)
    yield from passages.turns.items()
    yield from _broken_sentences(parse, passages, kinds)
    yield from _bare_quotations(parse, passages)
    holders: list[int] = []  # the open list items, outermost first
    for passage, block in enumerate(blocks):
        while holders and blocks[holders[-1]].depth >= block.depth:
            holders.pop()
        if holders:
            yield passage, holders[-1]
        if block.kind is BlockKind.ITEM:
            holders.append(passage)

    body = None
    for passage in reversed(range(count)):
        is_title = passage == 0 and parse.analysis.tokens.is_word[: edges[1]].sum() >= _TITLE_WORDS
        if kinds[passage] is not BlockKind.HEADING:
            starts_section = passage + 1 == count or kinds[passage + 1] is BlockKind.HEADING
            body = passage if starts_section or not is_junk[passage] else body
        elif body is not None and not is_title:
            yield passage, body

    has_tables = BlockKind.VERBATIM in kinds
    for passage in range(count):
        words = parse.words[edges[passage] : edges[passage + 1]]
        if kinds[passage] in (BlockKind.HEADING, BlockKind.VERBATIM):
            continue
        if passage + 1 < count and kinds[passage + 1] is not BlockKind.HEADING:
            asks = words[-1] == "?" and kinds[passage] is not BlockKind.ITEM
            if words[-1] == ":":
                yield from _lead_in(parse, passages, kinds, passage)
            elif asks or _quotes_on(parse, edges[passage], edges[passage + 1]):
                yield passage, passage + 1
        for pointers, step in ((lexicon.BELOW, 1), (lexicon.ABOVE, -1)) if has_tables else ():
            near = [
                at
                for at in range(passage + step, passage + step * (_FIGURE_REACH + 1), step)
                if 0 <= at < count
            ]
            tables = [at for at in near if kinds[at] is BlockKind.VERBATIM]
            if tables and not pointers.isdisjoint(words):
                yield passage, tables[0]
