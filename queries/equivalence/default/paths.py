"""Shortest and random paths through a hypothesis.

Most words of a parser or a protocol end in a *sink*, where nothing more can be seen, and most
inputs of a large alphabet do the same thing. Choices here are therefore uniform over effects and
not over inputs. Everything is worked out on demand: most hypotheses fall to their first few tests.
"""

import random
from collections.abc import Hashable
from functools import cached_property

from querist.automata.machines import Machine
from querist.automata.machines.comparison import first_difference
from querist.automata.machines.separation import access_codes
from querist.automata.symbols import Codes


class Paths:
    def __init__(self, machine: Machine, rng: random.Random) -> None:
        self.machine = machine
        self._rng = rng
        self._moves: dict[int, list[list[int]]] = {}
        self._targets: dict[int, list[int]] = {}
        self._separators: dict[tuple[int, int], Codes] = {}

    @cached_property
    def sinks(self) -> list[int]:
        rows = enumerate(self.machine.transitions)
        return [state for state, row in rows if row[0] == state and row.count(state) == len(row)]

    @cached_property
    def access(self) -> list[tuple[int, Codes]]:
        """Each state with a shortest word to it, nearest first."""
        return list(access_codes(self.machine).items())

    @cached_property
    def live_transitions(self) -> list[tuple[Codes, bool]]:
        """A word that ends in each transition to no sink, and whether that is a self-loop."""
        return [
            ((*word, code), target == state)
            for state, word in self.access
            for code, target in enumerate(self.machine.transitions[state])
            if target not in self.sinks
        ]

    @cached_property
    def loops(self) -> list[Codes]:
        return [word for word, is_loop in self.live_transitions if is_loop]

    @cached_property
    def classes(self) -> list[list[int]]:
        """The inputs, grouped where the hypothesis cannot tell them apart."""
        machine = self.machine
        rows = machine.transitions + (machine.labels if machine.labels_edges else ())
        classes: dict[Hashable, list[int]] = {}
        for code, column in enumerate(zip(*rows)):
            classes.setdefault(column, []).append(code)
        return list(classes.values())

    @cached_property
    def unused(self) -> set[int]:
        """The inputs that lead only to sinks."""
        inputs = range(len(self.machine.alphabet)) if self.sinks else ()
        return {code for code in inputs if not self.live_targets(code)}

    def any_input(self) -> int:
        rng = self._rng
        if rng.random() < 0.5:
            return rng.randrange(len(self.machine.alphabet))
        return rng.choice(rng.choice(self.classes))

    def walk(self, state: int, length: int) -> Codes:
        """Up to `length` steps that stay out of sinks."""
        choice, rows, word = self._rng.choice, self.machine.transitions, list[int]()
        while len(word) < length and (moves := self.moves(state)):
            word.append(choice(choice(moves)))
            state = rows[state][word[-1]]
        return tuple(word)

    def live_targets(self, code: int) -> list[int]:
        """The states other than sinks that an input leads to from anywhere."""
        if code not in self._targets:
            targets = {row[code] for row in self.machine.transitions}
            self._targets[code] = sorted(targets.difference(self.sinks))
        return self._targets[code]

    def last_live(self, word: Codes) -> int:
        """The last state before `word` enters a sink, or where it ends if it enters none."""
        rows, sinks, state = self.machine.transitions, self.sinks, self.machine.initial
        for code in word:
            if rows[state][code] in sinks:
                break
            state = rows[state][code]
        return state

    def separator(self, left: int, right: int) -> Codes:
        """A shortest word that separates two states, or the empty word if none does."""
        if (left, right) not in self._separators:
            m = self.machine
            ours, theirs = (
                m.from_codes(m.alphabet, m.transitions, m.labels, m.values, initial)
                for initial in (left, right)
            )
            self._separators[left, right] = first_difference(ours, theirs) or ()
        return self._separators[left, right]

    def completion(self, state: int) -> Codes:
        """A word that separates the state from a sink: for a parser, the rest of a valid input."""
        return self.separator(state, self._rng.choice(self.sinks)) if self.sinks else ()

    def moves(self, state: int) -> list[list[int]]:
        """The inputs that lead from a state to no sink, grouped by their effect."""
        if state not in self._moves:
            machine = self.machine
            effects: dict[Hashable, list[int]] = {}
            for code, target in enumerate(machine.transitions[state]):
                if target not in self.sinks:
                    output = machine.labels[state][code] if machine.labels_edges else None
                    effects.setdefault((target, output), []).append(code)
            self._moves[state] = list(effects.values())
        return self._moves[state]
