"""The mass of a box or a polygon under independent coordinates, and points drawn from one."""

import math
import random
from collections.abc import Sequence
from functools import cache
from typing import Any

from querist.automata.errors import UsageError
from querist.queries.induced.shapes import NOT_A_PLANE, Box, Polygon, Shape
from querist.queries.induced.space import Axis, Point, Space

STRIPS = 64
"""How finely a polygon is integrated when the distribution is not uniform."""


class Marginal:
    """A SciPy distribution cut down to an axis. It has the methods of `Axis`, the uniform one."""

    def __init__(self, name: str, axis: Axis, law: Any) -> None:
        if not all(hasattr(law, method) for method in ("cdf", "sf", "ppf", "isf")):
            raise UsageError(
                f"the distribution of {name} must be one from scipy.stats, such as norm(0, 1)"
            )
        self._axis, self._law = axis, law
        # Cells share their ends, and one call of SciPy costs more than the rest of a draw.
        self._below = cache(lambda value: float(law.cdf(float(value))))
        self._above = cache(lambda value: float(law.sf(float(value))))
        self._total = 1.0
        self._total = self.mass(axis.low, axis.high)
        if not self._total > 0:
            raise UsageError(f"the distribution of {name} has no mass within its range")

    def mass(self, low: Any, high: Any) -> float:
        _, start, end = self._tail(low, high)
        return abs(end - start) / self._total

    def draw(self, low: Any, high: Any, rng: random.Random) -> Any:
        inverse, start, end = self._tail(low, high)
        value = min(max(float(inverse(rng.uniform(start, end))), low), high)
        return value + 0.0 if self._axis.real else math.ceil(value)

    def cdf(self, value: Any) -> Any:
        return self._law.cdf(value) / self._total

    def ppf(self, share: Any) -> Any:
        return self._law.ppf(share * self._total)

    def _tail(self, low: Any, high: Any) -> tuple[Any, float, float]:
        """Measure from the nearer end, since probabilities close to 1 have few digits left."""
        before = self._axis.before(low)
        if self._below(before) < 0.5:
            return self._law.ppf, self._below(before), self._below(high)
        return self._law.isf, self._above(before), self._above(high)


class ProductMeasure:
    def __init__(self, space: Space, marginals: Sequence[Axis | Marginal]) -> None:
        self.axes, self._marginals = space.axes, marginals
        self.whole = Box(space.lows, space.highs)
        self._is_plane = space.is_plane

    def mass(self, shape: Shape) -> float:
        if isinstance(shape, Polygon):
            return sum(self._strips(shape)[2]) if len(shape.corners) > 2 else 0.0
        sides = zip(self._marginals, shape.lows, shape.highs)
        return math.prod([marginal.mass(low, high) for marginal, low, high in sides])

    def draw(self, shape: Shape, rng: random.Random) -> Point:
        if isinstance(shape, Box):
            sides = zip(self._marginals, shape.lows, shape.highs)
            return tuple([marginal.draw(low, high, rng) for marginal, low, high in sides])
        shares, heights, masses = self._strips(shape)
        [strip] = rng.choices(range(len(masses)), masses)
        # A trapezium is two triangles, one leaning each way.
        across = math.sqrt(rng.random())
        if rng.random() * (heights[strip] + heights[strip + 1]) < heights[strip]:
            across = 1 - across
        share = shares[strip] + across * (shares[strip + 1] - shares[strip])
        x = self.axes[0].clamp(float(self._marginals[0].ppf(share)))
        bottom, top = sorted(self.axes[1].clamp(float(y)) for y in _section(shape, x))
        return x, self._marginals[1].draw(bottom, top, rng)

    def _strips(self, polygon: Polygon) -> tuple[list[float], list[float], list[float]]:
        """Vertical cuts, by quantile; the polygon's height at each; the masses between them."""
        import numpy as np

        if not self._is_plane:
            raise UsageError(NOT_A_PLANE)
        across, up = self._marginals
        xs = np.array(sorted({x for x, _ in polygon.corners}))
        if not (isinstance(across, Axis) and isinstance(up, Axis)):
            quantiles = across.ppf(np.linspace(across.cdf(xs[0]), across.cdf(xs[-1]), STRIPS))
            even = np.linspace(xs[0], xs[-1], STRIPS)
            xs = np.union1d(xs, np.clip([*quantiles, *even], xs[0], xs[-1]))
        bottom, top = _section(polygon, xs)
        shares, heights = across.cdf(xs), np.maximum(up.cdf(top) - up.cdf(bottom), 0)
        masses = (shares[1:] - shares[:-1]) * (heights[1:] + heights[:-1]) / 2
        return shares.tolist(), heights.tolist(), masses.tolist()


def _section(polygon: Polygon, xs: Any) -> list[Any]:
    """The bottom and the top of a polygon above each of `xs`."""
    import numpy as np

    lower = {corner for a, b in polygon.edges if a[0] < b[0] for corner in (a, b)}
    upper = {corner for a, b in polygon.edges if a[0] > b[0] for corner in (a, b)}
    chains = (zip(*sorted(side or polygon.corners)) for side in (lower, upper))
    return [np.interp(xs, across, up) for across, up in chains]
