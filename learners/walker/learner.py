"""The parts of the walker, put together as a `Learner`."""

import random
from collections import Counter

from querist.automata.machines import Machine
from querist.automata.symbols import NO_LABEL, Codes
from querist.learners.base import Learner
from querist.learners.walker.agenda import Agenda
from querist.learners.walker.fold import Fold
from querist.learners.walker.prior import Prior
from querist.learners.walker.repair import Repair
from querist.learners.walker.tester import WalkTester
from querist.queries.equivalence import Equivalence
from querist.queries.gateway import Gateway, StepGateway
from querist.queries.tree import ROOT


class Walker(Learner):
    """Learns a Mealy machine step by step. `start` and `refine` may raise `NoPattern`."""

    def start(self, gateway: Gateway, rng: random.Random) -> None:
        assert isinstance(gateway, StepGateway), "only Auto starts a walker"
        self._gateway = gateway
        self._rows: list[tuple[int, ...]] = []
        self._labels: list[tuple[int, ...]] = []
        fold = self._fold = Fold(gateway.tree)
        fold.add_state(ROOT, 0, [NO_LABEL] * fold.width)
        prior = Prior(fold)
        self._agenda = Agenda(fold, prior, rng)

        inherited = len(gateway.tree)
        gateway.admit_state(1, ROOT)
        try:
            gateway.ask_all([(probe, ROOT) for probe in gateway.probes])
        finally:
            for edge, label in enumerate(gateway.labels_at(ROOT)):
                fold.relabel(edge, label, 0)
        self._repair = Repair(gateway, fold, prior, self._agenda)
        self._tester = WalkTester(gateway, fold, prior, self._agenda, self._repair, rng)
        fold.absorb()
        self._repair.settle(inherited)
        # Earlier tests count only as far as they took every input: one may be new.
        taken = Counter(gateway.tree.symbol[:inherited])
        rarest = min(taken[code] for code in range(fold.width))
        self._tester.head_start = min(inherited - self._repair.needed, 10 * fold.width * rarest)

    def refine(self, counterexample: Codes) -> None:
        self._fold.absorb(self._gateway.tree.reach(counterexample))
        self._tester.head_start = 0
        if self._gateway.width > 1:
            self._repair.anticipate()
        self._repair.settle()

    def hypothesis(self) -> Machine:
        fold, width = self._fold, self._fold.width
        states = {edge // width for edge in fold.changed}
        for table, flat in ((self._rows, fold.target), (self._labels, fold.label)):
            table += [()] * (len(fold) - len(table))
            for state in states:
                table[state] = tuple(flat[state * width : (state + 1) * width])
        self._agenda.changed(fold.changed)
        fold.changed.clear()
        return self._gateway.machine(self._rows, self._labels)

    def default_equivalence(self) -> Equivalence:
        return self._tester
