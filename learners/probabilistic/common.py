"""What the learners of probabilities share: reading answers and naming results."""

import math
from numbers import Number

from querist.automata.errors import ModelError, UsageError
from querist.automata.model import Model
from querist.automata.probabilistic import PFA, WeightedAutomaton
from querist.automata.probabilistic.mass import Masses
from querist.automata.probabilistic.weighted import UNDERFLOW
from querist.automata.symbols import Symbol


def checked_tolerance(tolerance: float) -> float:
    if not (isinstance(tolerance, int | float) and 1e-14 <= tolerance < math.inf):
        raise UsageError(f"tolerance must be a number of at least 1e-14, not {tolerance!r}")
    return tolerance


def weights_of(target: Model | None) -> WeightedAutomaton:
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
