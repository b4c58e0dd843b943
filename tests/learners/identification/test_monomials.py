import itertools
import random

import pytest

import querist

NAMES = "abcdef"
RANGES = dict.fromkeys(NAMES, bool)
CUBE = [dict(zip(NAMES, bits)) for bits in itertools.product([False, True], repeat=len(NAMES))]


def decision_tree(rng, free=NAMES, path=""):
    """A function with an outcome for each leaf, so that each outcome is a monomial."""
    if not free or (path and rng.random() < 0.35):
        return lambda **bits: path
    name = rng.choice(free)
    sides = [decision_tree(rng, free.replace(name, ""), path + side) for side in "01"]
    return lambda **bits: sides[bits[name]](**bits)


@pytest.mark.parametrize("method", ["monomials", "auto", "boxes"])
@pytest.mark.parametrize("budget", [None, 1, 9, 20])
def test_each_monomial_is_exactly_its_outcome(method, budget):
    for seed in range(12):
        function = decision_tree(random.Random(seed))
        result = querist.cover(function, RANGES, method=method, max_queries=budget, seed=seed)
        if budget is None:
            assert set(result.monomials) == {function(**point) for point in CUBE}
        for outcome, monomial in result.monomials.items():
            for point in CUBE:
                expected = function(**point) == outcome
                assert monomial(**point) == eval(str(monomial), {}, point) == expected


def test_they_are_shown_in_the_parameters_own_values():
    def route(up, mode, port):
        return "down" if not up else mode

    result = querist.cover(route, {"up": bool, "mode": ["tcp", "udp"], "port": (80, 80)})
    shown = {outcome: str(monomial) for outcome, monomial in result.monomials.items()}
    assert shown == {"down": "not up", "tcp": "up and mode == 'tcp'", "udp": "up and mode == 'udp'"}
    assert "down  not up" in str(result)


def test_none_is_shown_once_the_shape_is_refuted():
    result = querist.cover(lambda a, b, c: (a and b) or c, dict.fromkeys("abc", bool))
    assert result.contradiction
    assert not result.monomials
    assert not querist.cover(lambda x: x > 3, {"x": (0, 9)}).monomials
