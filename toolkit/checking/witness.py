"""The search for a shortest word on which a system differs from its model."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice, product
from typing import Any

from querist.automata.analysis import Trace, diff
from querist.automata.analysis.traces import outputs_of
from querist.automata.machines import Machine
from querist.automata.machines.separation import access_codes
from querist.automata.symbols import Codes
from querist.checking.replay import observed
from querist.checking.suite import defined_part
from querist.learners.driver import Driver
from querist.learners.registry import make_learner
from querist.learners.result import Result
from querist.queries.equivalence import GivenWords
from querist.queries.errors import NondeterminismError
from querist.queries.gateway import Gateway

_REPEATS = 2
"""A difference is reported only if it shows this many more times. Else it may be noise."""
_LEAST_ALLOWANCE = 200


class Witness:
    def __init__(self, machine: Machine, gateway: Gateway, suite: list[Codes]) -> None:
        self._machine, self._gateway, self._suite = machine, gateway, suite
        self._word: Codes = ()
        self.trace: Trace | None = None
        """The best so far. It has been reproduced."""
        self.shortest = False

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
        while self.offer(self._cuts()):
            pass
        inputs = range(len(self._machine.alphabet))
        allowance = max(_LEAST_ALLOWANCE, len(self._suite))
        while not self.shortest and len(inputs) ** len(self._word[1:]) <= allowance:
            lengths = range(len(self._word))
            lengths = lengths[-1:] if self._gateway.stepwise else lengths
            self.shortest = not self.offer(w for n in lengths for w in product(inputs, repeat=n))

    def shorten_by_learning(self, seed: int) -> Result[Any]:
        """Learn how the system now behaves, which shows a short way to a distant difference."""
        gateway, decode = self._gateway, self._gateway.alphabet.decode
        # The changed system may have no end of states.
        gateway.meter.budget = replace(gateway.meter.budget, max_states=2 * len(self._machine) + 10)
        tests = GivenWords(map(decode, [self._word, *self._suite]))
        driver = Driver(
            make_learner("auto"), gateway, tests, seed=seed, on_hypothesis=self._compare
        )
        try:
            return driver.run()
        except NondeterminismError as error:  # The difference stands: it has been reproduced.
            result: Result[Any] = error.result
            return result

    def _compare(self, hypothesis: Machine) -> bool:
        machine = self._machine
        causes = diff(machine, hypothesis).causes
        words = (machine.alphabet.encode(cause.witness.word) for cause in causes)
        shorter = (w for w in words if len(w) < len(self._word) and defined_part(machine, w) == w)
        if self.offer(islice(shorter, 3)):
            self.shorten()
        return self.shortest

    def _cuts(self) -> Iterator[Codes]:
        """The word with a shorter way to one of its states, or with one stretch left out."""
        machine, word = self._machine, self._word
        access, states = access_codes(machine), [machine.initial]
        for code in word:
            states.append(machine.transitions[states[-1]][code])
        for index in reversed(range(len(word))):
            if len(access[states[index]]) < index:
                yield access[states[index]] + word[index:]
        size = len(word)
        while size := size // 2:
            yield from (word[:i] + word[i + size :] for i in range(0, len(word), size))
