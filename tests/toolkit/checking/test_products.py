import random

import pytest

import querist
from querist import Mealy, MealyProduct


def counter(name, size=4, last="wrap"):
    up, read = f"{name}+", f"{name}?"
    edges = [(n, up, last if n == size - 1 else "ok", (n + 1) % size) for n in range(size)]
    return Mealy.from_edges([*edges, *((n, read, n, n) for n in range(size))], 0)


MODEL = MealyProduct(map(counter, "abcdefghijk"))
CHANGED = MealyProduct(
    counter(name, last="wrap" if name != "c" else "oops") for name in "abcdefghijk"
)


class Coupled:
    """While a is 3 and b is 2, reading b also sets a back."""

    def reset(self):
        self.system, self.state = MODEL.simulate(), dict.fromkeys("abcdefghijk", 0)

    def step(self, symbol):
        if symbol == "b?" and (self.state["a"], self.state["b"]) == (3, 2):
            self.step("a+")
        if symbol[1] == "+":
            self.state[symbol[0]] = (self.state[symbol[0]] + 1) % 4
        return self.system.step(symbol)


def test_diff_names_the_part_that_changed_and_draws_it():
    assert querist.diff(MODEL, MODEL).equivalent
    found = querist.diff(MODEL, CHANGED)
    [cause] = found.causes
    assert cause.description.startswith("Part 3: ")
    assert cause.witness.word == ("c+",) * 4
    assert sum(edge.highlighted for edge in found.diagram().edges) == 1


def test_diff_compares_a_product_with_a_table():
    small = MealyProduct(MODEL.parts[:3])
    assert querist.diff(small.flatten(), small).equivalent
    found = querist.diff(small.flatten(), CHANGED)
    assert [cause.witness.word for cause in found.causes] == [("c+",) * 4]
    assert len(found.unshared[1]) == 16


def test_check_passes_the_same_system_and_says_how_independence_was_tested():
    outcome = querist.check(MODEL, MODEL)
    assert outcome.passed
    assert any("any two parts" in claim for claim in outcome.claims())


def test_check_finds_a_changed_part():
    assert querist.check(MODEL, CHANGED).mismatch.word == ("c+",) * 4


def test_check_finds_an_interaction():
    word = querist.check(MODEL, Coupled()).mismatch.word
    assert sorted(word[:5]) == ["a+"] * 3 + ["b+"] * 2
    assert len(word) == 7


def test_a_check_that_is_cut_short_does_not_pass():
    outcome = querist.check(MODEL, MODEL, max_queries=5)
    assert not outcome.passed
    assert not outcome.failed


def test_recorded_sessions_are_checked_against_a_product():
    sessions = [[("a+", "ok"), ("b?", 0), ("a?", 1)], [("a+", "ok"), ("b?", 1)]]
    [deviation] = querist.check(MODEL, traces=sessions).deviations
    assert deviation.step == 2


def test_properties_are_checked_on_a_product_that_fits_a_table():
    assert querist.check(MealyProduct(MODEL.parts[:2]), never='"a+"/wrap').failed


@pytest.mark.parametrize("seed", range(3))
def test_an_output_that_is_sometimes_wrong_is_not_outvoted(seed):
    model, rng = MealyProduct(MODEL.parts[:2]), random.Random(seed)

    class Flaky:
        def reset(self):
            self.system = model.simulate()

        def step(self, symbol):
            output = self.system.step(symbol)
            return -1 if (symbol, output) == ("b?", 2) and rng.random() < 0.15 else output

    outcome = querist.check(model, Flaky(), seed=seed)
    assert outcome.mismatch.word == ("b+", "b+", "b?")
    assert 0.05 < outcome.frequency.seen / outcome.frequency.tries < 0.3


def test_inputs_that_were_left_out_are_named():
    outcome = querist.check(model := MealyProduct(MODEL.parts[:2]), model, ["a+", "a?", "b+"])
    assert outcome.claims()[-1] == "These inputs were not tested: b?."
