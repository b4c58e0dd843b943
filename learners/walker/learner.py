"""The parts of the walker, put together as a `Learner`."""

import random
from collections import Counter

from querist.automata.errors import UsageError
from querist.automata.machines import Machine
from querist.automata.symbols import NO_LABEL, Codes
from querist.learners.base import Learner
from querist.learners.hints import guide_for
from querist.learners.walker.agenda import Agenda
from querist.learners.walker.earlier import EarlierModel
from querist.learners.walker.model import WorkingModel
from querist.learners.walker.prior import Prior
from querist.learners.walker.repair import Repair
from querist.learners.walker.tester import WalkTester
from querist.queries.equivalence import Equivalence
from querist.queries.gateway import Gateway, StepGateway
from querist.queries.tree import ROOT


class Walker(Learner):
    """Learns a Mealy machine from a system that answers step by step."""

    shape = "steps"
    shortens_counterexamples = True

    def __init__(self, *, may_give_up: bool = False) -> None:
        """With `may_give_up`, `start` and `refine` raise `NoPattern` once guessing stops paying."""
        self._may_give_up = may_give_up

    def start(self, gateway: Gateway, rng: random.Random) -> None:
        if not (isinstance(gateway, StepGateway) and gateway.labels_edges and gateway.alphabet):
            raise UsageError(
                "the walker learns Mealy machines with at least one input, from a system that "
                "answers step by step; use the learner 'auto'"
            )
        self._gateway = gateway
        self._rows: list[tuple[int, ...]] = []
        self._labels: list[tuple[int, ...]] = []
        model = self._model = WorkingModel(gateway.tree)
        model.add_state(ROOT, 0, [NO_LABEL] * model.width)
        prior = self._prior = Prior(model, has_previous=bool(gateway.hints.previous))
        self._agenda = Agenda(model, prior, gateway.prices, rng)

        inherited = len(gateway.tree)
        gateway.admit_state(1, ROOT)
        try:
            hinted = guide_for(gateway).take_model()
            # Twice in a row, so that state which outlasts a reset can be told from a wrong answer.
            gateway.ask_all([(probe * 2, ROOT) for probe in gateway.probes])
        finally:
            for edge, label in enumerate(gateway.labels_at(ROOT)):
                model.relabel(edge, label, 0)
        earlier = None if hinted is None else EarlierModel(model, hinted)
        self._repair = Repair(gateway, model, prior, self._agenda, earlier, self._may_give_up)
        self._tester = WalkTester(gateway, model, prior, self._agenda, self._repair, rng)
        model.absorb()
        self._repair.settle(inherited)
        # Earlier tests count only as far as they took every input: one may be new.
        taken = Counter(gateway.tree.symbol[:inherited])
        rarest = min(taken[code] for code in range(model.width))
        self._tester.tested_until = min(inherited, self._repair.needed + 10 * model.width * rarest)

    def refine(self, counterexample: Codes) -> None:
        self._model.absorb(self._gateway.tree.reach(counterexample))
        self._tester.tested_until = 0
        if self._gateway.width > 1:
            self._repair.anticipate()
        self._repair.settle()

    def hypothesis(self) -> Machine:
        model, width = self._model, self._model.width
        states = {edge // width for edge in model.changed}
        for table, flat in ((self._rows, model.target), (self._labels, model.label)):
            table += [()] * (len(model) - len(table))
            for state in states:
                table[state] = tuple(flat[state * width : (state + 1) * width])
        self._agenda.changed(model.changed)
        model.changed.clear()
        return self._gateway.machine(self._rows, self._labels)

    def default_equivalence(self) -> Equivalence:
        return self._tester
