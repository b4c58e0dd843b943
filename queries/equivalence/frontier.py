"""Comparing one large target with a long series of hypotheses, each much like the last.

A tree learner asks an equivalence query for nearly every state, so a comparison from scratch would
take most of its time. This one copies only the rows that changed, and advances the breadth-first
search by thousands of pairs of states at a time.
"""

from itertools import compress, count, islice
from operator import is_not
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from querist.automata.machines import UNDEFINED, Machine
from querist.automata.machines.core import Rows
from querist.automata.model import Model
from querist.automata.symbols import Codes, Outputs

_PIECE = 8192  # Pairs compared at once: few enough to stay in the processor's cache.
_STEPS = 48  # A search that takes more has narrow levels, on which plain loops are faster.


class _Pairs(NamedTuple):
    """A stretch of the search's queue: all successors of the pairs `kept` of `parent`."""

    ours: NDArray[np.intp]
    theirs: NDArray[np.intp]
    parent: "_Pairs | None"
    kept: NDArray[np.intp]

    def word(self, index: int, width: int) -> Codes:
        backwards, pairs = [], self
        while pairs.parent is not None:
            backwards.append(index % width)
            index, pairs = int(pairs.kept[index // width]), pairs.parent
        return tuple(reversed(backwards))


class _Mirror:
    """Rows as an array."""

    def __init__(self) -> None:
        self._rows: Rows = ()
        self._array = np.empty((0, 0), np.intp)
        self.partial = False
        """Whether any row so far has had an undefined step."""

    def of(self, rows: Rows) -> NDArray[np.intp]:
        if len(rows) > len(self._array):
            self._rows, self._array = (), np.zeros((2 * len(rows), len(rows[0])), np.intp)
        changed = compress(count(), map(is_not, rows, self._rows))
        for state in (*changed, *range(len(self._rows), len(rows))):
            self._array[state] = rows[state]
            self.partial |= UNDEFINED in rows[state]
        self._rows = rows
        return self._array


class FrontierSearch:
    def __init__(self, target: Machine) -> None:
        self.target = target
        self._rows = np.array(target.transitions, np.intp)
        self._labels = np.array(target.labels, np.intp)
        self._outputs = Outputs(target.values)
        self._their_rows, self._their_labels = _Mirror(), _Mirror()

    def first_difference(self, hypothesis: Model) -> Codes | None:
        """What `shortest_difference` would give, or None to leave the question to it."""
        target, width = self.target, len(self.target.alphabet)
        if not (
            isinstance(hypothesis, Machine)
            and hypothesis.labels_edges == target.labels_edges
            and hypothesis.with_alphabet(target.alphabet) is hypothesis
            and target.is_complete
        ):
            return None
        rows = self._their_rows.of(hypothesis.transitions)
        labels = self._their_labels.of(hypothesis.labels)
        if self._their_rows.partial:
            return None
        recode = list(map(self._outputs.code, hypothesis.values))
        if recode != list(range(len(recode))):
            labels = np.take(recode, labels)

        partner = np.full(len(target), -1)  # For each target state, one state it was paired with.
        first = np.empty(len(target), np.intp)
        size = max(1, _PIECE // width)

        def difference(pairs: _Pairs) -> Codes | None:
            wrong = self._labels.take(pairs.ours, 0) != labels.take(pairs.theirs, 0)
            index, probe = divmod(int(wrong.argmax()), wrong.shape[1])
            return (
                (*pairs.word(index, width), *target.probes[probe]) if wrong[index, probe] else None
            )

        start = _Pairs(np.array([target.initial]), np.array([hypothesis.initial]), None, first)
        if (word := difference(start)) is not None:
            return word
        queue, met = [(start, 0)], 0
        for pairs, offset in islice(queue, _STEPS + 4 * len(target) * width // size):
            ours, theirs = pairs.ours[offset : offset + size], pairs.theirs[offset : offset + size]
            # Few pairs repeat before the search has met half as many as there are states.
            kept = np.arange(len(ours))
            if (met := met + len(ours)) > len(target) / 2:
                first[ours[::-1]] = kept[::-1]
                leader = first.take(ours)
                new = (leader == kept) | (theirs.take(leader) != theirs)
                kept = (new & (partner.take(ours) != theirs)).nonzero()[0]
                if not len(kept):
                    continue
                ours, theirs = ours.take(kept), theirs.take(kept)
            partner[ours] = theirs
            ours, theirs = self._rows.take(ours, 0).ravel(), rows.take(theirs, 0).ravel()
            successors = _Pairs(ours, theirs, pairs, kept + offset)
            if (word := difference(successors)) is not None:
                return word
            queue += [(successors, offset) for offset in range(0, len(ours), size)]
        return None
