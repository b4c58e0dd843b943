"""Local search for the machine that gives the shortest description of a labelled sample.

A description is the machine, and then which labels it gets wrong and what they are instead. Here a
machine is a complete table of transitions that starts in state 0. Each state, or each edge, takes
the label with the most votes.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from querist.automata.machines import UNDEFINED, Machine
from querist.automata.symbols import NO_LABEL
from querist.learners.merging.labelled import LabelledTree

Table: TypeAlias = NDArray[np.intp]
"""``table[state, input]``; with one more axis in front, several tables of one size."""

_TRIES = 40
"""Of each kind of change, so many that look best are measured in each round."""
_BATCH_CELLS, _LEAST_BATCH = 200_000, 4
"""Tables are run together while their states fit the processor's cache."""
_LEVEL_COST = 1000
"""One level of the tree takes NumPy as long as this many nodes."""


class Descriptions:
    """The sample as arrays, against which many tables are run at once."""

    def __init__(self, tree: LabelledTree, votes: Sequence[int]) -> None:
        self._tree, self.width = tree, len(tree.alphabet)
        nodes, parents, codes, depths = [0], [0], [0], [0]
        for at, node in enumerate(nodes):  # Breadth first, so that each level is a slice.
            for code, child in sorted(tree.children[node].items()):
                nodes.append(child)
                parents.append(at)
                codes.append(code)
                depths.append(depths[at] + 1)
        self.parent, self.code = np.array(parents), np.array(codes)
        bounds = np.searchsorted(depths, range(1, depths[-1] + 2)).tolist()
        self.levels = [slice(*pair) for pair in pairwise(bounds)]
        labels = np.array(tree.label)[nodes]
        self.labelled = np.flatnonzero(labels != NO_LABEL)
        self.classes, self.shown = np.unique(labels[self.labelled], return_inverse=True)
        self.votes = np.array(votes, float)[nodes][self.labelled]
        self._batch = max(_LEAST_BATCH, _BATCH_CELLS // len(nodes))
        self.total = float(self.votes.sum())
        self.work = 0
        """The sum of `round_cost` so far. It stands in for time, so that results repeat."""

    def round_cost(self, states: int) -> int:
        """About how many cells of arrays one round of `improved` fills."""
        edges = states * self.width
        tables = 2 * min(edges, _TRIES) + 2 * states
        levels = _LEVEL_COST * len(self.levels) * (tables // self._batch + 5)
        return tables * (len(self.parent) + edges * len(self.classes)) + levels + edges**2

    def length(self, states: int, errors: float, price: float = 1.0) -> float:
        """In nats. `price` scales the machine's share."""
        classes = max(2, len(self.classes))
        labels = self.width if self._tree.on_edges else 1
        machine = states * (self.width * math.log(states) + labels * math.log(classes))
        machine -= math.lgamma(states)  # The numbering of the states says nothing.
        which = math.lgamma(self.total + 1) - math.lgamma(errors + 1)
        which -= math.lgamma(self.total - errors + 1)
        return price * machine + which + errors * math.log(classes - 1)

    def errors(self, table: Table) -> float:
        tables = table[None]
        return self.total - float(self._tally(tables, self._states(tables)).max(2).sum())

    def improved(self, table: Table, price: float, limit: float) -> Table:
        """Make the best change until none shortens the description, or `work` reaches `limit`."""
        table = self._trimmed(table)
        length = self.length(len(table), self.errors(table), price)
        while self.work + self.round_cost(len(table)) <= limit:
            self.work += self.round_cost(len(table))
            tables = np.array(list(self._neighbours(table)))
            batches = np.array_split(tables, -(-len(tables) // self._batch))
            lengths = [length for batch in batches for length in self._lengths(batch, price)]
            if min(lengths) >= length - 1e-9:
                break
            length, table = min(lengths), self._trimmed(tables[np.argmin(lengths)])
        return table

    def machine(self, table: Table) -> Machine:
        """Steps that no word took are undefined."""
        states = self._states(table[None])
        tally = self._tally(table[None], states)[0]
        labels = np.where(tally.any(1), self.classes[tally.argmax(1)], NO_LABEL)
        rows = np.full_like(table, UNDEFINED)
        taken = self._edges(states[:, 0])[1:]
        rows.flat[taken] = table.flat[taken]
        return self._tree.machine(rows.tolist(), labels.reshape(len(table), -1).tolist())

    def _states(self, tables: Table) -> Table:
        """``[node, table]``: the state, in a numbering that runs on from table to table."""
        count, size, width = tables.shape
        starts = np.arange(count) * size
        targets = (tables + starts[:, None, None]).ravel()
        states = np.empty((len(self.parent), count), np.intp)
        states[0] = starts
        for level in self.levels:
            states[level] = targets[states[self.parent[level]] * width + self.code[level, None]]
        return states

    def _edges(self, states: Table) -> Table:
        """The transition that enters each node but the root, given the states of one table."""
        return np.asarray(states[self.parent] * self.width + self.code)

    def _tally(self, tables: Table, states: Table) -> NDArray[Any]:
        """``[table, state or edge, class]``: the votes."""
        count, size, width = tables.shape
        nodes, classes = self.labelled, len(self.classes)
        if self._tree.on_edges:
            holders, size = (
                states[self.parent[nodes]] * width + self.code[nodes, None],
                size * width,
            )
        else:
            holders = states[nodes]
        cells = (holders * classes + self.shown[:, None]).ravel()
        tally = np.bincount(cells, self.votes.repeat(count), count * size * classes)
        return tally.reshape(count, size, classes)

    def _lengths(self, tables: Table, price: float) -> list[float]:
        states = self._states(tables)
        errors = self.total - self._tally(tables, states).max(2).sum(1)
        reached = np.zeros(tables.shape[:2], bool)
        reached.ravel()[states] = True
        return [self.length(*pair, price) for pair in zip(reached.sum(1).tolist(), errors.tolist())]

    def _trimmed(self, table: Table) -> Table:
        """Without the states that no word reaches."""
        kept = np.flatnonzero(np.bincount(self._states(table[None])[:, 0]))
        number = np.zeros(len(table), np.intp)
        number[kept] = np.arange(len(kept))
        return number[table[kept]]

    def _errors_below(self, table: Table, states: Table) -> NDArray[Any]:
        """``[node, state]``: the votes against the table at and below a node in that state."""
        shown = self._tally(table[None], states)[0].argmax(1)
        nodes, size = self.labelled, len(table)
        below, entering = np.zeros((2, len(self.parent), size), np.float32)
        if self._tree.on_edges:  # By the state of the parent.
            shown = shown.reshape(size, -1).T[self.code[nodes]]
        own = entering if self._tree.on_edges else below
        own[nodes] = (shown != self.shown[:, None]) * self.votes[:, None]
        for level in reversed(self.levels):
            onward = np.take_along_axis(below[level], table.T[self.code[level]], 1)
            parents = self.parent[level]
            firsts = np.flatnonzero(np.diff(parents, prepend=-1))
            below[parents[firsts]] += np.add.reduceat(onward + entering[level], firsts)
        return below

    def _neighbours(self, table: Table) -> Iterator[Table]:
        """The likeliest changes, each in a table with one spare state.

        They are ranked as if a word took the changed edge only once. The arrow into the initial
        state counts as the last edge.
        """
        size, width = table.shape
        states = self._states(table[None])
        errors, edge = self._errors_below(table, states), self._edges(states[:, 0])
        edge[0] = start = table.size
        target = np.append(table, 0)
        base = np.vstack([table, table[:1]])

        # Send an edge elsewhere.
        cost = _summed(errors, edge, start + 1)
        change = cost - np.take_along_axis(cost, target[:, None], 1)
        np.put_along_axis(change, target[:, None], np.inf, 1)
        spread = np.sqrt(np.bincount(edge, minlength=start + 1) + 1)[:, None]
        for index in _least(change / spread):
            yield _redirected(base, *divmod(index, size))

        # Send an edge to a new state, whose transitions suit the words that take that edge.
        onward = edge[self.parent[1:]] * width + self.code[1:]
        cost = _summed(errors[1:], onward, (start + 1) * width).reshape(start + 1, width, size)
        gain = cost.min(2) - np.take_along_axis(cost, table[target][:, :, None], 2)[:, :, 0]
        for index in _least(gain.sum(1)):
            row = np.where(gain[index] < 0, cost[index].argmin(1), table[target[index]])
            yield _redirected(np.vstack([table, row]), index, size)

        # Remove a state, sending each edge that entered it to its best other target.
        other = change.argmin(1)
        for state in _least(np.bincount(target, change.min(1), size)):
            rest = np.where(table == state, other[:-1].reshape(size, width), table)
            yield _redirected(np.vstack([rest, rest[:1]]), start, 0 if state else other[-1])


def _summed(rows: NDArray[Any], keys: Table, count: int) -> NDArray[Any]:
    """The sum of the rows that have each key."""
    width = rows.shape[1]
    cells = (keys[:, None] * width + np.arange(width)).ravel()
    return np.bincount(cells, rows.ravel(), count * width).reshape(count, width).astype(float)


def _least(values: NDArray[Any]) -> list[int]:
    return list(np.argsort(values, axis=None, kind="stable")[:_TRIES])


def _redirected(table: Table, edge: int, target: int) -> Table:
    """The edge after those of the last state but the spare is the arrow into the initial state."""
    if edge == table.size - table.shape[1]:
        order = np.arange(len(table))
        order[[0, target]] = target, 0
        return order[table[order]]
    changed = table.copy()
    changed.flat[edge] = target
    return changed
