"""The search behind the tolerant learner, and its constants.

Merging and gradient descent propose machines, local search improves each, and the shortest
description of the sample wins. The search is seeded and its work is counted, so results repeat.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import count

import numpy as np

from querist.automata.errors import UsageError
from querist.automata.machines import Machine
from querist.automata.samples import Sample
from querist.automata.symbols import NO_LABEL
from querist.learners.merging.description_length import Descriptions, Table
from querist.learners.merging.edsm import EDSMMerger
from querist.learners.merging.labelled import LabelledTree
from querist.learners.merging.noisy import NoisyMerger
from querist.learners.merging.relaxation import relaxation_cost, relaxed
from querist.learners.merging.rpni import RPNIMerger

_NOISE = 0.05
"""The share of wrong labels that the first merging assumes. Later ones draw it at random."""
_WORK = 600_000_000
"""The search's budget, in cells of arrays: a few seconds."""
_ROUND_SHARE = 0.05
"""A machine is not improved if one round would take more of the budget."""
_MERGE_COST = 400
"""What merging is charged for each node of the tree."""
_CONFIRMATIONS, _FEW_ERRORS, _EXPLAINED = 3, 0.06, 0.6
"""The search ends early if its best machine has at most `_FEW_ERRORS`, removes this share of the
errors of one state, and has been found so many times more. On a large sample, once is enough."""
_SMALL, _MUTATED, _LOW_PRICE = 12, 0.15, 0.3
"""A fresh start has at least `_SMALL` states. It is random, or the best machine with a share of its
edges mutated, and is first improved with states at a low price."""


class _TooLargeError(Exception):
    pass


class Search:
    def __init__(
        self, sample: Sample, effort: float, seed: int, exact: Machine | None = None
    ) -> None:
        """`exact` is a machine without errors that the result is to beat, if one is known."""
        self._tree, self._votes = _voted(sample)
        self.descriptions = Descriptions(self._tree, self._votes)
        self._limit, self._exact = effort * _WORK, exact
        self._rng = np.random.default_rng(seed)
        self._best: Table = np.zeros((1, len(sample.alphabet)), np.intp)
        self._errors = self._baseline = self.descriptions.errors(self._best)
        self.length = self.descriptions.length(1, self._errors)

    def run(self) -> Machine:
        descriptions, confirmed = self.descriptions, 0
        for start in self._starts() if self._baseline else ():
            table = self._improved(start, 1.0)
            errors = descriptions.errors(table)
            length = descriptions.length(len(table), errors)
            if math.isclose(length, self.length):
                confirmed += 1
            elif length < self.length:
                self._best, self._errors, self.length, confirmed = table, errors, length, 0
            settled = confirmed >= _CONFIRMATIONS or not self._is_small()
            if settled and self._is_good():
                break
        return descriptions.machine(self._best).minimize()

    def _is_good(self) -> bool:
        few = _FEW_ERRORS * self.descriptions.total
        return self._errors <= min(few, (1 - _EXPLAINED) * self._baseline)

    def _improved(self, table: Table, price: float) -> Table:
        affordable = self.descriptions.round_cost(len(table)) <= _ROUND_SHARE * _WORK
        return self.descriptions.improved(table, price, self._limit if affordable else 0)

    def _starts(self) -> Iterator[Table]:
        rng, width = self._rng, len(self._tree.alphabet)
        yield self._merged(NoisyMerger(self._tree.copy(), self._votes, _NOISE))
        for turn in count():
            size = max(_SMALL, len(self._best))
            if self.descriptions.work + self.descriptions.round_cost(size) > self._limit:
                return
            if not turn and self._errors and self._exact is None and self._is_small():
                yield self._merged(EDSMMerger(self._tree.copy()))  # No label may be wrong.
            cost = relaxation_cost(self.descriptions, 2 * _SMALL)
            stuck = turn and not (self._is_good() or self._tree.on_edges)
            if stuck and self.descriptions.work + cost <= self._limit:
                self.descriptions.work += cost
                yield self._improved(relaxed(self.descriptions, 2 * _SMALL, rng), _LOW_PRICE)
            noise = 10 ** rng.uniform(-3, -0.7)
            yield self._merged(NoisyMerger(self._tree.copy(), self._votes, noise))
            yield self._improved(self._mutated(), _LOW_PRICE)
            yield self._improved(rng.integers(size, size=(size, width)), _LOW_PRICE)

    def _is_small(self) -> bool:
        return _MERGE_COST * len(self._tree.label) <= _ROUND_SHARE * _WORK

    def _merged(self, merger: RPNIMerger) -> Table:
        """The merger's table, cut short if it grows too large to beat the best one."""

        def watch(states: int, word: object) -> None:
            beaten = self._exact is not None and states > len(self._exact)
            if beaten or self.descriptions.length(states, 0) > self.length:
                raise _TooLargeError

        self.descriptions.work += _MERGE_COST * len(self._tree.label)
        with suppress(_TooLargeError):
            merger.run(watch)
        return np.array(merger.model(complete=True).transitions, np.intp)

    def _mutated(self) -> Table:
        table, rng = self._best.copy(), self._rng
        if len(table) < _SMALL:  # Two copies of each state, which can then grow apart.
            table = np.vstack([table, table])
            table += len(self._best) * rng.integers(2, size=table.shape)
        changed = rng.random(table.shape) < _MUTATED
        table[changed] = rng.integers(len(table), size=changed.sum())
        return table


def _voted(sample: Sample) -> tuple[LabelledTree, list[int]]:
    """The tree with the most frequent label of each node, and how many votes that label has.

    A step has a vote for each session by which its output leads. A word has one at most, since a
    wrong label may have been copied with it.
    """
    if not sample.answers:
        raise UsageError("the words have no labels; alergia and ktails learn from words alone")
    tree, marks = LabelledTree.unlabelled(sample)
    label, votes = tree.label, [0] * len(tree.label)
    disputed: dict[int, Counter[int]] = defaultdict(Counter)
    for node, shown, times in marks:
        if label[node] in (NO_LABEL, shown):
            label[node] = shown
            votes[node] += times
        else:
            disputed[node][shown] += times
    for node, tally in disputed.items():
        tally[label[node]] = votes[node]
        (label[node], most), (_, second) = tally.most_common(2)
        votes[node] = most - second
    return tree, votes if tree.on_edges else [min(1, vote) for vote in votes]
