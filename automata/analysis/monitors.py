"""Automata that read the steps of a run and recognise the violations of a property."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from querist.automata.analysis.atoms import Atoms
from querist.automata.machines import DFA
from querist.automata.symbols import ACCEPT, Symbol

VIOLATED = 0
"""The state that a monitor enters once the property is violated, whatever follows."""

Move: TypeAlias = tuple[int, int]
"""The next state, and the goals that the move leaves unmet, as a bit mask."""


class Monitor(ABC):
    """A nondeterministic automaton over the letters of `atoms`.

    A finite run violates the property if it can reach `VIOLATED`. If `infinite` is set, so does an
    endless run that can meet each goal again and again (generalised Büchi acceptance).
    """

    atoms: Atoms
    initial: int
    infinite: bool

    @abstractmethod
    def moves(self, state: int, letter: int) -> Sequence[Move]:
        """Where a step can lead. Its letter must have been given to `prepare`."""

    def prepare(self, letters: Iterable[int]) -> None:  # noqa: B027
        """Get ready to read these letters. This may renumber the states."""

    def first_violation(self, word: Iterable[Symbol], outputs: Iterable[Symbol]) -> int | None:
        """The number of steps after which a run has violated the property, if it has."""
        letters = list(map(self.atoms.letter, self.atoms.alphabet.encode(word), outputs))
        self.prepare(letters)
        states = {self.initial}
        for length, letter in enumerate(letters, 1):
            states = {target for state in states for target, _ in self.moves(state, letter)}
            if VIOLATED in states:
                return length
        return None


class DFAMonitor(Monitor):
    """A DFA that accepts at the violating step. It is rebuilt when a new letter turns up."""

    infinite = False

    def __init__(self, atoms: Atoms, build: Callable[[list[int]], DFA]) -> None:
        self.atoms, self._build = atoms, build
        self._rows: list[dict[int, list[Move]]] = []
        self._letters: set[int] = set()
        codes = range(len(atoms.alphabet))
        self.prepare(letter for code in codes for letter in atoms.possible_letters(code))

    def moves(self, state: int, letter: int) -> Sequence[Move]:
        return self._rows[state - 1][letter]

    def prepare(self, letters: Iterable[int]) -> None:
        if new := set(letters) - self._letters:
            dfa = self._build(sorted(self._letters | new))
            self._letters |= new
            number = [VIOLATED if row == (ACCEPT,) else s for s, row in enumerate(dfa.labels, 1)]
            self.initial = dfa.initial + 1
            self._rows = [
                {letter: [(number[target], 0)] for letter, target in zip(dfa.alphabet, row)}
                for row in dfa.transitions
            ]
