"""Intervals and boxes, when the function can be called on chosen points.

Each face of a hull has a *gap*: how far it could move before it met another hull, or the end of
the range. An outcome that is still unseen lies in gaps, or in a hole that is opposite no face. So
the search probes the most promising gap, and now and then draws from the unexplored region.

A probe goes to the end of the range if nothing is in the way. Otherwise it halves the gap, at a
spot where both hulls face each other, so that either answer narrows it. Boxes tend to share their
boundaries, so the position of another hull's face is tried before a new one.
"""

import heapq
import math
import random
from typing import Any, NamedTuple

from querist.learners.identification.consistency import NEGLIGIBLE_MASS
from querist.learners.identification.hulls import Hulls
from querist.learners.identification.search import RandomSampling, Search, Steps
from querist.queries.induced import Axis, Box, InducedOracle, NoMass, Point

PROBES_PER_DRAW = 15
NARROW = 1 / 8
"""A gap is narrow if it is less than this share of the mean interval."""


class _Gap(NamedTuple):
    priority: float
    mass: float
    """The share of the axis that is free."""
    axis: int
    upwards: bool
    opposite: Box | None


class Bisection(Search):
    """`epsilon` is the least mass of an outcome. Knowing it, gaps can be closed one at a time."""

    def __init__(self, epsilon: float = 0.0) -> None:
        self._epsilon = epsilon

    def steps(self, oracle: InducedOracle, rng: random.Random) -> Steps:
        self.hulls = Hulls(oracle, Box)
        gaps = Gaps(oracle, self.hulls, rng, self._epsilon)
        for _ in gaps.steps():
            yield
            if gaps.widest < NEGLIGIBLE_MASS:
                oracle.sample_anywhere()
                yield
        yield from RandomSampling().steps(oracle, rng)


class Gaps:
    """The gaps beside the hulls' faces, in the order in which to probe them."""

    def __init__(
        self, oracle: InducedOracle, hulls: Hulls, rng: random.Random, epsilon: float
    ) -> None:
        self._oracle, self._hulls, self._rng, self._epsilon = oracle, hulls, rng, epsilon
        self._axes = oracle.space.axes
        self._queue: list[tuple[float, int]] = []
        self._queued: dict[int, float] = {}
        self._read = 0
        self.widest = 1.0
        """The width of the latest gap, as a share of its axis."""

    def steps(self) -> Steps:
        """Ends when the boxes leave no room for another outcome, or the answers refute them."""
        oracle, hulls = self._oracle, self._hulls
        probes = 0
        while True:
            hulls.update()
            if hulls.refuted:
                return
            due = len(self._axes) > 1 and probes >= PROBES_PER_DRAW
            point = None if due else self._next_probe()
            if point is not None:
                probes += 1
                oracle.ask(point)
            elif oracle.induced(hulls.unexplored).bound < self._epsilon * (1 - 1e-6):
                return
            else:
                probes = 0
                try:
                    oracle.sample(hulls.unexplored)
                except NoMass:
                    if not due:
                        return
                    continue
            yield

    def _next_probe(self) -> Point | None:
        """A gap mostly shrinks as other hulls grow, so old priorities are checked only when due."""
        if not self._hulls.shapes:
            return self._oracle.space.lows
        samples, queue = self._oracle.samples, self._queue
        for _, outcome in samples[self._read :]:
            self._enqueue(outcome, math.inf)
        self._read = len(samples)
        while queue:
            negated, outcome = heapq.heappop(queue)
            if self._queued.get(outcome) != -negated:
                continue
            del self._queued[outcome]
            box = self._hulls.shapes[outcome]
            gaps = self._gaps(box)
            if gaps:
                best = max(gaps, key=lambda gap: gap.priority)
                self._enqueue(outcome, best.priority)
                if best.priority >= -queue[0][0]:
                    self.widest = best.mass
                    return self._probe(box, best)
        return None

    def _enqueue(self, outcome: int, priority: float) -> None:
        self._queued[outcome] = priority
        heapq.heappush(self._queue, (-priority, outcome))

    def _gaps(self, box: Box) -> list[_Gap]:
        lows, highs = box.lows, box.highs
        below: dict[int, Box] = {}
        above: dict[int, Box] = {}
        indices = range(len(lows))
        for other in self._hulls.shapes.values():
            apart = [i for i in indices if other.highs[i] < lows[i] or highs[i] < other.lows[i]]
            if len(apart) == 1:
                [i] = apart
                if highs[i] < other.lows[i]:
                    if i not in above or other.lows[i] < above[i].lows[i]:
                        above[i] = other
                elif i not in below or other.highs[i] > below[i].highs[i]:
                    below[i] = other
        gaps = []
        for i, axis in enumerate(self._axes):
            start = axis.after(below[i].highs[i]) if i in below else axis.low
            end = axis.before(above[i].lows[i]) if i in above else axis.high
            if start < lows[i]:
                mass = axis.mass(start, axis.before(lows[i]))
                gaps.append(_Gap(self._priority(mass), mass, i, False, below.get(i)))
            if highs[i] < end:
                mass = axis.mass(axis.after(highs[i]), end)
                gaps.append(_Gap(self._priority(mass), mass, i, True, above.get(i)))
        return [gap for gap in gaps if gap.mass >= self._epsilon * (1 - 1e-6)]

    def _priority(self, mass: float) -> float:
        """Widest first. But on a line where `epsilon` says when a gap is closed, and the common
        outcomes are found, narrowest first: the last outcome then turns up half-way on average.
        """
        if self._epsilon and len(self._axes) == 1 and mass < NARROW / len(self._hulls.shapes):
            return -mass
        return mass

    def _probe(self, box: Box, gap: _Gap) -> Point:
        other, i = gap.opposite or box, gap.axis
        point = [
            self._rng.choice((max(box.lows[j], other.lows[j]), min(box.highs[j], other.highs[j])))
            for j in range(len(self._axes))
        ]
        axis = self._axes[i]
        if gap.opposite is None:
            point[i] = axis.high if gap.upwards else axis.low
        else:
            lower, upper = (box, other) if gap.upwards else (other, box)
            point[i] = self._split(axis, i, lower.highs[i], upper.lows[i])
        return tuple(point)

    def _split(self, axis: Axis, i: int, low: Any, high: Any) -> Any:
        faces = sorted(
            {
                face
                for shape in self._hulls.shapes.values()
                for face in (shape.lows[i], shape.highs[i])
                if low < face < high
            }
        )
        return faces[len(faces) // 2] if faces else axis.between(low, high)
