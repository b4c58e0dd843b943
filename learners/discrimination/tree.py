"""The discrimination tree, and the hypothesis that follows from it.

An inner node holds a *discriminator*, and has a child for each response to it. A leaf holds the
states that no discriminator above it separates, and the transitions that lead to them. Both are
nodes of the observation tree, so this tree stores no answers of its own.
"""

from __future__ import annotations

from collections.abc import Hashable

from querist.automata.symbols import Codes
from querist.learners.draft import Draft
from querist.queries.gateway import Gateway
from querist.queries.tree import ROOT


class Node:
    __slots__ = ("children", "depth", "discriminator", "incoming", "parent", "states")

    def __init__(self, parent: Node | None) -> None:
        self.parent = parent or self
        self.depth: int = 0 if parent is None else parent.depth + 1
        self.discriminator: Codes = ()
        self.children: dict[Hashable, Node] = {}
        """Empty for a leaf."""
        self.states: list[int] = []
        """Transitions into a leaf lead to the first of these."""
        self.incoming: list[int] = []


class DiscriminationTree:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._answers = gateway.tree
        self.draft = Draft(gateway)
        self.root = Node(None)
        self.leaf: list[Node] = []
        """The leaf of each state."""
        self._open: list[tuple[int, Node]] = []  # Transitions, and how far down they have come.
        self._next_checked = 0
        self._credit = 0  # Steps that `instability` may take: one for each symbol sifted.

    def add_initial_state(self) -> None:
        """Add the initial state. Where states have outputs, the empty word is the root."""
        leaf = self.root
        if not self._gateway.labels_edges:
            response = self._gateway.response((), ROOT)
            leaf = self.root.children[response] = Node(self.root)
        self.add_state(ROOT, leaf)

    def add_state(self, node: int, leaf: Node) -> int:
        """Make a state of `node`, and leave its transitions for `close` to sift."""
        state = self.draft.add_state(node)
        self.leaf.append(leaf)
        leaf.states.append(state)
        self._open += [(transition, self.root) for transition in self.draft.transitions(state)]
        return state

    def split(self, leaf: Node, discriminator: Codes) -> None:
        """Turn a leaf into an inner node. `discriminator` separates some of its states."""
        responses = self._responses([(discriminator, self.draft.access[s]) for s in leaf.states])
        leaf.discriminator = discriminator
        for state, response in zip(leaf.states, responses):
            if response not in leaf.children:
                leaf.children[response] = Node(leaf)
            self.leaf[state] = leaf.children[response]
            self.leaf[state].states.append(state)
        self._open += [(transition, leaf) for transition in leaf.incoming]
        leaf.states, leaf.incoming = [], []

    def close(self) -> None:
        """Sift every open transition to a leaf. One that finds none has found a new state."""
        while self._open:
            batch, self._open = self._open, []
            for transition, inner, response in sorted(self._sift(batch), key=self._shortest_first):
                if response not in inner.children:
                    leaf = Node(inner)
                    self.add_state(transition, leaf)
                    inner.children[response] = leaf
                self._arrive(transition, inner.children[response])
        self.draft.ask_labels()

    def separator(self, left: int, right: int) -> Codes:
        """The discriminator at the lowest common ancestor of two states in different leaves."""
        ours, theirs = self.leaf[left], self.leaf[right]
        while ours is not theirs:
            if ours.depth > theirs.depth:
                ours = ours.parent
            else:
                theirs = theirs.parent
        return ours.discriminator

    def instability(self) -> tuple[Codes, int] | None:
        """A word and a state where the hypothesis contradicts the tree: a free counterexample.

        One input never does, since labels are asked. States take turns, and the search gives up
        before it costs more time than sifting did.
        """
        answers, hypothesis = self._answers, self.draft.machine()
        for _ in self.draft.access:
            if self._credit <= 0:
                break
            state = self._next_checked
            node = self.leaf[state]
            while node is not self.root:
                node = node.parent
                word = node.discriminator
                self._credit -= len(word)
                if len(word) > 1 and (
                    hypothesis.trace(word, state)[-1]
                    != answers.known(word, self.draft.access[state])
                ):
                    return word, state
            self._next_checked = (state + 1) % len(self.draft.access)
        return None

    def _sift(self, moving: list[tuple[int, Node]]) -> list[tuple[int, Node, Hashable]]:
        """Move transitions down the tree; give those whose response has no branch yet."""
        unplaced: list[tuple[int, Node, Hashable]] = []
        # Alone, a live system saves a reset whenever a word goes on from the one before.
        if (self._gateway.stepwise and self._gateway.width == 1) or not self.root.children:
            ask = self._gateway.response
            for transition, node in moving:
                while node.children:
                    if len(word := node.discriminator) > 1:
                        self._credit += len(word)
                    if (child := node.children.get(response := ask(word, transition))) is None:
                        unplaced.append((transition, node, response))
                        break
                    node = child
                else:
                    self._arrive(transition, node)
            return unplaced
        while moving:
            responses = self._responses([(inner.discriminator, t) for t, inner in moving])
            level, moving = moving, []
            for (transition, inner), response in zip(level, responses):
                child = inner.children.get(response)
                if child is None:
                    unplaced.append((transition, inner, response))
                elif child.children:
                    moving.append((transition, child))
                else:
                    self._arrive(transition, child)
        return unplaced

    def _responses(self, requests: list[tuple[Codes, int]]) -> tuple[Hashable, ...]:
        words = [word for word, _ in requests]
        self._credit += sum([len(word) for word in words if len(word) > 1])
        return self._gateway.responses(self._gateway.ask_all(requests), words)

    def _arrive(self, transition: int, leaf: Node) -> None:
        leaf.incoming.append(transition)
        self.draft.point(transition, leaf.states[0])

    def _shortest_first(self, unplaced: tuple[int, Node, Hashable]) -> tuple[int, Codes]:
        """The shortest word becomes the access word, however the queries were batched."""
        word = self._answers.word(unplaced[0])
        return len(word), word
