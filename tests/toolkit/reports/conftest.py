import shutil

import pytest

from querist.reports import report

SCREENS = {
    "desktop": {"viewport": {"width": 1366, "height": 768}},
    "phone": {"viewport": {"width": 375, "height": 740}, "has_touch": True, "is_mobile": True},
}
FLAGS = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="package")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    chromium = shutil.which("chromium") or pytest.skip("chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=FLAGS, timeout=120_000)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report offline. It must raise no error, ask for nothing else, and fit its screen."""
    pages, trouble = [], []

    def show(outcome, address="", screen="desktop", title="A title", **options):
        path = tmp_path / f"{len(pages)}.html"
        report(outcome, path, title)
        page = browser.new_page(offline=True, reduced_motion="reduce", **SCREENS[screen], **options)
        pages.append(page)
        page.on("pageerror", trouble.append)
        page.on("console", lambda message: trouble.append(message.text))
        page.on("request", lambda request: path.name in request.url or trouble.append(request))
        page.goto(f"{path.as_uri()}#{address}")
        assert page.locator("img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
        return page

    yield show
    for page in pages:
        page.close()
    assert trouble == []
