import random
import subprocess
import sys

import pytest
from recording import RecordingSystem

import querist
from querist import Mealy, QueristError, StopReason, random_dfa, random_mealy, random_moore
from querist.automata.regex import regex_dfa
from querist.checking import check, export_pytest
from querist.queries.systems.source import Simulator

DOOR = Mealy(["unlock", "open"], [[1, 0], [1, 1]], [["ok", "denied"], ["ok", "opened"]])


def redirected(machine, state, code, target):
    rows = [list(row) for row in machine.transitions]
    rows[state][code] = target
    return machine.from_codes(machine.alphabet, map(tuple, rows), machine.labels, machine.values)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(
    ("make", "black_box"),
    [
        (lambda seed: random_mealy(20, "abcd", (0, 1), seed=seed), Simulator),
        (lambda seed: random_moore(20, "abcd", (0, 1, 2), seed=seed), Simulator),
        (lambda seed: random_dfa(20, "abcd", seed=seed), lambda dfa: dfa.accepts),
    ],
)
def test_a_redirected_transition_is_found_with_a_shortest_trace(make, black_box, seed):
    model, rng = make(seed), random.Random(seed)
    state, code = rng.randrange(20), rng.randrange(4)
    mutant = redirected(model, state, code, (model.transitions[state][code] + 1) % 20)
    outcome = check(model, black_box(mutant))
    word = outcome.mismatch.word
    assert (outcome.failed, bool(outcome)) == (True, False)
    assert outcome.mismatch.steps[-1].outputs == (model.answer(word), mutant.answer(word))
    assert len(word) == len(model.shortest_difference(mutant))


def test_a_faithful_system_passes_and_the_cost_is_what_it_saw():
    model = random_mealy(6, "ab", (0, 1), seed=1)
    system = RecordingSystem(model)
    outcome = check(model, system)
    assert (outcome.passed, outcome.mismatch) == (True, None)
    assert outcome.cost.resets == len(system.words)
    assert outcome.cost.symbols == sum(map(len, system.words))


def test_a_state_that_the_model_lacks_is_found():
    outcome = check(regex_dfa("[ab]*"), lambda word: "abba" not in word)
    assert (outcome.mismatch.word, outcome.shortest) == (tuple("abba"), True)


def test_a_system_with_no_end_of_states_still_ends():
    model = Mealy("abcd", [[0] * 4], [[0] * 4])

    class Counter:
        def reset(self):
            self.count = 0

        def step(self, symbol):
            self.count += symbol == "a"
            return max(0, self.count - 6)

    assert check(model, Counter).mismatch.word == ("a",) * 7


@pytest.mark.parametrize("seed", range(5))
def test_noise_is_not_a_difference(seed):
    rng = random.Random(seed)

    class Noisy(Simulator):
        def step(self, symbol):
            output = super().step(symbol)
            return "garbled" if rng.random() < 0.01 else output

    outcome = check(DOOR, Noisy(DOOR), effort=5)
    assert outcome.passed
    assert "garbled" in str(outcome.evidence)


def test_a_run_that_is_cut_short_never_passes():
    class Broken(Simulator):
        def step(self, symbol):
            raise OSError("gone")

    for outcome, reason in [
        (check(DOOR, Simulator(DOOR), max_queries=2), StopReason.MAX_QUERIES),
        (check(DOOR, Broken(DOOR)), StopReason.FAULT),
    ]:
        assert (outcome.passed, outcome.failed, outcome.stop_reason) == (False, False, reason)


def test_a_partial_model_is_tested_only_where_it_says_something():
    partial = Mealy(DOOR.alphabet, [[1, None], [None, 1]], [["ok", None], [None, "opened"]])
    assert check(partial, Simulator(DOOR)).passed
    stuck = redirected(DOOR, 1, 1, 0)
    assert check(partial, Simulator(stuck)).mismatch.word == ("unlock", "open", "open")
    with pytest.raises(QueristError, match="predicts nothing"):
        check(querist.learn(DOOR, max_queries=0).model, Simulator(DOOR))


def test_each_violation_is_tried_on_the_system():
    def confirmations(system):
        outcome = check(DOOR, system, never="/opened", effort=0.1)
        assert outcome.failed
        return [violation.confirmed for violation in outcome.verdicts[0].violations]

    assert confirmations(None) == [None]
    assert confirmations(Simulator(DOOR)) == [True]
    assert confirmations(Simulator(redirected(DOOR, 0, 0, 0))) == [False]


def test_a_property_that_holds_on_a_stale_model_is_no_pass():
    rule = "^[^unlock]* /opened"
    assert check(DOOR, Simulator(DOOR), never=rule, effort=0.1).passed
    assert check(DOOR, Simulator(redirected(DOOR, 0, 1, 1)), never=rule).failed


def test_inputs_that_go_untested_are_named():
    outcome = check(DOOR, DOOR, ["open"], effort=0.1)
    assert "These inputs were not tested: unlock." in outcome.evidence.claims()


def test_exported_tests_pass_until_the_system_changes(tmp_path):
    inputs = ['"""\n{x}\\', ("a", 1), b"\x00"]
    model = Mealy(inputs, [[1, 0, 0], [1, 1, 0]], [[1, None, "1"], [2, None, "'"]])
    (tmp_path / "tests").mkdir()
    querist.save(model, tmp_path / "system.json")
    count = export_pytest(model, tmp_path / "system.json", tmp_path / "tests/test_it.py")

    def run():
        command = [sys.executable, "-m", "pytest", "-q", "--disable-plugin-autoload", "test_it.py"]
        return subprocess.run(
            command, cwd=tmp_path / "tests", capture_output=True, text=True
        ).stdout

    assert f"{count} passed" in run()
    changed = Mealy(inputs, model.transitions, [[True, None, "1"], [2, None, "'"]])
    querist.save(changed, tmp_path / "system.json")
    assert "the system differs from the model" in run()


def test_an_export_never_replaces_other_code(tmp_path):
    querist.save(DOOR, tmp_path / "door.json")
    (tmp_path / "test_own.py").write_text("precious = 1\n")
    with pytest.raises(QueristError, match="querist did not write it"):
        export_pytest(DOOR, tmp_path / "door.json", tmp_path / "test_own.py")
    assert (tmp_path / "test_own.py").read_text() == "precious = 1\n"


def test_the_calls_that_exported_tests_of_format_1_make(tmp_path):
    from querist.checking.replay import Replay
    from querist.naming import open_system

    opened = open_system("builtins:int", reject_on=["ValueError"], folder=tmp_path)
    with Replay(opened, "1-", "states") as replay:
        replay.verify(["-", "1"], [True])
        with pytest.raises(AssertionError, match=r"1 -\s+True\s+False"):
            replay.verify(["1", "-"], [True])


def test_a_system_that_is_not_deterministic_is_not_said_to_agree():
    model, clock = querist.Moore("a", [[0]], [0]), iter(range(1, 10**6))
    outcome = check(model, lambda word: next(clock))
    assert "not deterministic" in outcome.message
    assert "No difference" not in str(outcome)


@pytest.mark.parametrize("pattern", ["", querist.Never("a"), [3]])
def test_a_pattern_is_some_text(pattern):
    with pytest.raises(querist.UsageError, match="pattern"):
        check(querist.regex_dfa("a"), always=pattern)


def test_a_functions_answers_are_judged_as_they_are_stored():
    import numpy as np

    def odd(word):
        return np.bool_(word.count("a") % 2)

    assert check(querist.learn(odd, "ab").model, odd, always="[/True /False]*").passed
    assert not querist.learn(odd, "ab", always="[/True /False]*").violated


def test_a_function_that_returns_every_output():
    from querist.checking.replay import Replay

    def function(word):
        return list(DOOR.run(word))

    rule = "[/ok /denied /opened]*"
    assert check(DOOR, function, always=rule).passed
    assert check(redirected(DOOR, 1, 1, 0), function).mismatch.word == ("unlock", "open", "open")
    assert querist.learn(function, DOOR.alphabet, always=rule, stop_at_violation=True).converged
    with Replay(function, list(DOOR.alphabet), "transitions") as replay:
        replay.verify(["unlock", "open"], ["ok", "opened"])
