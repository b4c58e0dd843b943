"""Testing an NFA whose DFA may be too large to build."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from querist.automata.errors import LimitError
from querist.automata.nfa import NFA
from querist.automata.symbols import Codes
from querist.automata.wording import counted
from querist.learners.table import ObservationTable
from querist.queries.equivalence import DefaultTester, Trial
from querist.queries.equivalence.base import Outcomes, StagedTester, random_word

SMALL_DFA, SUBSETS_PER_STATE = 200, 4
"""A hypothesis is tested as a DFA if it has no more subsets than the first, plus the second for
each of its states."""
TESTS, TESTS_PER_TRANSITION = 2000, 100
"""The tests of any other hypothesis: the first, plus the second for each state and input."""
MEAN_MIDDLES = 2, 6, 20
"""The mean lengths of the random part of those tests."""


@dataclass(frozen=True)
class NFATester(StagedTester):
    """The default tester if the hypothesis's DFA is small, and else tests drawn from the table."""

    table: Callable[[], ObservationTable]

    def search(self, hypothesis: NFA, trial: Trial) -> Outcomes:
        try:
            dfa = hypothesis.to_dfa(SMALL_DFA + SUBSETS_PER_STATE * len(hypothesis))
        except LimitError:
            trial.begin("random tests from the table")
            yield trial.gateway.test(hypothesis, self._words(hypothesis, trial, trial.dice()))
            yield trial.gateway.stored_conflict(hypothesis)
        else:
            size = counted(len(dfa), "state")
            trial.note(f"The model that was tested is the NFA's DFA, of {size}.")
            yield from DefaultTester().search(dfa, trial)

    def _words(self, hypothesis: NFA, trial: Trial, rng: random.Random) -> Iterator[Codes]:
        """A row, random inputs, and an experiment."""
        table, inputs = self.table(), len(hypothesis.alphabet)
        rows = list(map(trial.gateway.tree.word, table.cells))
        for _ in trial.repeats(TESTS + TESTS_PER_TRANSITION * len(hypothesis) * inputs):
            middle = random_word(rng, inputs, 0, rng.choice(MEAN_MIDDLES))
            yield rng.choice(rows) + middle + rng.choice(table.experiments)
