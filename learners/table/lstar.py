"""Angluin's L*, and two variants that differ only in what they take from a counterexample."""

import random

from querist.automata.machines import Machine
from querist.automata.symbols import Codes
from querist.learners.base import Learner
from querist.learners.counterexamples import find_wrong_transition
from querist.learners.steps import Narrated
from querist.learners.table.narration import TableNarrator
from querist.learners.table.table import ObservationTable
from querist.queries.gateway import Gateway
from querist.queries.tree import ROOT


class LStar(Narrated, Learner):
    """Angluin (1987): every prefix of a counterexample becomes a red row."""

    def start(self, gateway: Gateway, rng: random.Random) -> None:
        self._gateway = gateway
        self.table = ObservationTable(gateway)
        self._narrator = TableNarrator(self.on_step, gateway, self.table)
        self.table.promote(ROOT)
        if self._narrator:
            self._narrator.started()
        self._settle()

    def refine(self, counterexample: Codes) -> None:
        explanation = self._absorb(counterexample)
        if self._narrator:
            self._narrator.absorbed(counterexample, explanation)
        self._settle()

    def hypothesis(self) -> Machine:
        return self.table.hypothesis()

    def _absorb(self, counterexample: Codes) -> str:
        row = ROOT
        for code in counterexample:
            row = self.table.red[row][code]
            self.table.promote(row)
        return "Its prefixes become red."

    def _settle(self) -> None:
        self.close()
        while self.make_consistent():
            self.close()
        if self._narrator:
            self._narrator.proposed()

    def close(self) -> None:
        for row in self.table.unclosed():
            self.table.promote(row)
            if self._narrator:
                self._narrator.closed(row)

    def make_consistent(self) -> bool:
        """Mend one inconsistency, and say whether there was one."""
        inconsistency = self.table.inconsistency()
        if inconsistency is None:
            return False
        self.table.add_experiments([inconsistency[2]])
        if self._narrator:
            self._narrator.made_consistent(*inconsistency)
        return True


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
        return "Its suffixes become experiments."


class RivestSchapire(LStar):
    """Rivest and Schapire (1993): a binary search finds the one suffix that is needed."""

    def _absorb(self, counterexample: Codes) -> str:
        table = self.table
        wrong = find_wrong_transition(
            self._gateway, self.hypothesis(), table.access, counterexample
        )
        table.add_experiments([wrong.suffix])
        return "One of its suffixes becomes an experiment."
