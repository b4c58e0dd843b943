"""Isolated entrants, tournaments and their leaderboards."""

import csv
import gc
import json
import os
import time

import pytest
from cli import querist_command

from querist import DFA
from querist.zulu import Leaderboard, Match, Setting, Task, play, tournament

TASK = Setting("small", 2, 4, 60).task(0)


def test_the_entrant_s_process_holds_no_target():
    def nosy(face):
        print("Printing does not disturb the referee.")
        if any(isinstance(thing, DFA | Task) for thing in gc.get_objects()):
            raise LookupError
        face.ask("ab")
        return lambda word: True

    outcome = play(nosy, TASK)
    assert (outcome.failure, outcome.queries) == (None, 1)
    assert outcome.score == pytest.approx(sum(map(TASK.target.accepts, TASK.tests)) / 18)


def test_a_hung_entrant_is_ended():
    outcome = play(lambda face: time.sleep(600), TASK, time_limit=0.5)
    assert (outcome.score, outcome.failure) == (0, "no submission within 0.5 seconds")


def test_a_crash_loses_one_task_only():
    def fragile(face):
        if face.budget == 1:
            os._exit(3)
        return (lambda word: True) if face.budget == 2 else 1 / 0

    board = tournament({"fragile": fragile}, "2x3:1,2x3:2,2x3:3", seeds=1, workers=2)
    assert [match.failure for match in board.matches] == [
        "its process ended without a submission",
        None,
        "ZeroDivisionError: division by zero",
    ]
    assert board.standings()[0].score == pytest.approx(board.matches[1].score / 3)


def test_an_interrupted_tournament_goes_on(tmp_path):
    played = []

    def interrupt(match, total):
        played.append(match)
        raise KeyboardInterrupt

    options = {"seeds": 2, "journal": tmp_path / "journal"}
    with pytest.raises(KeyboardInterrupt):
        tournament(["kv"], "2x4:60", on_match=interrupt, **options)
    board = tournament(["kv"], "2x4:60", **options)
    assert board.matches[0] == played[0]  # To the last digit of its seconds.
    assert [(match.seed, match.score) for match in board.matches] == [(0, 100), (1, 100)]


def test_on_dask():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(n_workers=1, processes=False, dashboard_address=None) as cluster:
        board = tournament(["kv"], "2x4:60", seeds=1, executor=cluster.scheduler_address)
    assert board.standings()[0].score == 100


def test_intervals_ignore_the_spread_between_tasks_and_names_stay_text(tmp_path):
    name, scores = "=$\\evil$", {0: (70, 90), 1: (74, 90), 2: (78, 90)}
    board = Leaderboard(
        tuple(
            Match(name, task, seed, 1.0, 9, score, 9, 0.1, None)
            for seed, pair in scores.items()
            for task, score in zip("xy", pair)
        )
    )
    [row] = board.standings()
    half = 4.3027 * 2 / 3**0.5  # Student's t for two degrees of freedom.
    assert (row.low, row.score, row.high) == pytest.approx((82 - half, 82, 82 + half), abs=1e-3)
    assert board.standings(["y"])[0].score == 90
    assert next(csv.DictReader(board.to_csv().splitlines()))["entrant"] == "'" + name
    board.save(tmp_path / "plot.png")
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "zulu_mine.py").write_text("def no(task):\n    return lambda word: False\n")
    arguments = [
        "zulu",
        "-e",
        "zulu_mine.py:no",
        "-e",
        "KV",
        "--tasks",
        "2x4:60",
        "--seeds",
        "1",
        "-o",
        "a.json",
    ]
    status, out, _ = querist_command(*arguments)
    assert status == 0
    assert out.splitlines()[1].split()[:3] == ["KV", "100%", "100.00"]
    document = json.loads((tmp_path / "a.json").read_text())
    assert [match["queries"] for match in document["matches"]] == [0, 60]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-e nobody", "no entrant 'nobody'"),
        ("--tasks 25", "1-24"),
        ("-o board.xlsx", "must end in .csv"),
        ("--scale 0", "scale"),
        ("--time-limit nan", "time limit"),
        ("--seeds 9999999", "matches"),
        ("--tasks 1 serve", "options go after"),
        ("play localhost 12345678", "http://"),
        ("play http://localhost ../key", "8 digits"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_no_file(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, _, err = querist_command("zulu", *arguments.split())
    assert (status, err.count("\n")) == (2, 1)
    assert message in err
    assert not list(tmp_path.iterdir())
