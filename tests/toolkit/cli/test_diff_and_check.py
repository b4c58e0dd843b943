import json
from pathlib import Path

import pytest
from cli import querist_command

import querist

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.fixture(autouse=True)
def models(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outputs = [["ok", 403], ["ok", 200]]
    querist.save(querist.Mealy(["login", "get"], [[1, 0], [1, 1]], outputs), "old.json")
    querist.save(querist.Mealy(["login", "get"], [[1, 0], [1, 0]], outputs), "new.dot")


def test_diff():
    assert querist_command("diff", "old.json", "old.json").status == 0
    status, out, _ = querist_command("diff", "old.json", "new.dot", "-o", "d.svg")
    assert status == 1
    assert "> get    200  403" in out
    assert "200 ≠ 403" in Path("d.svg").read_text()
    [cause] = json.loads(querist_command("diff", "old.json", "new.dot", "--json").out)["causes"]
    assert cause["witness"] == {
        "inputs": ["login", "get", "get"],
        "outputs": {"A": ["ok", 200, 200], "B": ["ok", 200, 403]},
    }


def test_check():
    assert querist_command("check", "old.json", "old.json").status == 0
    assert querist_command("check", "old.json", "old.json", "--max-queries", 1).status == 3
    assert querist_command("check", "old.json", "--never", "^get/200").status == 0
    assert querist_command("check", "old.json", "--always", "(login get)*").status == 1
    status, out, _ = querist_command("check", "old.json", "new.dot", "--json", "--pytest", "t.py")
    document = json.loads(out)
    assert (status, document["written"]) == (1, ["t.py"])
    assert document["mismatch"]["inputs"] == ["login", "get", "get"]
    assert document["mismatch"]["shortest"]


def test_the_shops_bug_is_found_and_confirmed():
    shop, quick = EXAMPLES / "shop.toml", ("--equivalence", "hybrid-ads", "--extra-states")
    assert querist_command("learn", shop, "-o", "shop.json", *quick, 1).status == 0
    rule = "logout [^login]* pay/200"
    status, out, _ = querist_command(
        "check", "shop.json", shop, "--never", rule, "--json", *quick, 0
    )
    document = json.loads(out)
    [violation] = document["properties"][0]["violations"]
    assert (status, document["mismatch"], violation["confirmed"]) == (1, None, True)
    assert violation["inputs"] == ["login", "order", "logout", "pay"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("diff old.json missing.json", "cannot read missing.json"),
        ("diff old.json new.dot -o d.json", "drawn as"),
        ("check old.json", "nothing to check"),
        ("check old.json --never logn", "no input logn"),
        ("check old.json --pytest t.py", "needs the SYSTEM"),
        ("check old.json new.dot -i other", "no input 'other'"),
    ],
)
def test_bad_input(arguments, message):
    status, out, err = querist_command(*arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
