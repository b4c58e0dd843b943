"""A learner for when queries will run out before the model is exact.

Exact learners ask until each transition is certain and test until the whole is, and many of those
answers could have been foreseen. This one keeps probabilities, asks what it cannot foresee about
the transitions that matter most, and can give its best guess at any moment. Its states are still
provably distinct, and each counterexample rules out a target for good, so given enough queries it
is as exact as any other.
"""

import random
from typing import TYPE_CHECKING

from querist.automata.machines import Machine
from querist.automata.symbols import Codes
from querist.learners.base import Learner
from querist.learners.budgeted.testing import ShortWords
from querist.learners.discrimination import TTT
from querist.queries.equivalence import Chain, Equivalence
from querist.queries.gateway import Gateway
from querist.queries.tree import ROOT

if TYPE_CHECKING:
    from querist.learners.budgeted.survey import Survey

MAX_ANSWERS = 16
MAX_PAIRS = 20_000_000  # Of a transition and a possible target.
_SLOW, _AMPLE = 5_000_000, 50
_SURPRISES, _ENOUGH = 4, 2
_PAUSE = 1.3  # A hypothesis is shown whenever the queries have grown by this factor.


class Budgeted(Learner):
    """The most accurate DFA or Moore machine that ``max_queries`` whole-word queries can give.

    TTT does the work where probabilities do not pay: for Mealy machines, systems that answer at
    every step, more than `MAX_ANSWERS` different answers, more than `MAX_PAIRS` transitions times
    states, large models with a budget far beyond their needs, and states that only testing finds,
    if there are queries enough to begin again.
    """

    def start(self, gateway: Gateway, rng: random.Random) -> None:
        self._gateway, self._rng = gateway, rng
        self._survey: Survey | None = None
        self._exact: TTT | None = None
        self._offered: Machine | None = None  # The hypothesis, unless asking was cut short.
        self._settled = False
        self._surprises = 0  # Counterexamples to a survey that had no doubts left.
        if gateway.stepwise or gateway.labels_edges or not gateway.alphabet:
            self._exact = TTT()
            self._exact.start(gateway, rng)
            return
        from querist.learners.budgeted import survey  # It brings in NumPy and SciPy.

        # Nothing more is asked yet, so that the driver gets to the examples whatever the budget.
        self._survey = survey.Survey(gateway, rng)
        self._survey.table.close()
        self._offered = self._survey.hypothesis()

    def refine(self, counterexample: Codes) -> None:
        survey, refuted, self._offered = self._survey, self._offered, None
        if self._exact is not None:
            self._exact.refine(counterexample)
        elif survey is not None:
            # While the survey has doubts of its own, those are cheaper to follow up.
            if self._settled and refuted is not None:
                self._surprises += 1
                survey.separate(refuted, counterexample)
                survey.table.close()
            self._survey_on(survey)

    def hypothesis(self) -> Machine:
        gateway, survey = self._gateway, self._survey
        if self._offered is not None and (self._settled or gateway.meter.queries_left):
            return self._offered
        exact = None if self._exact is None else self._exact.hypothesis()
        if survey is not None and len(survey.table) > len(exact or ()):
            from querist.learners.budgeted.fitting import honour

            answered = [word for word in gateway.examples if gateway.tree.known(word)]
            return honour(gateway, survey.hypothesis(), answered)
        return exact or gateway.machine([(0,) * len(gateway.alphabet)], [gateway.labels_at(ROOT)])

    def default_equivalence(self) -> Equivalence:
        ordinary = super().default_equivalence()
        return ordinary if self._survey is None else Chain(ShortWords(), ordinary)

    def _survey_on(self, survey: "Survey") -> None:
        """Ask until settled, or for a while."""
        gateway, pause = self._gateway, _PAUSE * survey.asked + 20
        self._settled = False
        while not self._outgrown(survey):
            if not survey.round():
                self._offered, self._settled = survey.hypothesis(), True
                return
            if survey.asked > pause and gateway.meter.queries_left > 2:
                # Only a hypothesis that stored answers refute is shown: no query goes to test it.
                pause, hypothesis = _PAUSE * survey.asked, survey.hypothesis()
                if gateway.stored_conflict(hypothesis) is not None:
                    self._offered = hypothesis
                    return
        self._hand_over()

    def _outgrown(self, survey: "Survey") -> bool:
        table, meter = survey.table, self._gateway.meter
        return (
            len(table.labels) > MAX_ANSWERS
            or table.apart.size > MAX_PAIRS
            or (survey.size > _SLOW and meter.queries_left > _AMPLE * survey.asked)
            or (self._surprises >= _SURPRISES and meter.queries_left > _ENOUGH * meter.resets)
        )

    def _hand_over(self) -> None:
        """The survey's model remains the best until TTT has caught up with the stored answers."""
        gateway, self._exact = self._gateway, TTT()
        self._exact.start(gateway, self._rng)
        while (word := gateway.stored_conflict(self._exact.hypothesis())) is not None:
            self._exact.refine(word)
        self._survey = None
