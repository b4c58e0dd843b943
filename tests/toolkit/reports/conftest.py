import itertools
import shutil

import pytest

from querist.reports import report

SCREENS = {
    "desktop": {"viewport": {"width": 1366, "height": 768}},
    "phone": {"viewport": {"width": 375, "height": 740}, "has_touch": True, "is_mobile": True},
}
FLAGS = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="package")
def screens():
    """A page for each size of screen. Opening a page takes longer than most tests."""
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    chromium = shutil.which("chromium") or pytest.skip("chromium is not installed")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=FLAGS, timeout=120_000)
        pages = {name: browser.new_page(offline=True, **size) for name, size in SCREENS.items()}
        trouble = []
        for page in pages.values():
            page.on("pageerror", trouble.append)
            page.on("console", lambda message: trouble.append(message.text))
            page.on("request", lambda it: it.is_navigation_request() or trouble.append(it))
        yield pages, trouble


@pytest.fixture
def show(screens, tmp_path):
    """Opens a report offline. It must raise no error, ask for nothing else, and fit its screen."""
    pages, trouble = screens
    numbers = itertools.count()

    def show(outcome, address="", screen="desktop", title="A title", color_scheme="light"):
        page, path = pages[screen], tmp_path / f"{next(numbers)}.html"
        report(outcome, path, title)
        page.emulate_media(color_scheme=color_scheme, reduced_motion="reduce")
        page.goto(f"{path.as_uri()}#{address}")
        images, width = page.evaluate(
            "[document.images.length, document.documentElement.scrollWidth]"
        )
        assert images == 0
        assert width <= page.viewport_size["width"]
        return page

    trouble.clear()
    yield show
    assert trouble == []
