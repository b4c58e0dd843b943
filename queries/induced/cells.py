"""Drawing from a region of a product distribution, however little mass it has.

This is rejection sampling that learns from each rejection. Disjoint cells cover the region. A
draw picks a cell by its mass and a point in it; if an excluded shape holds the point, that shape
is cut out of the cell for good and the draw starts again. Accepted points follow the induced
distribution, and the work depends on the number of shapes and not on the mass that they leave.

A cell's mass is the sum of its parts' and never a difference, so tiny masses keep their precision.
"""

import random
from collections.abc import Iterable
from dataclasses import dataclass

from querist.queries.induced.measure import ProductMeasure
from querist.queries.induced.region import Induced, NoMass, Pulse, Region
from querist.queries.induced.shapes import Box, Polygon, Shape
from querist.queries.induced.space import Point

SETTLED = 64
"""After this many draws in a row without a rejection, the cells fit the region closely."""
MAX_TIGHTENING = 20_000
STALE = 10
"""The cells are made afresh after this many times the cuts that their first draw needed."""


@dataclass(slots=True)
class _Cell:
    shape: Shape
    mass: float
    parts: "list[_Cell] | None" = None
    cut_by: Shape | None = None


class Cells(Induced):
    def __init__(self, measure: ProductMeasure, region: Region) -> None:
        self._measure, self._region = measure, region
        whole, within = measure.whole, region.within or measure.whole
        shapes: list[Shape] = []
        if isinstance(within, Polygon):
            shapes = [within.clipped(Polygon.of(whole))]
        elif within.overlaps(whole):
            lows, highs = map(max, within.lows, whole.lows), map(min, within.highs, whole.highs)
            shapes = [Box(tuple(lows), tuple(highs))]
        self._start = shapes
        self._cuts = self._first_cuts = 0
        self._restart()

    def draw(self, rng: random.Random, pulse: Pulse) -> Point:
        if self._region.outside and self._cuts > STALE * self._first_cuts + 50:
            self._restart()
        fresh = not self._cuts
        while (point := self._attempt(rng)) is None:
            pulse()
        if fresh:
            self._first_cuts = self._cuts
        return point

    def mass(self, rng: random.Random) -> float:
        streak = 0
        for _ in range(MAX_TIGHTENING):
            if streak == SETTLED or not self.bound:
                break
            streak = 0 if self._attempt(rng) is None else streak + 1
        return self.bound

    def _restart(self) -> None:
        """Cuts along shapes that have since grown leave many needless cells. Forget them."""
        self._root = _Cell(self._measure.whole, 0.0)
        self._cuts = self._first_cuts = 0
        self._divide([self._root], self._start)

    def _attempt(self, rng: random.Random) -> Point | None:
        cell = self._root
        if not cell.mass:
            raise NoMass
        path = [cell]
        while parts := cell.parts:
            left = rng.random() * cell.mass
            for cell in parts:
                left -= cell.mass
                if left < 0:
                    break
            path.append(cell)
        point = self._measure.draw(cell.shape, rng)
        blocker = self._region.blocker(point)
        if blocker is None:
            return point
        pieces: Iterable[Shape] = ()
        if isinstance(cell.shape, Box) and isinstance(blocker, Box):
            pieces = cell.shape.minus(blocker, self._measure.axes)
        elif not any(above.cut_by is blocker for above in path):
            # A piece that meets the polygon which made it is as thin as a rounding error, and goes.
            pieces = Polygon.of(cell.shape).minus(Polygon.of(blocker))
        cell.cut_by = blocker
        self._cuts += 1
        self._divide(path, pieces)
        return None

    def _divide(self, path: list[_Cell], pieces: Iterable[Shape]) -> None:
        """Replace the cell at the end of `path`, and bring the masses above it up to date."""
        path[-1].parts = [_Cell(piece, self._measure.mass(piece)) for piece in pieces]
        for cell in reversed(path):
            cell.parts = [part for part in cell.parts or () if part.mass > 0]
            cell.mass = sum([part.mass for part in cell.parts])
        self.bound = min(self.bound, self._root.mass)
