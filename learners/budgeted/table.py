"""A sparse observation table: states that are provably distinct, and the answers seen beyond them.

Row 0 is the empty word, and row ``1 + state * inputs + code`` is a transition. A column is a
suffix. Unlike L*'s table, this one stays almost empty: a cell is asked only when it is worth it.
"""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from querist.automata.symbols import Codes
from querist.learners.budgeted import constants
from querist.queries.gateway import Gateway
from querist.queries.tree import ROOT

Floats: TypeAlias = NDArray[np.float32]
Ints: TypeAlias = NDArray[np.intp]

UNSEEN = -1


class Cell(NamedTuple):
    row: int
    column: int


def short_suffixes(inputs: int) -> list[Codes]:
    """Enough words to halve any set of states evenly, shortest first, closed under both ends."""
    words: list[Codes] = [(), *((code,) for code in range(inputs))]
    for length in range(2, constants.LONGEST_SUFFIX + 1):
        if len(words) + inputs**length > constants.MOST_SUFFIXES:
            break
        words += product(range(inputs), repeat=length)
    if len(words) == inputs + 1:  # There are too many pairs to take them all.
        pairs = range(constants.FEWEST_SUFFIXES - len(words))
        words += [(i % inputs, (i + 1 + i // inputs) % inputs) for i in pairs]
    return words


class SparseTable:
    def __init__(self, gateway: Gateway) -> None:
        self.gateway = gateway
        self.inputs = len(gateway.alphabet)
        self.suffixes = short_suffixes(self.inputs)
        self.short = len(self.suffixes)
        """How many columns are short suffixes. Those from counterexamples follow them."""
        self._column = {suffix: column for column, suffix in enumerate(self.suffixes)}
        self.lengths = np.array(list(map(len, self.suffixes)), np.intp)
        self.heads = np.array([suffix[0] for suffix in self.suffixes[1:]], np.intp)
        self.tails = np.array([self._column[suffix[1:]] for suffix in self.suffixes[1:]], np.intp)
        """Short column ``1 + i`` is the input ``heads[i]`` and then the column ``tails[i]``."""
        self.nodes = [ROOT]
        self._row = {ROOT: 0}
        self.states = np.zeros(0, np.intp)
        """The row of each state. Any two states are apart."""
        self._state: dict[int, int] = {}
        self.depth = 0
        self.labels: list[int] = []
        """The answers met so far. A cell holds a position in this list, or `UNSEEN`."""
        self.seen = self._read(ROOT)[None]
        self.apart = np.zeros((1, 0), np.bool_)
        """``apart[row, state]``: some column has been seen to differ between the two."""

    def __len__(self) -> int:
        return len(self.states)

    @property
    def access(self) -> list[int]:
        return [self.nodes[row] for row in self.states]

    def row(self, state: int, code: int) -> int:
        return 1 + state * self.inputs + code

    def rows_below(self) -> Ints:
        """With `tails`, the cell that spells the same word as ``(state, short column 1 + i)``."""
        return 1 + np.arange(len(self))[:, None] * self.inputs + self.heads

    def ask(self, cells: Sequence[Cell]) -> None:
        """Fill the cells. Answers that arrive before the budget ends are kept."""
        requests = [(self.suffixes[column], self.nodes[row]) for row, column in cells]
        tree = self.gateway.tree
        try:
            self.gateway.ask_all(requests)
        finally:
            for cell, request in zip(cells, requests):
                if label := tree.known(*request):
                    self._write(cell, self._value(label))
                    self._share(tree.reach(*request), self._value(label))

    def column(self, suffix: Codes) -> int:
        """The column of `suffix`, which is added if need be."""
        if suffix not in self._column:
            self._column[suffix] = len(self.suffixes)
            self.suffixes.append(suffix)
            self.lengths = np.append(self.lengths, len(suffix))
            self.seen = np.pad(self.seen, ((0, 0), (0, 1)), constant_values=UNSEEN)
        return self._column[suffix]

    def close(self) -> None:
        """Make a state of every row that is apart from all states."""
        while len(rows := np.flatnonzero(self.apart.all(axis=1))):
            # Of two rows that may be one state, keep the one that more answers lie beyond.
            row = int(rows[(self.seen[rows] != UNSEEN).sum(axis=1).argmax()])
            self.ask([Cell(row, 0)])
            self._promote(row)

    def _promote(self, row: int) -> None:
        node, tree = self.nodes[row], self.gateway.tree
        self.gateway.admit_state(len(self) + 1, node)
        children = [tree.child(node, code) for code in range(self.inputs)]
        self._row.update((child, len(self.nodes) + code) for code, child in enumerate(children))
        self.nodes += children
        self._state[row] = len(self)
        self.depth = max(self.depth, len(tree.word(node)))
        self.states = np.append(self.states, row)
        self.seen = np.vstack([self.seen, *map(self._read, children)])
        apart = np.zeros((len(self.nodes), len(self)), np.bool_)
        apart[: len(self.apart), :-1] = self.apart
        apart[:, -1] = self._differ(np.arange(len(self.nodes)), row)
        for child in range(len(self.apart), len(self.nodes)):
            apart[child] = self._differ(self.states, child)
        self.apart = apart

    def _read(self, start: int) -> NDArray[np.int32]:
        """A row of the short answers that the tree already has beyond a node."""
        tree, cells = self.gateway.tree, np.full(len(self.suffixes), UNSEEN, np.int32)
        queue: list[tuple[int, Codes]] = [(start, ())]
        for node, suffix in queue:
            if (column := self._column.get(suffix)) is not None:
                if tree.label[node]:
                    cells[column] = self._value(tree.label[node])
                queue += [(child, (*suffix, code)) for code, child in tree.children[node].items()]
        return cells

    def _differ(self, rows: Ints, other: int) -> NDArray[np.bool_]:
        columns = np.flatnonzero(self.seen[other] != UNSEEN)
        cells = self.seen[rows[:, None], columns]
        return np.asarray(((cells != UNSEEN) & (cells != self.seen[other, columns])).any(axis=1))

    def _value(self, label: int) -> int:
        if label not in self.labels:
            self.labels.append(label)
        return self.labels.index(label)

    def _share(self, node: int, value: int) -> None:
        """Write an answer into every short cell that spells its word."""
        tree = self.gateway.tree
        suffix: Codes = ()
        while (column := self._column.get(suffix)) is not None:
            if node in self._row:
                self._write(Cell(self._row[node], column), value)
            if node == ROOT:
                break
            node, suffix = tree.parent[node], (tree.symbol[node], *suffix)

    def _write(self, cell: Cell, value: int) -> None:
        if self.seen[cell] == UNSEEN:
            self.seen[cell] = value
            column = self.seen[:, cell.column]
            differs = (column != UNSEEN) & (column != value)
            self.apart[cell.row] |= differs[self.states]
            if cell.row in self._state:
                self.apart[:, self._state[cell.row]] |= differs
