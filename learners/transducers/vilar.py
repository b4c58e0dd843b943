"""Vilar (1996): subsequential transducers from translation and equivalence queries.

A row's factor is the longest common prefix of its translations: as far as the table can tell, what
an onward transducer has written on reading that row's word.
"""

import random
from collections.abc import Sequence
from itertools import pairwise
from typing import TypeAlias

from querist.automata.errors import UsageError
from querist.automata.machines import UNDEFINED, Mealy
from querist.automata.model import Model
from querist.automata.symbols import Codes, Symbol, Word
from querist.automata.transducers import Transducer
from querist.automata.transducers.packing import Packing, shared_length
from querist.learners.factored import FactoredTableLearner
from querist.learners.transducers.testing import LongWalks
from querist.queries.equivalence import Equivalence
from querist.queries.gateway import Gateway
from querist.queries.tree import ROOT

Tails: TypeAlias = tuple[str | None, ...]


class Vilar(FactoredTableLearner):
    """The system returns a string or a sequence of symbols, or None outside its domain."""

    asks = "translation"
    shape = "words"
    answers_are_words = True

    def teacher(self, target: Model) -> object:
        if isinstance(target, Mealy):
            return target.run
        if not isinstance(target, Transducer):
            raise UsageError(f"vilar learns transducers, and this is a {type(target).__name__}")
        return target.translate

    def start(self, gateway: Gateway, rng: random.Random) -> None:
        self._packing: Packing | None = None  # The first translation decides.
        super().start(gateway, rng)

    def default_equivalence(self) -> Equivalence:
        return LongWalks()

    def hypothesis(self) -> Transducer:
        alphabet, packing = self._gateway.alphabet, self._packing or Packing(text=True)
        if not self.red:
            width, ending = len(alphabet), self.cells.get(ROOT, [None])[0]
            return Transducer.from_packed(
                alphabet, packing, [[UNDEFINED] * width], [[""] * width], [ending]
            )
        return Transducer.from_packed(
            alphabet,
            packing,
            [map(self._target, successors) for successors in self.red.values()],
            [[self._written(row, s) for s in successors] for row, successors in self.red.items()],
            [self._residual(row)[0] for row in self.red],
            self._factor(ROOT),
        )

    def _written(self, row: int, successor: int) -> str:
        return (self._factor(successor) or "")[len(self._factor(row)) :]

    def _make_consistent(self) -> bool:
        """No transition can take output back, so a factor must start each successor's factor."""
        for row, successors in self.red.items():
            factor = self._factor(row)
            for code, successor in enumerate(successors):
                further = self._factor(successor)
                if further is not None and not further.startswith(factor):
                    _, _, experiment = min(
                        (shared_length(factor, cell), len(experiment), experiment)
                        for cell, experiment in zip(self.cells[successor], self.experiments)
                        if cell is not None
                    )
                    self._add_experiment((code, *experiment))
                    return True
        return False

    def _explains(self, rows: Sequence[int], word: Codes, position: int) -> bool:
        answer, states = self._rest(rows, word, position), rows[position:]
        if self._state[rows[-1]] == UNDEFINED:
            return answer is None
        ending = self._residual(rows[-1])[0]
        written = (self._written(self._red_row(a), b) for a, b in pairwise(states))
        opening = self._factor(self._red_row(states[0]))
        return bool(answer == (None if ending is None else opening + "".join(written) + ending))

    def agrees(self, hypothesis: Transducer, word: Word, answer: Symbol) -> bool:
        self._read(answer)
        return hypothesis.agrees(word, answer)

    def _read(self, answer: Symbol) -> str | None:
        if answer is None:
            return None
        if not isinstance(answer, str | bytes | tuple):
            raise UsageError(f"a translation is a string, a sequence or None, not {answer!r:.60}")
        self._packing = packing = self._packing or Packing(text=isinstance(answer, str))
        if packing.text and not isinstance(answer, str):
            raise UsageError(f"the system translates to strings, but also to {answer!r:.60}")
        return packing.pack(answer)

    def _split(self, cells: Sequence[str | None]) -> tuple[str, Tails] | None:
        defined = [cell for cell in cells if cell is not None]
        if not defined:
            return None
        shared = shared_length(min(defined), max(defined))
        return defined[0][:shared], tuple([c if c is None else c[shared:] for c in cells])

    def _new_index(self) -> "_EqualTails":
        return _EqualTails()


class _EqualTails:
    def __init__(self) -> None:
        self._state: dict[Tails, int] = {}

    def add(self, residual: Tails) -> None:
        self._state[residual] = len(self._state)

    def match(self, residual: Tails) -> int | None:
        return self._state.get(residual)

    def nearest(self, residual: Tails) -> int:
        if residual in self._state:
            return self._state[residual]
        candidates = list(self._state)
        for column, cell in enumerate(residual):
            candidates = [other for other in candidates if other[column] == cell] or candidates
        return self._state[candidates[0]]
