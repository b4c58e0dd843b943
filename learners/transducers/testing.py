"""The default tester of transducers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from querist.automata.machines import DFA
from querist.automata.model import Model
from querist.automata.symbols import Codes
from querist.automata.transducers import Transducer
from querist.learners.factored.testing import DomainWalks, GuidedWalks
from querist.queries.equivalence import Trial

_LENGTH = 300
"""Past the usual limits of 255 and 256, and within what a recursive function can take."""
_LEAST, _MOST = 10_000, 150_000  # Symbols in all.
_TIMES = 8  # How often each three inputs in a row should occur.


@dataclass(frozen=True)
class LongWalks(GuidedWalks):
    """A translation shows a mistake anywhere in its word, so one long word is many tests.

    After the guided walks, there are enough to hold each three inputs in a row about eight times.
    """

    skeleton: Callable[[Any], DFA] = Transducer.domain

    method = "guided and long walks"

    def words(self, hypothesis: Model, trial: Trial) -> Iterator[Codes]:
        yield from super().words(hypothesis, trial)
        walks = DomainWalks(self.skeleton(hypothesis), trial.rng)
        symbols = min(max(_LEAST, _TIMES * len(hypothesis.alphabet) ** 3), _MOST)
        for _ in trial.repeats(symbols / _LENGTH):
            yield walks.long_walk(_LENGTH)
