"""L#, with separating sequences and with adaptive distinguishing sequences.

The *basis* holds nodes that are pairwise apart: the states. The *frontier* holds their other
children. A frontier node's *candidates* are the states that it is not apart from. With none it is
a new state, with one it is a transition, and with more it is asked something that separates them.
"""

import random
from heapq import heappop, heappush
from itertools import islice

from querist.automata.machines import Machine
from querist.automata.symbols import Codes
from querist.learners.apartness.narration import ApartnessNarrator
from querist.learners.apartness.planning import Plan, adaptive_sequence, best_word
from querist.learners.apartness.relation import Index, members, witness
from querist.learners.base import Learner
from querist.learners.counterexamples import find_wrong_transition
from querist.learners.draft import Draft
from querist.learners.steps import Narrated
from querist.queries.gateway import Gateway
from querist.queries.tree import ROOT

_SMALL_TREE, _TREE_GROWTH = 2000, 1.1
"""A larger tree is searched for a free counterexample only once it has grown by this factor."""
_PLANNING, _MOST_PLANNING = 400_000, 2000
"""Steps of planning for one query of each transition, shared among them; and the most for one."""
_FEWEST_RIVALS, _MOST_RIVALS = 6, 24
"""The candidates that an adaptive plan looks at, depending on its steps."""


class LSharp(Narrated, Learner):
    """Vaandrager, Garhewal, Rot and Wißmann (2022), separating two candidates at a time."""

    def start(self, gateway: Gateway, rng: random.Random) -> None:
        self._gateway, self._tree = gateway, gateway.tree
        self._width = len(gateway.alphabet)
        self._draft = Draft(gateway)
        self._narrator = ApartnessNarrator(self.on_step, gateway, self._draft)
        self._basis = Index(gateway)  # Numbered by state.
        self._frontier = Index(gateway)  # Numbered by state * width + input.
        self._ruled_out: dict[int, int] = {}  # For each frontier node, a bit set of states.
        self._incoming: list[set[int]] = []  # For each state, the nodes whose one candidate it is.
        self._unidentified: list[tuple[int, int]] = []  # A heap of depths and frontier numbers.
        self._depth: list[int] = []
        self._new_states: list[int] = []
        self._extended: set[int] = set()  # States that have new answers below them.
        self._witnesses: dict[tuple[int, int], Codes] = {}
        self._checked = 0  # The size of the tree when it was last compared with the hypothesis.
        if not gateway.labels_edges:
            gateway.ask(())
        self._promote(ROOT, 0)
        self._stabilize()

    def refine(self, counterexample: Codes) -> None:
        word: Codes | None = counterexample
        while word is not None:
            draft = self._draft
            wrong = find_wrong_transition(self._gateway, draft.machine(), draft.access, word)
            if self._narrator:
                self._narrator.refuted(word, wrong)
            self._reopen(draft.transition(wrong.source, wrong.code))
            self._stabilize()
            word = self._stored_conflict()

    def hypothesis(self) -> Machine:
        return self._draft.machine()

    @property
    def basis(self) -> list[int]:
        """The node of each state."""
        return self._draft.access

    def _stabilize(self) -> None:
        """Go on until every frontier node has exactly one candidate."""
        while self._unidentified:
            while self._unidentified:
                depth, number = heappop(self._unidentified)
                self._identify(number, depth)
            # Only now, when the new states have answers of their own that rule most nodes out.
            self._reopen_doubtful()
        self._draft.ask_labels()
        if self._narrator:
            self._narrator.proposed()

    def _identify(self, number: int, depth: int) -> None:
        draft = self._draft
        node = self._gateway.ask((), draft.transition(*divmod(number, self._width)))
        while len(rivals := self._candidates(node, self._rivals)) > 1:
            self._separate(node, rivals)
            if self._narrator:
                self._narrator.separated(node, rivals)
        self._index_for_states_above(node)
        if rivals:
            self._frontier.add(number, node)
            self._incoming[rivals[0]].add(node)
            draft.point(node, rivals[0])
            if self._narrator:
                self._narrator.identified(node, rivals[0])
        else:
            self._promote(node, depth)

    @property
    def _rivals(self) -> int:
        """How many candidates the choice of a query looks at."""
        return 2

    def _separate(self, node: int, rivals: list[int]) -> None:
        """Ask something that sets the node apart from at least one of the rivals."""
        pair = rivals[0], rivals[1]
        if pair not in self._witnesses:
            left, right = (self._draft.access[state] for state in pair)
            self._witnesses[pair] = witness(self._gateway, right, left) or ()
        self._gateway.ask(self._witnesses[pair], node)

    def _candidates(self, node: int, most: int) -> list[int]:
        """The newest candidates: those that the fewest answers have had a chance to rule out."""
        access, found = self._draft.access, []
        for state in members(self._possible(node)):
            if witness(self._gateway, node, access[state]) is None:
                found.append(state)
                if len(found) == most:
                    break
            else:
                self._ruled_out[node] |= 1 << state
        return found

    def _possible(self, node: int) -> int:
        """A bit set that includes the node's candidates, and usually little else."""
        self._ruled_out[node] |= self._basis.apart_from(node)
        return ((1 << len(self._draft)) - 1) ^ self._ruled_out[node]

    def _promote(self, node: int, depth: int) -> None:
        draft = self._draft
        state = draft.add_state(node)
        if node != ROOT:
            draft.point(node, state)
            del self._ruled_out[node]
        self._basis.add(state, node)
        self._incoming.append(set())
        self._depth.append(depth)
        self._new_states.append(state)
        for code, child in enumerate(draft.transitions(state)):
            self._ruled_out[child] = 0
            heappush(self._unidentified, (depth + 1, state * self._width + code))
        if self._narrator:
            self._narrator.promoted(node, state)

    def _index_for_states_above(self, node: int) -> None:
        """The answers below a frontier node are also answers below each state above it."""
        tree, path, above = self._tree, tuple[int, ...](), node
        while above != ROOT:
            path, above = (tree.symbol[above], *path), tree.parent[above]
            state = self._draft.state_at[above]
            self._extended.add(state)
            if len(path) <= self._basis.depth:
                self._basis.add(state, node, path)

    def _reopen_doubtful(self) -> None:
        """Reopen the nodes that have lost their candidate, or have gained a new state as one."""
        gateway, draft = self._gateway, self._draft
        for state in self._extended:
            for node in list(self._incoming[state]):
                if witness(gateway, node, draft.access[state]) is not None:
                    self._reopen(node)
        for state in self._new_states:
            everyone = (1 << len(draft) * self._width) - 1
            for number in members(everyone ^ self._frontier.apart_from(draft.access[state])):
                source, code = divmod(number, self._width)
                node = draft.transition(source, code)
                settled = draft.rows[source][code] == state or node in draft.state_at
                if not settled and witness(gateway, node, draft.access[state]) is None:
                    self._reopen(node)
        self._extended, self._new_states = set(), []

    def _reopen(self, node: int) -> None:
        source, code = self._draft.edge(node)
        incoming = self._incoming[self._draft.rows[source][code]]
        if node in incoming:
            incoming.remove(node)
            heappush(self._unidentified, (self._depth[source] + 1, source * self._width + code))

    def _stored_conflict(self) -> Codes | None:
        """A counterexample among the stored answers."""
        if _SMALL_TREE < len(self._tree) < _TREE_GROWTH * self._checked:
            return None
        self._checked = len(self._tree)
        return self._gateway.stored_conflict(self.hypothesis())


class AdaptiveLSharp(LSharp):
    """L# that separates many candidates with one query, choosing each input by the last output.

    A function of a whole word is asked the word that best divides the candidates.
    """

    @property
    def _limit(self) -> int:
        return min(_MOST_PLANNING, 1 + _PLANNING // (len(self._draft) * self._width))

    @property
    def _rivals(self) -> int:
        return min(_MOST_RIVALS, max(_FEWEST_RIVALS, self._limit // (2 * self._width)))

    def _separate(self, node: int, rivals: list[int]) -> None:
        nodes = [self._draft.access[state] for state in rivals]
        if self._gateway.stepwise:
            if self._walk(node, nodes):
                return
        elif (word := best_word(self._tree, nodes, 1 + self._limit // 4)) is not None:
            self._gateway.ask(word, node)
            return
        super()._separate(node, rivals)

    def _walk(self, start: int, nodes: list[int]) -> bool:
        """Follow plans from `start` without a reset while any helps; say whether one did."""
        tree, access, node = self._tree, self._draft.access, start
        while len(nodes) > 1 and (first := adaptive_sequence(tree, nodes, self._limit)).score:
            plan: Plan | None = first
            while plan is not None:
                node = self._gateway.ask((plan.code,), node)
                plan = plan.next.get((plan.code, tree.label[node]))
            word = tree.word(node, start)
            ends = (tree.find(word, access[state]) for state in members(self._possible(start)))
            seen = tree.labels_above(node, len(word))
            alike = (end for end in ends if end and tree.labels_above(end, len(word)) == seen)
            nodes = list(islice(alike, self._rivals))
        return node != start
