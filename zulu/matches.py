"""The record of one entrant's play on one target, and sums of scores."""

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple


class Match(NamedTuple):
    entrant: str
    task: str
    seed: int
    scale: float
    budget: int
    score: float
    queries: int
    seconds: float
    failure: str | None


def mean_score(scores: Iterable[float], count: int) -> float:
    """The sum over `count`, without rounding: equal numbers of right words give equal means."""
    return float(sum(Fraction(score).limit_denominator(10**6) for score in scores) / count)
