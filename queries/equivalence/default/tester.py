"""Directed tests to find differences soon, and complete suites to bound what is left."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count, islice, takewhile
from operator import mul

from querist.automata.machines import Machine
from querist.automata.model import Model
from querist.automata.symbols import Codes
from querist.queries.equivalence.base import (
    Outcomes,
    StagedTester,
    Trial,
    machine_under_test,
    random_word,
)
from querist.queries.equivalence.breadth import check_growth
from querist.queries.equivalence.complete import Suite
from querist.queries.equivalence.default import constants
from querist.queries.equivalence.default.generators import Generators


@dataclass(frozen=True)
class DefaultTester(StagedTester):
    """One configuration for DFAs, Moore and Mealy machines, and for both shapes of system.

    Testing goes in stages that double until `effort` is reached. Each stage draws its share of
    directed tests, then runs every level of a complete suite that its share can pay for.
    """

    def search(self, hypothesis: Model, trial: Trial) -> Outcomes:
        machine = machine_under_test(hypothesis, "the default tester")
        gateway, inputs = trial.gateway, len(machine.alphabet)
        if not inputs:
            yield gateway.test(machine, [()])
            trial.begin("the empty word")
            return
        check_growth(machine, trial)
        rng, generators = trial.dice(), Generators(machine, trial)
        schedule = _Schedule(machine, trial, len(generators.paths.classes))
        tests = schedule.directed(generators.tests())

        # Work that grows with the hypothesis or the tree waits until as much has gone into tests.
        # Otherwise a large machine, with a round for every state, would take quadratic time.
        trial.begin("directed random tests")
        blind = (len(machine) * inputs - constants.SMALL) // constants.TRANSITIONS_PER_BLIND_TEST
        yield gateway.test(machine, generators.one_level_deeper())
        yield gateway.test(machine, (random_word(rng, inputs, 8, 16) for _ in range(blind)))
        early = max(0, len(gateway.tree) // constants.NODES_PER_TEST - 99)
        yield gateway.test(machine, islice(tests, early))
        yield gateway.stored_conflict(machine)

        suite, extra, share = None, 0, min(constants.FIRST_SHARE, trial.effort)
        series = generators.series()
        while True:
            goal = int(share * schedule.allowance) + 1
            least = int(goal * (1 - schedule.amounts.replaced))
            yield gateway.test(machine, islice(tests, max(0, least - schedule.drawn)))
            for each in series:
                yield gateway.test(machine, islice(each, int(goal * schedule.amounts.series)))
            if suite is None:
                suite = Suite.hybrid(machine.minimize(), gateway.stepwise)
                schedule.expect(suite)
            while schedule.price(suite, extra) <= share:
                trial.begin("complete suite")
                yield gateway.test(machine, schedule.complete(suite.level(extra)))
                trial.passed_up_to(extra)
                extra += 1
            short = islice(generators.all_short(), int(min(1, share) * constants.SHORT_WORDS))
            yield gateway.test(machine, schedule.complete(short))
            left = goal - schedule.paid - schedule.drawn
            yield gateway.test(machine, islice(tests, max(0, left)))
            if share >= trial.effort:
                return
            share = min(2 * share, trial.effort)


@dataclass
class _Hardest:
    """The directed tests that the last hypothesis took, and the most that any took."""

    last: int = 0
    most: int = 0


class _Schedule:
    """How many tests a hypothesis gets, and how many inputs the rest of them should take."""

    def __init__(self, machine: Machine, trial: Trial, classes: int) -> None:
        self._trial, self._symbols = trial, trial.gateway.meter.symbols
        self._hardest = hardest = trial.recall(_Hardest)
        hardest.most = max(hardest.most, hardest.last)
        inputs = len(machine.alphabet)
        size = len(machine) * inputs
        self.amounts = constants.STEPS if trial.gateway.stepwise else constants.WORDS
        terms = 1, math.log2(max(2, inputs)), math.sqrt(size), size, max(0, size - constants.SMALL)
        self._usual = usual = math.fsum(map(mul, self.amounts.tests, terms))
        # A large function hides states that only the suite finds, and is worth what it has cost.
        asked = 0 if trial.gateway.stepwise else len(trial.gateway.tree.answered)
        self._level_one = max(self.amounts.level_one, constants.SUITE_PER_QUERY * asked / usual)
        # The user had a reason to list each input, though one may be there to act like another.
        if (alike := inputs - classes - (classes > 1)) > 0 and not trial.gateway.stepwise:
            usual += constants.ALIKE_TESTS * alike / (inputs - 1)
        patient = min(constants.PATIENCE * hardest.most, constants.MOST_PATIENCE * usual)
        self.allowance = max(usual, patient)
        """Directed tests at effort 1."""
        self.drawn = self.paid = self._done = 0
        """The directed tests so far, and the new words of exhaustive series."""
        self._planned = self.allowance * trial.effort

    def price(self, suite: Suite, extra: int) -> float:
        """The effort that a level of the suite is worth."""
        size = (suite.size(extra) + extra) / self._usual  # Over one input, only lengths grow.
        return min(1, size) if extra == 0 else size * extra**2 / self._level_one

    def expect(self, suite: Suite) -> None:
        if (effort := self._trial.effort) < math.inf:
            levels = takewhile(lambda extra: self.price(suite, extra) <= effort, count())
            size = sum(map(suite.size, levels))
            self._planned += size - min(size, self._planned * self.amounts.replaced)

    def directed(self, words: Iterable[Codes]) -> Iterator[Codes]:
        for word in self._counted(words):
            self._hardest.last = self.drawn = self.drawn + 1
            yield word

    def complete(self, words: Iterable[Codes]) -> Iterator[Codes]:
        for word in self._counted(words):
            self.paid += not self._trial.gateway.tree.known(word)
            yield word

    def _counted(self, words: Iterable[Codes]) -> Iterator[Codes]:
        trial, meter = self._trial, self._trial.gateway.meter
        for word in words:
            self._done += 1
            if self._done % 32 == 0 and self._planned < math.inf:
                each = (meter.symbols - self._symbols) / self._done
                trial.remaining = each * max(1, self._planned - self._done)
            yield word
