"""The page of `dropleaf explain`, in headless Chromium."""

import pytest
from browser import CHROMIUM, chromium
from playwright.sync_api import expect
from promises import EXAMPLES

from dropleaf.compress.explain.page import render_page
from dropleaf.compress.options import Options
from dropleaf.compress.parsing.analysis import OutlineNode
from dropleaf.compress.pipeline import Pipeline
from dropleaf.compress.readers.plain import read_text

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")

# Characters outside the BMP come first: JavaScript would count them twice.
TEXT = "🎉 𝒜 party!\n\n" + (EXAMPLES / "harbour.txt").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def explain(browser, tmp_path):
    """Opens the page for a text. Any error in it, or any request that it makes, fails the test."""
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    page, file, surprises = context.new_page(), tmp_path / "page.html", []
    page.on("pageerror", lambda error: surprises.append(error))
    page.on("console", lambda message: surprises.append(message.text))
    page.on("request", lambda request: request.url == file.as_uri() or surprises.append(request.url))

    def open_page(text, name="harbour.txt", outline=None):
        pipeline, document = Pipeline(Options()), read_text(text)
        analysis = pipeline.analyse(document)
        results = pipeline.decode(analysis)
        outline = outline or analysis.outline()
        file.write_text(render_page(name, name, document, outline, results, results.chosen), encoding="utf-8")
        page.goto(file.as_uri())
        return page, results, outline

    yield open_page
    context.close()
    assert not surprises


def squeezed(pieces):
    return "".join("".join(pieces).split())


def assert_shows(page, source, result):
    assert page.text_content("#result") == result.text
    assert page.text_content("#count").startswith(f"{result.words:,} of ")
    kept = squeezed(source[start:end] for start, end in result.spans)
    unstruck = (
        "spans => spans.filter(s => getComputedStyle(s).textDecorationLine == 'none').map(s => s.textContent)"
    )
    assert squeezed(page.eval_on_selector_all("#source span", unstruck)) == kept
    assert squeezed(page.eval_on_selector_all("#tree span:not(.relation)", unstruck)) == kept


def test_the_keyboard_reaches_every_control(explain):
    page, results, _ = explain(TEXT)
    assert_shows(page, TEXT, results.summary())
    page.keyboard.press("Tab")
    for key, index in (("Home", 0), ("ArrowRight", 1), ("End", -1), ("ArrowLeft", -2)):
        page.keyboard.press(key)
        assert_shows(page, TEXT, results[index])
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    assert_shows(page, TEXT, results.summary())
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#copy")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == results.summary().text


def test_the_slider_and_the_plot_cover_every_length(explain):
    page, results, _ = explain(TEXT)
    texts = page.eval_on_selector(
        "#length",
        """slider => Array.from({length: +slider.max + 1}, (_, index) => {
            slider.value = index;
            slider.dispatchEvent(new Event("input"));
            return document.getElementById("result").textContent;
        })""",
    )
    assert texts == [result.text for result in results]
    assert len(page.get_attribute("#curve", "points").split()) == len(results)
    page.click("#plot")
    assert len(page.text_content("#result").split()) == pytest.approx(results.source_words / 2, abs=5)


def test_the_tree_shows_every_satellite_with_its_relation(explain):
    page, _, outline = explain(TEXT)
    labels = [label for label in page.locator(".relation").all_text_contents() if label.startswith("○")]
    assert [label.split()[1] for label in labels] == [
        node.relation for node in outline[1:] if not node.nucleus
    ]


def test_markup_stays_text(explain):
    markup = '</script><!--<script>console.log(1)</script><img src="a.png"> $data &amp; <b>bold</b>'
    text = f"The page that she wrote last week said {markup} and nothing else."
    page, _, _ = explain(text, name=markup)
    assert page.text_content("#source") == text
    assert page.text_content("h1") == markup
    assert page.locator("img, b").count() == 0


def test_a_phone_needs_no_sideways_scrolling_however_deep_the_tree(explain):
    text = "It rained. " * 60 + "See https://example.org/" + "long" * 60
    outline = []
    for depth in range(60):
        parent, start = len(outline) - 2 if depth else -1, 11 * depth
        outline.append(OutlineNode(parent, (start, len(text)), not depth, "elaboration", False))
        outline.append(OutlineNode(len(outline) - 1, (start, start + 10), True, "span", True))
    outline.append(OutlineNode(len(outline) - 2, (660, len(text)), False, "elaboration", True))
    page, _, _ = explain(text, outline=outline)
    page.set_viewport_size({"width": 320, "height": 640})
    overflow = "nodes => nodes.map(node => node.scrollWidth - node.clientWidth)"
    assert page.eval_on_selector_all("html, #source, #result, #tree", overflow) == [0, 0, 0, 0]


def test_ten_thousand_words(explain):
    text = TEXT * 25
    page, results, _ = explain(text)
    assert results.source_words > 10_000
    assert len(page.content()) < 40 * len(text)  # a text for each length would be thousands of times as much
    page.fill("#length", str(len(results) // 2))
    assert_shows(page, text, results[len(results) // 2])
