"""A model of a system that chooses, standing in for the system."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from querist.automata.errors import ModelError
from querist.automata.symbols import Alphabet, Symbol, show


@dataclass(repr=False, eq=False)
class Simulator:
    alphabet: Alphabet
    outcomes: Sequence[Sequence[Sequence[tuple[int, int, float, int]]]]
    values: Sequence[Symbol]
    initial: int
    seed: int | str
    state: int = field(init=False)

    def __post_init__(self) -> None:
        self._rng = random.Random(f"simulation {self.seed}")
        self.reset()

    def spawn(self, index: int) -> "Simulator":
        """An instance whose choices are independent of this one's."""
        return replace(self, seed=f"{self.seed} {index}")

    def reset(self) -> None:
        self.state = self.initial

    def step(self, symbol: Symbol) -> Symbol:
        cell = self.outcomes[self.state][self.alphabet.code(symbol)]
        if not cell:
            raise ModelError(f"the model is partial: state {self.state} lacks {show(symbol)}")
        rest = self._rng.random() if len(cell) > 1 else 0.0
        for outcome in cell:
            rest -= outcome[2]
            if rest < 0:
                break
        self.state = outcome[1]
        return self.values[outcome[0]]
