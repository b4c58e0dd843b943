"""The sets from which regions are built: axis-parallel boxes, and convex polygons in the plane."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import le
from typing import TypeAlias

from querist.queries.induced.space import Axis, Point

NOT_A_PLANE = "convex sets need exactly two real parameters, each between 1e-100 and 1e100 wide"


@dataclass(frozen=True, slots=True)
class Box:
    """All points from `lows` to `highs` inclusive: an interval, a box or a monomial."""

    lows: Point
    highs: Point

    @classmethod
    def around(cls, point: Point) -> "Box":
        return cls(point, point)

    def __contains__(self, point: Point) -> bool:
        return all(map(le, self.lows, point)) and all(map(le, point, self.highs))

    def including(self, point: Point) -> "Box":
        """The smallest box that also holds `point`."""
        return Box(tuple(map(min, self.lows, point)), tuple(map(max, self.highs, point)))

    def overlaps(self, other: "Box") -> bool:
        return all(map(le, self.lows, other.highs)) and all(map(le, other.lows, self.highs))

    def minus(self, other: "Box", axes: Sequence[Axis]) -> Iterator["Box"]:
        """Disjoint boxes that make up what an overlapping box leaves of this one.

        Thick slices go first. The thin ones then stay close to `other`, and meet few other boxes.
        """
        lows, highs = list(self.lows), list(self.highs)
        slices = []
        for i, (axis, low, high) in enumerate(zip(axes, other.lows, other.highs)):
            if lows[i] < low:
                slices.append((axis.mass(lows[i], low), i, False))
            if high < highs[i]:
                slices.append((axis.mass(high, highs[i]), i, True))
        for _, i, upper in sorted(slices, reverse=True):
            if upper:
                highs[i], top = other.highs[i], tuple(highs)
                yield Box((*lows[:i], axes[i].after(highs[i]), *lows[i + 1 :]), top)
            else:
                lows[i], bottom = other.lows[i], tuple(lows)
                yield Box(bottom, (*highs[:i], axes[i].before(lows[i]), *highs[i + 1 :]))


@dataclass(frozen=True)
class Polygon:
    """A convex polygon, anticlockwise. With fewer than three corners it is only those points."""

    corners: tuple[Point, ...]

    @classmethod
    def around(cls, point: Point) -> "Polygon":
        return cls((point,))

    @classmethod
    def hull(cls, points: Iterable[Point]) -> "Polygon":
        """The convex hull, by Andrew's monotone chain."""
        ordered = sorted(set(points))
        corners: list[Point] = []
        for sweep in (ordered, ordered[::-1]):
            chain: list[Point] = []
            for point in sweep:
                while len(chain) > 1 and _turn(chain[-2], chain[-1], point) <= 0:
                    chain.pop()
                chain.append(point)
            corners += chain[:-1]
        return cls(tuple(corners or ordered))

    @classmethod
    def of(cls, shape: "Shape") -> "Polygon":
        if isinstance(shape, Polygon):
            return shape
        (left, bottom), (right, top) = shape.lows, shape.highs
        return cls.hull([(left, bottom), (right, bottom), (right, top), (left, top)])

    @cached_property
    def bounds(self) -> Box:
        columns = list(zip(*self.corners))
        return Box(tuple(map(min, columns)), tuple(map(max, columns)))

    @cached_property
    def edges(self) -> list[tuple[Point, Point]]:
        return list(zip(self.corners, self.corners[1:] + self.corners[:1]))

    def __contains__(self, point: Point) -> bool:
        if len(self.corners) < 3:
            return point in self.corners
        return point in self.bounds and all(_turn(a, b, point) >= 0 for a, b in self.edges)

    def including(self, point: Point) -> "Polygon":
        return Polygon.hull([*self.corners, point])

    def overlaps(self, other: "Polygon") -> bool:
        """Convex polygons are apart if, and only if, an edge of one has the other outside it."""
        if not self.bounds.overlaps(other.bounds):
            return False
        small, large = sorted((self, other), key=lambda polygon: len(polygon.corners))
        if len(small.corners) < 3:
            return any(corner in large for corner in small.corners)
        return not any(
            all(_turn(a, b, corner) < 0 for corner in two.corners)
            for one, two in ((self, other), (other, self))
            for a, b in one.edges
        )

    def clipped(self, other: "Polygon") -> "Polygon":
        """The part inside `other`."""
        corners = self.corners
        for a, b in other.edges:
            corners = _clip(corners, [_turn(a, b, corner) for corner in corners])
        return Polygon(corners)

    def minus(self, other: "Polygon") -> Iterator["Polygon"]:
        """Convex pieces that make up what `other` leaves of this polygon, but for their edges."""
        if len(other.corners) < 3:
            yield self
            return
        rest = self.corners
        for a, b in other.edges:
            turns = [_turn(a, b, corner) for corner in rest]
            if min(turns, default=0) < 0:
                if len(outside := _clip(rest, [-turn for turn in turns])) > 2:
                    yield Polygon(outside)
                rest = _clip(rest, turns)


Shape: TypeAlias = Box | Polygon


def _turn(a: Point, b: Point, c: Point) -> float:
    """Positive if `c` is to the left of the line from `a` to `b`."""
    turn: float = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
    return turn


def _clip(corners: Sequence[Point], sides: Sequence[float]) -> tuple[Point, ...]:
    """The part of a polygon where a linear function, `sides` at the corners, is not negative."""
    kept = []
    for index, (end, side) in enumerate(zip(corners, sides)):
        start, before = corners[index - 1], sides[index - 1]
        if before < 0 < side or side < 0 < before:
            share = before / (before - side)
            kept.append(tuple([s + (e - s) * share for s, e in zip(start, end)]))
        if side >= 0:
            kept.append(end)
    return tuple(kept)
