"""The observation tree: every answer of a run, stored once.

A node is an integer and stands for the word on the path to it. Its label is the code of the
answer to that word: for a system that answers step by step, the output of the last step. Learners
hold nodes instead of copies of answers, so whatever spells the same word shares one answer.

A node may exist without an answer (`NO_LABEL`): asking a function about ``ab`` says nothing about
``a``. A parent's number is always smaller than its children's.
"""

from collections.abc import Iterable

from querist.automata.machines import Machine
from querist.automata.parts import MealyProduct
from querist.automata.symbols import NO_LABEL, Alphabet, Codes, Outputs

ROOT = 0
_LEAF: dict[int, int] = {}  # Shared by all leaves, and never written to.


class ObservationTree:
    def __init__(self, alphabet: Alphabet, outputs: Outputs | None = None) -> None:
        self.alphabet = alphabet
        self.outputs = outputs or Outputs()
        self.children: list[dict[int, int]] = [_LEAF]
        self.parent = [ROOT]
        self.symbol = [-1]
        """The code of the input that leads to each node."""
        self.label = [NO_LABEL]
        self.answered: list[int] = []
        """The nodes in the order in which they got their answers."""

    def __len__(self) -> int:
        return len(self.label)

    def find(self, word: Iterable[int], start: int = ROOT) -> int | None:
        """The node that `word` leads to from `start`, if it exists."""
        children, node = self.children, start
        for code in word:
            child = children[node].get(code)
            if child is None:
                return None
            node = child
        return node

    def known(self, word: Iterable[int], start: int = ROOT) -> int:
        """The stored label of `word` from `start`, or `NO_LABEL`."""
        node = self.find(word, start)
        return NO_LABEL if node is None else self.label[node]

    def child(self, node: int, code: int) -> int:
        """The node one input below `node`, which is added if need be."""
        below = self.children[node]
        child = below.get(code)
        if child is None:
            child = len(self.children)
            self.children.append(_LEAF)
            self.parent.append(node)
            self.symbol.append(code)
            self.label.append(NO_LABEL)
            if below:
                below[code] = child
            else:
                self.children[node] = {code: child}
        return child

    def reach(self, word: Iterable[int], start: int = ROOT) -> int:
        """The node that `word` leads to from `start`, which is added if need be."""
        for code in word:
            start = self.child(start, code)
        return start

    def reach_all(self, requests: Iterable[tuple[Iterable[int], int]]) -> list[int]:
        """`reach` each word from its start. This is `child` unrolled: large runs live in it."""
        children, parent, symbol, label = self.children, self.parent, self.symbol, self.label
        ends = []
        for word, node in requests:
            for code in word:
                below = children[node]
                if code in below:
                    node = below[code]
                    continue
                child = len(children)
                children.append(_LEAF)
                parent.append(node)
                symbol.append(code)
                label.append(NO_LABEL)
                if below:
                    below[code] = child
                else:
                    children[node] = {code: child}
                node = child
            ends.append(node)
        return ends

    def record(self, node: int, word: Iterable[int], labels: Iterable[int]) -> int | None:
        """Store the labels of the steps from `node`, and give the last node.

        None if they contradict stored ones. Those come first, so then nothing has changed.
        """
        children, label, answered = self.children, self.label, self.answered
        for code, seen in zip(word, labels):
            node = children[node].get(code) or self.child(node, code)
            if label[node] != seen:
                if label[node]:
                    return None
                label[node] = seen
                answered.append(node)
        return node

    def forget(self, nodes: Iterable[int], *, below: bool) -> list[int]:
        """Drop the answers at `nodes`, and perhaps `below` them. Give all that had one."""
        dropped = [node for node in nodes if self.label[node]]
        for node in dropped:
            self.label[node] = NO_LABEL
        for node in dropped if below else ():
            for child in self.children[node].values():
                if self.label[child]:
                    self.label[child] = NO_LABEL
                    dropped.append(child)
        self.answered[:] = filter(self.label.__getitem__, self.answered)
        return dropped

    def leaves(self) -> list[int]:
        """The answered nodes with no answered child, in the order of their answers."""
        label, children = self.label, self.children
        return [n for n in self.answered if not any(map(label.__getitem__, children[n].values()))]

    def word(self, node: int, start: int = ROOT) -> Codes:
        """The word from `start` down to `node`."""
        parent, symbol = self.parent, self.symbol
        backwards = []
        while node > start:
            backwards.append(symbol[node])
            node = parent[node]
        return tuple(reversed(backwards))

    def path(self, node: int) -> list[int]:
        """The nodes from the root down to `node`."""
        parent, backwards = self.parent, [node]
        while node:
            backwards.append(node := parent[node])
        return backwards[::-1]

    def labels_above(self, node: int, count: int) -> tuple[int, ...]:
        """The labels of the last `count` steps to `node`."""
        parent, label = self.parent, self.label
        backwards = []
        for _ in range(count):
            backwards.append(label[node])
            node = parent[node]
        return tuple(reversed(backwards))

    def first_conflict(self, machine: Machine) -> int | None:
        """The oldest node whose answer a complete hypothesis gets wrong."""
        rows, labels, on_edges = machine.transitions, machine.labels, machine.labels_edges
        states = [machine.initial]
        if not on_edges and self.label[ROOT] not in (NO_LABEL, labels[machine.initial][0]):
            return ROOT
        nodes = zip(self.parent, self.symbol, self.label)
        next(nodes)
        for parent, code, label in nodes:
            source = states[parent]
            state = rows[source][code]
            if label and label != (labels[source][code] if on_edges else labels[state][0]):
                return len(states)
            states.append(state)
        return None

    def first_product_conflict(self, product: MealyProduct) -> int | None:
        """The oldest node whose answer a product gets wrong."""
        joints = [product.initial]
        for parent, code, label in zip(self.parent[1:], self.symbol[1:], self.label[1:]):
            states = list(joints[parent])
            if label not in (product.advance(states, code), NO_LABEL):
                return len(joints)
            joints.append(tuple(states))
        return None

    def states(self, machine: Machine) -> list[int]:
        """The state that each node's word leads to in a complete hypothesis."""
        rows, states = machine.transitions, [machine.initial]
        for parent, code in zip(self.parent[1:], self.symbol[1:]):
            states.append(rows[states[parent]][code])
        return states

    def drop_half_made_node(self) -> None:
        """Ctrl-C can land between the additions to two columns."""
        for column in (self.children, self.parent, self.symbol):
            del column[len(self.label) :]

    def copy(self, alphabet: Alphabet, outputs: Outputs | None = None) -> "ObservationTree":
        """The same answers over an alphabet that has at least this tree's inputs."""
        copy = ObservationTree(alphabet, outputs)
        recode = {code: alphabet.code(self.alphabet[code]) for code in set(self.symbol[1:])}
        for parent, code in zip(self.parent[1:], self.symbol[1:]):
            copy.child(parent, recode[code])
        copy.label[:] = map(
            list(map(copy.outputs.code, self.outputs.values)).__getitem__, self.label
        )
        copy.answered += [node for node, label in enumerate(self.label) if label]
        return copy
