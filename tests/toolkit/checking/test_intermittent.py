import random

import pytest

from querist import Mealy, StopReason, random_mealy
from querist.checking import check
from querist.queries.systems.source import Simulator

GOOD = Mealy(
    ["login", "logout", "read"], [[1, 0, 0], [1, 0, 1]], [["ok", "ok", 403], ["ok", "ok", 200]]
)
RULE = "logout [^login]* read/200"


class Leaky(Simulator):
    """Sometimes lets a client read after logging out."""

    def __init__(self, rate, seed):
        super().__init__(GOOD)
        self.rate, self.rng = rate, random.Random(seed)

    def reset(self):
        self.left = False
        super().reset()

    def step(self, symbol):
        output = super().step(symbol)
        self.left = symbol == "logout" or (self.left and symbol != "login")
        leaks = self.left and symbol == "read" and self.rng.random() < self.rate
        return 200 if leaks else output


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("rate", [0.05, 0.3, 0.7])
@pytest.mark.parametrize("rule", [{"never": RULE}, {"ltl": "G (logout -> !read/200 W login)"}])
def test_a_rare_violation_fails_with_its_trace_and_frequency(rule, rate, seed):
    outcome = check(GOOD, Leaky(rate, seed), **rule)
    [violation] = outcome.verdicts[0].violations
    assert (outcome.failed, outcome.stop_reason) == (True, StopReason.DIFFERENT)
    assert (violation.trace.word, violation.trace.steps[-1].outputs) == (("logout", "read"), (200,))
    if violation.frequency is not None or rate < 0.5:
        seen, tries = violation.frequency.seen, violation.frequency.tries
        assert abs(seen / tries - rate) < 0.12
        assert f"violated by the system in {seen} of {tries} tries" in str(outcome)
    assert "No difference" not in str(outcome)


def test_a_violation_that_never_recurs_still_fails():
    class Once(Leaky):
        def step(self, symbol):
            output = super().step(symbol)
            self.rate *= not (self.left and output == 200)
            return output

    outcome = check(GOOD, Once(1, 0), never=RULE)
    assert (outcome.failed, outcome.verdicts[0].violations[0].frequency.seen) == (True, 1)


@pytest.mark.parametrize("budget", range(1, 40, 4))
def test_a_budget_does_not_hide_a_violation_that_was_seen(budget):
    class Telling(Leaky):
        leaked = False

        def step(self, symbol):
            output = super().step(symbol)
            Telling.leaked |= self.left and output == 200
            return output

    outcome = check(GOOD, Telling(0.2, budget), never=RULE, max_queries=budget)
    assert (outcome.passed, outcome.failed) == (False, Telling.leaked)
    assert outcome.cost.resets <= budget


def test_a_changed_system_is_held_to_the_property_itself():
    [violation] = check(GOOD, Leaky(1, 0), never=RULE).verdicts[0].violations
    assert (violation.confirmed, violation.frequency) == (True, None)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("rate", [0.05, 0.3])
def test_a_rare_but_repeatable_difference_fails(rate, seed):
    outcome = check(GOOD, Leaky(rate, seed), effort=10)
    assert outcome.failed
    assert outcome.mismatch.steps[-1].outputs == (403, 200)
    assert abs(outcome.frequency.seen / outcome.frequency.tries - rate) < 0.12
    assert f"differs on this trace in {outcome.frequency}" in str(outcome)


def test_a_small_model_gets_enough_repeats_to_show_a_rare_difference():
    assert sum(check(GOOD, Leaky(0.05, seed), seed=seed).failed for seed in range(20)) >= 18


def test_the_evidence_says_how_rare_a_wrong_output_would_have_shown():
    assert "wrong in 6% of tries" in check(GOOD, GOOD).claims()[-1]
    large = random_mealy(40, "abcd", "xy")
    assert "may be missed" in check(large, large).claims()[-1]


def test_a_budget_that_ends_only_the_repeats_leaves_the_check_passed():
    assert check(GOOD, GOOD, max_queries=check(GOOD, GOOD).evidence.resets).passed


@pytest.mark.parametrize("seed", range(5))
def test_a_function_that_is_sometimes_wrong(seed):
    from querist import regex_dfa

    model, rng = regex_dfa("a*", "ab"), random.Random(seed)

    def function(word):
        return model.accepts(word) or (word.endswith("b") and rng.random() < 0.05)

    [violation] = check(model, function, never="b/True").verdicts[0].violations
    assert violation.trace.word[-1] == "b"
    assert violation.frequency.seen < 30
