"""Equivalence by sampling, with a guarantee that is probably approximately correct."""

import math
import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from querist.automata.model import Model
from querist.automata.symbols import Codes, Symbol
from querist.queries.equivalence.base import Tester, Trial, random_word, require


@dataclass(frozen=True)
class PACEquivalence(Tester):
    """With probability 1 - `delta`, the model is wrong on at most `epsilon` of sampled words.

    Round *i* may err with probability δ/(i(i+1)). These sum to δ, so the guarantee holds for the
    whole run however many rounds it takes.
    """

    epsilon: float = 0.01
    delta: float = 0.01
    distribution: Callable[[random.Random], Iterable[Symbol]] | None = None
    """Draws one word. By default inputs are uniform and the length geometric with mean 10."""

    method = "PAC sampling"

    def __post_init__(self) -> None:
        require(0 < self.epsilon < 1, f"epsilon must lie between 0 and 1, not {self.epsilon}")
        require(0 < self.delta < 1, f"delta must lie between 0 and 1, not {self.delta}")

    def samples(self, round_: int) -> int:
        return math.ceil(math.log(round_ * (round_ + 1) / self.delta) / self.epsilon)

    def words(self, hypothesis: Model, trial: Trial) -> Iterator[Codes]:
        alphabet, rng = trial.gateway.alphabet, trial.dice()
        for _ in range(self.samples(trial.round)):
            if self.distribution is None:
                yield random_word(rng, len(alphabet), 0, 10)
            else:
                yield alphabet.encode(self.distribution(rng))

    def passed(self, trial: Trial) -> None:
        trial.establish(epsilon=self.epsilon, delta=self.delta)
