import json
from pathlib import Path

import pytest
from cli import querist_command

import querist

LAMP = querist.Mealy(["press", "<b>"], [[1, 0], [0, 1]], [["on", "dark"], ["off", "lit"]])


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    querist.save(LAMP, "lamp.json")
    Path("words.csv").write_text("word,label\naa,1\na,0\naaa,0\naaaa,1\n")


@pytest.mark.parametrize(
    ("command", "sentence"),
    [
        (["learn", "lamp.json", "-l", "ttt"], "sifted down the tree"),
        (["learn", "lamp.json", "-l", "lstar", "--max-queries", "7"], "The empty word is red"),
        (["infer", "words.csv", "-l", "rpni"], "cannot be merged"),
    ],
)
def test_a_run_is_written_as_a_page(command, sentence):
    assert "steps.html" in querist_command(*command, "--steps", "steps.html").out
    assert sentence in Path("steps.html").read_text()


@pytest.mark.parametrize("command", [["learn", "lamp.json"], ["infer", "words.csv"]])
def test_a_learner_without_steps_is_refused_before_any_work(command):
    status, _, err = querist_command(*command, "--steps", "steps.html", "-o", "model.json")
    assert status == 2
    assert "needs a learner that explains its moves: -l " in err
    assert not Path("model.json").exists()


def test_a_run_without_a_move_says_why_there_is_no_page():
    done = querist_command("learn", "lamp.json", "-l", "lstar", "--max-queries=0", "--steps=s.html")
    assert done.status == 3
    assert "s.html was not written: the run ended before" in done.err


def test_recording_ends_where_the_page_does(monkeypatch):
    monkeypatch.setattr("querist.reports.steps.MAX_STEPS", 2)
    done = querist_command("learn", "lamp.json", "-l", "lsharp", "--steps", "s.html", "--json")
    assert json.loads(done.out)["converged"]
    assert "the first 2 steps" in Path("s.html").read_text()


def test_a_result_shows_as_html_in_a_notebook():
    html = querist.learn(LAMP, never="press/off", effort=0.1)._repr_html_()
    assert all(part in html for part in ("converged", "Violation", "<svg", "&lt;b&gt;"))
    assert "<b>" not in html
