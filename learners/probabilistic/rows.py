"""Tables whose rows are probabilities, and so are equal only within a tolerance."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy

from querist.learners.factored import FactoredTableLearner
from querist.queries.budget import Stop, StopReason
from querist.queries.gateway import Gateway

IMPOSSIBLE = -1e4
"""Stands for the logarithm of 0: far from that of every float, and equal to itself."""
_ALIKE, _MOST_ALIKE = 1e-5, 100
"""So many states that differ so little from another end a run that has no `max_states`."""


class TolerantLearner(FactoredTableLearner):
    tolerance: float
    _index: "NearRows"

    def start(self, gateway: Gateway, rng: random.Random) -> None:
        self._near_misses: list[float] = []
        super().start(gateway, rng)

    def _new_index(self) -> "NearRows":
        return NearRows(math.log1p(self.tolerance))

    def _promote(self, row: int) -> None:
        if self._gateway.growth and (gap := self._index.distance(self._residual(row))) < _ALIKE:
            self._near_misses.append(gap)
        if len(self._near_misses) > _MOST_ALIKE:
            raise Stop(
                StopReason.GROWING,
                f"{_MOST_ALIKE} states differ from others by at most {max(self._near_misses):.0e}. "
                f"If answers are rounded, use {type(self).__name__}(tolerance=1e-4); if the system "
                "is not deterministic, the learner 'weighted'; or set max_states to go further",
            )
        super()._promote(row)


@dataclass
class NearRows:
    """Rows of logarithms, which count as equal if no two cells differ by more than `limit`."""

    limit: float

    def __post_init__(self) -> None:
        self._count = 0
        self._columns = numpy.empty((0, 0))

    def add(self, residual: Sequence[float]) -> None:
        if self._count == self._columns.shape[1]:
            room = numpy.empty((len(residual), self._count + 16))
            self._columns = numpy.hstack([self._columns, room]) if self._count else room
        self._columns[:, self._count] = residual
        self._count += 1

    def match(self, residual: Sequence[float]) -> int | None:
        if not self._count:
            return None
        gaps = self._gaps(residual).max(axis=0)
        return int(gaps.argmin()) if gaps.min() <= self.limit else None

    def distance(self, residual: Sequence[float]) -> float:
        """From the nearest row."""
        return float(self._gaps(residual).max(axis=0).min()) if self._count else math.inf

    def nearest(self, residual: Sequence[float]) -> int:
        return int(self._gaps(residual).sum(axis=0).argmin())

    def _gaps(self, residual: Sequence[float]) -> numpy.ndarray:
        gaps: numpy.ndarray = self._columns[:, : self._count] - numpy.array(residual)[:, None]
        return abs(gaps)
