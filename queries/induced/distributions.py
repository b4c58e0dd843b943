"""The distributions from which inputs are drawn."""

import random
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from querist.automata.choosing.intervals import interval
from querist.automata.errors import UsageError
from querist.queries.errors import SystemFault
from querist.queries.induced.cells import Cells
from querist.queries.induced.measure import Marginal, ProductMeasure
from querist.queries.induced.region import Distribution, Induced, NoMass, Pulse, Region
from querist.queries.induced.space import Point, Space

ESTIMATING_DRAWS = 10_000


class Product(Distribution):
    """Independent parameters: ``Product(x=scipy.stats.norm(0, 1))``.

    Each distribution is cut down to its parameter's range, and the others are uniform. That of a
    Boolean or a list of choices is over the positions 0, 1, and so on.
    """

    def __init__(self, /, **marginals: Any) -> None:
        self._marginals = marginals

    def over(self, space: Space) -> Callable[[Region], Induced]:
        laws = self._marginals
        if unknown := [name for name in laws if name not in space.names]:
            raise UsageError(f"{unknown[0]} has a distribution but no range")
        marginals = [
            Marginal(name, axis, laws[name]) if name in laws else axis
            for name, axis in zip(space.names, space.axes)
        ]
        return partial(Cells, ProductMeasure(space, marginals))


class Uniform(Product):
    """Every parameter uniform over its range."""

    def __init__(self) -> None:
        super().__init__()


class Empirical(Distribution):
    """Equal mass on each row: arguments by name, or in the order of the ranges."""

    def __init__(self, rows: Iterable[Any]) -> None:
        self._rows = list(rows)
        if not self._rows:
            raise UsageError("an empirical distribution needs at least one row")

    def over(self, space: Space) -> Callable[[Region], Induced]:
        return partial(_Rows, [space.point(row) for row in self._rows])


class _Rows(Induced):
    """A row that is once found outside the region is never looked at again."""

    def __init__(self, points: list[Point], region: Region) -> None:
        self._points, self._total, self._region = list(points), len(points), region

    def draw(self, rng: random.Random, pulse: Pulse) -> Point:
        points = self._points
        while points:
            index = rng.randrange(len(points))
            if points[index] in self._region:
                return points[index]
            points[index] = points[-1]
            points.pop()
            self.bound = len(points) / self._total
            pulse()
        raise NoMass

    def mass(self, rng: random.Random) -> float:
        return sum(point in self._region for point in self._points) / self._total


class Sampler(Distribution):
    """Whatever ``draw(rng)`` returns: arguments by name, or in the order of the ranges.

    Draws outside a region are discarded, which costs no call of the function. After `max_tries`
    of them in a row, the region is given up.
    """

    exact = False

    def __init__(self, draw: Callable[[random.Random], Any], max_tries: int = 100_000) -> None:
        if not (callable(draw) and isinstance(max_tries, int) and max_tries > 0):
            raise UsageError("a sampler needs a function of a random.Random, and max_tries above 0")
        self._draw, self._max_tries = draw, max_tries

    def over(self, space: Space) -> Callable[[Region], Induced]:
        def draw(rng: random.Random) -> Point:
            try:
                return space.point(self._draw(rng))
            except Exception as error:
                raise SystemFault(f"the sampler failed: {type(error).__name__}: {error}") from error

        return partial(_Rejection, draw, self._max_tries)


class _Rejection(Induced):
    def __init__(self, draw: Callable[[random.Random], Point], tries: int, region: Region) -> None:
        self._draw, self._tries, self._region = draw, tries, region

    def draw(self, rng: random.Random, pulse: Pulse) -> Point:
        for _ in range(self._tries):
            if (point := self._draw(rng)) in self._region:
                return point
            pulse()
        raise NoMass(self._tries)

    def mass(self, rng: random.Random) -> float:
        hits = sum(self._draw(rng) in self._region for _ in range(ESTIMATING_DRAWS))
        return interval(hits, ESTIMATING_DRAWS, 0.9)[1]  # One end of it holds at 95%.
