"""Equivalence by sampling, with a guarantee that is probably approximately correct."""

import math
import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from querist.automata.model import Model
from querist.automata.symbols import Codes, Symbol
from querist.queries.equivalence.base import Tester, Trial, random_word, require

MAX_SAMPLES = 10**12


@dataclass(frozen=True)
class PACEquivalence(Tester):
    """With probability 1 - `delta`, the model is wrong on at most `epsilon` of sampled words.

    Round *i* may err with probability δ/(i(i+1)). These sum to δ, so the guarantee holds for the
    whole run however many rounds it takes.
    """

    epsilon: float = 0.01
    delta: float = 0.01
    distribution: Callable[[random.Random], Iterable[Symbol]] | Model | None = None
    """A PFA, or a function that draws a word. By default inputs are uniform, 10 on average."""

    method = "PAC sampling"

    def __post_init__(self) -> None:
        require(0 < self.epsilon < 1, f"epsilon must lie between 0 and 1, not {self.epsilon}")
        require(0 < self.delta < 1, f"delta must lie between 0 and 1, not {self.delta}")
        most = f"epsilon and delta call for more than {MAX_SAMPLES:,} samples"
        require(math.log(2) - math.log(self.delta) <= MAX_SAMPLES * self.epsilon, most)
        drawing = self.distribution is None or callable(self._draw)
        require(drawing, "distribution is a PFA, or a function from a random.Random to a word")

    @property
    def _draw(self) -> Any:
        return getattr(self.distribution, "draw", self.distribution)

    def samples(self, round_: int) -> int:
        return math.ceil((math.log(round_ * (round_ + 1)) - math.log(self.delta)) / self.epsilon)

    def words(self, hypothesis: Model, trial: Trial) -> Iterator[Codes]:
        alphabet, rng = trial.gateway.alphabet, trial.dice()
        for _ in range(self.samples(trial.round)):
            if self.distribution is None:
                yield random_word(rng, len(alphabet), 0, 10)
            else:
                yield alphabet.encode(self._draw(rng))

    def passed(self, trial: Trial) -> None:
        trial.establish(epsilon=self.epsilon, delta=self.delta)
