"""Weighted automata from the weights of whole words: Beimel et al. (2000), in floating point.

The table of all prefixes against all suffixes has as its rank the fewest states that compute it.
States are rows that span the others, and a transition holds the coordinates of a successor's row.

Exact arithmetic could take any spanning rows. Here the table is scaled so that long words count as
much as short ones, rows are chosen by pivoting so that coordinates stay small, and there are more
columns than states so that coordinates are fitted and not merely solved for.
"""

import random
from collections.abc import Sequence

import numpy
from scipy.linalg import qr, solve_triangular

from querist.automata.machines import DFA
from querist.automata.model import Model
from querist.automata.probabilistic import WeightedAutomaton
from querist.automata.probabilistic.weighted import TOLERANCE
from querist.automata.symbols import Codes, Symbol, Word, show_word
from querist.learners.base import Learner
from querist.learners.probabilistic import common
from querist.learners.probabilistic.testing import MassWalks
from querist.queries.budget import Stop, StopReason
from querist.queries.equivalence import Equivalence
from querist.queries.errors import SystemFault
from querist.queries.gateway import Gateway
from querist.queries.tree import ROOT

_MARGIN = 1e-3  # Rows must fit this much closer than words, whose errors add up over many steps.
_SUFFIXES_AT_ONCE = 8
MAX_STATES = 300
"""Where a run without `max_states` ends. The work grows with the fourth power of the states."""


class WeightedLearner(Learner):
    """The system returns the probability of a word, or any other real weight."""

    asks = "probability"
    shape = "words"

    def __init__(self, tolerance: float = TOLERANCE) -> None:
        """`tolerance` is the relative error allowed for each step of a word."""
        self.tolerance = common.checked_tolerance(tolerance)
        self._negligible = max(tolerance * _MARGIN, 1e-14)

    def teacher(self, target: Model) -> object:
        return common.weights_of(target).weight

    def start(self, gateway: Gateway, rng: random.Random) -> None:
        self._gateway = gateway
        self.experiments: list[Codes] = [()]
        self.red: dict[int, list[int]] = {}
        """Rows whose successors are in the table too. The states are some of them."""
        self._line: dict[int, int] = {}
        self._table = numpy.empty((0, 1))
        self._model = WeightedAutomaton.from_moves(gateway.alphabet, {0: 1.0}, [()], [0.0])
        self._fill([ROOT])
        self._promote(ROOT)
        self._close()

    def refine(self, counterexample: Codes) -> None:
        suffixes = (counterexample[i:] for i in reversed(range(len(counterexample))))
        fresh = [suffix for suffix in suffixes if suffix not in self.experiments]
        if fresh:
            self._add_experiments(fresh[:_SUFFIXES_AT_ONCE])
        else:
            # In exact arithmetic the word would be right by now. Its prefixes must have large
            # coordinates that magnify the rounding, so they will make better states.
            row, reds = ROOT, len(self.red)
            for code in counterexample:
                row = self.red[row][code]
                self._promote(row)
            if len(self.red) == reds:
                word = show_word(self._gateway.alphabet.decode(counterexample))
                raise SystemFault(
                    f"rounding keeps {word:.200} from fitting to {self.tolerance:g}; "
                    "raise the learner's tolerance"
                )
        self._close()

    def hypothesis(self) -> WeightedAutomaton:
        """A `PFA` only if it happens to be one: in general some weights are negative."""
        return common.pfa_if_one(self._model, self.tolerance)

    def default_equivalence(self) -> Equivalence:
        return MassWalks(self._skeleton, self.tolerance)

    def _skeleton(self, hypothesis: WeightedAutomaton) -> DFA:
        """A rough map of the possible words, in which each row passes for the most similar red one.

        Signed weights cancel, so the hypothesis's own edges say nothing about what is possible.
        """
        line, signs = self._line, numpy.sign(numpy.abs(self._table)) * 2 - 1
        red = [line[row] for row in self.red]
        alike = (signs @ signs[red].T).argmax(axis=1)
        alike[red] = range(len(red))
        rows = [
            [int(alike[line[s]]) if self._table[line[s]].any() else None for s in successors]
            for successors in self.red.values()
        ]
        return DFA(hypothesis.alphabet, rows, self._table[red, 0].nonzero()[0].tolist())

    def agrees(self, hypothesis: WeightedAutomaton, word: Word, answer: Symbol) -> bool:
        return hypothesis.agrees(word, common.read_weight(answer), self.tolerance)

    # The table

    def _ask(self, rows: Sequence[int], words: Sequence[Codes]) -> numpy.ndarray:
        grid, tree = self._gateway.ask_grid(rows, words), self._gateway.tree
        cells = [common.read_weight(tree.outputs.values[tree.label[n]]) for r in grid for n in r]
        return numpy.array(cells).reshape(len(rows), len(words))

    def _fill(self, rows: list[int]) -> None:
        self._table = numpy.vstack([self._table, self._ask(rows, self.experiments)])
        self._line |= {row: line for line, row in enumerate(rows, len(self._line))}

    def _add_experiments(self, words: list[Codes]) -> None:
        self._table = numpy.hstack([self._table, self._ask(list(self._line), words)])
        self.experiments += words

    def _promote(self, row: int) -> None:
        if row not in self.red:
            tree = self._gateway.tree
            successors = [tree.child(row, code) for code in range(len(tree.alphabet))]
            self._fill(successors)
            self.red[row] = successors

    def _close(self) -> None:
        """Promote rows that lie outside the span of the red ones, until none does."""
        while True:
            span = _Span(self._table, [self._line[row] for row in self.red], self._negligible)
            rows = list(self._line)
            states = [rows[line] for line in span.basis]
            if states:
                self._admit(states)
            outside = [rows[line] for line in span.outside() if rows[line] not in self.red]
            if not outside:
                break
            for row in outside:
                self._promote(row)
        self._model = self._automaton(span, states)

    def _admit(self, states: list[int]) -> None:
        gateway = self._gateway
        gateway.admit_state(len(states), max(states))
        if gateway.growth is not None and len(states) > MAX_STATES:
            raise Stop(
                StopReason.GROWING,
                f"the answers need more than {MAX_STATES} states: raise the learner's tolerance "
                "if they are noisy, or set max_states to go further",
            )

    def _automaton(self, span: "_Span", states: list[int]) -> WeightedAutomaton:
        alphabet, line = self._gateway.alphabet, self._line
        if not states:
            return WeightedAutomaton.from_moves(alphabet, {0: 1.0}, [()], [0.0])
        coordinates, lengths = span.coordinates(), span.lengths

        def vector(row: int, length: float) -> list[tuple[int, float]]:
            weights = coordinates[line[row]] * (lengths[line[row]] / length)
            return [(state, weight) for state, weight in enumerate(weights.tolist()) if weight]

        moves = [
            [
                (code, weight, target)
                for code, successor in enumerate(self.red[row])
                for target, weight in vector(successor, lengths[line[row]])
            ]
            for row in states
        ]
        final = (self._table[span.basis, 0] / lengths[span.basis]).tolist()
        return WeightedAutomaton.from_moves(alphabet, dict(vector(ROOT, 1.0)), moves, final)


class _Span:
    """The space that some `lines` of a table span, and a well-conditioned basis among them."""

    def __init__(self, table: numpy.ndarray, lines: list[int], negligible: float) -> None:
        def largest(cells: numpy.ndarray, axis: int) -> numpy.ndarray:
            top = numpy.abs(cells).max(axis=axis, keepdims=True)
            return numpy.where(top == 0, 1.0, top)

        heights = largest(table, 1)
        scaled = table / heights / largest(table / heights, 0)
        norms = numpy.linalg.norm(scaled, axis=1, keepdims=True)
        norms += norms == 0
        self._rows, self._negligible = scaled / norms, negligible
        self.lengths = (heights * norms).ravel()
        """What each row was divided by to give it length 1."""
        q, r, order = qr(self._rows[lines].T, mode="economic", pivoting=True)
        rank = int((numpy.abs(r.diagonal()) > negligible / 4).sum())
        self._q, self._r = q[:, :rank], r[:rank, :rank]
        self.basis = [lines[position] for position in order[:rank]]

    def outside(self) -> list[int]:
        """Lines that would complete the span, the furthest first."""
        rest = self._rows - self._rows @ self._q @ self._q.T
        r, order = qr(rest.T, mode="r", pivoting=True)
        return list(order[: (numpy.abs(r.diagonal()) > self._negligible).sum()])

    def coordinates(self) -> numpy.ndarray:
        """Of every row. One that is a multiple of a basis row gets exactly that, without noise."""
        rows, basis = self._rows, self._rows[self.basis]
        fitted: numpy.ndarray = solve_triangular(self._r, (rows @ self._q).T).T
        fitted[numpy.abs(fitted) < self._negligible / 100] = 0
        twin = (rows @ basis.T).argmax(axis=1)
        same = numpy.linalg.norm(rows - basis[twin], axis=1) < self._negligible / 100
        fitted[same] = numpy.eye(len(basis))[twin[same]]
        return fitted
