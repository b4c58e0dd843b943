"""Making traces in a page, by mouse, keyboard and touch."""

import pytest

from querist import DFA, Mealy
from querist.automata.machines.generate import random_mealy

SHOP = Mealy(
    ["login", "order something", "pay", "backdoor"],
    [[1, 0, 0, 2], [1, 2, 1, 1], [2, 2, 3, 2], [3, 3, 3, 0]],
    [
        ["welcome", "denied", "denied", "oops"],
        ["again", "ordered", "nothing to pay", "denied"],
        ["again", "ordered", "paid", "denied"],
        ["again", "closed", "closed", "bye"],
    ],
)
LARGE = random_mealy(31, ["CONNECT", "DISCONNECT", "PUBLISH"], ["ACCEPTED", "REFUSED"])


def inputs(page):
    return page.locator("#steps .step td:nth-child(2)").all_text_contents()


def marked_label(page):
    """The rows of text that the current step's marker lies behind."""
    return page.eval_on_selector(
        ".marker.now",
        """(marker) => [...marker.parentNode.querySelectorAll("text")].filter((text) => {
            const [row, box] = [text, marker].map((each) => each.getBBox());
            return row.y + row.height / 2 > box.y && row.y + row.height / 2 < box.y + box.height;
        }).map((text) => text.textContent).join(" ").replace(/\\s+/g, " ")""",
    )


def in_view(page, selector):
    frame, box = (page.locator(each).first.bounding_box() for each in (".canvas", selector))
    return all(
        frame[axis] <= box[axis] and box[axis] + box[side] <= frame[axis] + frame[side]
        for axis, side in (("x", "width"), ("y", "height"))
    )


@pytest.mark.parametrize("screen", ["desktop", "phone"])
def test_a_large_model_opens_legibly_and_each_step_comes_into_view(show, screen):
    state, word = max(LARGE.access_words().items(), key=lambda item: len(item[1]))
    page = show(LARGE, f"to={state}&step=0", screen)
    sizes = "(all) => all.map((text) => text.getAttribute('font-size') * text.getScreenCTM().a)"
    assert min(page.eval_on_selector_all(".canvas text", sizes)) >= 9
    button = page.locator("#forward").bounding_box()
    for symbol, output in zip(inputs(page), LARGE.run(inputs(page))):
        page.click("#forward")
        assert symbol in marked_label(page)
        assert marked_label(page).endswith(output)
        assert in_view(page, ".marker.now")
        assert page.locator("#forward").bounding_box() == button
    assert page.inner_text("#count") == f"{len(word)} of {len(word)}"


def test_a_state_leads_to_its_shortest_way_and_on_from_there(show):
    page = show(SHOP)
    page.click("#state-3")
    assert inputs(page) == ["backdoor", "pay"]
    assert page.locator("#moves button").count() == 4
    page.click("#moves button:has-text('login')")
    assert marked_label(page) == "login / again"
    page.keyboard.press("ArrowLeft")
    page.reload()
    assert (inputs(page), page.inner_text("#count")) == (["backdoor", "pay", "login"], "2 of 3")
    page.go_back()
    assert page.inner_text("#title") == "A shortest way to s3"


def test_hidden_inputs_leave_the_picture_and_the_ways(show):
    page = show(SHOP, "to=3")
    page.click("#alphabet summary")
    page.uncheck("#inputs [value=backdoor]")
    assert inputs(page) == ["login", "order something", "pay"]
    assert page.eval_on_selector("#edge-0-2", "(edge) => getComputedStyle(edge).opacity") == "0"
    page.uncheck("#inputs [value=login]")
    page.reload()
    assert page.inner_text("#title") == "There is no way to s3"
    assert page.locator(".node.cut-off").count() == 3


def test_everything_can_be_found_by_keyboard(show):
    page = show(SHOP)
    for wanted, way in (("PAID", ["backdoor", "pay"]), ("s1", ["login"]), ("backd", ["backdoor"])):
        page.evaluate("document.activeElement.blur()")
        page.keyboard.press("/")
        page.keyboard.press("Control+a")
        page.keyboard.type(wanted)
        assert page.locator(".canvas .found").count() > 0
        page.keyboard.press("Enter")
        assert inputs(page) == way
    for _ in range(20):
        page.keyboard.press("Tab")
        if page.locator("#moves :focus").count():
            break
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    assert inputs(page) == ["backdoor", "login", "login"]


def test_the_current_state_keeps_its_double_ring(show):
    page = show(DFA("a", [[1], [0]], [0]), "run=")
    fills = "(rings) => rings.map((ring) => getComputedStyle(ring).fill)"
    inner, outer = page.eval_on_selector_all(".node.now ellipse", fills)
    assert inner != outer == "none"


def test_a_run_inside_a_counter_is_marked_on_its_edge(show):
    counter = Mealy(["up"], [[min(n + 1, 900)] for n in range(901)], [["ok"]] * 900 + [["full"]])
    page = show(counter, "to=450")
    assert page.inner_text("#where").strip() == "In s450."
    assert marked_label(page) == "up ×899 / ok"


def test_the_picture_follows_the_mouse_and_the_keys(show):
    page = show(LARGE, "run=")
    state = page.locator("#state-0")
    start = state.bounding_box()
    page.mouse.move(600, 500)
    page.mouse.down()
    page.mouse.move(560, 440)
    page.mouse.up()
    moved = state.bounding_box()
    assert (moved["x"] - start["x"], moved["y"] - start["y"]) == pytest.approx((-40, -60), abs=1)
    page.keyboard.press("Shift+ArrowDown")
    assert state.bounding_box()["y"] == pytest.approx(moved["y"] - 80, abs=1)
    page.keyboard.press("+")
    assert state.bounding_box()["width"] == pytest.approx(1.4 * start["width"], rel=0.05)
    page.click(".fit")
    assert in_view(page, ".canvas .graph")


def test_a_phone_can_pinch_and_cannot_swipe_the_picture_away(show):
    page = show(SHOP, "run=", "phone")
    session = page.context.new_cdp_session(page)

    def gesture(*frames):
        kinds = ["touchStart", *["touchMove"] * (len(frames) - 1), "touchEnd"]
        for kind, fingers in zip(kinds, [*frames, []]):
            points = [{"x": x, "y": y, "id": n} for n, (x, y) in enumerate(fingers)]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    before = page.locator("#state-0").bounding_box()["width"]
    gesture([(150, 250), (230, 250)], [(130, 250), (250, 250)], [(110, 250), (270, 250)])
    page.wait_for_function("() => viewer.at.scale > 1.5")
    assert page.locator("#state-0").bounding_box()["width"] == pytest.approx(2 * before, rel=0.1)
    page.click(".fit")
    for _ in range(5):
        gesture([(340, 380)], [(200, 280)], [(30, 180)])
    assert any(in_view(page, f"#state-{state}") for state in range(4))


def test_the_dark_theme_reaches_the_diagram(show):
    def brightness(page, selector, style):
        colour = page.eval_on_selector(selector, f"(each) => getComputedStyle(each).{style}")
        return sum(map(int, colour[4:-1].split(","))) / 765

    for scheme, sign in (("light", 1), ("dark", -1)):
        page = show(SHOP, color_scheme=scheme)
        ground = brightness(page, "#picture", "backgroundColor")
        for selector in (".canvas text", ".canvas tspan"):
            assert sign * (ground - brightness(page, selector, "fill")) > 0.5


def test_a_damaged_address_opens_the_page_all_the_same(show):
    page = show(SHOP)
    for address in (
        *("trace=99", "trace=length", "run=7.x.-1.999", "to=map", "to=-1", "view=9", "view=at"),
        *("step=1e9", "trace=1&step=no", "text=%F0%9F%98%80", "output=%", "input=constructor"),
    ):
        opening = """(address) => new Promise((done) => {
            document.getElementById("title").textContent = "";
            addEventListener("hashchange", done);
            location.hash = address;
        }).then(() => document.getElementById("title").textContent)"""
        assert page.evaluate(opening, address)
