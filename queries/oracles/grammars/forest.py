"""All derivations of a grammar along the paths of a weighted automaton, by Earley's algorithm.

With a PFA this is the intersection of the two. With the chain of one word, it is a parser.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from querist.automata.errors import LimitError
from querist.queries.oracles.grammars.productions import START, Body, Productions

MAX_STEPS = 1_000_000
"""For one forest, and for all the tries at one word together."""


class Way(NamedTuple):
    """One way to derive a node: its children in order, and then what this step adds."""

    children: tuple[int, ...]
    weight: float = 1.0
    event: Hashable = None
    """The position of an input that is read, a production that is complete, or None."""


class Forest:
    """A node is a nonterminal, or the beginning of a production, between two states.

    A node's first way uses only earlier nodes. Node 0 is the exception: it stands for whole words.
    """

    def __init__(
        self,
        productions: Productions,
        start: Mapping[int, float],
        moves: Sequence[Mapping[int, Iterable[tuple[float, int]]]],
        final: Sequence[float],
    ) -> None:
        """`moves` has the weights and targets for each state and input."""
        self.ways: list[list[Way]] = [[]]
        self.steps = 0
        self._number: dict[Hashable, int] = {}
        self._agenda: list[tuple[int, Hashable, Body | None, int, int, int]] = []
        expecting: dict[Hashable, list[tuple[int, Hashable, Body, int, int]]] = {}
        complete: dict[Hashable, list[tuple[int, int]]] = defaultdict(list)

        def predict(head: Hashable, state: int) -> None:
            if (head, state) not in expecting:
                expecting[head, state] = []
                for body in productions.get(head, ()):
                    self._add(head, body, 0, state, state, Way(()))

        for state in start:
            predict(START, state)
        for node, head, body, dot, first, last in self._agenda:
            if body is None:
                complete[head, first].append((node, last))
                for left, parent, whole, read, origin in expecting[head, first]:
                    self._add(parent, whole, read + 1, origin, last, Way((left, node)))
                if head == START and final[last]:
                    self.ways[0].append(Way((node,), start[first] * final[last]))
            elif dot == len(body):
                self._add(head, None, 0, first, last, Way((node,), 1.0, (head, body)))
            elif isinstance(symbol := body[dot], int):
                for weight, target in moves[last].get(symbol, ()):
                    if weight:
                        self._add(head, body, dot + 1, first, target, Way((node,), weight, symbol))
            else:
                predict(symbol, last)
                expecting[symbol, last].append((node, head, body, dot, first))
                for right, end in complete[symbol, last]:
                    self._add(head, body, dot + 1, first, end, Way((node, right)))

    def _add(
        self, head: Hashable, body: Body | None, dot: int, first: int, last: int, way: Way
    ) -> None:
        node = self._number.setdefault((head, body, dot, first, last), len(self.ways))
        if node == len(self.ways):
            self.ways.append([])
            self._agenda.append((node, head, body, dot, first, last))
        self.ways[node].append(way)
        self.steps += 1
        if self.steps > MAX_STEPS:
            raise LimitError(f"drawing from the grammar passes the limit of {MAX_STEPS:,} steps")

    def derivation(self, choose: Callable[[int], Way]) -> Iterator[Hashable]:
        """The events of the derivation that `choose` picks node by node, from last to first."""
        stack = [0]
        while stack:
            children, _, event = choose(stack.pop())
            stack += children
            if event is not None:
                yield event
