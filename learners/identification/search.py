"""The base class of searches for outcomes, and random sampling."""

import random
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import TypeAlias

from querist.learners.identification.hulls import Hulls
from querist.queries.induced import InducedOracle

Steps: TypeAlias = Iterator[None]
"""Yields after each question, so that a run can end, or another search take a turn, in between."""


class Search(ABC):
    hulls: Hulls | None = None
    """Where the search takes each outcome to lie, if it assumes a shape."""

    @abstractmethod
    def steps(self, oracle: InducedOracle, rng: random.Random) -> Steps:
        """Forget any earlier run, and ask until stopped or until nothing is left to ask."""

    def claims(self) -> list[str]:
        """What the search established beyond its witnesses and hulls."""
        return []


class RandomSampling(Search):
    """Draws from the whole distribution. It assumes nothing, so every other search ends in it."""

    def steps(self, oracle: InducedOracle, rng: random.Random) -> Steps:
        while True:
            oracle.sample_anywhere()
            yield
