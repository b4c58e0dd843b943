"""Regions that a learner names, and what it means to draw from one."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Hashable, Iterable
from typing import TypeAlias

from querist.automata.errors import QueristError
from querist.queries.induced.shapes import Box, Shape
from querist.queries.induced.space import Point, Space


class NoMass(QueristError):
    """There is nothing to draw in a region."""

    def __init__(self, tries: int | None = None) -> None:
        gave_up = f"the sampler missed the region {tries or 0:,} times in a row"
        super().__init__("the region has no mass" if tries is None else gave_up)
        self.certain = tries is None
        """False if a sampler gave up, so that the region may have a little mass after all."""


class Region:
    """The points `within` a shape (by default, anywhere) and `outside` some others.

    A region may only shrink. What one draw finds out about it then serves all later draws.
    """

    def __init__(self, within: Shape | None = None, outside: Iterable[Shape] = ()) -> None:
        self.within = within
        self.outside: dict[Hashable, Shape] = {(None, i): s for i, s in enumerate(outside)}

    def exclude(self, key: Hashable, shape: Shape) -> None:
        """Take `shape` away. It must contain any earlier shape of the same key."""
        self.outside[key] = shape

    def blocker(self, point: Point) -> Shape | None:
        """An excluded shape that holds `point`, if there is one."""
        for shape in self.outside.values():
            if point in shape:
                return shape
        return None

    def __contains__(self, point: Point) -> bool:
        return (self.within is None or point in self.within) and self.blocker(point) is None


class Untried(Region):
    """Every point that is not in a growing collection."""

    def __init__(self, tried: Container[Point]) -> None:
        super().__init__()
        self._tried = tried

    def blocker(self, point: Point) -> Shape | None:
        return Box.around(point) if point in self._tried else None


Pulse: TypeAlias = Callable[[], None]
"""Called often during a long draw, which it may end by raising."""


class Induced(ABC):
    """A distribution restricted to a region."""

    bound: float = 1.0
    """The region's mass is at most this, as far as the draws so far show."""

    @abstractmethod
    def draw(self, rng: random.Random, pulse: Pulse) -> Point:
        """A point of the region as it is now. Raises `NoMass` if there is none."""

    @abstractmethod
    def mass(self, rng: random.Random) -> float:
        """An upper bound on the region's mass, made close with a limited amount of work."""


class Distribution(ABC):
    """How inputs are distributed over the parameters' ranges."""

    exact = True
    """Whether masses are computed. If not, they are bounds at 95% confidence."""

    @abstractmethod
    def over(self, space: Space) -> Callable[[Region], Induced]:
        """Check that this fits `space`, and give the means to restrict it to a region."""
