"""What the page says about each kind of outcome."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import querist
from querist import DFA, Mealy, QueristError
from querist.automata.machines.generate import random_mealy
from querist.reports import as_json, report

CORPUS = Path(__file__).parents[4] / "shared" / "corpus" / "protocols"
HOSTILE = '</script></template><img src=x onerror="document.title=1">{{7*7}}'
DOOR = Mealy(["unlock", HOSTILE], [[1, 0], [0, 1]], [["ok", "denied"], ["ok", HOSTILE]])
CHANGED = Mealy(DOOR.alphabet, DOOR.transitions, [["ok", "denied"], ["ok", "jammed"]])


def cells(page, row=".now"):
    return page.locator(f"#steps {row} td:not(.number, .state)").all_text_contents()


def inputs(page):
    return page.locator("#steps .step td:nth-child(2)").all_text_contents()


@pytest.mark.parametrize("screen", ["desktop", "phone"])
def test_a_result_shows_its_evidence_and_its_cost(show, screen):
    result = querist.learn(DOOR, effort=0.1)
    page = show(result, screen=screen, title=HOSTILE)
    assert (page.inner_text("h1"), page.inner_text("#verdict")) == (HOSTILE, "converged")
    assert "an alphabet of 2 symbols" in page.inner_text("header")
    assert result.evidence.claims()[0] in page.inner_text("#evidence")
    assert f"{result.cost.symbols:,} inputs sent" in page.text_content("#figures")
    assert page.locator("#progress circle").count() == len(result.rounds)
    assert {"Converged", "Extra states"} <= set(page.locator("#terms dt").all_inner_texts())


def test_a_resumed_run_shows_its_whole_cost_and_its_last_leg(show):
    target = random_mealy(12, "abc", "xy")
    first = querist.learn(target, max_queries=8)
    page = show(first)
    assert page.inner_text("#verdict") == "not converged"
    assert first.message in page.inner_text(".warning")
    second = querist.learn(target, resume=first, effort=0.1)
    page = show(second)
    assert f"{first.cost.resets + second.cost.resets:,} queries" in page.text_content("#figures")
    assert f"the last leg took {second.cost}" in page.inner_text("#evidence")
    assert "last leg" in page.inner_text("#progress h2")
    assert page.locator(".warning").count() == 0


def test_differences_are_traces_to_step_through(show):
    relearned = querist.learn(CHANGED, previous=DOOR, effort=0.1)
    outcomes = querist.diff(DOOR, CHANGED), querist.check(DOOR, CHANGED), relearned
    for outcome, verdict in zip(outcomes, ("different", "failed", "converged")):
        page = show(outcome)
        assert page.inner_text("#verdict") == verdict
        page.click("#steps .differs")
        assert cells(page) == [HOSTILE, HOSTILE, "jammed"]
        assert page.get_attribute(".canvas .node.now", "id") == "state-1"


def test_a_diff_lists_as_many_causes_as_its_limit_and_the_arrows_step(show):
    names = [f"in{n}" for n in range(24)]
    old, new = (Mealy(names, [[0] * 24], [[f"{v}{n}" for n in range(24)]]) for v in ("a", "b"))
    found = querist.diff(old, new, limit=30)
    page = show(found)
    assert page.locator("a.entry").count() == len(found.causes) == 24
    page.locator("a.entry").last.click()
    page.keyboard.press("ArrowRight")
    assert page.inner_text("#title").startswith("24. ")
    assert cells(page) == ["in23", "a23", "b23"]
    assert "19 more are not listed" in show(replace(found, limit=5)).inner_text("nav")


def test_an_unfinished_model_is_never_called_equivalent(show):
    page = show(querist.diff(DOOR.as_unfinished("out of time"), DOOR))
    assert page.inner_text("#verdict") == "unfinished"
    assert "out of time" in page.inner_text(".warning")


def test_a_lasso_is_marked_and_can_be_stepped_round(show):
    checked = querist.check(DOOR, DOOR, ltl="F G !unlock")
    trace = checked.verdicts[0].violations[0].trace
    page = show(checked)
    assert page.locator("#steps .loop").count() == trace.loop > 0
    page.keyboard.press("End")
    page.keyboard.press("ArrowRight")
    assert page.inner_text("#count") == f"{len(trace.steps) - trace.loop + 1} of {len(trace.steps)}"
    assert as_json(checked)["properties"][-1]["violations"][0]["loop"] == trace.loop


def test_violations_have_titles_of_their_own_and_a_stale_verdict_says_so(show):
    model = Mealy("ab", [[1, 0], [2, 1], [0, 2]], [["ok", "leak"]] * 3)
    mended = Mealy("ab", model.transitions, [["ok", "ok"]] * 3)
    result = querist.learn(model, never="b/leak", effort=0.1)
    assert show(result).inner_text("#verdict") == "property violated"
    assert as_json(result)["violated"] is True
    titles = show(querist.check(model, never="b/leak")).locator("a.entry:visible").all_inner_texts()
    assert len(set(titles)) == len(titles) == 3
    stale = querist.check(model, mended, never="b/leak")
    page = show(stale)
    assert page.inner_text("nav .badge") == as_json(stale)["properties"][0]["status"] == "stale"
    assert "stale" in page.inner_text(".warning")


def test_a_session_that_leaves_the_model_is_shown_up_to_there(show):
    checked = querist.check(DOOR, traces=[[("unlock", "ok"), ("kick", "ouch")]])
    page = show(checked, "trace=1&step=2")
    assert inputs(page) == ["unlock", "kick"]
    assert "Outside the model" in page.inner_text("#where")
    assert json.loads(json.dumps(as_json(checked)))["deviations"][0]["step"] == 2


@pytest.mark.skipif(not CORPUS.is_dir(), reason="the corpus is absent")
@pytest.mark.parametrize(
    ("name", "irregular"),
    [
        ("OpenSSL_1.0.1g_server_regular", "ChangeCipherSpec ClientKeyExchange Finished"),
        ("GnuTLS_3.3.8_server_full", "HeartbeatRequest ClientCertificate ClientKeyExchange"),
    ],
)
def test_the_first_findings_lead_to_an_irregular_handshake(show, name, irregular):
    page, runs = show(querist.load(CORPUS / f"tls-{name}.dot")), []
    for entry in page.locator("a.entry").all()[:3]:
        entry.click()
        runs.append(" ".join(inputs(page)))
    assert any(irregular in run for run in runs)


def test_a_model_too_large_to_draw_can_still_be_run(show):
    model = random_mealy(600, ["go", "stop"], "xy")
    page = show(model, "run=")
    assert "too large to draw" in page.inner_text("#picture")
    page.click("#moves button")
    assert cells(page) == ["go", model.answer(["go"])]


def test_a_model_too_large_to_run_still_shows_its_traces(show, monkeypatch):
    monkeypatch.setattr("querist.reports.graphs.MAX_MOVES", 1)
    page = show(querist.check(DOOR, CHANGED))
    page.keyboard.press("End")
    assert cells(page) == [HOSTILE, HOSTILE, "jammed"]


def test_what_cannot_be_reported_is_refused(tmp_path):
    with pytest.raises(QueristError, match=r"must end in \.html"):
        report(DOOR, tmp_path / "model.json")
    for outcome in ([], [DOOR], DFA):
        with pytest.raises(QueristError, match="report on"):
            report(outcome, tmp_path / "page.html")


def test_importing_the_package_loads_nothing_that_builds_a_page():
    code = "import sys, querist.reports; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, check=True, text=True
    )
    heavy = {"jinja2", "graphviz", "numpy", "querist.reports.outcomes", "querist.learners.steps"}
    assert heavy.isdisjoint(loaded.stdout.split())
