"""The Wp method, sampled."""

from collections.abc import Iterator
from dataclasses import dataclass

from querist.automata.machines.separation import access_codes
from querist.automata.model import Model
from querist.automata.symbols import Codes
from querist.queries.equivalence.base import (
    Tester,
    Trial,
    machine_under_test,
    random_word,
    require,
    require_count,
)
from querist.queries.equivalence.identifiers import separators_for


@dataclass(frozen=True)
class RandomWp(Tester):
    """Reach a random state, take a few random steps, then check which state that led to."""

    tests: int = 1000
    """Tests of each hypothesis, before `effort` scales them."""
    min_length: int = 1
    mean_length: float = 4

    method = "random Wp"

    def __post_init__(self) -> None:
        require_count("tests", self.tests, 1)
        require_count("min_length", self.min_length, 0)
        require(self.min_length <= self.mean_length, "mean_length must be at least min_length")

    def words(self, hypothesis: Model, trial: Trial) -> Iterator[Codes]:
        machine, rng = machine_under_test(hypothesis, self.method), trial.dice()
        access = list(access_codes(machine).values())
        separators = separators_for(machine, trial.gateway.stepwise)
        everywhere = separators.words or machine.probes or [()]
        if not trial.gateway.stepwise:  # A function shows the middle's output only if asked for it.
            everywhere = [(), *everywhere]
        for _ in trial.repeats(self.tests):
            middle = random_word(rng, len(machine.alphabet), self.min_length, self.mean_length)
            word = rng.choice(access) + middle
            local = separators.identifiers[machine.follow(word, machine.initial)]
            yield word + rng.choice(local if local and rng.random() < 0.5 else everywhere)
