import shutil

import pytest

import querist
from querist import DFA, Mealy, QueristError
from querist.automata.analysis import diff
from querist.checking import check
from querist.reports import report

HOSTILE = '</script><img src=x onerror="document.title=1">{{7*7}}'
DOOR = Mealy(["unlock", HOSTILE], [[1, 0], [0, 1]], [["ok", "denied"], ["ok", HOSTILE]])
CHANGED = Mealy(DOOR.alphabet, DOOR.transitions, [["ok", "denied"], ["ok", "jammed"]])


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    chromium = shutil.which("chromium") or pytest.skip("chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, timeout=120_000)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report offline. It must raise no error and ask for nothing else."""
    page, trouble = browser.new_page(offline=True), []
    page.on("pageerror", trouble.append)
    page.on("console", lambda message: trouble.append(message.text))
    page.on("request", lambda request: request.url.endswith("page.html") or trouble.append(request))

    def show(outcome):
        report(outcome, tmp_path / "page.html", HOSTILE)
        page.goto((tmp_path / "page.html").as_uri())
        assert page.locator("img").count() == 0
        return page

    yield show
    page.close()
    assert trouble == []


def marked(page):
    return page.eval_on_selector_all("#canvas .now", "found => found.map(each => each.id).sort()")


def test_a_learned_model_can_be_explored(show):
    result = querist.learn(DOOR, effort=0.1)
    page = show(result)
    assert page.inner_text("#verdict") == "converged"
    assert result.evidence.claims()[0] in page.inner_text("#evidence")
    assert page.locator("#progress circle").count() == len(result.rounds)

    assert marked(page) == ["state-0"]
    page.click("#forward")
    assert marked(page) == ["edge-0-1", "state-1"]
    page.locator("#inputs button").nth(1).click()
    assert page.locator("#steps .now td").all_inner_texts() == [HOSTILE, HOSTILE]
    page.keyboard.press("ArrowLeft")
    assert page.inner_text("#where") == "1 of 2, in s1"

    state = page.locator("#state-0")
    start = state.bounding_box()
    page.mouse.move(200, 200)
    page.mouse.down()
    page.mouse.move(260, 230)
    page.mouse.up()
    moved = state.bounding_box()
    assert (moved["x"] - start["x"], moved["y"] - start["y"]) == pytest.approx((60, 30), abs=1)
    page.click("#zoom-in")
    assert state.bounding_box()["width"] == pytest.approx(1.4 * start["width"], rel=0.05)
    page.click("#fit")
    assert state.bounding_box() == pytest.approx(start, abs=1)


def test_failures_are_traces_to_step_through(show):
    for outcome, verdict in ((diff(DOOR, CHANGED), "different"), (check(DOOR, CHANGED), "failed")):
        page = show(outcome)
        assert page.inner_text("#verdict") == verdict
        page.click("#steps .differs")
        assert page.locator("#steps .now td").all_inner_texts() == [HOSTILE, HOSTILE, "jammed"]
        assert marked(page)[-1] == "state-1"


def test_a_model_too_large_to_draw_can_still_be_run(show):
    page = show(DFA("a", [[(state + 1) % 2000] for state in range(2000)], [1]))
    assert "too large to draw" in page.inner_text("#picture")
    page.click("#inputs button")
    assert page.locator("#steps td").all_inner_texts() == ["a", "True"]


def test_a_report_cannot_replace_a_model(tmp_path):
    with pytest.raises(QueristError, match=r"must end in \.html"):
        report(DOOR, tmp_path / "model.json")
