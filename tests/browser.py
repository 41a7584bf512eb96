"""Headless Chromium. As a script, takes the README's screenshot: browser.py DOCUMENT PICTURE.png"""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])) as browser,
    ):
        yield browser


def screenshot(document: str, picture: str) -> None:
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        html = Path(folder, "page.html")
        subprocess.run([sys.executable, "-P", "-m", "dropleaf", "explain", document, "-o", html], check=True)
        page = browser.new_page(viewport={"width": 1200, "height": 820}, device_scale_factor=1.5)
        page.goto(html.as_uri())
        page.locator("#source .phrase:not(.cut) + .cut, #source .cut").nth(1).click()
        page.screenshot(path=picture)


if __name__ == "__main__":
    screenshot(*sys.argv[1:])
