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


def test_an_unfinished_model_gives_status_3_unless_the_system_confirms_a_violation():
    querist.save(querist.load("old.json").as_unfinished("interrupted"), "guess.json")
    for arguments in [
        "diff guess.json old.json",
        "diff new.dot guess.json",
        "check guess.json --never /500",
        "check guess.json --never /200",
        "check guess.json old.json",
        "check guess.json new.dot",
    ]:
        status, out, _ = querist_command(*arguments.split())
        assert (status, "unfinished" in out) == (3, True)
    assert querist_command("check", "guess.json", "old.json", "--never", "/200").status == 1


def test_formulas_files_of_properties_logs_and_junit():
    assert querist_command("check", "old.json", "--ltl", "!get/200 W login").status == 0
    Path("rules.toml").write_text('[ends]\nltl = "G F /403"')
    status, out, _ = querist_command("check", "old.json", "--properties", "rules.toml")
    assert (status, "repeated for ever" in out) == (1, True)
    Path("log.csv").write_text("who,input,output\n7,login,ok\n8,get,200\n7,get,200\n")
    status, out, _ = querist_command(
        "check", "old.json", "--traces", "log.csv", "--column", "case=who", "--junit", "out.xml"
    )
    assert (status, "Session 8, step 1: get gave 200" in out) == (1, True)
    assert "1 of 2 sessions refused" in Path("out.xml").read_text()


DOOR = """
class Door:
    alphabet = {inputs}

    def reset(self):
        self.inside = False

    def step(self, symbol):
        was, self.inside = self.inside, symbol == "login" or ({keeps} and self.inside)
        return "ok" if symbol != "get" else 200 if was else 403
"""


def test_update_replaces_the_model_only_once_learning_has_converged():
    before = Path("old.json").read_text()
    Path("same.py").write_text(DOOR.format(inputs=["login", "get"], keeps=True))
    Path("changed.py").write_text(DOOR.format(inputs=["login", "get"], keeps=False))
    assert querist_command("check", "old.json", "same.py:Door", "--update").status == 0
    command = "check", "old.json", "changed.py:Door", "--update"
    status, out, _ = querist_command(*command, "--max-queries", 25)
    assert (status, "left as it was" in out, Path("old.json").read_text()) == (3, True, before)
    status, out, _ = querist_command(*command, "--json", "--pytest", "test_door.py")
    document = json.loads(out)
    assert (status, document["written"]) == (1, ["old.json", "test_door.py"])
    assert len(document["update"]["changes"]["causes"]) == 1
    assert querist.load("old.json").equivalent(querist.load("new.dot"))
    assert querist_command(*command).status == 0


def test_update_follows_the_systems_inputs_and_finishes_an_unfinished_model():
    Path("more.py").write_text(DOOR.format(inputs=["get", "ping", "login"], keeps=True))
    status, out, _ = querist_command("check", "old.json", "more.py:Door", "--update")
    assert (status, "Only new has the inputs ping" in out) == (1, True)
    assert out.count("the inputs ping") == 1
    querist.save(querist.load("old.json").as_unfinished("interrupted"), "guess.json")
    assert querist_command("check", "guess.json", "new.dot", "--update").status == 0
    assert querist_command("diff", "guess.json", "new.dot").status == 0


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
        ("check old.json --never get --junit old.json", "must end in .xml"),
        ("check old.json --ltl G(get", "ends too soon"),
        ("check old.json --update", "needs the SYSTEM"),
        ("check old.json new.dot --update -i get", "would drop"),
        ("check old.json --pytest t.py", "needs the SYSTEM"),
        ("check old.json new.dot -i other", "no input 'other'"),
    ],
)
def test_bad_input(arguments, message):
    status, out, err = querist_command(*arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
