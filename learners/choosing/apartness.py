"""Which traces lead to different states for certain, whatever the model says.

As in L#, two traces are apart if the same steps after both end in different outputs. That is
believed at once of outputs that the system never chose between, and of others after repeats.
"""

from collections.abc import Sequence

import numpy as np

from querist.learners.choosing import constants
from querist.learners.choosing.model import WorkingModel
from querist.queries.counting.store import RESET, Array


class Node:
    """A trace. The walks that took it are sorted by their next step only when that is needed."""

    __slots__ = "children", "count", "position", "unsorted"

    def __init__(self, position: int) -> None:
        self.position = position
        """Where the first of those walks stood after it."""
        self.count = 0
        self.unsorted: list[int] = []
        self.children: dict[int, dict[int, Node]] = {}
        """By input and letter."""


class Apartness:
    def __init__(self, model: WorkingModel) -> None:
        self._model, self._root, self._known = model, Node(1), 1
        self._alternatives = np.ones((1, 1), dtype=bool)
        self._pairs = np.zeros((0, 2), dtype=np.intp)

    @property
    def alternatives(self) -> Array:
        """By two letters: whether the system was seen to choose between them. It can be set."""
        if more := len(self._model.store.input) - len(self._alternatives):
            self._alternatives = np.pad(self._alternatives, (0, more))
        return self._alternatives

    def node(self, trace: Sequence[int]) -> Node:
        """That of a stored trace. It knows the walks that were stored up to this call."""
        model, node = self._model, self._root
        if self._known < len(model.store):
            model.update()
            ends = np.flatnonzero(model.letters[self._known - 1 : -1] == RESET)
            node.unsorted += (ends + self._known).tolist()
            self._known = len(model.store)
        for letter in trace:
            node = self._children(node)[model.store.input[letter]][letter]
        return node

    def _children(self, node: Node) -> dict[int, dict[int, Node]]:
        if node.unsorted:
            inputs, letters = self._model.store.input, self._model.letters[node.unsorted].tolist()
            for position, letter in zip(node.unsorted, letters):
                if letter != RESET:
                    outcomes = node.children.setdefault(inputs[letter], {})
                    child = outcomes.get(letter) or outcomes.setdefault(letter, Node(position + 1))
                    child.count += 1
                    child.unsorted.append(position + 1)
            node.unsorted = []
        return node.children

    def witness(self, first: Sequence[int], second: Sequence[int]) -> list[int] | None:
        """The fewest letters that follow `first`, of which the last cannot follow `second`."""
        queue = [(self.node(first), self.node(second), list[int]())]
        for ours, theirs, steps in queue:
            others = self._children(theirs)
            for code, outcomes in self._children(ours).items():
                if code not in others:
                    continue
                for letter, child in outcomes.items():
                    if letter in others[code]:
                        queue.append((child, others[code][letter], [*steps, letter]))
                    elif any(
                        min(child.count, rival.count) >= self.repeats(letter, other)
                        for other, rival in others[code].items()
                        if other not in outcomes
                    ):
                        return [*steps, letter]
        return None

    def repeats(self, letter: int, other: int) -> int:
        """How often each of two traces must give its own letter, for them to be apart."""
        return constants.REPEATS if self.alternatives[letter, other] else 1

    def keep_apart(self, trace: Sequence[int], others: Sequence[Sequence[int]]) -> None:
        pairs = [(self.node(trace).position, self.node(other).position) for other in others]
        self._pairs = np.unique(np.vstack([self._pairs, *pairs]), axis=0)

    def allows(self, state: Array) -> bool:
        """Whether such a state at each position would join no traces that are kept apart."""
        before, after = self._model.state[self._pairs], state[self._pairs]
        joined = (after[:, 0] == after[:, 1]) & (before[:, 0] != before[:, 1])
        trace = self._model.store.trace
        return not any(self.witness(trace(a), trace(b)) for a, b in self._pairs[joined].tolist())
