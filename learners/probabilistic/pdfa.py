"""Deterministic PFAs from the probabilities of whole words.

A row's factor is its first probability that is not zero. The table gives a deterministic weighted
automaton, and once that has the right states its weights add up to 1 and can be pushed into a PFA.
"""

import math
from collections.abc import Sequence

from querist.automata.machines import UNDEFINED
from querist.automata.model import Model
from querist.automata.probabilistic import WeightedAutomaton
from querist.automata.probabilistic.weighted import TOLERANCE, close
from querist.automata.symbols import Codes, Symbol, Word
from querist.learners.probabilistic import common
from querist.learners.probabilistic.rows import IMPOSSIBLE, TolerantLearner
from querist.learners.probabilistic.testing import MassWalks, skeleton
from querist.queries.equivalence import Equivalence
from querist.queries.tree import ROOT


class PDFALearner(TolerantLearner):
    """The system returns the probability of a word."""

    asks = "probability"
    shape = "words"

    def __init__(self, tolerance: float = TOLERANCE) -> None:
        """States whose probabilities differ by a ratio within 1 + `tolerance` become one."""
        self.tolerance = common.checked_tolerance(tolerance)

    def teacher(self, target: Model) -> object:
        return common.weights_of(target).weight

    def default_equivalence(self) -> Equivalence:
        return MassWalks(skeleton, self.tolerance)

    def hypothesis(self) -> WeightedAutomaton:
        """A `PFA` if its probabilities add up to 1, as they do once it is right."""
        alphabet = self._gateway.alphabet
        if not self.red:
            ending = self.cells.get(ROOT, [0.0])[0]
            return WeightedAutomaton.from_moves(alphabet, {0: 1.0}, [()], [ending])
        moves = [
            [
                (code, self._factor(successor) / self._factor(row), target)
                for code, successor in enumerate(successors)
                if (target := self._target(successor)) != UNDEFINED
            ]
            for row, successors in self.red.items()
        ]
        final = [self.cells[row][0] / self._factor(row) for row in self.red]
        table = WeightedAutomaton.from_moves(alphabet, {0: self._factor(ROOT)}, moves, final)
        return common.pfa_if_one(table, math.log1p(self.tolerance))

    def _explains(self, rows: Sequence[int], word: Codes, position: int) -> bool:
        answer, states = self._rest(rows, word, position), rows[position:]
        if self._state[rows[-1]] == UNDEFINED:
            return not answer
        predicted = self.cells[self._red_row(rows[-1])][0]
        for row in states[1:]:
            predicted *= self._factor(row) / self._factor(self._red_row(row))
        return close(predicted, answer, len(word) - position + 1, self.tolerance)

    def agrees(self, hypothesis: WeightedAutomaton, word: Word, answer: Symbol) -> bool:
        return hypothesis.agrees(word, self._read(answer), self.tolerance)

    def _read(self, answer: Symbol) -> float:
        return common.read_probability(answer)

    def _split(self, cells: Sequence[float]) -> tuple[float, list[float]] | None:
        factor = next(filter(None, cells), None)
        if factor is None:
            return None
        return factor, [math.log(cell / factor) if cell else IMPOSSIBLE for cell in cells]
