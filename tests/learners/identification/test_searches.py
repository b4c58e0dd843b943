import bisect
import itertools
import math
import random
import statistics

import pytest

from querist import LimitError, StopReason
from querist.covering import cover, cover_binary, separation_dimension
from querist.learners.identification import Monomials, transductive

UNIT = (0.0, 1.0)
SQUARE = {"x": UNIT, "y": UNIT}


def intervals(seed, count=20, epsilon=1e-6):
    rng = random.Random(seed)
    ends = [rng.random() for _ in range(count - 2)]
    ends = sorted([*ends, ends[0] + epsilon])
    return (lambda x: bisect.bisect(ends, x)), {"x": UNIT}


def boxes(seed):
    """Four columns, each cut into five along another axis. One piece has volume 1e-6."""
    rng = random.Random(seed)
    columns = sorted(rng.uniform(0.1, 0.9) for _ in range(3))
    cuts = [sorted(rng.uniform(0.1, 0.9) for _ in range(4)) for _ in range(4)]
    cuts[0][1] = cuts[0][0] + 1e-6 / columns[0]

    def function(a, **others):
        column = bisect.bisect(columns, a)
        return column, bisect.bisect(cuts[column], others["bcde"[column]])

    return function, dict.fromkeys("abcde", UNIT)


def mean_calls(targets, **options):
    results = [cover(*target, 20, seed=seed, **options) for seed, target in enumerate(targets)]
    for (function, _), result in zip(targets, results):
        assert len(result.witnesses) == 20
        assert all(function(**result.witnesses[k]) == k for k in result.witnesses)
        assert result.contradiction is None
    return statistics.mean(result.cost.resets for result in results)


def test_intervals_cost_a_logarithm_and_less_when_chosen():
    targets = [intervals(seed) for seed in range(8)]
    paper, chosen = mean_calls(targets, method="intervals"), mean_calls(targets)
    assert paper < 2 * 20 * math.log(1e6)
    assert mean_calls(targets, epsilon=1e-6 / 1.01) < chosen < 0.8 * paper


def test_boxes_cost_a_logarithm_and_half_of_it_when_chosen():
    targets = [boxes(seed) for seed in range(2)]
    paper = mean_calls(targets, method="boxes")
    assert paper < 2 * 5 * 20 * math.log(1e6)
    assert max(mean_calls(targets), mean_calls(targets, method="bisection")) < paper / 2


@pytest.mark.parametrize("method", ["auto", "bisection", "boxes"])
def test_the_hole_of_a_pinwheel(method):
    low, high = 0.4137, 0.4138

    def pinwheel(x, y):
        arms = x < high and y < low, x >= high > y, x >= low and y >= high, x < low <= y
        return arms.index(True) if any(arms) else "hole"

    assert cover(pinwheel, SQUARE, 5, method=method, max_queries=1000).complete


@pytest.mark.parametrize("method", ["auto", "convex"])
def test_the_small_cell_in_an_arrangement_of_lines(method):
    def cell(x, y):
        return x + y > 0.8642, y - x / 2 > 0.21605, x > 0.4331  # The middle one has area 7.5e-7.

    result = cover(cell, SQUARE, 7, method=method, max_queries=3000)
    assert result.complete
    assert result.contradiction is None


@pytest.mark.parametrize("method", ["auto", "bisection", "intervals"])
def test_an_outcome_inside_a_hull_is_not_skipped(method):
    result = cover(
        lambda x: "rare" if 0.311 < x < 0.313 else x > 0.7, {"x": UNIT}, 3, method=method
    )
    assert result.complete
    assert "False" in result.contradiction
    assert result.unexplored >= 0.69


@pytest.mark.parametrize("method", ["auto", "bisection", "boxes", "convex"])
def test_outcomes_of_the_wrong_shape(method):
    def rings(x, y):
        return bisect.bisect([0.03, 0.2, 0.4], math.hypot(x - 0.43, y - 0.57))

    result = cover(rings, SQUARE, 4, method=method)
    assert result.complete
    assert result.contradiction


@pytest.mark.parametrize("method", ["auto", "boxes", "convex"])
@pytest.mark.parametrize("budget", [1, 20, 100])
def test_the_unexplored_mass_covers_what_is_unseen(method, budget):
    ends = [0.3, 0.31, 0.3101, 0.9]
    masses = [b - a for a, b in itertools.pairwise([0, *ends, 1])]
    result = cover(lambda x, y: bisect.bisect(ends, x), SQUARE, method=method, max_queries=budget)
    unseen = sum(mass for k, mass in enumerate(masses) if k not in result.witnesses)
    assert unseen <= result.unexplored <= (0.5 if budget == 100 else 1)
    assert not result.complete


def test_unknown_outcomes_are_found_and_the_claim_is_conditional():
    result = cover(*intervals(1, epsilon=1e-8), method="intervals", effort=0.1)
    assert len(result.witnesses) == 20
    assert result.unexplored < 1e-10
    assert not result.complete
    assert result.claims[0].startswith("If each outcome is one interval")


def test_a_layer_between_two_curved_outcomes():
    def shell(x, y, z):
        return bisect.bisect([0.71234, 0.7123401], math.hypot(x, y, z))

    assert cover(shell, dict.fromkeys("xyz", UNIT), 3, max_queries=1000).complete


def test_a_small_cell_where_three_outcomes_meet():
    def sectors(x, y, z):
        x, y = x - 0.3712, y - 0.6134
        return "hub" if math.hypot(x, y) < 1e-4 else int((math.atan2(y, x) + 3.2) / 2.2)

    assert cover(sectors, dict.fromkeys("xyz", UNIT), 4, max_queries=3000).complete


def test_special_values():
    def roots(a, b, c):
        if a == 0:
            return "linear" if b else "none" if c else "all"
        return (b * b > 4 * a * c) - (b * b < 4 * a * c)

    for span in ((-100.0, 100.0), (-(2**63), 2**63)):
        assert cover(roots, dict.fromkeys("abc", span), 6, max_queries=5000).complete


def corners(cube):
    return set(itertools.product(*({"0": [0], "1": [1], "*": [0, 1]}[bit] for bit in cube)))


def partitions(left, cubes):
    if not left:
        yield []
    for cube in cubes:
        if left and min(left) in corners(cube) <= left:
            yield from ([cube, *rest] for rest in partitions(left - corners(cube), cubes))


def test_every_partition_of_the_3_cube_from_every_start():
    cubes = list(map("".join, itertools.product("01*", repeat=3)))
    every = list(partitions(corners("***"), cubes))
    assert len(every) == 154
    assert {"01*", "*01", "1*0", "000", "111"} in map(set, every)
    for partition, start in itertools.product(every, corners("***")):
        owner = {corner: cube for cube in partition for corner in corners(cube)}
        result = cover(
            lambda a, b, c, owner=owner: owner[a, b, c],
            dict.fromkeys("abc", bool),
            len(partition),
            method=Monomials(start),
        )
        assert set(result.witnesses) == set(partition)
        assert result.oracle.samples[0].point == start
        assert result.oracle.blind_draws == 0  # So the monomials alone found them.


@pytest.mark.parametrize("method", ["auto", "monomials"])
def test_the_papers_blind_spot_in_forty_bits(method):
    table = {c: cube for cube in ("01*", "*01", "1*0", "000", "111") for c in corners(cube)}

    def function(**named):
        bits = tuple(named.values())
        return bits.index(False) if False in bits[:37] else table[bits[37:]]

    ranges = {f"bit{index}": bool for index in range(40)}
    assert cover(function, ranges, 42, method=method, max_queries=42 * 41).complete


def test_parity_is_no_monomial():
    result = cover(lambda **bits: sum(bits.values()), dict.fromkeys("abcdefg", bool))
    assert sorted(result.witnesses) == list(range(8))
    assert result.complete
    assert result.contradiction


def thresholds(size):
    return [[point >= z for point in range(size)] for z in range(size + 1)]


def test_the_papers_separation_dimensions():
    rising, points = thresholds(30), range(30)
    falling = [[not value for value in row] for row in rising]
    assert separation_dimension(rising, points) == 1
    assert separation_dimension(rising + falling, points) == 2
    assert separation_dimension([z.__eq__ for z in points], points) == 30
    assert separation_dimension([], points) == 0
    # With segments of 5 points, no three chosen points fit in 6 neighbours: 2 in every 6.
    segments = [[z <= x < z + 5 for x in range(60)] for z in range(56)]
    assert separation_dimension(segments, range(60)) == 20


@pytest.mark.parametrize("seed", range(40))
def test_separation_dimension_by_brute_force(seed):
    rng = random.Random(seed)
    density = rng.random()
    rows = [[rng.random() < density for _ in range(6)] for _ in range(rng.randint(1, 14))]
    expected = max(
        size
        for size in range(7)
        for subset in itertools.combinations(range(6), size)
        for b in (False, True)
        if all(any(all((r[j] == b) == (i == j) for j in subset) for r in rows) for i in subset)
    )
    assert separation_dimension(rows, range(6)) == expected


def test_a_class_that_is_too_large_is_refused(monkeypatch):
    monkeypatch.setattr(transductive, "MAX_SEPARATION_STEPS", 1000)
    rng = random.Random(0)
    rows = [[rng.random() < 0.1 for _ in range(60)] for _ in range(60)]
    with pytest.raises(LimitError, match="at least"):
        separation_dimension(rows, range(60))


def test_transductive_search_for_every_threshold():
    rising = thresholds(32)
    concepts = rising + [[not value for value in row] for row in rising]
    order = random.Random(0).sample(range(32), 32)
    shuffled = [[row[point] for point in order] for row in concepts]
    for row in concepts:
        result = cover_binary(row.__getitem__, order, shuffled)
        assert set(result.witnesses) == set(row)
        assert all(row[point] == value for value, point in result.witnesses.items())
        assert result.cost.resets <= 6
        assert result.complete or result.claims[0].startswith("If the function is in the class")


def test_transductive_search_goes_on_when_the_class_is_wrong():
    result = cover_binary(lambda x: x == 17, range(40), thresholds(40)[:-1])
    assert result.witnesses == {False: 0, True: 17}
    assert result.stop_reason is StopReason.CONVERGED
