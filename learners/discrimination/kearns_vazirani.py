"""Kearns and Vazirani's learner."""

import random

from querist.automata.machines import Machine
from querist.automata.symbols import Codes
from querist.learners.base import Learner
from querist.learners.counterexamples import WrongTransition, find_wrong_transition
from querist.learners.discrimination.narration import TreeNarrator
from querist.learners.discrimination.tree import DiscriminationTree, Node
from querist.learners.steps import Narrated
from querist.queries.gateway import Gateway


class KearnsVazirani(Narrated, Learner):
    """Kearns and Vazirani (1994), with Rivest and Schapire's search of the counterexample.

    The wrong transition becomes a state, and the rest of the counterexample its discriminator.
    """

    def start(self, gateway: Gateway, rng: random.Random) -> None:
        self._gateway = gateway
        self.tree = DiscriminationTree(gateway)
        self._draft = self.tree.draft
        self._narrator = TreeNarrator(self.on_step, gateway, self.tree)
        self.tree.add_initial_state()
        if self._narrator:
            self._narrator.started()
        self._close()
        if self._narrator:
            self._narrator.proposed()

    def refine(self, counterexample: Codes) -> None:
        if self._narrator:
            self._narrator.refuted(counterexample)
        self._repair(counterexample, 0)
        while instability := self.tree.instability():
            if self._narrator:
                self._narrator.refuted(*instability)
            self._repair(*instability)
        if self._narrator:
            self._narrator.proposed()

    def hypothesis(self) -> Machine:
        return self._draft.machine()

    def _repair(self, word: Codes, start: int) -> None:
        """Add states, given that the hypothesis is wrong about `word` from the state `start`."""
        wrong = self._search(word, start)
        state = self._promote(wrong)
        self._split(self.tree.leaf[state], wrong.suffix)
        self._close()

    def _split(self, leaf: Node, discriminator: Codes) -> None:
        self.tree.split(leaf, discriminator)
        if self._narrator:
            self._narrator.split(leaf)

    def _close(self) -> None:
        self.tree.close()
        if self._narrator:
            self._narrator.sifted()

    def _search(self, word: Codes, start: int) -> WrongTransition:
        draft = self._draft
        return find_wrong_transition(self._gateway, draft.machine(), draft.access, word, start)

    def _leaf_of(self, wrong: WrongTransition) -> Node:
        return self.tree.leaf[self._draft.rows[wrong.source][wrong.code]]

    def _promote(self, wrong: WrongTransition) -> int:
        """Make a state of the wrong transition, in the leaf of its old target."""
        node = self._draft.transition(wrong.source, wrong.code)
        state = self.tree.add_state(node, self._leaf_of(wrong))
        if self._narrator:
            self._narrator.promoted(wrong, state)
        return state
