"""Test suites that are complete for a stated number of extra states.

Each test reaches a state, takes a transition and up to *k* more steps, and checks where it is.
A system that passes them all either equals the hypothesis or has more than *k* states beyond it.
Suites are run for *k* = 0, 1, ... in turn, so a run that is cut short has still proved something.
"""

import random
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import ClassVar

from querist.automata.machines import Machine
from querist.automata.machines.separation import access_codes
from querist.automata.model import Model
from querist.automata.symbols import Codes
from querist.queries.equivalence.base import (
    Outcomes,
    StagedTester,
    Trial,
    machine_under_test,
    require,
    require_count,
)
from querist.queries.equivalence.identifiers import (
    adaptive_identifiers,
    separators_for,
    whole_word_identifiers,
)


class Suite:
    """The tests of a minimal machine, in one level for each number of extra states."""

    def __init__(
        self,
        machine: Machine,
        stepwise: bool,
        identifiers: Sequence[Sequence[Codes]],
        characterizing: Sequence[Codes] = (),
    ) -> None:
        """`characterizing` words follow every word that is short enough to find a new state."""
        self._machine = machine
        self._inputs = range(len(machine.alphabet))
        # A function must be asked the word itself; a live system answers that on the way.
        itself: list[Codes] = [] if stepwise else [()]
        self._identifiers = [[*dict.fromkeys([*itself, *words])] or [()] for words in identifiers]
        self._characterizing = characterizing
        access = access_codes(machine)
        self._states = [(word, state) for state, word in access.items()]
        self._transitions = [
            ((*word, code), target)
            for word, state in self._states
            for code, target in enumerate(machine.transitions[state])
            if access[target] != (*word, code)
        ]

    @classmethod
    def hybrid(cls, machine: Machine, stepwise: bool) -> "Suite":
        if stepwise:
            return cls(machine, stepwise, adaptive_identifiers(machine))
        return cls(machine, stepwise, whole_word_identifiers(machine))

    def level(self, extra: int) -> Iterator[Codes]:
        """The tests for `extra` states, given that all lower levels have passed."""
        for word, state in self._extended(extra) if extra else self._states + self._transitions:
            yield from (word + suffix for suffix in self._identifiers[state])
        if self._characterizing:
            for word, _ in self._extended(extra - 1) if extra else self._states:
                yield from (word + suffix for suffix in self._characterizing)

    def sample(self, rng: random.Random) -> Iterator[Codes]:
        """The longest test of each transition at level 0, in random order, each input in turn."""
        turns, ranked = Counter[int](), []
        for word, state in rng.sample(self._transitions, len(self._transitions)):
            turns[word[-1]] += 1
            ranked.append((turns[word[-1]], word, state))
        for _, word, state in sorted(ranked, key=lambda each: each[0]):
            yield word + max(self._identifiers[state], key=len)

    def size(self, extra: int) -> int:
        """About how many tests of identifiers a level has."""
        ends = Counter(state for _, state in self._transitions)
        for _ in range(extra):
            ends, before = Counter(), ends
            for state, words in before.items():
                for target in self._machine.transitions[state]:
                    ends[target] += words
        return sum(words * len(self._identifiers[state]) for state, words in ends.items())

    def _extended(self, steps: int) -> Iterator[tuple[Codes, int]]:
        for middle in product(self._inputs, repeat=steps):
            for word, state in self._transitions:
                yield word + middle, self._machine.follow(middle, state)


@dataclass(frozen=True)
class CompleteTester(StagedTester):
    extra_states: int | None = None
    """How many more states than the hypothesis the system may have. By default 2."""
    max_states: int | None = None
    """Instead: how many states the system may have in all."""

    method: ClassVar[str]

    def __post_init__(self) -> None:
        if self.extra_states is not None:
            require_count("extra_states", self.extra_states, 0)
            require(self.max_states is None, "give extra_states or max_states, not both")
        if self.max_states is not None:
            require_count("max_states", self.max_states, 1)

    @abstractmethod
    def suite(self, machine: Machine, stepwise: bool) -> Suite:
        """The tests of a minimal machine, for a system of either shape."""

    def search(self, hypothesis: Model, trial: Trial) -> Outcomes:
        gateway, machine = trial.gateway, machine_under_test(hypothesis, self.method).minimize()
        extra_states = self._extra_states(len(machine))
        yield gateway.stored_conflict(hypothesis)
        trial.begin(self.method)
        suite = self.suite(machine, gateway.stepwise)
        for extra in range(extra_states + 1):
            yield gateway.test(hypothesis, suite.level(extra))
            trial.passed_up_to(extra)

    def _extra_states(self, states: int) -> int:
        if self.max_states is None:
            return 2 if self.extra_states is None else self.extra_states
        require(
            states <= self.max_states,
            f"the {self.method} was told that the system has at most {self.max_states:,} states, "
            f"but the hypothesis already has {states:,}",
        )
        return self.max_states - states


class WMethod(CompleteTester):
    """Vasilevskii (1973) and Chow (1978): the whole characterising set follows every word."""

    method = "W method"

    def suite(self, machine: Machine, stepwise: bool) -> Suite:
        return Suite(machine, stepwise, [separators_for(machine, stepwise).words] * len(machine))


class WpMethod(CompleteTester):
    """Fujiwara and others (1991): the longest words need only their own state's identifiers."""

    method = "Wp method"

    def suite(self, machine: Machine, stepwise: bool) -> Suite:
        separators = separators_for(machine, stepwise)
        return Suite(machine, stepwise, separators.identifiers, separators.words)


class HybridADS(CompleteTester):
    """Smeenk and others (2015): one adaptive sequence identifies a state where one can.

    A function of a whole word has no steps to adapt to, and gets harmonised identifiers alone.
    """

    method = "hybrid ADS method"

    def suite(self, machine: Machine, stepwise: bool) -> Suite:
        return Suite.hybrid(machine, stepwise)
