"""TTT: a discrimination tree whose discriminators stay short whatever the counterexamples."""

from querist.automata.symbols import Codes
from querist.learners.discrimination.kearns_vazirani import KearnsVazirani


class TTT(KearnsVazirani):
    """Isberner, Howar and Steffen (2014), in the lazy form of Howar and Steffen (2022).

    A counterexample only shows that a state is new. That state shares a leaf with the old one
    until one input in front of an existing discriminator separates them, so the discriminators are
    closed under suffixes and no transition is ever asked a long stretch of a counterexample.
    """

    def _repair(self, word: Codes, start: int) -> None:
        tree = self.tree
        # States that share a leaf, each with a word that separates it from those before it there.
        waiting: dict[int, Codes] = {}
        while True:
            state, witness = self._discover(word, start)
            waiting[state] = witness
            self._close()
            while any(map(self._finalize, waiting)):
                self._close()
            waiting = {s: w for s, w in waiting.items() if tree.leaf[s].states[0] != s}
            if not waiting:
                return
            # The hypothesis treats a leaf's states alike, so it is wrong about one of these two.
            state, word = next(reversed(waiting.items()))
            start = state if self._refutes(word, state) else tree.leaf[state].states[0]

    def _discover(self, word: Codes, start: int) -> tuple[int, Codes]:
        """Add a state that differs from all in its leaf; give it and the word that shows it."""
        while True:
            wrong = self._search(word, start)
            others = self._leaf_of(wrong).states[1:]
            same = next((other for other in others if self._refutes(wrong.suffix, other)), None)
            if same is None:
                return self._promote(wrong), wrong.suffix
            word, start = wrong.suffix, same

    def _finalize(self, state: int) -> bool:
        """Split the state's leaf if its labels or successors tell it from the first one there."""
        tree, draft = self.tree, self._draft
        first = tree.leaf[state].states[0]
        labels = zip(self._gateway.probes, draft.labels[first], draft.labels[state])
        successors = enumerate(zip(draft.rows[first], draft.rows[state]))
        separating = [probe for probe, ours, theirs in labels if ours != theirs] or [
            (code, *tree.separator(ours, theirs))
            for code, (ours, theirs) in successors
            if ours != theirs
        ]
        if separating:
            self._split(tree.leaf[state], min(separating, key=len))
        return bool(separating)

    def _refutes(self, word: Codes, state: int) -> bool:
        gateway = self._gateway
        answer = gateway.tree.label[gateway.ask(word, self._draft.access[state])]
        return answer != self.hypothesis().trace(word, state)[-1]
