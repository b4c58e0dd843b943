"""L* for an oracle that has no membership query, but can be asked about a one-word language."""

import random
from abc import abstractmethod
from collections.abc import Callable, Iterable
from typing import Any

from querist.automata.errors import UsageError
from querist.automata.machines import DFA
from querist.automata.model import Model
from querist.automata.symbols import Alphabet, Symbol, Word
from querist.learners.table import RivestSchapire
from querist.queries.gateway import Gateway
from querist.queries.oracles import Teacher, finite_dfa
from querist.queries.oracles.languages import language_of


class LanguageLearner(RivestSchapire):
    """Learn a known DFA, or ``learner.system(alphabet)`` for an oracle of your own."""

    def __init__(self, oracle: object = None) -> None:
        super().__init__()
        self._given = oracle
        self._known: Teacher | None = None  # Of the model that the next run is about.

    @abstractmethod
    def _contains(self, oracle: Any, singleton: DFA) -> bool: ...

    def teacher(self, target: Model) -> object:
        self._known = Teacher(language_of(target))
        return self.system(target.alphabet)

    def system(self, alphabet: Iterable[Symbol]) -> Callable[[Word], bool]:
        """What to pass to `learn`: it turns each word into one query of the oracle."""
        inputs, oracle = Alphabet(alphabet), self._required_oracle()
        return lambda word: self._contains(oracle, finite_dfa([word], inputs))

    def start(self, gateway: Gateway, rng: random.Random) -> None:
        self._oracle, self._known = self._required_oracle(), None
        super().start(gateway, rng)

    def _required_oracle(self) -> Any:
        oracle = self._given or self._known
        if oracle is None:
            name = type(self).__name__
            raise UsageError(f"{self.asks} queries need a known DFA, or {name}(oracle)")
        return oracle
