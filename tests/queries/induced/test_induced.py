import itertools
import math
import random
from collections import Counter

import pytest
from scipy import stats

from querist import SystemFault, UsageError
from querist.queries.budget import Budget, Meter, Stop
from querist.queries.induced import (
    Axis,
    Box,
    Empirical,
    InducedOracle,
    NoMass,
    Polygon,
    Product,
    Region,
    Sampler,
    Space,
)

UNIT = (0.0, 1.0)


def oracle_over(ranges, distribution=None, meter=None):
    return InducedOracle(lambda **_: 0, Space(ranges), distribution, meter)


def draws(oracle, region, count):
    return [oracle.sample(region).point for _ in range(count)]


def random_box(rng, size, dimensions):
    sides = [sorted(rng.choices(range(size), k=2)) for _ in range(dimensions)]
    return Box(*map(tuple, zip(*sides)))


@pytest.mark.parametrize("kind", ["uniform", "product", "empirical", "sampler"])
def test_draws_follow_the_induced_distribution(kind):
    rng, grid = random.Random(kind), list(itertools.product(range(4), repeat=3))
    law = stats.binom(3, 0.3)
    weights = [law.pmf(a) if kind == "product" else 1 + b * (kind != "uniform") for a, b, _ in grid]
    distribution = {
        "uniform": lambda: None,
        "product": lambda: Product(a=law),
        "empirical": lambda: Empirical(p for p, w in zip(grid, weights) for _ in range(w)),
        "sampler": lambda: Sampler(lambda rng: rng.choices(grid, weights)[0]),
    }[kind]()
    oracle = oracle_over(dict.fromkeys("abc", (0, 3)), distribution)
    region = Region(Box((0, -5, 1), (9, 3, 3)), [random_box(rng, 4, 3) for _ in range(5)])
    inside = {point: weight for point, weight in zip(grid, weights) if point in region}
    seen, total = Counter(draws(oracle, region, 1500)), sum(inside.values())

    assert seen.keys() <= inside.keys()
    expected = [1500 * weight / total for weight in inside.values()]
    assert stats.chisquare([seen[point] for point in inside], expected).pvalue > 1e-3
    error = 0.02 if kind == "sampler" else 1e-9
    assert oracle.mass(region) == pytest.approx(total / sum(weights), abs=error)


@pytest.mark.parametrize("seed", range(20))
def test_a_shrinking_region_is_drawn_to_its_last_point(seed):
    rng, oracle = random.Random(seed), oracle_over(dict.fromkeys("abc", (0, 4)))
    region = Region(outside=[random_box(rng, 5, 3) for _ in range(6)])
    left = {point for point in itertools.product(range(5), repeat=3) if point in region}
    while left:
        point = oracle.sample(region).point
        left.remove(point)
        region.exclude(point, Box.around(point))
    with pytest.raises(NoMass) as raised:
        oracle.sample(region)
    assert raised.value.certain


class CountingRegion(Region):
    looks = 0

    def blocker(self, point):
        self.looks += 1
        return super().blocker(point)


@pytest.mark.parametrize("distribution", [None, Product(a=stats.norm(0.5, 0.4))])
def test_a_billionth_of_the_mass_takes_few_tries(distribution):
    oracle = oracle_over(dict.fromkeys("abcde", UNIT), distribution)
    zeros, ones = (0.0,) * 4, (1.0,) * 4
    region = CountingRegion(
        outside=[Box((0.0, *zeros), (0.3, *ones)), Box((0.3 + 1e-9, *zeros), (1.0, *ones))]
    )
    points = draws(oracle, region, 100)
    assert region.looks <= 102
    assert stats.kstest([(point[0] - 0.3) * 1e9 for point in points], "uniform").pvalue > 1e-3
    assert oracle.mass(region) == pytest.approx(1e-9, rel=0.15)


def test_a_far_tail_keeps_its_precision():
    oracle = oracle_over({"x": (-50.0, 50.0)}, Product(x=stats.norm()))
    region = Region(outside=[Box((-50.0,), (10.0,))])
    assert all(10 < x < 11 for (x,) in draws(oracle, region, 20))
    assert oracle.mass(region) / stats.norm.sf(10) == pytest.approx(1)


def test_a_diagonal_sliver():
    gap, oracle = 1e-9, oracle_over({"x": UNIT, "y": UNIT})
    below = Polygon.hull([(0.0, 0.0), (1.0, 0.0), (1.0, 1.0)])
    above = Polygon.hull([(0.0, gap), (1 - gap, 1.0), (0.0, 1.0)])
    region = CountingRegion(outside=[below, above])
    points = draws(oracle, region, 200)
    assert region.looks < 220
    assert all(0 < y - x < gap * 1.001 for x, y in points)
    assert stats.kstest([x for x, _ in points], "uniform").pvalue > 1e-3
    assert oracle.mass(region) / gap == pytest.approx(1, rel=1e-3)

    region.exclude("rest", Polygon.hull([(0.0, 0.0), (1.0, 1.0), (0.0, 1.0)]))
    with pytest.raises(NoMass):
        oracle.sample(region)


def test_a_polygon_under_a_product_distribution():
    # With densities 2x and 1, the triangle below the diagonal has mass 2/3 and x has density 3x².
    oracle = oracle_over({"x": UNIT, "y": UNIT}, Product(x=stats.powerlaw(2)))
    region = Region(Polygon.hull([(-1.0, -1.0), (2.0, -1.0), (2.0, 2.0)]))
    assert oracle.mass(region) == pytest.approx(2 / 3, rel=1e-3)
    assert stats.kstest([x**3 for x, _ in draws(oracle, region, 200)], "uniform").pvalue > 1e-3


def test_hulls_agree_with_qhull():
    from scipy.spatial import ConvexHull, Delaunay

    rng = random.Random(0)
    points = [(rng.random(), rng.random()) for _ in range(240)]
    hull, triangles = Polygon.hull(points[:40]), Delaunay(points[:40])
    assert set(hull.corners) == {points[i] for i in ConvexHull(points[:40]).vertices}
    assert [p in hull for p in points[40:]] == list(triangles.find_simplex(points[40:]) >= 0)


def test_a_sampler_gives_up_and_says_so():
    oracle = oracle_over({"x": UNIT}, Sampler(lambda rng: rng.random() / 2, max_tries=50))
    with pytest.raises(NoMass, match="50 times") as raised:
        oracle.sample(Region(Box((0.7,), (0.8,))))
    assert not raised.value.certain
    assert oracle.meter.resets == 0
    with pytest.raises(SystemFault, match="not within the ranges"):
        oracle_over({"x": UNIT}, Sampler(lambda rng: 2.0)).sample(Region())


def test_calls_are_counted_once_and_budgeted():
    oracle = oracle_over({"x": UNIT}, meter=Meter(Budget(max_queries=2)))
    oracle.ask((0.5,))
    oracle.ask((0.5,))
    oracle.sample(Region())
    with pytest.raises(Stop):
        oracle.ask((0.6,))
    assert oracle.meter.cost().by_kind == {"chosen": 1, "sample": 1}


@pytest.mark.parametrize("target", [0.0, 5e-324, -1e-200, 0.3, 1e22, -1.7e308])
def test_bisection_reaches_any_float(target):
    axis = Axis(-1.79e308, 1.79e308)
    low, high, steps = axis.low, axis.high, 0
    while (middle := axis.between(low, high)) is not None:
        low, high, steps = *((middle, high) if middle <= target else (low, middle)), steps + 1
    assert (low, high) == (target, math.nextafter(target, math.inf))
    assert steps < 120


@pytest.mark.parametrize(
    "spec", [(1.0, 0.0), (0.0, math.inf), (math.nan, 1), (1, 2, 3), (), range(0), "ab", 5, (0, "a")]
)
def test_bad_ranges(spec):
    with pytest.raises(UsageError, match="range of x"):
        Space({"x": spec})
