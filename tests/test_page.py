"""The page of `dropleaf explain`, in headless Chromium. Nothing here depends on what the weights prefer."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from browser import CHROMIUM, chromium
from playwright.sync_api import expect
from promises import EXAMPLES

from dropleaf.compress.explain.page import render_page
from dropleaf.compress.explain.scores import TERM_NAMES
from dropleaf.compress.explain.tree import RELATIONS
from dropleaf.compress.models.classic.forest import TERMS as CLASSIC_TERMS
from dropleaf.compress.models.default.cuts.guards import GUARDS
from dropleaf.compress.models.default.holds import GUARD_REASONS
from dropleaf.compress.models.default.values import TERMS
from dropleaf.compress.options import Options
from dropleaf.compress.parsing.analysis import Analysis, OutlineNode
from dropleaf.compress.pipeline import Pipeline
from dropleaf.compress.readers.markdown import read_markdown
from dropleaf.compress.readers.plain import read_text

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")

CASES = Path(__file__).parent / "cases"
# Characters outside the BMP come first: JavaScript would count them twice.
TEXT = "🎉 𝒜 party!\n\n" + (EXAMPLES / "harbour.txt").read_text(encoding="utf-8")
MARKDOWN = (CASES / "43_nested_list.md").read_text(encoding="utf-8") + (
    f"\n| Part | Note |\n|---|---|\n| Filter | {'very ' * 30}old |\n\nRun this.\n\n```\npump --start\n```\n"
)
PROSE = (
    "On Monday, the board closed the pier. The pump, which was old, failed in the night.\n\n"
    "They sell crabs, eels, prawns and bread (all local). The ferry will not sail if the wind rises.\n\n"
    '- The gate is shut. Nobody has a key.\n\nShe said: "We are tired. We want a new pier."'
)
DEFAULT = Options()
PHONE = {"width": 390, "height": 844}


@cache
def compressed(text, options):
    pipeline = Pipeline(options)
    analysis = pipeline.analyse((read_markdown if text is MARKDOWN else read_text)(text))
    return analysis, pipeline.decode(analysis)


@pytest.fixture(scope="module")
def tab():
    with chromium() as browser:
        yield browser.new_context(permissions=["clipboard-read", "clipboard-write"]).new_page()


@pytest.fixture
def explain(tab, tmp_path):
    """Opens the page for a text. Any error in it, or any request that it makes, fails the test."""
    file, surprises = tmp_path / "page.html", []
    listeners = {
        "pageerror": lambda error: surprises.append(error),
        "console": lambda message: surprises.append(message.text),
        "request": lambda request: request.url.startswith(file.as_uri()) or surprises.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def open_page(text, options=DEFAULT, name="harbour.txt", whole=False, viewport=None):
        analysis, results = compressed(text, options)
        opening = results.source_words if whole else results.chosen
        file.write_text(render_page(name, options, analysis, results, opening), encoding="utf-8")
        tab.set_viewport_size(viewport or {"width": 1280, "height": 800})
        tab.goto(file.as_uri())
        return tab, results

    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not surprises


def squeezed(pieces):
    return "".join("".join(pieces).split())


def assert_shows(page, source, result):
    assert page.text_content("#result") == result.text
    assert re.match(f"{result.words:,} of .*, {len(result.text):,} characters", page.text_content("#count"))
    unstruck = (
        "spans => spans.filter(s => getComputedStyle(s).textDecorationLine != 'line-through')"
        ".filter(s => s.offsetParent).map(s => s.textContent)"
    )
    kept = squeezed(source[start:end] for start, end in result.spans)
    assert squeezed(page.eval_on_selector_all("#source .phrase, #source .marker", unstruck)) == kept


def select(page, phrase):
    """Selects exactly these words, wherever the parser put the edges of phrases."""
    page.evaluate(
        """phrase => {
            for (let first = 0; first < tokens.length; first++)
                for (let end = first + 1; end <= Math.min(first + 20, tokens.length); end++)
                    if (textOf({first, end}) === phrase) return select({first, end}, true);
            throw new Error(phrase);
        }""",
        phrase,
    )


def mend(page, phrase):
    select(page, phrase)
    page.dispatch_event("#mend", "click")


def is_in_sight(page, selector, pane):
    inner, outer = page.locator(selector).first.bounding_box(), page.locator(pane).bounding_box()
    return outer["y"] - 1 <= inner["y"] < min(outer["y"] + outer["height"], page.viewport_size["height"])


def test_every_guard_term_and_relation_has_plain_words():
    assert set(GUARD_REASONS) == set(GUARDS)
    assert set(TERM_NAMES) == {*TERMS, *CLASSIC_TERMS}
    analysis, _ = compressed(TEXT, DEFAULT)
    assert {node.relation for node in analysis.outline()} <= set(RELATIONS)


@pytest.mark.parametrize(
    ("text", "options"),
    [(TEXT, DEFAULT), (MARKDOWN, DEFAULT), (PROSE, Options(gaps="[…]")), (PROSE, Options("classic"))],
    ids=["prose", "markdown", "gaps", "classic"],
)
def test_every_length_has_the_text_cuts_and_risks_of_its_result(explain, text, options):
    page, results = explain(text, options)
    assert_shows(page, text, results.summary())
    shown = page.evaluate(
        """() => lengths.map((_, index) => {
            draft = makeDraft(index, []);
            drawResult();
            const cuts = blockOf.flatMap((_, sentence) => cutsIn(sentence))
                .filter(cut => cut.kind != "punctuation").map(cut => [cut.kind, cut.reason, cut.risk]);
            return [result.textContent, data.characters[index], cuts];
        })"""
    )
    for (written, characters, cuts), result in zip(shown, results, strict=True):
        assert (written, characters) == (result.text, len(result.text))
        told = [cut for cut in result.cuts if cut.kind != "punctuation"]
        assert cuts == [[cut.kind, cut.reason.partition(", though “")[0], cut.risk] for cut in told]


def test_the_page_writes_a_sentence_as_the_model_does(explain):
    page, results = explain(TEXT)
    rewritten = page.evaluate(
        """() => lengths.slice(0, -1).map(words => {
            const model = modelAt(words);
            return mendedParts(model.on, model, new Set(blocks)).map(part => part.lead + part.text).join("");
        })"""
    )
    assert rewritten == [result.text for result in results[:-1]]


def test_the_keyboard_alone_sets_a_length_mends_and_copies(explain):
    page, results = explain(TEXT)
    page.keyboard.press("Tab")
    for key, index in (("Home", 0), ("ArrowRight", 1), ("End", -1), ("ArrowLeft", -2), ("End", -1)):
        page.keyboard.press(key)
        assert_shows(page, TEXT, results[index])
    for key in (*["Tab"] * 5, "ArrowDown", "ArrowDown", "ArrowDown", *"wwww", "Enter"):
        page.keyboard.press(key)
    assert page.text_content("#why-text").startswith("You struck this")
    mended = page.text_content("#result")
    assert len(mended) < len(TEXT) - 20
    for _ in range(8):
        if not page.locator("#copy:focus").count():
            page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#copy")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == mended
    page.keyboard.press("Control+z")
    assert_shows(page, TEXT, results[-1])


def test_pointing_says_why_and_terms_and_focus_show(explain):
    page, results = explain(PROSE, Options(keep=("prawns",), focus="ferry"), whole=True)
    assert page.text_content("#notes") == "Always kept: prawnsFocus: ferry"
    assert "ferry" in squeezed(page.locator("#source .focus").all_text_contents())
    page.hover("#source .term")
    assert "a term that you asked to keep" in page.text_content("#why-text")
    page.locator("#source .phrase", has_text="wind rises").hover()
    assert "it sets a condition" in page.text_content("#why-text").lower()
    select(page, "not")
    assert "negation" in page.text_content("#why-text")
    page.fill("#length", "0")
    page.locator("#source .phrase.cut").first.click()
    assert page.text_content("#why-text").lower().startswith(results[0].cuts[0].reason[:12])


def test_striking_a_needed_sentence_names_the_one_that_needs_it(explain):
    page, _ = explain(MARKDOWN, whole=True)
    mend(page, "Check that the green lamp on the control panel has gone out.")
    assert "may need it" in page.text_content("#why-text")
    page.click("#why-text button")
    assert page.text_content("#why-title") == "Kept · sentence"
    assert "which is cut" in page.text_content("#why-text")


def test_the_button_for_risky_cuts_leads_to_them(explain):
    page, results = explain(TEXT, Options(max_risk=1))
    riskiest = results[int(results.risks.argmax())]
    page.fill("#budget", str(riskiest.words))
    count = sum(cut.risk >= 0.15 for cut in riskiest.cuts)
    assert page.text_content("#risky").startswith(f"{count} risky cut")
    page.click("#risky")
    assert page.text_content("#why-title").startswith("Risky cut")
    assert page.locator("#source .risky.picked").count() > 0


def test_a_struck_quotation_takes_its_capital_along(explain):
    page, _ = explain('The boxer, dubbed "Iron Man", won the fight. The crowd went home happy.', whole=True)
    mend(page, 'dubbed "Iron Man"')
    assert page.text_content("#result") == "The boxer won the fight. The crowd went home happy."


def test_mends_repair_commas_capitals_pairs_and_markers(explain):
    page, _ = explain(PROSE, whole=True)
    for phrase in (
        "On Monday",
        "which was old",
        "eels",
        "all local",
        "The gate is shut.",
        'We want a new pier."',
    ):
        mend(page, phrase)
    mended = (
        "The board closed the pier. The pump failed in the night.\n\n"
        "They sell crabs, prawns and bread. The ferry will not sail if the wind rises.\n\n"
        '- Nobody has a key.\n\nShe said: "We are tired."'
    )
    assert page.text_content("#result") == mended
    assert page.text_content("#count").startswith(f"{len(mended.split())} of ")
    page.reload()
    assert page.text_content("#result") == mended
    page.click("#clear")
    assert page.text_content("#result") == PROSE
    page.click("#undo")
    assert page.text_content("#result") == mended
    page.click("#clear")
    mend(page, "We are tired")
    assert page.text_content("#result").endswith('She said. "We want a new pier."')


@pytest.mark.parametrize("options", [DEFAULT, Options(gaps="[…]")], ids=["plain", "gaps"])
def test_mends_hold_at_every_length(explain, options):
    page, results = explain(PROSE, options)
    page.fill("#length", "0")
    restored = next(
        sentence
        for sentence in (
            "The ferry will not sail if the wind rises.",
            "The pump, which was old, failed in the night.",
        )
        if sentence.split()[1][:4] not in results[0].text
    )
    mend(page, restored)
    page.fill("#length", str(len(results) - 1))
    mend(page, "On Monday, the board closed the pier.")
    texts = page.evaluate("lengths.map((_, index) => (setLength(index), result.textContent))")
    assert all(restored in text and "board" not in text and "[…] […]" not in text for text in texts)
    assert all(text.startswith("[…]") == bool(options.gaps) for text in texts)


def test_a_budget_is_exact_says_when_it_cannot_be_and_survives_a_reload(explain):
    page, results = explain(TEXT)
    missing = min(set(range(results[0].words, results.source_words)) - set(results.lengths.tolist()))
    page.fill("#budget", str(missing))
    assert page.text_content("#length-note").startswith(f"No version has exactly {missing} words")
    assert_shows(page, TEXT, results.within(missing))
    page.select_option("#unit", "characters")
    page.fill("#budget", "1")
    assert page.text_content("#length-note").startswith("Nothing fits in 1 character:")
    page.fill("#budget", "600")
    page.reload()
    assert page.input_value("#budget") == "600"
    assert_shows(page, TEXT, [result for result in results if len(result.text) <= 600][-1])
    page.click("#reset")
    assert page.text_content("#length-note").startswith(f"The model chose {results.chosen} words: ")
    page.click("#tabs [value=score]")
    page.click("#plot")
    assert len(page.text_content("#result").split()) == pytest.approx(results.source_words / 2, rel=0.3)
    assert page.evaluate("[number(-0.04), percent(4 / 10000)]") == ["0", "<1%"]


def test_the_tree_folds_and_leads_to_the_text_and_back(explain):
    page, _ = explain(TEXT, whole=True)
    rows = page.locator("#tree .node").count()
    page.locator("#tree [aria-expanded=true] .twist").first.click()
    assert page.locator("#tree .node").count() < rows
    last = page.locator("#source .phrase").last
    last.click()
    assert is_in_sight(page, "#tree .picked", "#tree")
    page.locator("#tree .node").first.click()
    assert page.text_content("#source .picked").startswith("🎉")
    assert is_in_sight(page, "#source .picked", "#source")


def test_lists_tables_and_code_keep_their_shape(explain):
    page, _ = explain(MARKDOWN, whole=True, viewport=PHONE)
    lefts = page.eval_on_selector_all("#source .item", "items => items.map(item => item.offsetLeft)")
    assert lefts[0] < lefts[1] < lefts[2] and lefts[3:] == [lefts[1], lefts[0], lefts[0]]
    look = (
        "box => [getComputedStyle(box).fontFamily.includes('monospace'), box.scrollWidth > box.clientWidth]"
    )
    for pane in ("#source", "#result"):
        assert page.eval_on_selector(f"{pane} .verbatim", look) == [True, True]
    for index, name in enumerate(("Table", "Code")):
        page.locator("#source .verbatim .phrase").nth(index).focus()
        assert page.text_content("#tree .picked .relation") == name


def test_markup_stays_text(explain):
    markup = '</script><!--<script>console.log(1)</script><img src="a.png"> $data &amp; <u>bold</u>'
    text = f"The page that she wrote last week said {markup} and nothing else."
    page, _ = explain(text, replace(DEFAULT, focus=markup), name=markup, whole=True)
    page.locator("#source .phrase").last.click()
    assert page.text_content("#source") == page.text_content("#result") == text
    assert page.text_content("h1") == page.text_content("#notes .focus") == markup
    assert page.locator("img, u").count() == 0


def test_a_phone_has_large_controls_and_indents_a_tree_of_any_depth(explain, monkeypatch):
    text = "It rained. " * 30 + "See https://example.org/" + "long" * 60
    outline = []
    for depth in range(30):
        parent, start = len(outline) - 2 if depth else -1, 11 * depth
        outline.append(OutlineNode(parent, (start, len(text)), not depth, "elaboration", False))
        outline.append(OutlineNode(len(outline) - 1, (start, start + 10), True, "span", True))
    outline.append(OutlineNode(len(outline) - 2, (330, len(text)), False, "elaboration", True))
    monkeypatch.setattr(Analysis, "outline", lambda _: outline)
    page, _ = explain(text, whole=True, viewport={"width": 320, "height": 760})
    overflow = "nodes => nodes.map(node => node.scrollWidth - node.clientWidth)"
    assert page.eval_on_selector_all("html, #source, #result", overflow) == [0, 0, 0]
    heights = "nodes => nodes.map(node => node.offsetHeight).filter(Boolean)"
    assert min(page.eval_on_selector_all("button, select, #length, #budget, .title label", heights)) >= 44
    page.click("#tabs [value=tree]")
    page.locator("#source .phrase").last.focus()
    indents = page.eval_on_selector_all(".node", "rows => rows.map(row => getComputedStyle(row).paddingLeft)")
    assert len(set(indents)) == 30
    assert is_in_sight(page, "#tree .picked", "#tree")


@pytest.mark.parametrize(("scheme", "viewport"), [("light", None), ("dark", PHONE)])
def test_axe_finds_nothing(explain, scheme, viewport):
    page, _ = explain(PROSE, Options(keep=("prawns",), focus="ferry"), viewport=viewport)
    page.emulate_media(color_scheme=scheme)
    page.check("#fold")
    mend(page, "prawns")
    found = Axe().run(page)
    assert found.violations_count == 0, found.generate_report()


def test_a_long_document_folds_stays_still_and_keeps_its_terms(explain):
    text = TEXT * 8
    page, results = explain(text, viewport=PHONE)
    assert len(page.content()) < 60 * len(text)  # a text for each length would be thousands of times as much
    assert_shows(page, text, results.summary())
    folds = page.locator(".fold").count()
    page.locator(".fold").last.click()
    assert page.locator(".fold").count() == folds - 1

    page.fill("#length", str(len(results) // 10))
    assert int(page.input_value("#budget")) < results.source_words / 25
    page.fill("#budget", "2345")
    assert page.locator("#components dd").count() > 3
    assert "2,345" in page.text_content("#terms-note") or "nearest" in page.text_content("#terms-note")
    page.locator("#result .sentence").last.click()
    assert is_in_sight(page, "#source .picked", "#source")

    page.eval_on_selector("#source", "pane => pane.scrollTop = pane.scrollHeight / 2")
    first = page.evaluate_handle(
        """[...source.querySelectorAll("div > span:not([hidden]), .fold")]
            .find(each => each.getBoundingClientRect().bottom > source.getBoundingClientRect().top)"""
    )
    top = "each => (each.isConnected ? each : drawn[each.sentence].element).getBoundingClientRect().top"
    first.evaluate("each => each.sentence = drawn.findIndex(own => own.fold === each)")
    before = first.evaluate(top)
    page.fill("#length", str(len(results) - 1))
    assert first.evaluate(top) == pytest.approx(before, abs=1)
