"""Kearns and Vazirani's learner."""

import random

from querist.automata.machines import Machine
from querist.automata.symbols import Codes
from querist.learners.base import Learner
from querist.learners.counterexamples import WrongTransition, find_wrong_transition
from querist.learners.discrimination.tree import DiscriminationTree
from querist.queries.gateway import Gateway


class KearnsVazirani(Learner):
    """Kearns and Vazirani (1994), with Rivest and Schapire's search of the counterexample.

    The wrong transition becomes a state, and the rest of the counterexample its discriminator.
    """

    def start(self, gateway: Gateway, rng: random.Random) -> None:
        self._gateway = gateway
        self.tree = DiscriminationTree(gateway)
        self.tree.plant()
        self.tree.close()

    def refine(self, counterexample: Codes) -> None:
        self._repair(counterexample, 0)
        while instability := self.tree.instability():
            self._repair(*instability)

    def hypothesis(self) -> Machine:
        return self.tree.hypothesis()

    def _repair(self, word: Codes, start: int) -> None:
        """Add states, given that the hypothesis is wrong about `word` from the state `start`."""
        tree = self.tree
        wrong = self._search(word, start)
        state = self._promote(wrong)
        tree.split(tree.leaf[state], wrong.suffix)
        tree.close()

    def _search(self, word: Codes, start: int) -> WrongTransition:
        tree = self.tree
        return find_wrong_transition(self._gateway, tree.hypothesis(), tree.access, word, start)

    def _promote(self, wrong: WrongTransition) -> int:
        """Make a state of the wrong transition, in the leaf of its old target."""
        tree = self.tree
        node = self._gateway.tree.child(tree.access[wrong.source], wrong.code)
        return tree.add_state(node, tree.leaf[tree.rows[wrong.source][wrong.code]])
