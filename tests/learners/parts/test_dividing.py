import itertools
import math
import random

import pytest

import querist
from querist import Mealy, MealyProduct
from querist.learners.auto import Auto
from querist.learners.parts import IndependenceTests

QUICK = {"effort": 0.2}


class Store:
    """Keys with set, get and delete, and one input that clears them all."""

    keys = 5
    alphabet = (
        *(f"{verb} {key}" for key in range(keys) for verb in ("set", "get", "del")),
        "flush",
    )

    def reset(self):
        self.held = set()

    def step(self, symbol):
        if symbol == "flush":
            self.held = set()
            return "OK"
        verb, key = symbol.split()
        had = key in self.held
        self.held = {"set": self.held | {key}, "get": self.held, "del": self.held - {key}}[verb]
        return "OK" if verb == "set" else had


def table(system):
    """The system's machine, read off its private state."""
    system.reset()
    states, edges = [frozenset()], []
    for state in states:
        for symbol in system.alphabet:
            system.held = set(state)
            output = system.step(symbol)
            edges.append((state, symbol, output, target := frozenset(system.held)))
            states += [target] * (target not in states)
    return Mealy.from_edges(edges, states[0])


def features(count, size, seed=0):
    names = "abcdefgh"[:count]
    return MealyProduct(
        querist.random_mealy(size, [f"{name}{i}" for i in range(3)], "xyz", seed=seed + index)
        for index, name in enumerate(names)
    )


def test_keys_that_share_an_input_are_parts_of_an_ordinary_machine():
    result = querist.learn(Store, **QUICK)
    assert result.converged
    assert type(result.model) is Mealy
    assert result.model.equivalent(table(Store()))
    assert [len(part) for part in result.parts] == [2] * 5
    assert result.product.shared == ("flush",)
    assert "combination of the states of all parts" in str(result.evidence)


@pytest.mark.parametrize("workers", [1, 3])
def test_a_large_product_is_learned_and_never_built(workers):
    target = features(7, 6)
    result = querist.learn(target, workers=workers, **QUICK)
    assert result.converged
    assert isinstance(result.model, MealyProduct)
    assert result.model.equivalent(target)
    assert len(result.parts) == 7
    assert result.cost.total < 30_000
    assert "any two parts" in str(result.evidence)


@pytest.mark.parametrize("change", ["output", "target", "other part"])
def test_an_interaction_in_one_transition_is_found(change):
    class Odd(Store):
        def step(self, symbol):
            rare = symbol == "set 1" and self.held == {"0", "2", "3"}
            output = super().step(symbol)
            if rare and change != "output":
                self.held -= {"1" if change == "target" else "3"}
            return "full" if rare and change == "output" else output

    result = querist.learn(Odd)
    assert result.converged
    assert result.model.equivalent(table(Odd()))


@pytest.mark.parametrize("seed", range(3))
def test_the_tests_of_a_small_product_expose_nearly_every_single_wrong_target(seed):
    model = features(2, 3, seed)
    flat = model.flatten()
    words = list(IndependenceTests(model, random.Random(seed)).words(0, finish=True))
    right = [flat.trace(word, 0) for word in words]
    exposed = []
    for state in range(len(flat)):
        for code in range(len(flat.alphabet)):
            for target in set(range(len(flat))) - {flat.transitions[state][code]}:
                rows = [list(row) for row in flat.transitions]
                rows[state][code] = target
                mutant = Mealy.from_codes(flat.alphabet, map(tuple, rows), flat.labels, flat.values)
                exposed.append([mutant.trace(word, 0) for word in words] != right)
    assert sum(exposed) > 0.99 * len(exposed)


def test_a_system_that_does_not_divide_is_asked_nothing_more():
    target = querist.random_mealy(30, "abcd", "xyz", seed=1)
    result = querist.learn(target, **QUICK)
    assert result.parts == (result.model,)
    assert (
        result.cost.total == querist.learn(target, learner=Auto(divides=False), **QUICK).cost.total
    )


def test_a_machine_too_small_to_learn_in_parts_still_has_them():
    result = querist.learn(features(2, 3).flatten(), **QUICK)
    assert result.product is None
    assert [len(part) for part in result.parts] == [3, 3]


@pytest.mark.parametrize("queries", [60, 120, 200, 280])
def test_a_budget_leaves_a_model_that_runs(queries):
    result = querist.learn(features(6, 5), max_queries=queries)
    assert result.stop_reason == "max_queries"
    assert result.cost.resets <= queries
    assert len(result.model.run(["a0", "f2"])) == 2
    assert all(part.unfinished for part in result.parts)


def test_a_journal_resumes_in_parts(tmp_path):
    target, journal = features(6, 5), tmp_path / "journal"
    whole = querist.learn(target, **QUICK).cost
    querist.learn(target, journal=journal, max_queries=whole.resets * 9 // 10, **QUICK)
    result = querist.learn(target, journal=journal, **QUICK)
    assert result.converged
    assert result.model.equivalent(target)
    assert result.cost.total < whole.total


def test_noise_is_outvoted():
    class Noisy(Store):
        rng = random.Random(1)

        def step(self, symbol):
            output = super().step(symbol)
            return "timeout" if self.rng.random() < 0.002 else output

    result = querist.learn(Noisy, **QUICK)
    assert result.model.equivalent(table(Store()))
    assert result.evidence.instability is not None


def test_endless_testing_reaches_independence_too():
    result = querist.learn(Store, effort=math.inf, max_queries=2500)
    assert "the parts interleaved" in result.evidence.methods


def test_another_tester_gets_a_table():
    target = table(Store())
    result = querist.learn(Store, equivalence=querist.ExactEquivalence(target))
    assert result.product is None
    assert len(result.parts) == 5


def test_an_input_that_matters_in_one_state_of_one_part_is_found_without_a_long_test():
    large = features(7, 6)
    old = large.parts[0].minimize()
    rows = [[*row, state] for state, row in enumerate(old.transitions)]
    rows[-1][-1] = 0
    outputs = [[*(old.values[label] for label in row), "ok"] for row in old.labels]
    target = MealyProduct([Mealy([*old.alphabet, "idle"], rows, outputs), *large.parts[1:]])
    assert querist.learn(target, effort=0.02).model.equivalent(target)


def subscription(name, limit):
    """`cap` ends the subscription once it has had `limit` messages, and shows nothing itself."""

    def state(count, capped):
        return "off" if capped and count >= limit else (min(count, limit), capped)

    edges = [("off", f"sub {name}", "ok", (0, False))]
    edges += [("off", f"{verb} {name}", "ok", "off") for verb in ("unsub", "cap", "pub")]
    for count, capped in itertools.product(range(limit + 1), (False, True)):
        steps = {
            "sub": ("ok", (count, capped)),
            "unsub": ("ok", "off"),
            "cap": ("ok", state(count, True)),
            "pub": ("message", state(count + 1, capped)),
        }
        edges += [((count, capped), f"{verb} {name}", *step) for verb, step in steps.items()]
    return Mealy.from_edges(edges, "off").minimize()


@pytest.mark.parametrize(("limit", "seed"), [(1, 1), (2, 0), (3, 0)])
def test_an_input_whose_effect_shows_only_several_steps_later_joins_its_part(limit, seed):
    target = MealyProduct(subscription(name, limit) for name in "abcde")
    assert querist.learn(target, seed=seed).product.equivalent(target)


def test_a_lock_out_in_one_part_is_found_although_its_input_seemed_to_affect_nothing():
    """After three bad PINs, the tenth bad PUK ends the card."""
    edges = [(13, symbol, "dead", 13) for symbol in ("pin", "bad pin", "puk", "bad puk")]
    for count in range(13):
        blocked = count >= 3
        edges += [
            (count, "pin", *(("blocked", count) if blocked else ("ok", 0))),
            (count, "bad pin", *(("blocked", count) if blocked else ("no", count + 1))),
            (count, "puk", *(("ok", 0) if blocked else ("no", count))),
            (count, "bad puk", "no", count + blocked),
        ]
    target = MealyProduct([Mealy.from_edges(edges, 0), *features(5, 5).parts])
    for seed in (2, 4):
        assert querist.learn(target, seed=seed, **QUICK).product.equivalent(target)


def test_a_recorded_session_reveals_what_one_part_hides():
    secret = [f"k{digit}" for digit in "20112021002"]
    edges = [(len(secret), f"k{digit}", "open", len(secret)) for digit in range(3)]
    for state, wanted in enumerate(secret):
        edges += [(state, key, "shut", (state + 1) * (key == wanted)) for key in ("k0", "k1", "k2")]
    target = MealyProduct([*features(5, 5).parts, Mealy.from_edges(edges, 0)])
    word = ["a0", *secret[:4], "b1", *secret[4:], "k0"]
    stale = [("a0", "no such output")]
    result = querist.learn(target, traces=[list(zip(word, target.run(word))), stale], **QUICK)
    assert result.model.equivalent(target)
    assert "contradicts 1 of the 2 recorded sessions" in str(result.evidence)


def test_the_changes_since_an_earlier_product_are_reported():
    old = features(5, 5)
    part = old.parts[2]
    outputs = [[part.values[label] for label in row] for row in part.labels]
    outputs[1][0] = "new"
    new = MealyProduct(
        [*old.parts[:2], Mealy(part.alphabet, part.transitions, outputs), *old.parts[3:]]
    )
    result = querist.learn(new, previous=old, **QUICK)
    assert result.model.equivalent(new)
    assert len(result.changes.causes) == 1
    assert "1 change since the earlier model" in str(result.evidence)
