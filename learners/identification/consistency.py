"""The generic consistency algorithm: always draw from outside the outcomes' hulls."""

import random

from querist.learners.identification.hulls import Hulls
from querist.learners.identification.search import Search, Steps
from querist.queries.induced import Box, InducedOracle, NoMass, Polygon

NEGLIGIBLE_MASS = 1e-10
"""With less than this unexplored, what is missing is as likely to hide inside a hull."""


class Consistency(Search):
    """With `Box` this identifies intervals and boxes; with `Polygon`, convex sets in the plane.

    While the assumed shape can explain the answers, this is the paper's algorithm and no more.
    After that, every other draw ignores the hulls, so that no part of the space is skipped for
    ever. `epsilon` is the least mass of an outcome: a smaller region is not worth drawing from.
    """

    def __init__(self, kind: type[Box] | type[Polygon] = Box, epsilon: float = 0.0) -> None:
        self._kind, self._epsilon = kind, epsilon

    def steps(self, oracle: InducedOracle, rng: random.Random) -> Steps:
        hulls = self.hulls = Hulls(oracle, self._kind)
        exhausted = None
        while True:
            hulls.update()
            region = hulls.unexplored
            mass = oracle.induced(region).bound
            if region is not exhausted:
                try:
                    if mass < self._epsilon * (1 - 1e-6):  # Rounding must not lose the last one.
                        raise NoMass
                    oracle.sample(region)
                    yield
                except NoMass:
                    exhausted = region
            if hulls.refuted or region is exhausted or mass < NEGLIGIBLE_MASS:
                oracle.sample_anywhere()
                yield
