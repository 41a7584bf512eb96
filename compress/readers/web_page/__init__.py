"""HTML: the article, without navigation, scripts or comments."""

from charset_normalizer.utils import any_specified_encoding

from ...document.layout import Document
from ..assembly import assemble
from ..decoding import decode
from ..items import ReadOptions
from ..notes import with_notes
from .article import find_article
from .markup import keep_visible, parse, strip_furniture
from .passages import Passage, passages

_NOTED_SHARE = 0.25
_NOTED_WORDS = 40


def read(data: bytes, options: ReadOptions) -> Document:
    page = parse(decode(data, options, any_specified_encoding(data)))
    notes = keep_visible(page)
    visible = list(passages(page))
    strip_furniture(page)
    everything, total = list(passages(page)), _prose_words(visible)
    if total >= _NOTED_WORDS and not _prose_words(everything):  # as when a <nav> is never closed
        return with_notes(assemble((passage.part for passage in visible), options), notes)
    # Refuses an overlong page before the slow search for its article.
    assemble((passage.part for passage in everything), options)
    article = find_article(page, everything)
    if (lost := total - _prose_words(article)) >= max(_NOTED_WORDS, _NOTED_SHARE * total):
        notes += (
            f"{lost:,} of the page's {total:,} words of prose lie outside its article and were left out",
        )
    return with_notes(assemble((passage.part for passage in article), options), notes)


def _prose_words(found: list[Passage]) -> int:
    return sum(len(passage.part.text.split()) for passage in found if passage.is_prose)
