"""What the driver asks of a learner, and what a learner declares that it needs."""

import random
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, ClassVar, Generic, Literal, TypeVar

from querist.automata.model import Model
from querist.automata.symbols import Codes, Symbol, Word
from querist.queries.dispatch import Dispatcher
from querist.queries.equivalence import DefaultTester, Equivalence
from querist.queries.gateway import BaseGateway, Gateway, GatewaySetup, answer_gateway

G = TypeVar("G", bound=BaseGateway)


class BaseLearner(ABC, Generic[G]):
    """Starts, refines on a counterexample, and gives a hypothesis without asking anything.

    Any query may end the run, so a learner asks first and changes its state afterwards.
    """

    asks: ClassVar[str] = "membership"
    """The kind of query that the system's answers are."""
    shape: ClassVar[Literal["steps", "words"] | None] = None
    """Whether the system must answer step by step, or whole words; None if either will do."""
    reads_keywords: ClassVar[bool] = False
    """Whether it uses `hints.keywords`, which are then also sought in the system's code."""

    @abstractmethod
    def open(self, dispatcher: Dispatcher, setup: GatewaySetup) -> G:
        """The gateway, and so the kind of store, for this learner, its tester and the driver."""

    def teacher(self, target: Model) -> object:
        """The system that answers this learner's kind of query about a known model."""
        return target

    @abstractmethod
    def start(self, gateway: G, rng: random.Random) -> None:
        """Forget any earlier run, and ask until there is a first hypothesis."""

    @abstractmethod
    def refine(self, counterexample: Any) -> None:
        """Make progress on whatever the tester found."""

    @abstractmethod
    def hypothesis(self) -> Model:
        """The best model so far, even if `start` or `refine` was cut short."""

    @abstractmethod
    def default_equivalence(self) -> Equivalence:
        """The tester to use when the user names none. Called after `start`."""

    @property
    def acting(self) -> "BaseLearner[Any]":
        """The learner that makes the hypotheses, if this one only chooses among others."""
        return self


class Learner(BaseLearner[Gateway]):
    """A learner of a deterministic system, whose store keeps one answer for each word."""

    answers_are_words: ClassVar[bool] = False
    """Whether the cost is to record the length of the system's longest answer."""
    shortens_counterexamples: ClassVar[bool] = False
    """Whether it finds the fault in a long word cheaply, so that the driver need not cut it."""

    def open(self, dispatcher: Dispatcher, setup: GatewaySetup) -> Gateway:
        judge = None if type(self).agrees is Learner.agrees else self.agrees
        own = replace(setup, judge=judge, answers_are_words=self.answers_are_words)
        return answer_gateway(dispatcher, own)

    def agrees(self, hypothesis: Any, word: Word, answer: Symbol) -> bool:
        """Whether a hypothesis fits the system's answer. Override it where the model cannot say."""
        return bool(hypothesis.agrees(word, answer))

    @abstractmethod
    def refine(self, counterexample: Codes) -> None:
        """Make progress on a word whose last answer, now in the tree, the hypothesis gets wrong.

        The driver offers the word again for as long as it remains a counterexample.
        """

    def default_equivalence(self) -> Equivalence:
        return DefaultTester()
