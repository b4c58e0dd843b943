"""The default learner: the strategy that costs least for the shape of the system."""

import random

from querist.automata.model import Model
from querist.automata.symbols import Codes
from querist.learners.base import Learner
from querist.learners.discrimination import TTT
from querist.learners.walker import Walker
from querist.queries.equivalence import Equivalence
from querist.queries.gateway import Gateway


class Auto(Learner):
    def start(self, gateway: Gateway, rng: random.Random) -> None:
        self._strategy = _choose(gateway)
        self._strategy.start(gateway, rng)

    def refine(self, counterexample: Codes) -> None:
        self._strategy.refine(counterexample)

    def hypothesis(self) -> Model:
        return self._strategy.hypothesis()

    def default_equivalence(self) -> Equivalence:
        return self._strategy.default_equivalence()


def _choose(gateway: Gateway) -> Learner:
    return Walker() if Walker.suits(gateway) else TTT()
