"""Which passages of a page are its article.

Trafilatura says where the article is. The passages are the page's own, because trafilatura's copy can lack
headings, lists and whole sections, and turn code into prose.
"""

import re
import warnings
from collections.abc import Callable, Iterable
from functools import cache
from itertools import chain, islice

from lxml import etree

from ...document.layout import BlockKind
from .markup import Element, parse
from .passages import HEADINGS, Passage

with warnings.catch_warnings(action="ignore"):  # about proxies, for downloads that we never make
    import trafilatura

_MOSTLY_LINK = (
    "//*[self::li or self::p or self::div][a]"
    "[3 * string-length(normalize-space(.//a[@href])) > 2 * string-length(normalize-space())]"
)
_SECTIONS = ("body", "main", "article", "section", "div", "form", "center", "table", "tbody", "tr", "td")
_BESIDE_ARTICLE = re.compile(
    r"(?<![a-z])(?:ads?|advert\w*|banner|bio|breadcrumbs?|caption|comments?|consent|cookies?|copyright|cta"
    r"|credit|disqus|footer|menu|modal|nav\w*|newsletter|popup|promo\w*|recommend\w*|related|share|sharing"
    r"|sidebar|sign-?up|social|sponsor\w*|subscri\w*|teaser|widget)(?![a-z])"
)
_NOT_LETTERS = re.compile(r"[\W_]+")
_TELLING_LETTERS = 40  # a stretch this long is not in the article by chance
_MIN_ARTICLE_LETTERS = 200  # below this, trafilatura only guesses


def find_article(page: Element, passages: list[Passage]) -> list[Passage]:
    is_extracted = _extraction(page)
    links = _texts(page.xpath("//a[@href]")) | _texts(page.xpath(_MOSTLY_LINK))
    keyed = [(passage, _letters(passage.part.text)) for passage in passages]
    sure = [
        passage
        for passage, key in keyed
        if len(key) >= _TELLING_LETTERS
        and passage.element.tag not in HEADINGS
        and key not in links
        and is_extracted(key)
    ]
    if not sure:
        marked = page.xpath("//article") or page.xpath("//main")
        inside = set(marked[0].iter()) if len(marked) == 1 else None
        return [passage for passage in passages if inside is None or passage.element in inside]

    core = set(_holder(sure).iter())
    scope = _scope(passages, sure)
    kept: list[Passage] = []
    belongs = False
    for passage, key in reversed(keyed):
        element = passage.element
        if element not in core and element not in scope:
            continue
        if element.tag in HEADINGS:  # a heading goes with what is below it
            belongs = belongs or element.tag == "h1"
        elif passage.part.kind in (BlockKind.ITEM, BlockKind.VERBATIM) or element.tag == "pre":
            belongs = key not in links or (element in core and is_extracted(key))
        else:
            belongs = key not in links and (is_extracted(key) or (passage.is_prose and element in scope))
        if belongs:
            kept.append(passage)
    above = [passage for passage in passages[: passages.index(sure[0])] if passage.element.tag == "h1"]
    texts = {passage.part.text for passage in kept}
    return [title for title in above[-1:] if title.part.text not in texts] + kept[::-1]


def _extraction(page: Element) -> Callable[[str], bool]:
    """Tells whether trafilatura took a passage, given its letters."""
    # Trafilatura's time grows with the square of a run of spaces.
    copy = parse(re.sub(r"\s{100,}", "\n", etree.tostring(page, method="html", encoding="unicode")))
    try:
        extracted = trafilatura.extract(copy, include_comments=False) or ""
    except RecursionError:
        extracted = ""
    lines, letters = set(map(_letters, extracted.splitlines())), _letters(extracted)

    @cache
    def is_extracted(key: str) -> bool:
        ends = key[:_TELLING_LETTERS], key[-_TELLING_LETTERS:]
        return len(letters) >= _MIN_ARTICLE_LETTERS and (
            key in lines or (len(key) >= _TELLING_LETTERS and any(end in letters for end in ends))
        )

    return is_extracted


def _scope(passages: list[Passage], sure: list[Passage]) -> set[Element]:
    """Where prose belongs to the article though it was not extracted, as after an advertisement."""
    spine = {outer for element in {passage.element for passage in sure} for outer in _lineage(element)}
    marked = (outer for outer in _lineage(_holder(sure)) if outer.tag in ("article", "main"))
    if (root := next(marked, None)) is None:
        # The rest of the body is marked up as its start is.
        settings = {_setting(passage.element) for passage in sure}
        candidates = (passage for passage in passages if passage.is_prose or passage.element in spine)
        root = _holder([passage for passage in candidates if _setting(passage.element) in settings])
    scope: set[Element] = set()
    walk = etree.iterwalk(root, events=("start",))
    for _, element in walk:
        if element in spine or not _is_beside_article(element):
            scope.add(element)
        else:
            walk.skip_subtree()
    return scope


def _is_beside_article(element: Element) -> bool:
    names = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", f"{element.get('class', '')} {element.get('id', '')}")
    return element.tag in ("article", "figcaption", "form") or bool(_BESIDE_ARTICLE.search(names.lower()))


def _setting(element: Element) -> tuple[tuple[str, str], ...]:
    return tuple(
        (outer.tag, outer.get("class", "")) for outer in islice(chain([element], element.iterancestors()), 4)
    )


def _holder(passages: list[Passage]) -> Element:
    """The innermost section that holds these passages, which are in the page's order."""
    last = set(_lineage(passages[-1].element))
    shared = [outer for outer in _lineage(passages[0].element) if outer in last]
    return next((outer for outer in shared if outer.tag in _SECTIONS), shared[-1])


def _lineage(element: Element) -> list[Element]:
    return [element, *element.iterancestors()]


def _texts(elements: Iterable[Element]) -> set[str]:
    return {_letters(element.text_content()) for element in elements} - {""}


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text)
