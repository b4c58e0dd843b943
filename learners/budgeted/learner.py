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
from querist.learners.budgeted import constants
from querist.learners.budgeted.testing import TypicalWords
from querist.learners.discrimination import TTT
from querist.queries.equivalence import Chain, Equivalence
from querist.queries.gateway import Gateway
from querist.queries.tree import ROOT

if TYPE_CHECKING:
    from querist.learners.budgeted.rounds import Rounds


class Budgeted(Learner):
    """The most accurate DFA or Moore machine that ``max_queries`` whole-word queries can give.

    TTT does the work where probabilities do not pay: for Mealy machines, systems that answer at
    every step, more than 16 different answers, more than 20 million transitions times
    states, large models with a budget far beyond their needs, and states that only testing finds,
    if there are queries enough to begin again.
    """

    def start(self, gateway: Gateway, rng: random.Random) -> None:
        self._gateway, self._rng = gateway, rng
        self._rounds: Rounds | None = None
        self._exact: TTT | None = None
        self._offered: Machine | None = None  # The hypothesis, unless asking was cut short.
        self._settled = False
        self._surprises = 0  # Counterexamples to rounds that had settled.
        if gateway.stepwise or gateway.labels_edges or not gateway.alphabet:
            self._exact = TTT()
            self._exact.start(gateway, rng)
            return
        from querist.learners.budgeted import rounds  # It brings in NumPy and SciPy.

        # Nothing more is asked yet, so that the driver gets to the examples whatever the budget.
        self._rounds = rounds.Rounds(gateway, rng)
        self._rounds.table.close()
        self._offered = self._rounds.hypothesis()

    def refine(self, counterexample: Codes) -> None:
        rounds, refuted, self._offered = self._rounds, self._offered, None
        if self._exact is not None:
            self._exact.refine(counterexample)
        elif rounds is not None:
            # Until the rounds have settled, their own queries are cheaper than this word's.
            if self._settled and refuted is not None:
                self._surprises += 1
                rounds.separate(refuted, counterexample)
                rounds.table.close()
            self._continue(rounds)

    def hypothesis(self) -> Machine:
        gateway, rounds = self._gateway, self._rounds
        if self._offered is not None and (self._settled or gateway.meter.queries_left):
            return self._offered
        exact = None if self._exact is None else self._exact.hypothesis()
        if rounds is not None and len(rounds.table) > len(exact or ()):
            from querist.learners.budgeted.fitting import fit_examples

            answered = [word for word in gateway.examples if gateway.tree.known(word)]
            return fit_examples(gateway, rounds.hypothesis(), answered)
        return exact or gateway.machine([(0,) * len(gateway.alphabet)], [gateway.labels_at(ROOT)])

    def default_equivalence(self) -> Equivalence:
        ordinary = super().default_equivalence()
        return ordinary if self._rounds is None else Chain(TypicalWords(), ordinary)

    def _continue(self, rounds: "Rounds") -> None:
        """Ask until settled, or for a while."""
        gateway, pause = self._gateway, constants.SHOW_GROWTH * rounds.asked + 20
        self._settled = False
        while not self._needs_ttt(rounds):
            if not rounds.ask_round():
                self._offered, self._settled = rounds.hypothesis(), True
                return
            if rounds.asked > pause and gateway.meter.queries_left > 2:
                # Only a hypothesis that stored answers refute is shown: no query goes to test it.
                pause, hypothesis = constants.SHOW_GROWTH * rounds.asked, rounds.hypothesis()
                if gateway.stored_conflict(hypothesis) is not None:
                    self._offered = hypothesis
                    return
        self._switch_to_ttt()

    def _needs_ttt(self, rounds: "Rounds") -> bool:
        table, meter = rounds.table, self._gateway.meter
        return (
            len(table.labels) > constants.MAX_ANSWERS
            or table.apart.size > constants.MAX_PAIRS
            or (
                rounds.size > constants.SLOW_ROUND
                and meter.queries_left > constants.AMPLE_BUDGET * rounds.asked
            )
            or (
                self._surprises >= constants.SURPRISES
                and meter.queries_left > constants.RESTART_BUDGET * meter.resets
            )
        )

    def _switch_to_ttt(self) -> None:
        """The earlier model remains the best until TTT has caught up with the stored answers."""
        gateway, self._exact = self._gateway, TTT()
        self._exact.start(gateway, self._rng)
        while (word := gateway.stored_conflict(self._exact.hypothesis())) is not None:
            self._exact.refine(word)
        self._rounds = None
