"""The Wp method, sampled."""

from collections.abc import Iterator
from dataclasses import dataclass

from querist.automata.machines.separation import Separators, access_codes
from querist.automata.model import Model
from querist.automata.symbols import Codes
from querist.queries.equivalence.base import Tester, Trial, random_word, require


@dataclass(frozen=True)
class RandomWp(Tester):
    """Reach a random state, take a few random steps, then check which state that led to."""

    tests: int = 1000
    """Tests of each hypothesis, before `effort` scales them."""
    min_length: int = 1
    mean_length: float = 4

    method = "random Wp"

    def __post_init__(self) -> None:
        require(self.tests >= 1, "RandomWp needs at least one test")
        require(0 <= self.min_length <= self.mean_length, "need 0 <= min_length <= mean_length")

    def words(self, hypothesis: Model, trial: Trial) -> Iterator[Codes]:
        machine, rng = self._machine(hypothesis), trial.rng
        access = list(access_codes(machine).values())
        separators = Separators(machine)
        everywhere = separators.words or machine.probes or [()]
        for _ in trial.repeats(self.tests):
            middle = random_word(rng, len(machine.alphabet), self.min_length, self.mean_length)
            word = rng.choice(access) + middle
            local = separators.identifiers[machine.follow(word, machine.initial)]
            yield word + rng.choice(local if local and rng.random() < 0.5 else everywhere)
