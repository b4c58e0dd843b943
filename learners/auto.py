"""The default learner: the strategy that costs least for the system at hand."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from querist.automata.model import Model
from querist.automata.symbols import Codes, Word
from querist.automata.text import TEXT
from querist.learners.base import BaseLearner, Learner
from querist.learners.budgeted import Budgeted
from querist.learners.discrimination import TTT
from querist.learners.parts import Dividing
from querist.learners.text import NestedLearner, NestingWatch, NotBoolean, suits
from querist.learners.walker import NoPattern, Walker
from querist.queries.equivalence import Equivalence, Trial
from querist.queries.gateway import Gateway
from querist.queries.growth import Growing


class Auto(Learner):
    """Starts with the strategy for the system's shape, and changes it if that does badly."""

    reads_keywords = True

    def __init__(self, *, divides: bool = True) -> None:
        """With `divides`, a system that has independent parts is learned part by part."""
        self._divides = divides

    def start(self, gateway: Gateway, rng: random.Random) -> None:
        self._gateway = gateway
        self._rng = rng
        self._strategy = _first_strategy(gateway)
        if self._divides and gateway.setup.divisible and isinstance(self._strategy, Walker):
            self._strategy = Dividing(lambda: Auto(divides=False))
        self._nesting: NestingWatch | None = None  # Only with our own tester.
        with self._while_guessing_pays():
            self._strategy.start(gateway, rng)

    def refine(self, counterexample: Codes) -> None:
        if self._nesting is not None and self._nesting.found:
            self._change_to(self._nesting.learner())
            return
        with self._while_guessing_pays():
            self._strategy.refine(counterexample)

    def hypothesis(self) -> Model:
        return self._strategy.hypothesis()

    @property
    def acting(self) -> BaseLearner[Any]:
        return self._strategy.acting if hasattr(self, "_strategy") else self

    def default_equivalence(self) -> Equivalence:
        return self

    def find_counterexample(self, hypothesis: Model, trial: Trial) -> Word | None:
        if isinstance(self._strategy, TTT) and not self._gateway.stepwise:
            self._nesting = self._nesting or NestingWatch(self._gateway)
            if (word := self._nesting.review(hypothesis)) is not None:
                return self._gateway.alphabet.decode(word)
        return self._strategy.default_equivalence().find_counterexample(hypothesis, trial)

    @contextmanager
    def _while_guessing_pays(self) -> Iterator[None]:
        try:
            yield
        except NoPattern:
            self._strategy = self._successor()
        except NotBoolean:
            if self._gateway.alphabet is TEXT:
                raise
            self._change_to(TTT())
        except Growing:
            latest = self._gateway.latest
            if not (self._nesting and latest and self._nesting.review(latest, last=True)):
                raise
            self._change_to(self._nesting.learner())

    def _change_to(self, strategy: Learner) -> None:
        self._strategy, self._nesting = strategy, None
        with self._while_guessing_pays():
            strategy.start(self._gateway, self._rng)

    def _successor(self) -> Learner:
        """TTT, caught up with the walker, whose hypothesis stands until then."""
        gateway, successor, guessed = self._gateway, TTT(), self.hypothesis()
        successor.start(gateway, self._rng)
        while len(hypothesis := successor.hypothesis()) < len(guessed):
            # The walks are long, and so would be any separating word taken from them.
            hint = gateway.alphabet.encode(guessed.shortest_difference(hypothesis) or ())
            word = gateway.refute(hypothesis, hint) or gateway.stored_conflict(hypothesis)
            if word is None:
                break
            successor.refine(word)
        return successor


def _first_strategy(gateway: Gateway) -> Learner:
    if suits(gateway):
        return NestedLearner()
    if gateway.stepwise:
        return Walker(may_give_up=True) if gateway.labels_edges and gateway.alphabet else TTT()
    return TTT() if gateway.meter.budget.max_queries is None else Budgeted()
