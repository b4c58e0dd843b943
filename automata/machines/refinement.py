"""Partition refinement: which states are equivalent, and how long a word separates the others.

Round *r* splits the states that a word of *r* steps tells apart, as in Moore's algorithm. Two
rules make each state move at most log n times, as in Hopcroft's: a round looks only at the
predecessors of states that just moved, and the largest part of a split block stays where it is.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

BULK_STATES, BULK_ROUNDS = 20_000, 12


def equivalence_classes(
    transitions: Sequence[Sequence[int]], labels: Sequence[Hashable]
) -> list[int]:
    """The same blocks as `Refinement` gives, but faster for a large machine.

    A large machine first gets some whole rounds in NumPy. They finish most machines, and leave
    to `Refinement` only those whose states need long words to tell apart.
    """
    if len(transitions) < BULK_STATES:
        return Refinement(transitions, labels).block
    import numpy as np

    number: dict[Hashable, int] = {}
    block = np.array([number.setdefault(label, len(number)) for label in labels] + [-1])
    columns, count = np.array(transitions, dtype=np.int64).T, len(number)
    for _ in range(BULK_ROUNDS):
        before = count
        for column in columns:
            pairs = block[:-1] * (count + 1) + block[column]
            distinct, block[:-1] = np.unique(pairs, return_inverse=True)
            count = len(distinct)
            if count == len(transitions):
                break
        if count in (before, len(transitions)):
            return list(block.tolist())
    return Refinement(transitions, block[:-1].tolist()).block


class Refinement:
    """The coarsest partition that respects `labels` and is closed under `transitions`."""

    def __init__(self, transitions: Sequence[Sequence[int]], labels: Sequence[Hashable]) -> None:
        size = len(transitions)
        self.block = [0] * size + [-1]
        """The block of each state. The extra entry serves undefined transitions (state -1)."""
        self._members = [set(range(size))]
        self._origin = [(0, -1)]  # For each block: the block it left, and in which round.

        predecessors: list[list[int]] = [[] for _ in range(size + 1)]
        for state, row in enumerate(transitions):
            for target in row:
                predecessors[target].append(state)

        block = self.block
        self._split(enumerate(labels), 0)
        suspects: Iterable[int] = range(size)
        round_ = 1
        while suspects and len(self._members) < size:
            signatures = [(s, tuple([block[t] for t in transitions[s]])) for s in suspects]
            moved = self._split(signatures, round_)
            suspects = set().union(*[predecessors[state] for state in moved])
            round_ += 1

    def _split(self, signatures: Iterable[tuple[int, Hashable]], round_: int) -> list[int]:
        """Split blocks by the new signatures of some members; return the states that moved."""
        block, members = self.block, self._members
        groups: dict[int, dict[Hashable, list[int]]] = defaultdict(dict)
        for state, signature in signatures:
            groups[block[state]].setdefault(signature, []).append(state)

        moved: list[int] = []
        for old, by_signature in groups.items():
            parts = sorted(by_signature.values(), key=len)
            if len(members[old]) - sum(map(len, parts)) < len(parts[-1]):
                untouched = members[old].difference(*parts)
                parts.pop()
                if untouched:
                    parts.append(list(untouched))
            for part in parts:
                new = len(members)
                members[old].difference_update(part)
                members.append(set(part))
                self._origin.append((old, round_))
                for state in part:
                    block[state] = new
                moved += part
        return moved

    def round_apart(self, left: int, right: int) -> float:
        """The round that separated two states: infinite if none did, -1 if one is undefined."""
        ours, theirs = self.block[left], self.block[right]
        if ours == theirs:
            return math.inf
        round_ = -1
        while ours != theirs and min(ours, theirs) >= 0:
            ours, theirs = min(ours, theirs), max(ours, theirs)
            theirs, round_ = self._origin[theirs]
        return round_
