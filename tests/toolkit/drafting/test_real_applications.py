"""`init`, then `learn` with no edit."""

import shutil
from pathlib import Path

import pytest
from cli import querist_command

import querist
from querist.queries.systems.connectors.http.sessions import har_sessions

EXAMPLES = Path(__file__).parents[3] / "examples"


def init(source, server, folder):
    command = f"{{{{python}}}} '{EXAMPLES / 'servers' / server}' {{{{port}}}}"
    outcome = querist_command("init", source, "-o", folder / "s.toml", "--server", command)
    assert outcome.status == 0, outcome.err
    return folder / "s.toml"


def test_fastapi_from_its_own_document(tmp_path):
    pytest.importorskip("fastapi")
    server = ["{{python}}", EXAMPLES / "servers" / "notes.py", "{{port}}"]
    with querist.Http(server=server, inputs=["GET /"]) as running:
        running.reset()
        outcome = querist_command(
            "init", f"{running._place}/openapi.json", "-o", tmp_path / "s.toml"
        )
        assert outcome.status == 0, outcome.err
        model = querist.learn(querist.connect(tmp_path / "s.toml"), effort=0.2).model
    word = "login register register write login edit write publish edit publish edit delete delete"
    outputs = "401 201 409 401 200 404 201 200 409 200 200 204 404"
    assert (len(model), " ".join(model.run(word.split()))) == (5, outputs)


def record_shop(path):
    """Use the shop in Chromium: a wrong password, the right one, an order, and away."""
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or pytest.skip("chromium is not installed")
    with querist.connect(EXAMPLES / "shop.toml") as shop, playwright.sync_playwright() as driver:
        shop.reset()
        browser = driver.chromium.launch(executable_path=chromium, timeout=120_000)
        context = browser.new_context(record_har_path=path)
        page = context.new_page()
        page.goto(shop._place)
        clicks = ["Log in", "Log in", "Order", "Pay", "Log out"]
        for count, name in enumerate(clicks):
            page.get_by_label("Password").fill("sesame" if count else "letmein")
            page.get_by_role("button", name=name).click()
            page.wait_for_function(f"log.childNodes.length > {count}")
        context.close()


@pytest.mark.parametrize("recorded_now", [False, True])
def test_the_shop_from_a_recording(tmp_path, monkeypatch, recorded_now):
    recording = tmp_path / "shop.har" if recorded_now else EXAMPLES / "shop.har"
    if recorded_now:
        record_shop(recording)
    description = init(recording, "shop.py", tmp_path)
    assert "sesame" not in description.read_text()
    assert "letmein" not in description.read_text()
    monkeypatch.setenv("APP_PASSWORD", "sesame")
    system = querist.connect(description)
    model = querist.learn(system, effort=0.2).model
    word = ["post_login", "post_orders", "post_logout", "post_orders", "post_orders_pay"]
    assert (len(model), model.run(word)) == (4, ("200", "201", "200", "303 /login", "200"))

    [(_, steps)] = har_sessions(recording, system)
    inputs, outputs = zip(*steps)
    assert (len(steps), model.run(inputs)) == (6, outputs)
