"""The default: boxes for as long as the answers allow, then convex sets, then no assumption."""

import random
from contextlib import suppress

from querist.learners.identification.bisection import Gaps
from querist.learners.identification.consistency import NEGLIGIBLE_MASS
from querist.learners.identification.exploration import Exploration
from querist.learners.identification.hulls import Hulls
from querist.learners.identification.monomials import complete_monomials
from querist.learners.identification.search import Search, Steps
from querist.queries.induced import Box, InducedOracle, NoMass, Polygon

PROBES_PER_CHECK = 24
"""While boxes explain everything, one call in this many ignores them."""
DRAWS_PER_CHECK = 4
"""The same for convex sets, which take longer to close in."""


class Auto(Search):
    def __init__(self, epsilon: float = 0.0) -> None:
        self._epsilon = epsilon

    def steps(self, oracle: InducedOracle, rng: random.Random) -> Steps:
        hulls = self.hulls = Hulls(oracle, Box)
        explore = Exploration(oracle, rng)
        checks = _in_turn(explore.draws(), explore.variations())
        if oracle.space.is_hypercube:
            yield from complete_monomials(oracle, hulls)
        else:
            gaps = Gaps(oracle, hulls, rng, self._epsilon)
            for count, _ in enumerate(gaps.steps(), 1):
                yield
                if count % PROBES_PER_CHECK == 0 or gaps.widest < NEGLIGIBLE_MASS:
                    yield next(checks)
        if hulls.refuted and oracle.space.is_plane:
            self.hulls = Hulls(oracle, Polygon)
            for count, _ in enumerate(self._draw_outside(oracle, self.hulls), 1):
                yield
                if count % DRAWS_PER_CHECK == 0:
                    yield next(checks)
        yield from _in_turn(checks, explore.borders(), checks, explore.junctions())

    def _draw_outside(self, oracle: InducedOracle, hulls: Hulls) -> Steps:
        least = max(self._epsilon / 2, NEGLIGIBLE_MASS)
        hulls.update()
        with suppress(NoMass):
            while not hulls.refuted and oracle.induced(hulls.unexplored).bound > least:
                oracle.sample(hulls.unexplored)
                hulls.update()
                yield


def _in_turn(*searches: Steps) -> Steps:
    while True:
        for search in searches:
            yield next(search)
