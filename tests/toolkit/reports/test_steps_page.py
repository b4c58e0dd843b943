import pytest

import querist
from querist import Mealy
from querist.learners.merging import RPNI
from querist.learners.registry import make_learner

HOSTILE = "</template></script><img src=x onerror=alert(1)>"
DOOR = Mealy(
    ["turn", HOSTILE], [[1, 0], [2, 1], [0, 2]], [["ok", "no"], ["ok", "no"], ["ok", HOSTILE]]
)


def steps_of(name):
    steps = []
    if name == "rpni":
        querist.infer(
            {(HOSTILE,): True, (HOSTILE, "b"): False, (): False}, RPNI(on_step=steps.append)
        )
    else:
        learner = make_learner(name)
        learner.on_step = steps.append
        querist.learn(DOOR, learner=learner, effort=0.05)
    return steps


@pytest.mark.parametrize(
    ("name", "screen"),
    [("lstar", "phone"), ("ttt", "desktop"), ("lsharp", "phone"), ("rpni", "desktop")],
)
def test_a_run_can_be_clicked_through(show, name, screen):
    steps = steps_of(name)
    page = show(steps, screen=screen)
    button = page.locator("#forward").bounding_box()
    for step in steps:
        assert page.text_content("#explanation") == step.explanation
        assert page.locator("#hypothesis .node").count() == len(step.hypothesis_diagram().nodes) + 1
        if step.table:
            assert page.locator("td.changed").count() == len(step.table.changed)
        else:
            drawn = page.locator("#structure .node").count()
            assert drawn == len(step.tree.nodes) + len(step.tree.initial)
        assert page.locator("img").count() == 0
        assert page.locator("#forward").bounding_box() == button
        page.keyboard.press("ArrowRight")
    page.click("#back")
    page.reload()
    assert page.text_content("#explanation") == steps[-2].explanation


def test_a_long_run_says_that_it_was_cut_short(show, monkeypatch):
    monkeypatch.setattr("querist.reports.steps.MAX_STEPS", 3)
    monkeypatch.setattr("querist.reports.steps._MAX_NODES", 1)
    steps = steps_of("lsharp")
    page = show(steps)
    assert "first 3 steps" in page.inner_text(".warning")
    assert page.text_content("#written") == steps[0].outline()
