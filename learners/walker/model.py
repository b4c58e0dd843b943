"""A Mealy hypothesis that can be changed, and the state that each stored word reaches in it.

A tree node is *placed* in the state that its word reaches, as long as the hypothesis predicts each
output on the way. A placed node is a *use* of the edge into it, so a transition gathers evidence
wherever in a trace it is taken. The first node of a trace that is not predicted is a *conflict*.
"""

import math
from collections.abc import Iterable

from querist.automata.symbols import NO_LABEL, Codes
from querist.learners.walker import constants
from querist.queries.tree import ROOT, ObservationTree

UNPLACED = -1
LOOP = -1


class WorkingModel:
    def __init__(self, tree: ObservationTree) -> None:
        self.tree = tree
        self.width = len(tree.alphabet)

        self.access: list[int] = []
        """The tree node of each state. These nodes are pairwise apart and closed under prefixes."""
        self.words: list[Codes] = []
        self.entry: list[int] = []
        """The word of each state's node, and the last edge of that word."""
        self._patience = constants.OBJECTION_NODES
        self.splits: list[list[int]] = []
        """The state that each was split from, then those split from it."""
        self.target: list[int] = []
        self.label: list[int] = []
        """The target and output of each edge. The output of an edge without uses is a guess."""
        self.uses: list[dict[int, None]] = []
        self.showing: list[dict[int, int]] = [{} for _ in range(self.width)]
        """For each input and output, the states that give it, as a bit set."""

        self.state = [0]
        """Where each node is placed."""
        self.conflicts: list[int] = []
        """Every conflict not yet taken by the repair, among nodes that may no longer be one."""
        self.changed: set[int] = set()
        """Edges with a new target or output, until the learner clears this."""
        self.disturbed: set[int] = set()
        """Edges that lost a use, until the agenda clears this."""

    def __len__(self) -> int:
        return len(self.access)

    @property
    def age(self) -> float:
        """About how often the answers for each edge have doubled since they were few."""
        return math.log2(1 + len(self.tree) / len(self.target) / constants.YOUNG)

    def edges(self, state: int) -> range:
        return range(state * self.width, (state + 1) * self.width)

    def follow(self, word: Iterable[int], state: int) -> int:
        for code in word:
            state = self.target[state * self.width + code]
        return state

    def alike(self, edge: int) -> list[int]:
        """The edges with this one's output, and its state or, unless there are many, its input."""
        column = range(edge % self.width, len(self.label), self.width)
        line = [
            *self.edges(edge // self.width),
            *(column if len(self) < constants.LONG_COLUMN else ()),
        ]
        return [other for other in line if self.label[other] == self.label[edge]]

    def edge_into(self, node: int) -> int:
        return self.state[self.tree.parent[node]] * self.width + self.tree.symbol[node]

    def frontier(self, edge: int) -> int | None:
        """The node that takes `edge` straight after its state's access word, if it was asked."""
        state, code = divmod(edge, self.width)
        node = self.tree.children[self.access[state]].get(code)
        return node if node is not None and self.tree.label[node] else None

    def is_access(self, edge: int) -> bool:
        """Whether the edge defines its target, and so cannot be wrong."""
        return self.entry[self.target[edge]] == edge

    def depth(self, edge: int) -> int:
        """The length of the access word of an edge's source."""
        return len(self.words[edge // self.width])

    def effect(self, edge: int) -> tuple[int, int]:
        """The output of an edge, and its target or `LOOP`: loops are alike in every state."""
        target = self.target[edge]
        return self.label[edge], LOOP if target == edge // self.width else target

    def is_conflict(self, node: int) -> bool:
        if self.state[node] != UNPLACED or self.state[self.tree.parent[node]] == UNPLACED:
            return False
        return self.tree.label[node] not in (NO_LABEL, self.label[self.edge_into(node)])

    # Changing the hypothesis

    def add_state(self, node: int, origin: int, labels: Iterable[int]) -> int:
        """Add a state that loops on every input, and that nothing leads to yet."""
        state = len(self.access)
        self.access.append(node)
        self.words.append(self.tree.word(node))
        self._patience = max(self._patience, constants.OBJECTION_PER_DEPTH * len(self.words[state]))
        self.entry.append(-1 if node == ROOT else self.edge_into(node))
        self.splits.append([] if node == ROOT else [origin])
        if node != ROOT:
            self.splits[origin].append(state)
        for column, label in zip(self.showing, labels):
            column[label] = column.get(label, 0) | 1 << state
            self.label.append(label)
            self.target.append(state)
            self.uses.append({})
        self.changed.update(self.edges(state))
        return state

    def relabel(self, edge: int, label: int, target: int) -> None:
        """Give an edge another output. Its uses so far become conflicts."""
        state, code = divmod(edge, self.width)
        column = self.showing[code]
        column[self.label[edge]] ^= 1 << state
        column[label] = column.get(label, 0) | 1 << state
        self.label[edge], self.target[edge] = label, target
        self.changed.add(edge)
        for node in list(self.uses[edge]):
            self._lift(node)

    def redirect(self, edge: int, target: int) -> None:
        """Give an edge another target, and place what follows its uses accordingly."""
        if target != self.target[edge]:
            self.target[edge] = target
            self.changed.add(edge)
            for node in sorted(self.uses[edge]):
                if node in self.uses[edge] and self.state[node] != target:
                    self._move(node, target)

    # Placing nodes

    def absorb(self, end: int = ROOT) -> None:
        """Place the nodes that the tree has gained, and those on the way to `end`."""
        state, parent, known = self.state, self.tree.parent, len(self.state)
        state += [UNPLACED] * (len(self.tree) - known)
        self.place([node for node in range(known, len(state)) if parent[node] < known])
        if state[end] == UNPLACED:  # It may have existed before it was answered.
            while state[parent[end]] == UNPLACED:
                end = parent[end]
            self.place([end])

    def place(self, nodes: list[int]) -> None:
        """Place these nodes and those below them, as far as the hypothesis predicts them."""
        tree, state, width = self.tree, self.state, self.width
        parent, symbol, seen, children = tree.parent, tree.symbol, tree.label, tree.children
        target, label, uses = self.target, self.label, self.uses
        for node in nodes:
            source = state[parent[node]]
            if source == UNPLACED or state[node] != UNPLACED or not seen[node]:
                continue
            edge = source * width + symbol[node]
            if seen[node] == label[edge]:
                uses[edge][node] = None
                state[node] = target[edge]
                nodes += children[node].values()
            else:
                self.conflicts.append(node)

    def _lift(self, top: int) -> None:
        """Undo the placing of a node that is now a conflict, and of all below it."""
        state, width, children = self.state, self.width, self.tree.children
        self.conflicts.append(top)
        queue = [(top, self.edge_into(top))]
        for node, edge in queue:
            old = state[node]
            if old != UNPLACED:
                del self.uses[edge][node]
                self.disturbed.add(edge)
                state[node] = UNPLACED
                queue += [(child, old * width + code) for code, child in children[node].items()]

    def _move(self, top: int, target_of_top: int) -> None:
        """Place a node elsewhere. Nodes below follow until they are back where they were."""
        state, width, children, seen = self.state, self.width, self.tree.children, self.tree.label
        target, label, uses = self.target, self.label, self.uses
        queue = [(top, target_of_top)]
        for node, new in queue:
            for code, child in children[node].items():
                edge, former = new * width + code, state[node] * width + code
                if state[child] == UNPLACED:
                    self.conflicts.append(child)
                elif seen[child] != label[edge]:
                    self._lift(child)
                else:
                    del uses[former][child]
                    self.disturbed.add(former)
                    uses[edge][child] = None
                    if state[child] != target[edge]:
                        queue.append((child, target[edge]))
            state[node] = new

    # Weighing another target for an edge

    def objection(self, edge: int, rival: int, uses: Iterable[int]) -> tuple[int, Codes] | None:
        """One of `uses`, and a word after it whose outputs `rival` would not give.

        Only a few dozen nodes are looked at, or more in a deep model. Guessed outputs raise no
        objection.
        """
        children, seen, state, width = self.tree.children, self.tree.label, self.state, self.width
        target, label, taken = self.target, self.label, self.uses
        patience = self._patience
        for use in uses:
            queue = [(use, rival)]
            for node, other in queue:
                for code, child in children[node].items():
                    step = other * width + code
                    if taken[step] and seen[child]:
                        if label[step] != seen[child]:
                            return use, self.tree.word(child, use)
                        after = rival if step == edge else target[step]
                        if after != state[child]:
                            queue.append((child, after))
                patience -= 1
                if not patience:
                    return None
        return None

    def upholds(self, edge: int, rival: int, use: int, word: Codes) -> bool:
        """Whether an objection still stands, now that the hypothesis may have changed."""
        if use not in self.uses[edge]:
            return False
        target, label, width = self.target, self.label, self.width
        other, own = rival, target[edge]
        for code in word:
            theirs, ours = other * width + code, own * width + code
            if label[theirs] != label[ours]:
                return True
            other, own = rival if theirs == edge else target[theirs], target[ours]
        return False
