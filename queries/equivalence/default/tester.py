"""Directed random tests to find differences soon, and complete suites to bound what is left."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from querist.automata.machines import Machine
from querist.automata.model import Model
from querist.automata.symbols import Codes, Word
from querist.queries.equivalence.base import Trial, machine_under_test, random_word
from querist.queries.equivalence.breadth import check_growth
from querist.queries.equivalence.complete import Suite
from querist.queries.equivalence.default.generators import Generators

_FIRST_SHARE = 0.25
_SMALL = 500  # Transitions of a hypothesis that takes no noticeable time to analyse.
_NODES_PER_TEST = 300  # Stored answers that can be checked in the time it takes to draw a test.


@dataclass(frozen=True)
class DefaultTester:
    """One configuration for DFAs, Moore and Mealy machines, and for both shapes of system.

    Testing goes in stages that double until `effort` is reached. Each stage draws its share of
    random tests, then runs every level of a complete suite that its share can pay for.
    """

    def find_counterexample(self, hypothesis: Model, trial: Trial) -> Word | None:
        gateway = trial.gateway
        machine = machine_under_test(hypothesis, "the default tester")
        check_growth(machine, trial)
        found = next((word for word in self._search(machine, trial) if word is not None), None)
        return None if found is None else gateway.alphabet.decode(found)

    def _search(self, machine: Machine, trial: Trial) -> Iterator[Codes | None]:
        """The outcome of each step of testing. A step is taken only if all before it passed."""
        gateway, inputs = trial.gateway, len(machine.alphabet)
        if not inputs:
            yield gateway.test(machine, [()])
            trial.begin("the empty word")
            return
        transitions, rng = len(machine) * inputs, trial.dice()
        generators = Generators(machine, trial)
        tests = generators.tests()

        # Work that grows with the hypothesis or the tree waits until as much has gone into tests.
        # Otherwise a large machine, with a round for every state, would take quadratic time.
        trial.begin("directed random tests")
        blind = (random_word(rng, inputs, 8, 16) for _ in range((transitions - _SMALL) // 40))
        yield gateway.test(machine, generators.one_level_deeper())
        yield gateway.test(machine, blind)
        yield gateway.test(
            machine, islice(tests, max(0, len(gateway.tree) // _NODES_PER_TEST - 99))
        )
        yield gateway.stored_conflict(machine)

        allowance = _allowance(transitions, gateway.stepwise)
        suite, extra, drawn, share = None, 0, 0, min(_FIRST_SHARE, trial.effort)
        while True:
            yield gateway.test(machine, islice(tests, int(share * allowance) + 1 - drawn))
            drawn = int(share * allowance) + 1
            suite = suite or Suite.hybrid(machine.minimize(), gateway.stepwise)
            while _price(suite, extra, allowance) <= share:
                trial.begin("complete suite")
                yield gateway.test(machine, suite.level(extra))
                trial.passed_up_to(extra)
                extra += 1
            if share >= trial.effort:
                return
            share = min(2 * share, trial.effort)


def _allowance(transitions: int, stepwise: bool) -> float:
    """Random tests at effort 1. A live system shows more in each, and each costs more."""
    return (1000 + 400 * math.sqrt(transitions) + 2 * transitions) / (3 if stepwise else 1)


def _price(suite: Suite, extra: int, allowance: float) -> float:
    """The effort that a level of the suite is worth. Effort 1 always buys the lowest."""
    size = suite.size(extra) + extra  # Over one input, only the words' length grows.
    return min(1, size / allowance) if extra == 0 else size * extra**2 / (2 * allowance)
