from pathlib import Path

import pytest
from cli import querist_command

from querist.automata.formats import load, save
from querist.automata.machines import Mealy, random_dfa

DOOR = Mealy(
    ["open", "kick it"],
    [[1, 2], [0, 2], [2, 2], [None, None]],
    [["ok", "ow"], ["ok", "ow"], ["ow", "ow"], ["", ""]],
    names=["shut", "ajar", "broken", "spare"],
)


@pytest.fixture(autouse=True)
def door(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(DOOR, "door.v2.json")


def test_the_default_picture_never_replaces_a_file():
    assert querist_command("render", "door.v2.json") == (0, "Wrote door.v2.svg\n", "")
    assert "ajar" in Path("door.v2.svg").read_text()
    Path("door.v2.svg").write_text("mine")
    assert querist_command("render", "door.v2.json").status == 2
    assert Path("door.v2.svg").read_text() == "mine"


def test_options_reach_the_picture_and_the_converted_file():
    options = ["--minimize", "--show-all", "--trace", "open 'kick it'"]
    assert (
        querist_command("render", "door.v2.json", "-o", "a.svg", "-o", "a.dot", *options).status
        == 0
    )
    picture = Path("a.svg").read_text()
    assert 'id="edge-0-1-highlighted"' in picture
    assert 'id="edge-1-1"' in picture
    assert len(load("a.dot")) == 2
    assert load("a.dot").equivalent(DOOR)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.dot"], "cannot read absent.dot: No such file"),
        (["door.v2.json", "-o", "a.svg", "-o", "a.gif"], "must end in .json"),
        (["door.v2.json", "-o", "door.v2.json"], "is read by this command"),
        (["door.v2.json", "--trace", "close"], "'close' is not in the alphabet"),
        (["large.json"], "too large to draw: 600 states"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(arguments, message):
    save(random_dfa(600, "abcd"), "large.json")
    status, out, err = querist_command("render", *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert sorted(path.name for path in Path().iterdir()) == ["door.v2.json", "large.json"]
