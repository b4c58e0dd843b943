"""What the learners of probabilities share: reading answers, comparing rows, naming results."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from numbers import Number

import numpy

from querist.automata.errors import ModelError, UsageError
from querist.automata.machines import DFA
from querist.automata.model import Model
from querist.automata.probabilistic import PFA, WeightedAutomaton
from querist.automata.probabilistic.mass import Masses
from querist.automata.probabilistic.weighted import UNDERFLOW
from querist.automata.symbols import Codes, Symbol, Word
from querist.learners.residuals.testing import GuidedWalks, Walker
from querist.queries.equivalence import Trial

_FIRST, _SEARCH = 520, 200_000
IMPOSSIBLE = -1e4
"""Stands for the logarithm of 0: far from that of every float, and equal to itself."""


def checked_tolerance(tolerance: float) -> float:
    if not (isinstance(tolerance, int | float) and 1e-14 <= tolerance < math.inf):
        raise UsageError(f"tolerance must be a number of at least 1e-14, not {tolerance!r}")
    return tolerance


def weights_of(target: Model) -> WeightedAutomaton:
    if not isinstance(target, WeightedAutomaton):
        raise UsageError(f"a {type(target).__name__} has no probabilities to learn")
    return target


def read_weight(answer: Symbol) -> float:
    if type(answer) is not float:
        if isinstance(answer, bool | complex) or not isinstance(answer, Number):
            raise UsageError(f"a probability is a number, not {answer!r:.60}")
        answer = float(answer)  # type: ignore[arg-type]
    if not math.isfinite(answer):
        raise UsageError(f"a probability is a finite number, not {answer!r}")
    return answer if abs(answer) >= UNDERFLOW else 0.0


def read_probability(answer: Symbol) -> float:
    probability = read_weight(answer)
    if probability < 0:
        raise UsageError(
            f"the system gave the negative probability {probability:g}; "
            "if that is a logarithm, return its exponential"
        )
    return probability


def pfa_if_one(automaton: WeightedAutomaton, tolerance: float) -> WeightedAutomaton:
    """The same function as a `PFA`, if no weight is negative and all words add up to 1."""
    if automaton.is_signed:
        return automaton
    try:
        masses = Masses(automaton.start, automaton.moves, automaton.final)
    except ModelError:
        return automaton
    if abs(masses.log_total) > tolerance:
        return automaton
    return PFA.from_moves(automaton.alphabet, *masses.pushed())


def total_weight(automaton: WeightedAutomaton) -> float:
    """The sum over all words, supposing that it converges."""
    if isinstance(automaton, PFA):
        return 1.0
    steps = numpy.eye(len(automaton))
    for state, row in enumerate(automaton.moves):
        for _, weight, target in row:
            steps[state, target] -= weight
    try:
        masses = numpy.linalg.solve(steps, automaton.final)
    except numpy.linalg.LinAlgError:
        return math.inf
    return math.fsum(weight * masses[state] for state, weight in automaton.start.items())


@dataclass(frozen=True)
class MassWalks(GuidedWalks):
    """Knows that probabilities add up to 1, and searches far longer while some are missing."""

    tolerance: float

    def find_counterexample(self, hypothesis: Model, trial: Trial) -> Word | None:
        # Rereading a large table takes long, and most hypotheses fail one of the first tests.
        trial.begin(self.method)
        found = trial.gateway.test(hypothesis, islice(super().words(hypothesis, trial), _FIRST))
        if found is not None:
            return hypothesis.alphabet.decode(found)
        return super().find_counterexample(hypothesis, trial)

    def words(self, hypothesis: Model, trial: Trial) -> Iterator[Codes]:
        yield from super().words(hypothesis, trial)
        total = total_weight(weights_of(hypothesis))
        if -self.tolerance < total < 1 - 100 * self.tolerance:
            dfa = self.skeleton(hypothesis)
            for _, word in zip(trial.repeats(_SEARCH), Walker(dfa, trial.rng).search()):
                yield word
        if abs(total - 1) > 100 * self.tolerance:
            note = (
                f"The model's weights add up to {total:.9g}. If the system's add up to 1, the "
                "model is wrong: give words that it misses in examples, or raise the effort."
            )
            trial.establish(notes=(*trial.evidence.notes, note))


def skeleton(automaton: WeightedAutomaton) -> DFA:
    """A deterministic automaton without its weights."""
    inputs = range(len(automaton.alphabet))
    rows = [[fan[c][0][1] if c in fan else None for c in inputs] for fan in automaton.fans]
    final = [state for state, weight in enumerate(automaton.final) if weight]
    return DFA(automaton.alphabet, rows, final, next(iter(automaton.start), 0))


@dataclass
class NearRows:
    """Rows of logarithms, which count as equal if no two cells differ by more than `limit`."""

    limit: float

    def __post_init__(self) -> None:
        self._count = 0
        self._columns = numpy.empty((0, 0))

    def add(self, residual: Sequence[float]) -> None:
        if self._count == self._columns.shape[1]:
            room = numpy.empty((len(residual), self._count + 16))
            self._columns = numpy.hstack([self._columns, room]) if self._count else room
        self._columns[:, self._count] = residual
        self._count += 1

    def match(self, residual: Sequence[float]) -> int | None:
        if not self._count:
            return None
        gaps = self._gaps(residual).max(axis=0)
        return int(gaps.argmin()) if gaps.min() <= self.limit else None

    def nearest(self, residual: Sequence[float]) -> int:
        return int(self._gaps(residual).sum(axis=0).argmin())

    def _gaps(self, residual: Sequence[float]) -> numpy.ndarray:
        gaps: numpy.ndarray = self._columns[:, : self._count] - numpy.array(residual)[:, None]
        return abs(gaps)
