"""Which wrong targets the steps of a test would have shown, for one part of a product."""

from collections.abc import Iterator
from functools import cache

from querist.automata.machines import Mealy
from querist.automata.machines.separation import Separators
from querist.automata.symbols import Codes
from querist.learners.apartness.relation import members

Doubt = list[int]
"""A cell with the bit set of states that a step may have left the part in, against the model."""


class WrongTargets:
    """Runs the part from each such state, and clears the state once its outputs would differ."""

    def __init__(self, machine: Mealy) -> None:
        self.machine = machine
        self._between = cache(Separators(machine).between)
        self._best = cache(self._best_separator)
        self.reset()

    def reset(self) -> None:
        self.state = self.machine.initial
        self._new: list[Doubt] = []  # Raised since the part last had an input.
        self._followed: list[tuple[list[Doubt], dict[int, int]]] = []
        """Doubts raised together, and for each state the wrong targets that have led to it."""

    def all_but_present(self) -> Doubt:
        return [(1 << len(self.machine)) - 1 ^ 1 << self.state]

    def follow(self, doubt: Doubt) -> None:
        """Take up a doubt about the present state."""
        if doubt[0]:
            self._new.append(doubt)

    def step(self, code: int) -> None:
        rows, labels = self.machine.transitions, self.machine.labels
        label, self.state = labels[self.state][code], rows[self.state][code]
        followed = []
        for doubts, places in self._all_followed():
            cleared, after = 0, dict[int, int]()
            for state, targets in places.items():
                if labels[state][code] != label:
                    cleared |= targets
                elif (target := rows[state][code]) != self.state:
                    after[target] = after.get(target, 0) | targets
            for doubt in doubts if cleared else ():
                doubt[0] &= ~cleared
            if after:
                followed.append((doubts, after))
        self._followed, self._new = followed, []

    def separator(self) -> Codes:
        """A word that clears many of the wrong targets that are followed. Empty if none are."""
        rivals = frozenset(state for _, places in self._all_followed() for state in places)
        return self._best(self.state, rivals) if rivals else ()

    def separator_for(self, doubt: Doubt) -> Codes:
        """A word that clears at least one wrong target of a doubt about the present state."""
        return self._best(self.state, frozenset(members(doubt[0])))

    def _all_followed(self) -> Iterator[tuple[list[Doubt], dict[int, int]]]:
        yield from self._followed
        targets = 0
        for doubt in self._new:
            targets |= doubt[0]
        if targets:
            yield self._new, {state: 1 << state for state in members(targets)}

    def _best_separator(self, state: int, rivals: frozenset[int]) -> Codes:
        trace = self.machine.trace

        def worth(word: Codes) -> float:
            own = trace(word, state)
            return sum([trace(word, rival) != own for rival in rivals]) / (len(word) + 4)

        some = sorted(rivals)[:: 1 + len(rivals) // 16]
        words = [self._between(state, rival) for rival in some]
        return max(dict.fromkeys([*words, *self.machine.probes]), key=worth)
