import errno
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from cli import querist_command

import querist
from querist.automata.analysis import diff
from querist.automata.probabilistic import random_pfa
from querist.automata.regex import regex_dfa
from querist.automata.transducers import random_transducer
from querist.automata.trees import Grammar, random_tree_automaton
from querist.cli.testers import Method
from querist.learners.registry import LEARNERS, make_learner

EXAMPLES = Path(__file__).parents[3] / "examples"
DATABASE = f"{EXAMPLES}/sqlite_transactions.py:Database"

SYSTEMS = """
import os

def ends_in_b(word):
    print("chatter")
    return word.endswith("b")

class Counter:
    alphabet = ("inc", "get", 7)
    resets = 0

    def reset(self):
        self.count = 0
        Counter.resets += 1
        if Counter.resets == int(os.environ.get("FAIL_AT", 0)):
            raise {"fault": OSError, "interrupt": KeyboardInterrupt}[os.environ["FAILURE"]]

    def step(self, symbol):
        self.count = (self.count + (symbol == "inc")) % 3
        return self.count if symbol == "get" else "ok"

class Opaque(Counter):
    def step(self, symbol):
        return 1j * (symbol == 7)

class Clock(Counter):
    def step(self, symbol):
        return os.urandom(8).hex()

class Unpicklable(Counter):
    def step(self, symbol):
        return symbol == 7 and os

def make():
    return Counter()

def loud(word):
    return os.system("echo noise") == len(word) % 2

class Needy(Counter):
    def __init__(self, host):
        pass
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("boxes.py").write_text(SYSTEMS)
    querist.save(regex_dfa("(ab)*"), "target.json")
    yield
    sys.modules.pop("boxes", None)


def learned(*arguments, status=0):
    outcome = querist_command("learn", *arguments, "--json")
    assert outcome.status == status, outcome.err
    return json.loads(outcome.out)


def test_the_demo():
    status, out, _ = querist_command("learn", DATABASE, "-o", "m.json", "-o", "m.svg")
    assert status == 0
    assert "Mealy, 7 states" in out
    assert "<svg" in Path("m.svg").read_text()
    word = ["begin", "insert", "count", "rollback", "count"]
    assert querist.load("m.json").run(word) == ("ok", "ok", 1, "ok", 0)


@pytest.mark.parametrize("name", ["boxes.py:ends_in_b", "boxes:ends_in_b"])
def test_a_function_gets_strings_and_its_model_is_kept_without_being_asked(name):
    [path] = learned(name, "-a", "ab", "--effort", 0.1)["written"]
    assert querist.load(path).equivalent(regex_dfa("[ab]*b"))


def test_a_file_may_share_its_name_with_a_module():
    Path("json.py").write_text(SYSTEMS)
    assert learned("json.py:Counter", "--effort", 0.1)["states"] == 3
    assert sys.modules["json"] is json


def test_parsers_methods_and_examples():
    options = ("--effort", 0.1)
    assert learned("builtins:int", "--reject-on", "ValueError", "-a", "1-", *options)["states"] == 4
    assert learned("io:BytesIO", "--call", "seek(0)", "--call", "close", *options)["states"] == 2
    document = learned("boxes:Counter", "-i", "7", "-i", "get", "-e", "7 get", *options)
    assert document["model"]["alphabet"] == [7, "get"]


@pytest.mark.parametrize("method", Method)
def test_every_way_of_testing(method):
    document = learned("target.json", "--equivalence", method)
    assert (document["states"], document["evidence"]["exact"]) == (3, method == "exact")


def target_for(name):
    trees = random_tree_automaton(2, {"f": 2, "a": 0}, seed=1)
    by_name = {"homing": querist.Mealy("ab", [[1, 0], [0, 1]], ["xy", "yx"]), "tree": trees}
    by_query = {
        "translation": random_transducer(3, "ab", "xy", seed=1),
        "probability": random_pfa(3, "ab", seed=1),
        "next symbol": random_pfa(3, "ab", seed=1),
        "edit correction": regex_dfa("[ab]|[ab]b|aa|[ab]ab|ab[ab]"),
        "structural": Grammar.from_lark('start: "a" start "b" | "a" "b"'),
    }
    by_name |= dict.fromkeys(["walker", "mdp", "nondeterministic"], by_name["homing"])
    return by_name.get(name) or by_query.get(make_learner(name).asks) or regex_dfa("(ab)*")


@pytest.mark.parametrize("name", LEARNERS)
def test_every_learner(name, monkeypatch):
    pytest.importorskip(LEARNERS[name].partition(":")[0])
    querist.save(target := target_for(name), "target.json")
    saved = []
    monkeypatch.setattr("querist.cli.outputs.save", lambda model, path: saved.append(model))
    options = ("-l", name, "-o", "m.json", "--max-queries", 500, "--effort", 0.1)
    assert querist_command("learn", "target.json", *options).status in (0, 3)
    if name in ("alergia", "rpni-text"):  # These only approach their target.
        assert saved[0].kind == target.kind
    else:
        assert diff(target, *saved).equivalent


@pytest.mark.parametrize("name", ["vilar", "pdfa", "tree", "sakakibara"])
def test_a_model_file_gets_a_learner_of_its_kind(name):
    querist.save(target := target_for(name), "target.json")
    learned("target.json", "--equivalence", "exact", "-o", "m.json", "--report", "m.html")
    assert type(querist.load("m.json")) is type(target)


def test_guarantees_that_are_asked_for_are_reported():
    assert learned("target.json", "--extra-states", 3)["evidence"]["extra_states"] >= 3
    evidence = learned("target.json", "--equivalence", "pac", "--epsilon", 0.2)["evidence"]
    assert (evidence["epsilon"], evidence["delta"]) == (0.2, 0.01)


def test_a_limit_has_its_own_status_and_the_next_run_goes_on():
    arguments = ("boxes:Counter", "-l", "lstar", "--equivalence", "wp", "--extra-states", 2)
    whole = learned(*arguments)["cost"]["resets"]
    assert learned(*arguments, "--max-queries", 60, status=3)["stop_reason"] == "max_queries"
    assert learned(*arguments)["cost"]["by_kind"]["membership"] <= whole - 60
    assert learned(*arguments)["cost"]["resets"] == whole


def test_the_summary_mentions_the_journal_only_if_it_matters():
    def headings(*options):
        out = querist_command("learn", "boxes:Counter", "--effort", 0.1, *options).out
        return {line.split()[0] for line in out.splitlines()} & {"Journal", "Resumed"}

    assert headings("--max-queries", 3) == {"Journal"}
    assert headings("-l", "homing", "--max-queries", 3) == set()
    assert headings() == {"Resumed"}
    assert headings() == set()
    assert headings("--reuse-answers") == {"Resumed"}


def test_a_function_without_parameters_makes_the_system():
    assert learned("boxes:make", "--effort", 0.1)["states"] == 3


def test_json_stays_clean_whatever_the_system_starts():
    command = ["learn", "boxes:loud", "-a", "a", "--json", "--effort", "0.01"]
    done = subprocess.run([sys.executable, "-m", "querist", *command], capture_output=True)
    assert json.loads(done.stdout)["converged"]
    assert b"noise" in done.stderr


def test_changed_code_gets_a_new_journal():
    learned("boxes.py:Counter", "--max-queries", 20, status=3)
    Path("boxes.py").write_text(SYSTEMS.replace("% 3", "% 2  # changed"))
    del sys.modules["boxes"]
    assert learned("boxes.py:Counter", "--effort", 0.1)["states"] == 2


@pytest.mark.parametrize(("failure", "status"), [("fault", 4), ("interrupt", 130)])
def test_a_run_that_breaks_off_leaves_an_older_model_alone(monkeypatch, failure, status):
    monkeypatch.setenv("FAILURE", failure)
    monkeypatch.setenv("FAIL_AT", "20")
    before = Path("target.json").read_text()
    document = learned("boxes:Counter", "-o", "target.json", status=status)
    assert document["written"] == ["target.partial.json"]
    assert Path("target.json").read_text() == before
    assert querist.load("target.partial.json").run(["get"]) == (0,)


def test_nondeterminism_is_a_fault():
    assert "not deterministic" in learned("boxes:Clock", status=4)["message"]


def test_a_name_that_leaves_no_room_for_the_unfinished_one():
    name = "x" * 248 + ".json"
    assert learned("boxes:Counter", "-o", name, "--effort", 0.1)["written"] == [name]


def test_a_full_disk_leaves_no_empty_file_and_the_model_goes_elsewhere(monkeypatch):
    def opened(descriptor, mode):
        if not list(Path().glob("m-*")):
            return open(descriptor, mode)
        os.close(descriptor)
        raise OSError(errno.ENOSPC, "No space left on device")

    Path("elsewhere").mkdir()
    monkeypatch.setattr("tempfile.tempdir", "elsewhere")
    monkeypatch.setattr("querist.cli.outputs.open", opened, raising=False)
    [path] = learned("boxes:Opaque", "-o", "m.json", "--effort", 0.1, status=2)["written"]
    assert Path(path).parent.name == "elsewhere"
    assert not list(Path().glob("m-*"))


def test_a_model_that_cannot_be_drawn_or_stored_is_rescued():
    querist.save(querist.random_dfa(600, "ab", seed=0), "large.json")
    [path] = learned("large.json", "--equivalence", "exact", "-o", "m.svg", status=2)["written"]
    assert querist.load(path).equivalent(querist.load("large.json"))
    [path] = learned("boxes:Opaque", "-o", "m.json", "--effort", 0.1, status=2)["written"]
    assert path.endswith(".pickle")
    assert learned("boxes:Unpicklable", "-o", "u.json", "--effort", 0.1, status=2)["written"] == []
    assert not list(Path().glob("u*"))


def test_workers():
    Path("p.toml").write_text('connector = "program"\ncommand = ["cat"]\ninputs = ["a", "b"]')
    assert learned("p.toml", "--workers", 2, "--effort", 0.02)["converged"]


def test_a_person_answers_at_the_terminal(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("y\n" * 3))
    status, _, err = querist_command("learn", "person", "-a", "a")
    assert "accepted? [y/n]" in err
    assert "Is this right?" in err
    assert status == 4  # The input ended.


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nothing", "names no system"),
        ("missing.py:f", "there is no file missing.py"),
        ("missing.toml", "cannot read missing.toml"),
        ("no_such_module:f", "cannot import no_such_module"),
        ("boxes:nothing", "boxes has no 'nothing'"),
        ("boxes:ends_in_b", "--alphabet or --input"),
        ("boxes:Needy", "host"),
        ("os:sep -a ab", "this is a str"),
        ("boxes:ends_in_b -a open,close", "its own --input"),
        ("boxes:Counter --effort much", "--effort"),
        ("boxes:Counter --efort 1", "--effort"),
        ("", "SYSTEM"),
        ("person", "--alphabet or --input"),
        ("boxes:Counter -o missing/m.json", "there is no folder missing"),
        ("boxes:Counter -o m.txt", "must end in"),
        ("boxes:Counter --report m.json", "must end in .html"),
        ("boxes:Counter -l nothing", "there is no learner"),
        ("boxes:Counter -e nothing", "not in the alphabet"),
        ("boxes:Counter --equivalence exact", "needs a model file"),
        ("boxes:Counter --epsilon 0.1", "--equivalence pac"),
        ("boxes:Counter --effort 0", "effort"),
        ("target.json -o target.json", "is read by this command"),
        ("target.json -i z", "z"),
        ("io:BytesIO --call raed", "has no 'raed'"),
    ],
)
def test_bad_input_is_one_line_and_costs_no_query(arguments, message):
    status, out, err = querist_command("learn", *arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert "boxes" not in sys.modules or sys.modules["boxes"].Counter.resets == 0
