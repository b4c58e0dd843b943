"""What the driver asks of a learner."""

import random
from abc import ABC, abstractmethod
from typing import ClassVar

from querist.automata.model import Model
from querist.automata.symbols import Codes
from querist.queries.equivalence import DefaultTester, Equivalence
from querist.queries.gateway import Gateway


class Learner(ABC):
    """Starts, refines on a counterexample, and gives a hypothesis without asking anything.

    Any query may end the run, so a learner asks first and changes its state afterwards.
    """

    asks: ClassVar[str] = "membership"
    """The kind of query that the system's answers are."""

    def teacher(self, target: Model) -> object:
        """The system that answers this learner's kind of query about a known model."""
        return target

    def route(self, gateway: Gateway) -> Gateway:
        """The gateway that the driver, the tester and this learner will all use."""
        return gateway

    @abstractmethod
    def start(self, gateway: Gateway, rng: random.Random) -> None:
        """Forget any earlier run, and ask until there is a first hypothesis."""

    @abstractmethod
    def refine(self, counterexample: Codes) -> None:
        """Make progress on a word whose last answer, now in the tree, the hypothesis gets wrong.

        The driver offers the word again for as long as it remains a counterexample.
        """

    @abstractmethod
    def hypothesis(self) -> Model:
        """The best model so far, even if `start` or `refine` was cut short."""

    def default_equivalence(self) -> Equivalence:
        """The tester to use when the user names none. Called after `start`."""
        return DefaultTester()
