"""The table of a deterministic pushdown automaton that makes one move for each symbol.

A move goes to a state, or is a `Call`, which also pushes, or a `Return`, which pops. A word is
accepted if it ends in an accepting state with nothing on the stack. The state has a say in whether
a symbol is a bracket, so one inside a string need not be.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, Self, TypeAlias

State: TypeAlias = Any
"""A number in a table; anything hashable in a product of tables."""


class Call(NamedTuple):
    target: State
    pushed: Hashable


class Return(NamedTuple):
    targets: dict[Any, State]
    """By the symbol that is popped."""


Move: TypeAlias = Any
"""A state, a `Call` or a `Return`."""


class Automaton(Protocol):
    """What a search needs. Its states may be made as they are reached."""

    @property
    def initial(self) -> State: ...

    def moves(self, state: State) -> Mapping[int, Move]: ...

    def is_accepting(self, state: State) -> bool: ...


@dataclass(frozen=True)
class Pushdown:
    rows: Sequence[Mapping[int, Move]]
    """For each state, the moves by code. A word that needs a missing move is rejected."""
    accepting: Set[int]
    initial: int = 0

    @classmethod
    def finite(cls, rows: Iterable[Iterable[int]], accepting: Iterable[int], initial: int) -> Self:
        """From a DFA's dense table, in which a missing transition is negative."""
        sparse = [{code: to for code, to in enumerate(row) if to >= 0} for row in rows]
        return cls(sparse, frozenset(accepting), initial)

    def moves(self, state: int) -> Mapping[int, Move]:
        return self.rows[state]

    def is_accepting(self, state: int) -> bool:
        return state in self.accepting

    @property
    def nests(self) -> bool:
        return any(type(move) is Call for row in self.rows for move in row.values())

    def accepts(self, codes: Iterable[int]) -> bool:
        rows, state, stack = self.rows, self.initial, []
        for code in codes:
            move = rows[state].get(code)
            if type(move) is Call:
                stack.append(move.pushed)
                move = move.target
            elif type(move) is Return:
                move = move.targets.get(stack.pop()) if stack else None
            if move is None:
                return False
            state = move
        return not stack and state in self.accepting

    def recoded(self, old_codes: Iterable[int]) -> Self:
        """The table in which each new code moves as the given old one did."""
        columns = list(enumerate(old_codes))
        rows = [{new: row[old] for new, old in columns if old in row} for row in self.rows]
        return type(self)(rows, self.accepting, self.initial)

    def alike_codes(self, count: int) -> list[list[int]]:
        """The codes below `count`, grouped so that those of a group move alike everywhere."""
        groups: dict[Hashable, list[int]] = {}
        for code in range(count):
            column = tuple([hashable(row.get(code)) for row in self.rows])
            groups.setdefault(column, []).append(code)
        return list(groups.values())


def hashable(move: Move) -> Hashable:
    return frozenset(move.targets.items()) if type(move) is Return else move
