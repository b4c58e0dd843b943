"""What several outputs after one trace mean: chance, unless the repeats are not independent.

A timestamp keeps giving new outputs. A reset that leaks makes an output depend on the walks before
it. No finite model fits either, so both end the run with a diagnosis. The tests look at repeats of
one and the same trace, and so rest on no hypothesis.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from math import comb

import numpy as np
from scipy.special import gammaln, xlogy

from querist.queries.conflicts.diagnosis import STAMPED
from querist.queries.counting.store import (
    RESET,
    Array,
    CountingStore,
    open_letter,
    questions,
    walk_starts,
)
from querist.queries.errors import NondeterminismError

MAX_OUTCOMES = 64
"""Of one input after one trace."""

_EVIDENCE = 15.0  # Nats. Independent repeats reach this in fewer than one test in a million.
_DETERMINED = 0.5  # The share of an output's entropy that the past must explain, for an error.
_QUESTIONS = 30  # Those tested in one review.
_GLANCE, _TRIALS = 12, 144  # Of an experiment: between looks at the evidence, and at most.
_MOST = 8  # Experiments, if the stored steps show some dependence.
_LONGEST_HISTORY = 150
_TICK = 80  # The most repeats of a trace that are spent on waiting for a clock to go on.
_ODDS = 1000  # Against an outcome's coming only at first by luck.

_STAMPED = f"{STAMPED} (it took more than {MAX_OUTCOMES} values)"
_DEPENDENT = (
    "the reset leaves state behind, or the output contains a timestamp: it depends on earlier "
    "queries, and is not chosen by chance"
)
_NOTE = "Outputs depend in part on earlier queries or on the time, so intervals may be too narrow."


class Independence:
    def __init__(self, store: CountingStore, walk: Callable[[Sequence[int]], list[int]]) -> None:
        self._store, self._walk = store, walk
        self._rng = random.Random(0)
        self._size = self._letters = 0
        self._tried: set[tuple[int, ...]] = set()
        self._experiments = 1  # Those left to make on no suspicion. The last review gets one more.
        self.notes: list[str] = []

    def review(self, final: bool) -> None:
        store = self._store
        if not final and len(store) < 1.5 * self._size and len(store.input) < 1.3 * self._letters:
            return
        self._size, self._letters = len(store), len(store.input)
        self._experiments += final and len(self._tried) <= 1
        letters = store.letters()
        starts, suspects = walk_starts(letters), []
        for visits in _varying(letters, np.array(store.input)):
            trace, outputs = self._trace(letters, visits[0]), letters[visits]
            self._require_few_outputs(trace, outputs.tolist())
            evidence, share = max(_dependence(outputs, c) for c in _pasts(letters, starts, visits))
            if evidence > _EVIDENCE:
                if share > _DETERMINED:
                    raise self._error(trace, outputs.tolist(), _DEPENDENT)
                self.notes[:] = [_NOTE]
            suspects.append((-evidence, trace, visits))
        for evidence, trace, visits in sorted(suspects, key=lambda suspect: suspect[:2]):
            due = self._experiments > 0 or (-evidence > _EVIDENCE and len(self._tried) < _MOST)
            if due and trace not in self._tried:
                self._vary_history(trace, _histories(letters, starts, visits))

    def require_recurrence(self, position: int) -> None:
        """Ask until the outcome at `position` comes again, as it would if it were chosen."""
        letters = self._store.letters()
        trace, letter = self._trace(letters, position), int(letters[position])
        asked = questions(letters, np.array(self._store.input))
        outputs = letters[asked == asked[position]].tolist()
        hits = outputs.count(letter)
        for attempt in range(2 * _ODDS):
            if outputs[hits:].count(letter) or attempt > 20 + 2 * len(outputs):
                return
            if comb(len(outputs), hits) >= _ODDS * hits**4:
                raise self._error(trace, outputs, _DEPENDENT)
            outputs += self._ask(trace)

    def _trace(self, letters: Array, position: int) -> tuple[int, ...]:
        """The steps of a walk up to `position`, with any output allowed there."""
        return *self._store.trace(position), open_letter(self._store.input[letters[position]])

    def _ask(self, trace: Sequence[int]) -> list[int]:
        """The last letter, if the walk got that far."""
        return self._walk(trace)[len(trace) - 1 :]

    def _require_few_outputs(self, trace: Sequence[int], outputs: list[int]) -> None:
        """Ask again for as long as most answers are new, or new ones keep replacing the old."""
        ranks: dict[int, int] = {}
        returned, total, waited = set(), 0, 0
        while True:
            for letter in outputs:
                waited *= letter in ranks
                if ranks.setdefault(letter, len(ranks)) < len(ranks) - 2:
                    returned.add(letter)
            total, waited = total + len(outputs), waited + (1 if outputs else 4)
            if len(ranks) > MAX_OUTCOMES:
                raise self._error(trace, list(ranks), _STAMPED)
            if len(ranks) < 4 or waited > _TICK or (len(returned) > 1 and 2 * len(ranks) < total):
                return
            outputs = self._ask(trace)

    def _vary_history(self, trace: tuple[int, ...], histories: list[list[list[int]]]) -> None:
        """Ask a trace after the walks that came before one output of it, or before another."""
        if len(histories) < 2:
            return
        self._tried.add(trace)
        self._experiments = 0
        outputs: list[int] = []
        choices: list[int] = []
        for trial in range(1, _TRIALS + 1):
            choice = self._rng.randrange(len(histories))
            for walk in histories[choice]:
                self._walk([open_letter(self._store.input[letter]) for letter in walk])
            outputs += self._ask(trace)
            choices += [choice] * (len(outputs) - len(choices))
            if trial % _GLANCE == 0 and outputs:
                # The choice is random, so whatever it predicts, it causes.
                seen, chosen = np.array(outputs), np.array(choices)
                caused, _ = _dependence(seen, chosen)
                evidence, share = _dependence(seen, chosen << 20 | np.roll(seen, 1))
                if caused > _EVIDENCE or (evidence > _EVIDENCE and share > _DETERMINED):
                    raise self._error(trace, outputs, _DEPENDENT)
                if max(caused, evidence) < trial / _GLANCE - 2 - 3 * len(self.notes):
                    return

    def _error(self, trace: Sequence[int], outputs: list[int], cause: str) -> NondeterminismError:
        first, second, *_ = (self._store.output[letter] for letter in dict.fromkeys(outputs))
        word = tuple(self._store.symbol[letter] for letter in trace)
        return NondeterminismError(word, first, second, cause)


def _varying(letters: Array, inputs: Array) -> Iterator[Array]:
    """The positions of each of the questions whose output changed most often."""
    asked = questions(letters, inputs)
    order = np.argsort(asked, kind="stable")
    same = asked[order[1:]] == asked[order[:-1]]
    group = np.concatenate([[0], np.cumsum(~same)])
    changes = np.bincount(group[1:], same & (letters[order[1:]] != letters[order[:-1]]))
    weight = (changes > 0) * np.sqrt(changes * np.bincount(group)[: len(changes)])
    for each in np.argsort(-weight)[: min(_QUESTIONS, np.count_nonzero(weight))]:
        yield order[slice(*np.searchsorted(group, [each, each + 1]))]


def _pasts(letters: Array, starts: Array, visits: Array) -> Iterator[Array]:
    """Ways to describe what came before each visit."""
    last = np.concatenate([[0], letters[visits[:-1]]])
    yield last
    yield last << 20 | np.concatenate([[0], last[:-1]])
    yield np.arange(len(visits)) * 8 // len(visits)
    before = letters[starts[visits] - 2]  # The last step of the walk before.
    yield before
    yield before << 20 | last


def _histories(letters: Array, starts: Array, visits: Array) -> list[list[list[int]]]:
    """For a few outputs, the fewest walks that ever led to it from another output."""
    gaps: dict[int, tuple[int, int]] = {}
    for earlier, later in pairwise(visits[-2000:].tolist()):
        letter, start, end = int(letters[later]), int(starts[earlier]), int(starts[later])
        first, last = gaps.get(letter, (0, _LONGEST_HISTORY))
        if letter != letters[earlier] and end - start < last - first:
            gaps[letter] = start, end
    stretches = [letters[start:end] for start, end in gaps.values()][:3]
    return [
        [
            walk[:-1].tolist()
            for walk in np.split(stretch, np.flatnonzero(stretch == RESET) + 1)[:-1]
        ]
        for stretch in stretches
    ]


def _dependence(outputs: Array, pasts: Array) -> tuple[float, float]:
    """The evidence that `pasts` predict `outputs`, and the share of the entropy that they explain.

    It is the log of a likelihood ratio whose mean is at most 1 if the outputs are independent:
    Krichevsky and Trofimov's predictor for each past, over the best single distribution.
    """
    column, row = (np.unique(each, return_inverse=True)[1] for each in (outputs, pasts))
    table = np.zeros((row.max() + 1, column.max() + 1))
    np.add.at(table, (row, column), 1)
    totals, sizes, half = table.sum(axis=0), table.sum(axis=1), table.shape[1] / 2
    entropy = -xlogy(totals, totals / totals.sum()).sum()
    predicted = (gammaln(table + 0.5) - gammaln(0.5)).sum()
    predicted -= (gammaln(sizes + half) - gammaln(half)).sum()
    return float(entropy + predicted), float((entropy + predicted) / max(entropy, 1e-9))
