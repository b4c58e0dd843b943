"""Testing a hypothesis about probabilities, which should add up to 1."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy

from querist.automata.machines import DFA, UNDEFINED
from querist.automata.model import Model
from querist.automata.probabilistic import PFA, WeightedAutomaton
from querist.automata.symbols import Codes
from querist.learners.factored.testing import DomainWalks, GuidedWalks
from querist.learners.probabilistic.common import weights_of
from querist.queries.budget import Stop, StopReason
from querist.queries.equivalence import Outcomes, Trial

_FIRST, _SEARCH = 520, 200_000
"""The tests before the stored answers are checked; and further ones while weight is missing."""


def total_weight(automaton: WeightedAutomaton) -> float:
    """The sum over all words, or infinity if it has none."""
    if isinstance(automaton, PFA):
        return 1.0
    steps = numpy.zeros((len(automaton), len(automaton)))
    for state, row in enumerate(automaton.moves):
        for _, weight, target in row:
            steps[state, target] += weight
    if abs(numpy.linalg.eigvals(steps)).max() > 1 - 1e-12:
        return math.inf
    masses = numpy.linalg.solve(numpy.eye(len(automaton)) - steps, automaton.final)
    return math.fsum(weight * masses[state] for state, weight in automaton.start.items())


@dataclass(frozen=True)
class MassWalks(GuidedWalks):
    """Knows that probabilities add up to 1, and searches far longer while some are missing."""

    tolerance: float

    def search(self, hypothesis: Model, trial: Trial) -> Outcomes:
        # Rereading a large table takes long, and most hypotheses fail one of the first tests.
        trial.begin(self.method)
        yield trial.gateway.test(hypothesis, islice(super().words(hypothesis, trial), _FIRST))
        yield from super().search(hypothesis, trial)

    def words(self, hypothesis: Model, trial: Trial) -> Iterator[Codes]:
        yield from super().words(hypothesis, trial)
        total = total_weight(weights_of(hypothesis))
        if -self.tolerance < total < 1 - 100 * self.tolerance:
            search = DomainWalks(self.skeleton(hypothesis), trial.rng).search()
            for _, word in zip(trial.repeats(_SEARCH), search):
                yield word

    def passed(self, trial: Trial) -> None:
        super().passed(trial)
        hypothesis = weights_of(trial.gateway.latest)
        total = total_weight(hypothesis)
        if abs(total - 1) <= 100 * self.tolerance:
            return
        adds_up = "have no finite sum" if total == math.inf else f"add up to {total:.9g}"
        partial = any(UNDEFINED in row for row in self.skeleton(hypothesis).transitions)
        if partial and -self.tolerance < total < 1:
            raise Stop(
                StopReason.INCONCLUSIVE,
                f"the model's weights {adds_up}, and no word with the rest was found; if the "
                "system's add up to 1, give such a word in examples, or raise the effort",
            )
        note = f"The model's weights {adds_up}. If the system's add up to 1, the model is wrong."
        trial.establish(notes=(*trial.evidence.notes, note))


def skeleton(automaton: WeightedAutomaton) -> DFA:
    """A deterministic automaton without its weights."""
    inputs = range(len(automaton.alphabet))
    rows = [[fan[c][0][1] if c in fan else None for c in inputs] for fan in automaton.fans]
    final = [state for state, weight in enumerate(automaton.final) if weight]
    return DFA(automaton.alphabet, rows, final, next(iter(automaton.start), 0))
