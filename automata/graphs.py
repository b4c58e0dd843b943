"""Searches that do not care what a graph's nodes stand for."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import accumulate, chain
from typing import Any, TypeVar

from querist.automata.errors import LimitError
from querist.automata.symbols import Codes

Node = TypeVar("Node", bound=Hashable)


def closure(
    starts: Iterable[int],
    successors: Sequence[Iterable[int]] | Mapping[int, Iterable[int]],
    avoiding: Iterable[int] = (),
) -> list[int]:
    """`starts` and every node that they lead to, in breadth-first order."""
    found = list(starts)
    seen = {*found, *avoiding}
    for node in found:
        for target in successors[node]:
            if target not in seen:
                seen.add(target)
                found.append(target)
    return found


class Numbering(list[Node]):
    """Nodes in the order of their first mention.

    A loop over it also meets the nodes that are added meanwhile, and so searches breadth first.
    """

    def __init__(self, starts: Iterable[Node] = ()) -> None:
        super().__init__(starts)
        self._numbers = {node: number for number, node in enumerate(self)}

    def number(self, node: Node) -> int:
        """The position of `node`, which is added if it is new."""
        number = self._numbers.setdefault(node, len(self))
        if number == len(self):
            self.append(node)
        return number


def tabulate(
    start: Node,
    successors: Callable[[Node], Iterable[Node]],
    limit: float = math.inf,
    what: str = "the automaton",
) -> tuple[list[Node], list[list[int]]]:
    """The states that `start` leads to, and a table of transitions between their positions."""
    states, rows = Numbering([start]), []
    for state in states:
        rows.append(list(map(states.number, successors(state))))
        if len(states) > limit:
            raise LimitError(f"{what} passes the limit of {limit:,} states")
    return states, rows


def word_to(visits: Sequence[Sequence[Any]] | Mapping[int, Sequence[Any]], index: int) -> Codes:
    """The inputs from visit 0 to this one. A visit ends with its parent's index and an input."""
    backwards = []
    while index:
        index, code = visits[index][-2:]
        backwards.append(code)
    return tuple(reversed(backwards))


def components(successors: Sequence[Sequence[int]]) -> list[int]:
    """For each node, a number that it shares with the nodes that it can reach and return from."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    rows = list(map(set, successors))  # SciPy expects each entry once.
    targets, starts = list(chain.from_iterable(rows)), [0, *accumulate(map(len, rows))]
    graph = csr_array(([1] * len(targets), targets, starts), shape=(len(rows), len(rows)))
    numbers: list[int] = connected_components(graph, connection="strong")[1].tolist()
    return numbers
