"""Angluin's L*, and two variants that differ only in what they take from a counterexample."""

import random
from collections.abc import Callable

from querist.automata.machines import Machine
from querist.automata.symbols import Codes
from querist.learners.base import Learner
from querist.learners.counterexamples import find_wrong_transition
from querist.learners.table.table import ObservationTable
from querist.learners.table.view import Step
from querist.queries.gateway import Gateway
from querist.queries.tree import ROOT


class LStar(Learner):
    """Angluin (1987): every prefix of a counterexample becomes a red row."""

    def __init__(self, on_step: Callable[[Step], object] | None = None) -> None:
        """`on_step` is called after each move, with an explanation and the table."""
        self._on_step = on_step

    def start(self, gateway: Gateway, rng: random.Random) -> None:
        self._gateway = gateway
        self.table = ObservationTable(gateway)
        self.table.promote(ROOT)
        self._tell("start", "The empty word is red, and its successors are blue.")
        self._settle()

    def refine(self, counterexample: Codes) -> None:
        explanation = self._absorb(counterexample)
        self._tell("counterexample", "Counterexample {}: " + explanation, counterexample)
        self._settle()

    def hypothesis(self) -> Machine:
        return self.table.hypothesis()

    def _absorb(self, counterexample: Codes) -> str:
        row = ROOT
        for code in counterexample:
            row = self.table.red[row][code]
            self.table.promote(row)
        return "its prefixes become red."

    def _settle(self) -> None:
        self.close()
        while self.make_consistent():
            self.close()
        self._tell("hypothesis", "The table is closed and consistent, and gives a hypothesis.")

    def close(self) -> None:
        for row in self.table.unclosed():
            self.table.promote(row)
            self._tell("close", "Not closed: no red row equals {}, so it becomes red.", row)

    def make_consistent(self) -> bool:
        """Mend one inconsistency, and say whether there was one."""
        inconsistency = self.table.inconsistency()
        if inconsistency is None:
            return False
        self.table.add_experiments([inconsistency[2]])
        explanation = "Not consistent: rows {} and {} were equal, but experiment {} separates them."
        self._tell("make_consistent", explanation, *inconsistency)
        return True

    def _tell(self, action: str, explanation: str, *subjects: int | Codes) -> None:
        if self._on_step is not None:
            words = [self._gateway.tree.word(s) if isinstance(s, int) else s for s in subjects]
            text = explanation.format(*map(self.table.spell, words))
            self._on_step(Step(action, text, self.table.view()))


class MalerPnueli(LStar):
    """Maler and Pnueli (1995): the suffixes of a counterexample become experiments.

    As in Shahbaz and Groz (2009), the beginning that is already a row is left out.
    """

    def _absorb(self, counterexample: Codes) -> str:
        row, known = ROOT, 0
        while row in self.table.red:
            row, known = self.table.red[row][counterexample[known]], known + 1
        starts = reversed(range(known, len(counterexample)))
        self.table.add_experiments(counterexample[start:] for start in starts)
        return "its suffixes become experiments."


class RivestSchapire(LStar):
    """Rivest and Schapire (1993): a binary search finds the one suffix that is needed."""

    def _absorb(self, counterexample: Codes) -> str:
        table = self.table
        wrong = find_wrong_transition(
            self._gateway, self.hypothesis(), table.access, counterexample
        )
        table.add_experiments([wrong.suffix])
        return "one of its suffixes becomes an experiment."
