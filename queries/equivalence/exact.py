"""Equivalence answered by a teacher who knows the target."""

from dataclasses import dataclass

from querist.automata.balls import Ball
from querist.automata.machines import DFA, Machine
from querist.automata.model import Model
from querist.automata.symbols import Word
from querist.queries.equivalence.base import Trial, require

# Below either, importing NumPy and filling its tables takes longer than it saves.
_MANY_ROUNDS = 20
_LARGE = 200


@dataclass(frozen=True)
class ExactEquivalence:
    """Gives a shortest counterexample, and spends no query."""

    target: Model

    def __post_init__(self) -> None:
        require(isinstance(self.target, Model), "ExactEquivalence needs the target as a model")

    def find_counterexample(self, hypothesis: Model, trial: Trial) -> Word | None:
        trial.begin("exact comparison")
        word = self._shortest_difference(hypothesis, trial)
        if word is None:
            trial.establish(exact=True)
        return word

    def _shortest_difference(self, hypothesis: Model, trial: Trial) -> Word | None:
        target = self.target
        if isinstance(hypothesis, Ball) and isinstance(target, DFA):
            return hypothesis.shortest_difference(target)  # A DFA knows nothing of balls.
        if trial.round > _MANY_ROUNDS and isinstance(target, Machine) and len(target) >= _LARGE:
            from querist.queries.equivalence.frontier import FrontierSearch

            search = trial.recall(FrontierSearch, target)
            codes = search.first_difference(hypothesis) if search.target is target else None
            if codes is not None:
                return target.alphabet.decode(codes)
        return target.shortest_difference(hypothesis)
