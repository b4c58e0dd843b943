"""The minimal consistent concept of each outcome, and the region that they leave unexplored."""

from typing import Any

from querist.automata.errors import UsageError
from querist.automata.symbols import show
from querist.queries.induced import Box, InducedOracle, Point, Polygon, Region
from querist.queries.induced.shapes import NOT_A_PLANE


class Hulls:
    """For each outcome, the smallest shape of one class that holds all its samples.

    If outcomes have the assumed shape, hulls never meet. When two do, those at fault are
    *refuted*: their outcomes have no hull from then on, and all they covered is unexplored again.
    """

    def __init__(self, oracle: InducedOracle, kind: type[Box] | type[Polygon]) -> None:
        if kind is Polygon and not oracle.space.is_plane:
            raise UsageError(NOT_A_PLANE)
        self.shapes: dict[int, Any] = {}
        self.refuted: list[int] = []
        self.unexplored = Region()
        self.noun = "box" if len(oracle.space) > 1 else "interval"
        if kind is Polygon or oracle.space.is_hypercube:
            self.noun = "convex set" if kind is Polygon else "monomial"
        self._oracle, self._kind = oracle, kind
        self._members: dict[int, list[Point]] = {}
        self._read = 0

    def update(self) -> None:
        """Take in the oracle's new samples, whoever asked for them."""
        samples = self._oracle.samples
        while self._read < len(samples):
            self._add(*samples[self._read])
            self._read += 1

    @property
    def is_current(self) -> bool:
        """Whether every sample has been taken in."""
        return self._read == len(self._oracle.samples)

    def contradiction(self) -> str | None:
        if not self.refuted:
            return None
        values = self._oracle.outcomes.values
        names = ", ".join(f"{show(values[outcome]):.40}" for outcome in self.refuted[:3])
        more = ", ..." * (len(self.refuted) > 3)
        return f"The answers contradict one {self.noun} for each outcome (see {names}{more})."

    def _add(self, point: Point, outcome: int) -> None:
        self._members.setdefault(outcome, []).append(point)
        if outcome in self.refuted:
            self._refute([other for other, shape in self.shapes.items() if point in shape])
            return
        shape = self.shapes.get(outcome)
        if shape is not None and point in shape:
            return
        shape = self._kind.around(point) if shape is None else shape.including(point)
        self.shapes[outcome] = shape
        self.unexplored.exclude(outcome, shape)

        at_fault = [outcome] if any(self._holds(outcome, other) for other in self.refuted) else []
        for other, theirs in self.shapes.items():
            if other != outcome and shape.overlaps(theirs):
                # If neither holds a sample of the other, there is no telling which is wrong.
                pairs = (outcome, other), (other, outcome)
                at_fault += [one for one, two in pairs if self._holds(one, two)] or pairs[0]
        self._refute(at_fault)

    def _holds(self, outcome: int, other: int) -> bool:
        return any(map(self.shapes[outcome].__contains__, self._members[other]))

    def _refute(self, outcomes: list[int]) -> None:
        if outcomes:
            for outcome in dict.fromkeys(outcomes):
                self.refuted.append(outcome)
                del self.shapes[outcome]
            self.unexplored = Region()
            for outcome, shape in self.shapes.items():
                self.unexplored.exclude(outcome, shape)
