import itertools
import math
from collections import Counter

import numpy as np
import pytest
from scipy.stats import binomtest

from querist.automata.choosing import MDP, NondeterministicMealy
from querist.automata.choosing.generate import with_second_outcomes
from querist.automata.errors import ModelError, UsageError
from querist.automata.machines import random_mealy

LOSSY = MDP.from_edges(
    [
        ("closed", "open", "ok", "open", 0.9),
        ("closed", "open", "lost", "closed", 0.1),
        ("closed", "send", "error", "closed", 1),
        ("open", "open", "error", "open", 1),
        ("open", "send", "ack", "closed", 0.75),
        ("open", "send", "lost", "open", 0.25),
    ],
    "closed",
)


def small(seed):
    return with_second_outcomes(random_mealy(4, "ab", "wxyz", seed=seed), 4, seed=seed)


def test_choices_and_chances():
    assert LOSSY.choices(0, "open") == {"ok": 1, "lost": 0}
    assert [LOSSY.chance(0, "open", output) for output in ("ok", "ack")] == [0.9, 0]
    assert LOSSY.answer(["open", "send"]) == pytest.approx(
        {"ack": 0.675, "lost": 0.225, "error": 0.1}
    )
    assert LOSSY.without_chances().answer(["open", "open"]) == {"ok", "lost", "error"}
    assert LOSSY.state_after([("open", "ok")]) == 1
    assert LOSSY.state_after([("open", "ack")]) is None


def test_outputs_keep_their_types():
    model = MDP.from_edges([(0, "a", 1, 0, 0.25), (0, "a", True, 0, 0.75)], 0)
    assert (model.chance(0, "a", 1), model.chance(0, "a", True)) == (0.25, 0.75)


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        ([(0, "a", "x", 0, 0.5)], "add up to 0.5"),
        ([(0, "a", "x", 0, 0.5), (0, "a", "x", 1, 0.5)], "must determine the next state"),
        ([(0, "a", "x", 0, math.nan)], "nan for a probability"),
        ([(0, "a", "x", 0, "1")], "'1' for a probability"),
    ],
)
def test_malformed_models_are_refused(edges, message):
    with pytest.raises(ModelError, match=message):
        MDP.from_edges(edges, 0)


def test_minimising_merges_equal_states_and_adds_their_counts():
    edges = [
        (s, "a", o, 1 - s, p, n) for s in (0, 1) for o, p, n in (("x", 0.25, 1), ("y", 0.75, 3))
    ]
    merged = MDP.from_weighted_edges(edges, 0).minimize()
    assert (len(merged), merged.samples(0, "a")) == (1, 8)
    biased = [(0, "a", "x", 1, 0.5), (0, "a", "y", 1, 0.5), *(edge[:5] for edge in edges[2:])]
    model = MDP.from_edges(biased, 0)
    assert (len(model.minimize()), len(model.without_chances())) == (2, 1)
    assert model.shortest_difference(merged) == ("a",)
    assert model.without_chances().equivalent(merged)


def test_a_deterministic_model_is_a_mealy_machine():
    machine = random_mealy(5, "ab", "xy", seed=1)
    assert NondeterministicMealy.from_mealy(machine).to_mealy().equivalent(machine)
    with pytest.raises(ModelError, match="open has 2 outcomes"):
        LOSSY.to_mealy()


def test_intervals_are_scipys_exact_ones():
    model = MDP.from_weighted_edges([(0, "a", "x", 0, 0.3, 6), (0, "a", "y", 0, 0.7, 14)], 0)
    assert model.interval(0, "a", "x") == pytest.approx(binomtest(6, 20).proportion_ci())
    assert (1 - model.unseen_chance(0, "a")) ** 20 == pytest.approx(0.05)
    assert LOSSY.interval(0, "open", "ok") == (0.9, 0.9)
    with pytest.raises(UsageError, match="between 0 and 1"):
        model.interval(0, "a", "x", 95)


def test_a_simulation_has_the_models_frequencies():
    system, seen = LOSSY.simulate(seed=1), Counter()
    for _ in range(4000):
        system.reset()
        system.step("open")
        seen[system.step("send")] += 1 / 4000
    assert seen == pytest.approx(LOSSY.answer(["open", "send"]), abs=0.02)


def by_recursion(model, state, output, steps, best):
    if not steps:
        return 0
    return best(
        sum(
            model.chance(state, symbol, shown)
            * (shown == output or by_recursion(model, target, output, steps - 1, best))
            for shown, target in model.choices(state, symbol).items()
        )
        for symbol in model.alphabet
    )


def by_policy(model, policy, output):
    chain = np.zeros((len(model) + 1,) * 2)
    chain[-1, -1] = 1
    for state, symbol in enumerate(policy):
        for shown, target in model.choices(state, symbol).items():
            chain[state, -1 if shown == output else target] += model.chance(state, symbol, shown)
    return np.linalg.matrix_power(chain, 2**20)[model.initial, -1]


def by_playing(strategy, steps=(), state=0):
    symbol, model = strategy.choose(steps), strategy.model
    if symbol is None:
        return 0
    return sum(
        model.chance(state, symbol, shown)
        * (shown == strategy.goal or by_playing(strategy, (*steps, (symbol, shown)), target))
        for shown, target in model.choices(state, symbol).items()
    )


@pytest.mark.parametrize("seed", range(25))
def test_extreme_probabilities_agree_with_brute_force(seed):
    model = small(seed)
    if seed % 2:  # With a state that is never left, not everything is certain in the end.
        rows = [
            *model.outcomes[:-1],
            [[model.outcomes[0][0][0]._replace(target=len(model) - 1)]] * 2,
        ]
        model = MDP.from_codes(model.alphabet, rows, model.values)
    for output in model.shown_outputs().values():
        policies = itertools.product("ab", repeat=len(model))
        ever = [by_policy(model, policy, output) for policy in policies]
        for find, best in ((model.greatest, max), (model.least, min)):
            assert find(output).probability == pytest.approx(best(ever), abs=1e-7)
            strategy = find(output, within=4)
            assert strategy.probability == pytest.approx(by_recursion(model, 0, output, 4, best))
            assert by_playing(strategy) == pytest.approx(strategy.probability)


def test_a_strategy_does_not_idle():
    assert LOSSY.greatest("ack").likeliest_run() == [("open", "ok"), ("send", "ack")]
    assert LOSSY.greatest("ack", 10**9).likeliest_run() == [("open", "ok"), ("send", "ack")]
    assert LOSSY.least("ack").probability == LOSSY.greatest("ack", 0).probability == 0
    with pytest.raises(UsageError, match="no output 'ACK'; it has 'ok'"):
        LOSSY.greatest("ACK")


def test_a_picture_shows_probabilities():
    lines = {line for edge in LOSSY.diagram().edges for line in edge.lines}
    assert {("open", "ok (90%)"), ("send", "lost (25%)"), ("send", "error")} < lines
    assert len(lines) == 6
