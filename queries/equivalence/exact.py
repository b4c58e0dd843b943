"""Equivalence answered by a teacher who knows the target."""

from dataclasses import dataclass

from querist.automata.model import Model
from querist.automata.symbols import Word
from querist.queries.equivalence.base import Trial, require


@dataclass(frozen=True)
class ExactEquivalence:
    """Gives a shortest counterexample, and spends no query."""

    target: Model

    def __post_init__(self) -> None:
        require(isinstance(self.target, Model), "ExactEquivalence needs the target as a model")

    def find_counterexample(self, hypothesis: Model, trial: Trial) -> Word | None:
        trial.begin("exact comparison")
        word = self.target.shortest_difference(hypothesis)
        if word is None:
            trial.establish(exact=True)
        return word
