"""Outcomes that are monomials on the hypercube."""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from querist.automata.errors import UsageError
from querist.automata.symbols import identity
from querist.learners.identification.hulls import Hulls
from querist.learners.identification.search import RandomSampling, Search, Steps
from querist.queries.induced import Box, InducedOracle, NoMass, Point, Space


@dataclass(frozen=True, repr=False)
class Monomial:
    """The inputs in which some parameters have given values."""

    literals: Mapping[str, Any]

    def __call__(self, /, **arguments: Any) -> bool:
        return all(identity(arguments[name]) == identity(v) for name, v in self.literals.items())

    def __repr__(self) -> str:
        """As a Python condition."""
        terms = [
            name if value is True else f"not {name}" if value is False else f"{name} == {value!r}"
            for name, value in self.literals.items()
        ]
        return " and ".join(terms) or "True"


def learned_monomials(space: Space, hulls: Mapping[int, Box]) -> dict[int, Monomial]:
    """The hulls that can grow no further: without any one literal, each would meet another."""

    def having(box: Box, values: Point) -> int:
        sides = enumerate(zip(box.lows, box.highs, values, space.lows, space.highs))
        return sum(1 << i for i, (low, high, v, a, b) in sides if low == high == v and a < b)

    fixed = {k: (having(box, space.lows), having(box, space.highs)) for k, box in hulls.items()}
    learned = {}
    for outcome, (low, high) in fixed.items():
        clashes = {low & other_high | high & other_low for other_low, other_high in fixed.values()}
        if sum(clash for clash in clashes if clash.bit_count() == 1) == low | high:
            values = enumerate(space.arguments(hulls[outcome].lows).items())
            learned[outcome] = Monomial(dict(pair for i, pair in values if (low | high) >> i & 1))
    return learned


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
