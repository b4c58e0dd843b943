"""Outcomes that are monomials on the hypercube."""

import random

from querist.automata.errors import UsageError
from querist.learners.identification.hulls import Hulls
from querist.learners.identification.search import RandomSampling, Search, Steps
from querist.queries.induced import Box, InducedOracle, NoMass, Point


class Monomials(Search):
    """Finds m monomials over n bits in at most m(n + 1) queries.

    A point's n neighbours show which bits its monomial depends on. The paper goes on from those
    neighbours alone, and so can miss an outcome that touches none of them. Here the next point
    is drawn from outside the monomials so far, so each round completes another.
    """

    def __init__(self, start: Point | None = None) -> None:
        self._start = start

    def steps(self, oracle: InducedOracle, rng: random.Random) -> Steps:
        if not oracle.space.is_hypercube:
            raise UsageError("monomials need every parameter to be Boolean")
        self.hulls = Hulls(oracle, Box)  # On the hypercube, a box is a monomial.
        yield from complete_monomials(oracle, self.hulls, self._start)
        yield from RandomSampling().steps(oracle, rng)


def complete_monomials(oracle: InducedOracle, hulls: Hulls, start: Point | None = None) -> Steps:
    """Ends when the monomials fill the cube, or the answers refute them."""
    while not hulls.refuted:
        try:
            point = start or oracle.sample(hulls.unexplored).point
        except NoMass:
            return
        start = None
        oracle.ask(point)
        yield
        for index, axis in enumerate(oracle.space.axes):
            flipped = axis.low + axis.high - point[index]
            oracle.ask((*point[:index], flipped, *point[index + 1 :]))
            yield
        hulls.update()
