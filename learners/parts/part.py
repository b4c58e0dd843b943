"""The learner of one group of inputs, on its own view of the gateway."""

import random

from querist.automata.machines import Mealy
from querist.automata.symbols import Codes
from querist.learners.base import Learner
from querist.learners.hints import guide_for
from querist.queries.equivalence import Trial
from querist.queries.evidence import Evidence
from querist.queries.gateway.restricted import RestrictedGateway


class Part:
    """Words that it takes and gives are over the whole alphabet."""

    def __init__(self, view: RestrictedGateway, learner: Learner, rng: random.Random) -> None:
        self.view, self.learner = view, learner
        self._trial = Trial(self.view, rng, examples=self.view.examples)
        self._passed = 0.0  # The greatest effort that the hypothesis has withstood.
        learner.start(self.view, rng)
        self._propose()

    @property
    def evidence(self) -> Evidence:
        return self._trial.evidence

    @property
    def size(self) -> int:
        return len(self.view.latest or ())

    def hypothesis(self) -> Mealy:
        machine = self.learner.hypothesis()
        assert isinstance(machine, Mealy)
        return machine

    def counterexample(self, effort: float) -> Codes | None:
        """Test the hypothesis, unless it has already passed with that effort."""
        if effort <= self._passed:
            return None
        view, trial, machine = self.view, self._trial, self.hypothesis()
        trial.effort, trial.round = effort, trial.round + 1
        word = view.test(machine, trial.examples) or guide_for(view).counterexample(machine, view)
        if word is None:
            found = self.learner.default_equivalence().find_counterexample(machine, trial)
            word = None if found is None else view.alphabet.encode(found)
        if word is None:
            self._passed = effort
        return None if word is None else view.widened(word)

    def correct(self, word: Codes) -> bool:
        """Refine until the hypothesis is right on the projection of `word`. False if it was."""
        view, refined = self.view, False
        while (wrong := view.refute(self.hypothesis(), view.narrowed(word))) is not None:
            self._passed, self._trial.evidence, refined = 0.0, Evidence(), True
            self._trial.counterexamples.append(wrong)
            self.learner.refine(wrong)
            self._propose()
            view.meter.check_time()
        return refined

    def _propose(self) -> None:
        self.view.propose(self.hypothesis())
