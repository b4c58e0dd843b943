"""L* for trees, after Sakakibara (1990) and Drewes and Högberg (2007).

Rows of the table are trees, and experiments are contexts. Red trees are the states. A blue tree
is one symbol over red trees, and gives a rule. A row that no context accepts gives none, so the
hypothesis has no dead state and the table need not hold every combination of children.
"""

import random
from itertools import chain, product
from typing import ClassVar, TypeAlias

from querist.automata.errors import UsageError
from querist.automata.model import Model
from querist.automata.symbols import ACCEPT, REJECT, Codes
from querist.automata.trees import Grammar, Ranked, Tree, TreeAutomaton
from querist.automata.trees.automaton import Context
from querist.automata.trees.search import Rule
from querist.learners.base import Learner
from querist.queries.equivalence import Equivalence
from querist.queries.gateway import Gateway
from querist.queries.structural import Derivations, RandomTrees
from querist.queries.tree import ROOT

Row: TypeAlias = tuple[bool, ...]


class TreeLStar(Learner):
    model: ClassVar[type[TreeAutomaton]] = TreeAutomaton
    eager: ClassVar[int] = 10_000
    """A symbol gets every combination of children while it has at most this many."""
    _known: Derivations | None = None  # Of the model that the next run is about.

    def teacher(self, target: Model) -> object:
        """A known target also answers the tester's positive sampling queries."""
        self._known = Derivations(target) if isinstance(target, TreeAutomaton) else None
        return target

    def start(self, gateway: Gateway, rng: random.Random) -> None:
        self._sampler, self._known = self._known, None
        if gateway.stepwise or not all(isinstance(s, Ranked) for s in gateway.alphabet):
            raise UsageError(
                "this learner needs a tree automaton, a grammar, or a function of trees "
                "wrapped as TreeSystem(function, {label: number of children})"
            )
        self._gateway = gateway
        self._arities = [symbol.arity for symbol in gateway.alphabet]
        self.contexts: list[Context] = [((), ())]
        self.red: list[Rule] = []
        self.access: list[Codes] = []
        """The tree of each red row."""
        self.rows: dict[Rule, Row] = {}
        """Red and blue. Any row may lack its last cells, until the table is closed."""
        self._latest = self.model.from_codes(gateway.alphabet, 0, {}, ())
        self._add_blue_rows()
        self.close()

    def hypothesis(self) -> TreeAutomaton:
        return self._latest

    def default_equivalence(self) -> Equivalence:
        return RandomTrees(oracle=self._sampler)

    def refine(self, counterexample: Codes) -> None:
        """Rivest and Schapire's search: replace ever more of the spelling by red trees."""
        hypothesis, word = self._latest, counterexample
        if Tree.from_postfix(hypothesis.alphabet.decode(word)) is None:
            raise UsageError("the system accepts a word that spells no tree; use TreeSystem")
        truth = self._member(word)

        def replaced(position: int) -> tuple[list[int], Codes] | None:
            """The states up to `position`, if their red trees there change nothing."""
            stack = hypothesis.stack_after(word[:position])
            if stack is None or self._member(self._spell(stack) + word[position:]) != truth:
                return None
            return stack, word[position:]

        stack, rest, low, high = list[int](), word, 0, len(word)
        while high - low > 1:
            middle = (low + high) // 2
            if found := replaced(middle):
                (stack, rest), low = found, middle
            else:
                high = middle
        # The next symbol's rule is missing, or the rest tells its tree from that rule's state.
        first = len(stack) - self._arities[rest[0]]
        rule, context = (rest[0], *stack[first:]), (self._spell(stack[:first]), rest[1:])
        self.rows.setdefault(rule, ())
        self._fill()
        if rule in hypothesis.rules or not any(self.rows[rule]):
            self.contexts.append(context)
        self.close()

    def close(self) -> None:
        try:
            while True:
                self._fill()
                known, before = {self.rows[rule] for rule in self.red}, len(self.red)
                for rule, row in self.rows.items():
                    if any(row) and row not in known:
                        known.add(row)
                        self._promote(rule)
                if len(self.red) == before:
                    return
                self._add_blue_rows()
        finally:
            self._conjecture()

    def _promote(self, rule: Rule) -> None:
        tree = self._tree(rule)
        self._gateway.admit_state(len(self.red) + 1, self._gateway.tree.reach(tree))
        self.red.append(rule)
        self.access.append(tree)

    def _add_blue_rows(self) -> None:
        for code, arity in enumerate(self._arities):
            if len(self.red) ** arity <= self.eager:
                for children in product(range(len(self.red)), repeat=arity):
                    self.rows.setdefault((code, *children), ())

    def _fill(self) -> None:
        short = {r: self._tree(r) for r, row in self.rows.items() if len(row) < len(self.contexts)}
        words = [
            (before + tree + after, ROOT)
            for rule, tree in short.items()
            for before, after in self.contexts[len(self.rows[rule]) :]
        ]
        answers = iter([self._verdict(node) for node in self._gateway.ask_all(words)])
        for rule in short:
            self.rows[rule] += tuple(next(answers) for _ in self.contexts[len(self.rows[rule]) :])

    def _conjecture(self) -> None:
        """Rows are filled all at once, so those that have any cells are comparable."""
        state = {self.rows[rule]: index for index, rule in enumerate(self.red)}
        rules = {rule: state[row] for rule, row in self.rows.items() if row in state}
        accepting = [index for row, index in state.items() if row[0]]
        self._latest = self.model.from_codes(self._gateway.alphabet, len(state), rules, accepting)

    def _tree(self, rule: Rule) -> Codes:
        return (*self._spell(list(rule[1:])), rule[0])

    def _spell(self, states: list[int]) -> Codes:
        return tuple(chain.from_iterable(map(self.access.__getitem__, states)))

    def _member(self, word: Codes) -> bool:
        return self._verdict(self._gateway.ask(word))

    def _verdict(self, node: int) -> bool:
        label = self._gateway.tree.label[node]
        if label not in (ACCEPT, REJECT):
            answer = self._gateway.tree.outputs.values[label]
            raise UsageError(f"a tree is accepted or not, but one answer was {answer!r:.60}")
        return label == ACCEPT


class Sakakibara(TreeLStar):
    """Learns a grammar from structural queries.

    A grammar uses few of the possible rules, so counterexamples bring in all but the leaves.
    """

    asks = "structural"
    model = Grammar
    eager = 1

    def start(self, gateway: Gateway, rng: random.Random) -> None:
        if any(isinstance(s, Ranked) and s.arity and s.label is not None for s in gateway.alphabet):
            raise UsageError("inner nodes of a skeleton have no labels; use the learner 'tree'")
        super().start(gateway, rng)
