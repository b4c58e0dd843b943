"""A learner written as a generator of hypotheses, in the user's own symbols."""

import random
from collections.abc import Callable, Generator, Iterable
from typing import TypeAlias

from querist.automata.errors import UsageError
from querist.automata.machines import Machine
from querist.automata.model import Model
from querist.automata.symbols import Codes, Symbol, Word
from querist.learners.base import Learner
from querist.queries.gateway import Gateway
from querist.queries.tree import ROOT


class Queries:
    """Membership queries. Each is counted, stored and journalled, and any may end the run."""

    def __init__(self, gateway: Gateway, rng: random.Random) -> None:
        self._gateway = gateway
        self.alphabet = gateway.alphabet
        self.rng = rng
        """The source of chance, so that the run depends on its seed alone."""

    def ask(self, word: Iterable[Symbol]) -> Symbol:
        """A function's answer to `word`, or the output of its last step."""
        return self.ask_all([word])[0]

    def ask_all(self, words: Iterable[Iterable[Symbol]]) -> list[Symbol]:
        """`ask` each, on all workers and in the order that costs least."""
        tree, requests = self._gateway.tree, [(self.alphabet.encode(word), ROOT) for word in words]
        if self._gateway.labels_edges and ((), ROOT) in requests:
            raise UsageError("a Mealy machine has no answer to the empty word")
        return [tree.outputs.values[tree.label[node]] for node in self._gateway.ask_all(requests)]


Hypotheses: TypeAlias = Callable[[Queries], Generator[Machine, Word, object]]


class GeneratorLearner(Learner):
    """Runs a generator that yields each hypothesis, and is sent a counterexample to it."""

    def __init__(self, function: Hypotheses) -> None:
        self._function = function
        self.__name__ = getattr(function, "__name__", type(self).__name__)

    def start(self, gateway: Gateway, rng: random.Random) -> None:
        self._gateway = gateway
        self._model: Machine | None = None
        self._generator = self._function(Queries(gateway, rng))
        self._advance(None)

    def refine(self, counterexample: Codes) -> None:
        self._advance(self._gateway.alphabet.decode(counterexample))

    def hypothesis(self) -> Model:
        return self._gateway.blank_model() if self._model is None else self._model

    def _advance(self, counterexample: Word | None) -> None:
        gateway = self._gateway
        try:
            machine = self._generator.send(counterexample)  # type: ignore[arg-type]
        except StopIteration:
            raise UsageError(f"the learner {self.__name__} ended without a right model") from None
        wanted = "a Mealy machine" if gateway.labels_edges else "a DFA or a Moore machine"
        if not (isinstance(machine, Machine) and machine.labels_edges == gateway.labels_edges):
            raise UsageError(f"the learner {self.__name__} must yield {wanted}: {machine!r:.60}")
        machine = machine.with_alphabet(gateway.alphabet)
        if not machine.is_complete:
            raise UsageError(f"a hypothesis of the learner {self.__name__} lacks a transition")
        if gateway.growth is not None:
            gateway.growth.review(machine)
        gateway.admit_state(len(machine), ROOT)
        self._model = gateway.recoded(machine)
