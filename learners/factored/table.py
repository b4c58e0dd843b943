"""An observation table whose rows are compared after a common factor is taken out.

Two prefixes lead to one state of a transducer if their translations differ only by what was
written on the way, and to one state of a PFA if their probabilities differ only by the chance of
getting there. So each row splits into a *factor* and a *residual*. Residuals identify states, and
the quotient of two factors labels the transition between their rows. A row in which nothing is
defined is *dead*, and stands for a missing transition.

Red rows are the states. Every counterexample adds one, found as by Rivest and Schapire.
"""

import random
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, Protocol

from querist.automata.machines import UNDEFINED
from querist.automata.symbols import Codes, Symbol, Word, show_word
from querist.learners.base import Learner
from querist.learners.bisection import last_holding
from querist.queries.errors import SystemFault
from querist.queries.gateway import Gateway
from querist.queries.tree import ROOT


class Index(Protocol):
    """The residuals of the red rows, in order."""

    def add(self, residual: Any) -> None: ...

    def match(self, residual: Any) -> int | None:
        """A state whose residual counts as equal."""

    def nearest(self, residual: Any) -> int: ...


class FactoredTableLearner(Learner):
    # What a subclass says about its kind of answer

    @abstractmethod
    def _read(self, answer: Symbol) -> Any:
        """An answer as a cell. Raises `UsageError` if it is of the wrong kind."""

    @abstractmethod
    def _split(self, cells: Sequence[Any]) -> tuple[Any, Any] | None:
        """A row's factor and residual, or None if it is dead."""

    @abstractmethod
    def _new_index(self) -> Index: ...

    @abstractmethod
    def agrees(self, hypothesis: Any, word: Word, answer: Symbol) -> bool: ...

    @abstractmethod
    def _explains(self, rows: Sequence[int], word: Codes, position: int) -> bool:
        """Whether the hypothesis is right about `word` once its first `position` inputs are
        swapped for the access word of the state they reach. `rows` is `_path(word)`."""

    def _make_consistent(self) -> bool:
        """Add an experiment if some transition has no label yet, and say whether one was added."""
        return False

    # The algorithm

    def start(self, gateway: Gateway, rng: random.Random) -> None:
        self._gateway = gateway
        self.experiments: list[Codes] = [()]
        self.red: dict[int, tuple[int, ...]] = {}
        """Each red row, with the rows of its successors. Rows are nodes of the observation tree."""
        self.access: list[int] = []
        self.cells: dict[int, list[Any]] = {}
        self._parts: dict[int, tuple[Any, Any] | None] = {}
        self._state: dict[int, int] = {}  # Of the rows that are red, dead or matched.
        self._index = self._new_index()
        self._fill([ROOT])
        self._settle()

    def refine(self, counterexample: Codes) -> None:
        rows = self._path(counterexample)
        # The whole word is wrong, and nothing is left to be wrong about at the end of its path.
        last = len(rows) - 1
        wrong = last_holding(0, last, lambda at: not self._explains(rows, counterexample, at))
        right = min(wrong + 1, last)
        self._add_experiment(counterexample[right:])
        if rows[right] in self.red or self._parts[rows[right]] is None:
            word = show_word(self._gateway.alphabet.decode(counterexample))
            raise SystemFault(f"the answer to {word:.200} is too imprecise to learn from")
        # Under a tolerance the row may still pass for its old state, though it has been told apart.
        self._promote(rows[right])
        self._settle()

    def _settle(self) -> None:
        self._close()
        while self._make_consistent():
            self._close()

    def _close(self) -> None:
        queue = list(self.cells)
        for row in queue:
            if row not in self._state:
                parts = self._parts[row]
                state = UNDEFINED if parts is None else self._index.match(parts[1])
                if state is None:
                    self._promote(row)
                    queue += self.red[row]
                else:
                    self._state[row] = state

    def _promote(self, row: int) -> None:
        gateway = self._gateway
        gateway.admit_state(len(self.red) + 1, row)
        successors = tuple([gateway.tree.child(row, code) for code in range(len(gateway.alphabet))])
        self._fill(successors)
        self.red[row], self._state[row] = successors, len(self.access)
        self.access.append(row)
        self._index.add(self._residual(row))

    def _fill(self, rows: Sequence[int]) -> None:
        for row, cells in zip(rows, self._ask(rows, self.experiments)):
            self.cells[row], self._parts[row] = cells, self._split(cells)

    def _add_experiment(self, word: Codes) -> None:
        if word in self.experiments:
            return
        column = self._ask(list(self.cells), [word])
        self.experiments.append(word)
        for (row, cells), cell in zip(self.cells.items(), column):
            cells += cell
            self._parts[row] = self._split(cells)
        self._state = {row: state for state, row in enumerate(self.access)}
        self._index = self._new_index()
        for row in self.access:
            self._index.add(self._residual(row))

    def _ask(self, rows: Sequence[int], words: Sequence[Codes]) -> list[list[Any]]:
        grid = self._gateway.ask_grid(rows, words)
        read, label, values = (
            self._read,
            self._gateway.tree.label,
            self._gateway.tree.outputs.values,
        )
        return [[read(values[label[node]]) for node in nodes] for nodes in grid]

    # Reading the table

    def _factor(self, row: int) -> Any:
        return (self._parts[row] or (None, None))[0]

    def _residual(self, row: int) -> Any:
        return (self._parts[row] or (None, None))[1]

    def _target(self, row: int) -> int:
        """The state of a row. Until the table is closed, an odd row joins the nearest one."""
        if row in self._state:
            return self._state[row]
        return UNDEFINED if self._parts[row] is None else self._index.nearest(self._residual(row))

    def _red_row(self, row: int) -> int:
        return self.access[self._state[row]]

    def _path(self, word: Codes) -> list[int]:
        """The row of each step of the hypothesis, from the root to a dead row or the end."""
        rows = [ROOT]
        for code in word:
            if self._state[rows[-1]] == UNDEFINED:
                break
            rows.append(self.red[self._red_row(rows[-1])][code])
        return rows

    def _rest(self, rows: Sequence[int], word: Codes, position: int) -> Any:
        """The cell for the rest of `word` in the red row that its first inputs lead to."""
        return self._ask([self._red_row(rows[position])], [word[position:]])[0][0]
