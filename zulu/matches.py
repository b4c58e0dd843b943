"""The record of one entrant's play on one target."""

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
