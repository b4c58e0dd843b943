"""The search for a shortest word on which a system differs from its model."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice, product
from typing import Any

from querist.automata.analysis import Trace, diff
from querist.automata.analysis.traces import outputs_of
from querist.automata.machines import Machine
from querist.automata.machines.separation import access_codes
from querist.automata.parts import MealyProduct
from querist.automata.symbols import Codes, Word
from querist.checking.replay import observed
from querist.checking.suite import Tested, defined_part
from querist.learners.driver import Driver
from querist.learners.registry import make_learner
from querist.learners.result import Result
from querist.queries.equivalence import Chain, GivenWords, Trial
from querist.queries.errors import NondeterminismError
from querist.queries.gateway import Gateway

_REPEATS = 2
"""A difference is reported only if it shows this many more times. Else it may be noise."""
_LEAST_ALLOWANCE = 200
_LOOK_INTERVAL = 4
"""The inputs, for each transition, between two comparisons of a hypothesis with the model."""


class Witness:
    def __init__(self, machine: Tested, gateway: Gateway, suite: list[Codes]) -> None:
        self._machine, self._gateway, self._suite = machine, gateway, suite
        self._word: Codes = ()
        self.trace: Trace | None = None
        """The best so far. It has been reproduced."""
        self.shortest = False
        self._next_comparison = 0  # In inputs sent.

    def offer(self, words: Iterable[Codes]) -> bool:
        """Keep the first of `words` that shows a difference sooner than the best so far."""
        machine, gateway = self._machine, self._gateway
        most = None if self.trace is None else len(self._word) - 1
        if most == -1:
            return False
        tests = (defined_part(machine, word[:most]) for word in words)
        word = gateway.test(machine, tests)
        if word is None:
            return False
        if self.trace is None:  # Late replies, given to the wrong inputs, are no difference.
            gateway.sample(word, listen=True)
        for _ in range(_REPEATS):
            gateway.confirm(word)
        if gateway.refute(machine, word) != word:
            return False
        symbols = gateway.alphabet.decode(word)
        live = observed(gateway, word, each_step=gateway.stepwise)
        expected = outputs_of(machine, symbols)[-len(live) :]
        self._word, self.trace = word, Trace.of(symbols, {"model": expected, "system": live})
        return True

    def shorten(self) -> None:
        """Cut steps out for as long as that works; then try all shorter words, if they are few."""
        machine = self._machine
        while self.offer(
            _cuts(machine, self._word)
            if isinstance(machine, Machine)
            else _product_cuts(machine, self._word)
        ):
            pass
        inputs = range(len(self._machine.alphabet))
        allowance = max(_LEAST_ALLOWANCE, len(self._suite))
        while not self.shortest and len(inputs) ** len(self._word[1:]) <= allowance:
            lengths = range(len(self._word))
            lengths = lengths[-1:] if self._gateway.stepwise else lengths
            self.shortest = not self.offer(w for n in lengths for w in product(inputs, repeat=n))

    def shorten_by_learning(self, seed: int) -> Result[Any] | None:
        """Learn how the system now behaves, which shows a short way to a distant difference."""
        if isinstance(self._machine, MealyProduct):
            return None
        gateway, decode = self._gateway, self._gateway.alphabet.decode
        # The changed system may have no end of states.
        gateway.meter.budget = replace(gateway.meter.budget, max_states=2 * len(self._machine) + 10)
        tests = Chain(GivenWords(map(decode, [self._word, *self._suite])), self)
        driver = Driver(make_learner("auto"), gateway, tests, seed=seed, on_hypothesis=self._look)
        try:
            return driver.run()
        except NondeterminismError as error:  # The difference stands: it has been reproduced.
            result: Result[Any] = error.result
            return result

    def _look(self, hypothesis: Machine) -> bool:
        """Compare at intervals, so that the time grows no faster than the queries."""
        machine, sent = self._machine, self._gateway.meter.symbols
        if sent >= self._next_comparison:
            self._next_comparison = sent + _LOOK_INTERVAL * len(machine) * len(machine.alphabet)
            self._compare(hypothesis)
        return self.shortest

    def find_counterexample(self, hypothesis: Machine, trial: Trial) -> Word | None:
        """As the last tester, this sees the final hypothesis."""
        self._compare(hypothesis)
        return None

    def _compare(self, hypothesis: Machine) -> None:
        machine = self._machine
        causes = diff(machine, hypothesis).causes
        words = (machine.alphabet.encode(cause.witness.word) for cause in causes)
        shorter = (w for w in words if len(w) < len(self._word) and defined_part(machine, w) == w)
        if self.offer(islice(shorter, 3)):
            self.shorten()


def _cuts(machine: Machine, word: Codes) -> Iterator[Codes]:
    """The word with a shorter way to one of its states, or with one stretch left out."""
    access, states = access_codes(machine), [machine.initial]
    for code in word:
        states.append(machine.transitions[states[-1]][code])
    for index in reversed(range(len(word))):
        if len(access[states[index]]) < index:
            yield access[states[index]] + word[index:]
    size = len(word)
    while size := size // 2:
        yield from (word[:i] + word[i + size :] for i in range(0, len(word), size))


def _product_cuts(model: MealyProduct, word: Codes) -> Iterator[Codes]:
    """The word without one part's inputs, and then without one stretch."""
    owners = [model.holders[code] for code in word]
    for dropped in dict.fromkeys(owners):
        yield tuple([code for code, owner in zip(word, owners) if owner != dropped])
    for length in (16, 4, 2, 1):
        yield from (word[:at] + word[at + length :] for at in range(len(word) - length))
