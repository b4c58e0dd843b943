import logging
import random

import pytest
from cli import querist_command
from recording import RecordingSystem

import querist
from querist import Mealy, StopReason, UsageError, random_mealy
from querist.queries.systems.source import Simulator

INPUTS, OUTPUTS = ["login", "logout", "read"], [["ok", "ok", 403], ["ok", "ok", 200]]
GOOD = Mealy(INPUTS, [[1, 0, 0], [1, 0, 1]], OUTPUTS)
BAD = Mealy(INPUTS, [[1, 0, 0], [1, 1, 1]], OUTPUTS)
RULE = "logout [^login]* read/200"


@pytest.mark.parametrize("learner", ["auto", "lstar", "ttt"])
@pytest.mark.parametrize("seed", range(5))
def test_verdicts_are_those_of_the_true_machine_and_the_model_is_unharmed(learner, seed):
    target = random_mealy(6, "abc", range(4), seed=seed)
    rules = [querist.Never(f"a/{x} b/{y} c/{x}") for x in range(4) for y in range(2)]
    rules += [querist.LTL(f"G F a -> G F /{x}") for x in range(4)]
    result = querist.learn(Simulator(target), "abc", learner, properties=rules, effort=0.3)
    assert result.converged
    assert result.model.equivalent(target)
    for rule, verdict in zip(rules, result.verdicts, strict=True):
        assert verdict.status() == ("violated" if rule.violations(target) else "holds")
        for trace in (violation.trace for violation in verdict.violations):
            assert tuple(step.outputs[0] for step in trace.steps) == target.run(trace.word)


def test_a_violation_is_reported_at_once_and_the_run_goes_on(caplog):
    system, when = RecordingSystem(BAD), []

    def note(record):
        when.append(len(system.words))
        return True

    caplog.handler.addFilter(note)
    with caplog.at_level(logging.WARNING, "querist"):
        result = querist.learn(system, INPUTS, never=RULE)
    caplog.handler.removeFilter(note)
    assert (result.converged, result.violated) == (True, True)
    assert "read gives 200" in caplog.text
    assert len(when) == 1
    assert when[0] < len(system.words)


def test_stopping_at_a_violation_saves_most_of_the_cost():
    early = querist.learn(Simulator(BAD), INPUTS, never=RULE, stop_at_violation=True)
    assert (early.stop_reason, early.violated) == (StopReason.DIFFERENT, True)
    assert early.model.unfinished == f"the system violates never {RULE}"
    assert early.verdicts[0].violations[0].trace.word == ("login", "logout", "read")
    assert 3 * early.cost.total < querist.learn(Simulator(BAD), INPUTS).cost.total


def test_a_function_of_whole_words():
    result = querist.learn(lambda word: "aba" in word, "ab", never="^. . /True")
    assert result.verdicts[0].violations[0].trace.word == tuple("aba")


def test_an_unfinished_run_does_not_say_that_a_property_holds():
    result = querist.learn(Simulator(GOOD), INPUTS, never=RULE, max_queries=2)
    assert (result.violated, result.verdicts[0].status()) == (False, "undecided")


def test_an_outvoted_violation_counts():
    rng = random.Random(1)

    class Leaky(Simulator):
        def step(self, symbol):
            output = super().step(symbol)
            return 200 if output == 403 and rng.random() < 0.03 else output

    result = querist.learn(Leaky(GOOD), INPUTS, never=RULE)
    assert result.model.equivalent(GOOD)
    assert result.verdicts[0].violations[0].frequency.seen < 20


def test_slips_cost_no_query_or_at_least_no_model():
    system = RecordingSystem(GOOD)
    for options in [{"never": "logn"}, {"ltl": "G ("}, {"stop_at_violation": True}]:
        with pytest.raises(querist.QueristError):
            querist.learn(system, INPUTS, **options)
    assert system.words == []
    result = querist.learn(system, INPUTS, never="/OK")
    assert (result.converged, "did you mean ok" in str(result)) == (True, True)
    with pytest.raises(UsageError, match="takes no properties"):
        querist.learn(querist.random_pfa(2, "ab", seed=1), never="a")


def test_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    querist.save(BAD, "bad.json")
    status, out, _ = querist_command("learn", "bad.json", "--never", RULE, "--stop-at-violation")
    assert (status, "read gives 200" in out) == (1, True)
    assert querist_command("learn", "bad.json", "--never", RULE).status == 1
    assert querist_command("learn", "bad.json", "--ltl", "G (login -> /ok)").status == 0
    assert querist_command("learn", "bad.json", "--never", "/OK").status == 2
