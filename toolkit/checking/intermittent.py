"""Violations and differences that a system shows only some of the time.

The gateway outvotes a rare answer, which is right for learning and would hide a rare bug. The
watches here see every reply before any vote. What they notice is asked again and again, to measure
how often it happens.
"""

import math
import random
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from typing import TypeAlias

from querist.automata.analysis import Frequency, Property, Trace, Violation
from querist.automata.analysis.product import Product
from querist.automata.analysis.properties import complete_machine
from querist.automata.analysis.traces import outputs_of
from querist.automata.choosing.intervals import unseen_bound
from querist.automata.machines import Machine
from querist.automata.machines.separation import access_codes
from querist.automata.parts import MealyProduct
from querist.automata.symbols import Alphabet, Codes, Symbol, Word, identity
from querist.checking.replay import observed
from querist.checking.suite import Tested, defined_part
from querist.queries.gateway import Gateway

TRIES = 200
"""Enough to see what happens one time in twenty, with a chance of 99.99%."""
_TRIED_INPUTS = 4000
"""A long word gets fewer tries, so that they take about this many inputs."""
_ALWAYS = 10
"""What happens in this many tries out of as many is not intermittent."""
_SUSPECTS = 3
_LEAST_RECURRENCES = 2
_MOST_NOISE = 0.1
"""An output that recurs more often than this is a difference, even if all inputs are as bad."""
_CONTROL_STEPS = 2000
_SIGNIFICANCE = 0.001
_VISITS, _LEAST_COST, _WALK_LENGTH = 100, 800, 30
"""At effort 1, a check goes on until each transition was taken so often, or it has cost so much."""

_Transition: TypeAlias = tuple[int, int, int]
"""A part, its state and an input. A machine is its own only part."""


@dataclass
class _Sighting:
    """A word, the outputs with which the system answered it, and how often it did the like."""

    word: Word
    outputs: list[Symbol]
    seen: int = 1
    tries: int = 1

    @property
    def frequency(self) -> Frequency | None:
        return None if self.seen == self.tries else Frequency(self.seen, self.tries)

    def measure(self, gateway: Gateway, shows: Callable[[list[Symbol]], bool]) -> None:
        """The counts stay right if a budget ends this early."""
        codes = gateway.alphabet.encode(self.word)
        tries = min(TRIES, max(_ALWAYS, _TRIED_INPUTS // (1 + len(codes))))
        first = self.tries  # One try waits for late replies, which would shift the outputs.
        while self.tries < tries and not self.seen == self.tries == _ALWAYS:
            outputs = gateway.sample(codes, listen=self.tries == first)[-max(1, len(codes)) :]
            self.tries += 1
            if shows(outputs):
                self.seen, self.outputs = self.seen + 1, outputs


class ViolationWatch:
    """Holds the system's replies against one property."""

    def __init__(self, rule: Property, alphabet: Alphabet) -> None:
        self.rule, self.monitor = rule, rule.monitor(alphabet)
        self._sighting: _Sighting | None = None
        self._doubt: tuple[Word, Symbol] | None = None  # A function's answer that may violate.

    @property
    def violation(self) -> Violation | None:
        """The shortest that the system has shown."""
        if (seen := self._sighting) is None:
            return None
        trace = Trace.of(seen.word, {"system": seen.outputs})
        return Violation(trace, confirmed=True, frequency=seen.frequency)

    def forget(self) -> None:
        self._sighting = self._doubt = None

    def hear(self, word: Word, outputs: Sequence[Symbol], model: Machine | None) -> None:
        """A function answers only the last step, so `model` stands in for the others."""
        if len(outputs) == len(word):
            best = self._sighting
            length = self.monitor.first_violation(word, outputs)
            if length is not None and (best is None or length < len(best.word)):
                self._sighting = _Sighting(word[:length], list(outputs[:length]))
        elif word and model is not None:
            *before, expected = outputs_of(model, word)
            shorter = self._doubt is None or len(word) < len(self._doubt[0])
            surprise = shorter and identity(expected) != identity(outputs[0])
            if surprise and self.monitor.first_violation(word, [*before, *outputs]) == len(word):
                self._doubt = word, outputs[0]

    def provoke(
        self, gateway: Gateway, model: Machine, effort: float, asked: Counter[Codes]
    ) -> None:
        """Take the steps at which another output would violate the property.

        `asked` counts the tries of each word, so that properties share them.
        """
        words = list(map(gateway.alphabet.encode, self._near_violations(gateway, model)))
        for index, word in zip(range(math.ceil(TRIES * min(effort, 1e9))), cycle(words)):
            if self._sighting is not None or self._doubt is not None:
                return
            if asked[word] <= index // len(words):
                asked[word] += 1
                gateway.sample(word)

    def measure(self, gateway: Gateway, model: Machine) -> None:
        """Find out how often the violation occurs, on a short word if it does there too."""
        if self._doubt is not None:
            (word, last), self._doubt = self._doubt, None
            before = observed(gateway, gateway.alphabet.encode(word[:-1]), each_step=True)
            self.hear(word, [*before, last][-len(word) :], model)
        if (seen := self._sighting) is None or seen.tries > 1:
            return
        ending = model.steps(seen.word)[-1:]
        for word in self._near_violations(gateway, model):
            if len(word) < len(seen.word) and model.steps(word)[-1:] == ending:
                self._measure(shorter := _Sighting(word, [], 0, 0), gateway)
                if shorter.seen:
                    return
        self._measure(seen, gateway)

    def _measure(self, sighting: _Sighting, gateway: Gateway) -> None:
        word, before = sighting.word, []
        if not gateway.stepwise and len(word) > 1:
            before = observed(gateway, gateway.alphabet.encode(word[:-1]), each_step=True)

        def violates(outputs: list[Symbol]) -> bool:
            outputs[:0] = before
            return self.monitor.first_violation(word, outputs) == len(word)

        try:
            sighting.measure(gateway, violates)
        finally:
            if sighting.seen:
                self._sighting = sighting

    def _near_violations(self, gateway: Gateway, model: Machine) -> list[Word]:
        machine = complete_machine(model)
        product = Product(machine, self.monitor)
        words = map(machine.alphabet.decode, product.near_violations())
        return [word for word in words if all(symbol in gateway.alphabet for symbol in word)]


class DifferenceWatch:
    """Tells a wrong output that belongs to one step from noise, which strikes all inputs alike."""

    def __init__(self, machine: Tested) -> None:
        self._machine = machine
        self._parts: Sequence[Machine]
        if isinstance(machine, MealyProduct):
            self._parts, self._holders = machine.widened, machine.holders
        else:
            self._parts, self._holders = [machine], ((0,),) * len(machine.alphabet)
        self._access = list(map(access_codes, self._parts))
        self._visits: dict[_Transition, int] = {
            (part, state, code): 0
            for part, access in enumerate(self._access)
            for state in access
            for code, target in enumerate(self._parts[part].transitions[state])
            if target >= 0 and self._holders[code][0] == part
        }
        self._steps: Counter[Codes] = Counter()  # By the input, as a word; () for the empty word.
        self._wrong: Counter[Codes] = Counter()
        self._suspects: dict[Hashable, _Sighting] = {}

    def forget(self) -> None:
        self._visits = dict.fromkeys(self._visits, 0)
        for record in (self._steps, self._wrong, self._suspects):
            record.clear()

    def hear(self, word: Word, outputs: Sequence[Symbol]) -> None:
        machine = self._machine
        codes = machine.alphabet.encode(word)
        if defined_part(machine, codes) != codes or (machine.labels_edges and not codes):
            return
        expected, path = outputs_of(machine, word)[-len(outputs) :], self._path(codes)
        first = len(word) - len(outputs) + 1
        for length, (ours, theirs) in enumerate(zip(expected, outputs), first):
            last, step = codes[length - 1 : length], path[length - 1] if length else None
            self._steps[last] += 1
            if step is not None and path[length - 2 : length - 1] != [step]:  # Loops count once.
                self._visits[step] += 1
            if identity(ours) != identity(theirs):
                self._wrong[last] += 1
                new = _Sighting(word[:length], [theirs], 0)
                suspect = self._suspects.setdefault((step, identity(theirs)), new)
                suspect.word = min(suspect.word, new.word, key=len)
                suspect.seen += 1
                return

    def _path(self, word: Codes) -> list[_Transition]:
        """The transition that gives each step's output."""
        parts, states, path = self._parts, [part.initial for part in self._parts], []
        for code in word:
            holders = self._holders[code]
            path.append((holders[0], states[holders[0]], code))
            for part in holders:
                states[part] = parts[part].transitions[states[part]][code]
        return path

    def revisit(self, gateway: Gateway, effort: float, rng: random.Random) -> None:
        """Take the least tried transitions again. Tests ask no word twice, and so repeat little."""
        meter, wanted = gateway.meter, _VISITS * effort
        while meter.resets + meter.symbols < _LEAST_COST * effort:
            due = sorted((n, step) for step, n in self._visits.items() if n < wanted)
            if not due:
                return
            for visits, step in due[: 1 + len(due) // 8]:
                if self._visits[step] == visits:
                    gateway.sample(self._walk(step, wanted, _WALK_LENGTH * gateway.stepwise, rng))
                    # A wrong output on the way must not make this go on for ever.
                    self._visits[step] = max(self._visits[step], visits + 1)

    def _walk(self, first: _Transition, wanted: float, length: int, rng: random.Random) -> Codes:
        """A shortest way to `first`, and on through transitions that were taken too seldom."""
        part, state, code = first
        rows, word = self._parts[part].transitions, [*self._access[part][state], code]
        for _ in range(length):
            state = rows[state][code]
            lacks = [
                wanted - self._visits.get((part, state, c), wanted) for c in range(len(rows[0]))
            ]
            if max(lacks) <= 0:
                break
            [code] = rng.choices(range(len(lacks)), [max(0, lack) ** 2 for lack in lacks])
            word.append(code)
        return tuple(word)

    def sensitivity(self) -> str:
        """How rare a wrong output the check would have seen."""
        least = min(self._visits.values(), default=0)
        if least < _ALWAYS or self._suspects:
            return (
                "An output that is wrong only now and then may be missed; more effort repeats more."
            )
        return (
            f"Each transition was taken {least:,} times or more, so one that is wrong in "
            f"{math.ceil(100 * unseen_bound(least))}% of tries shows, with 95% confidence."
        )

    def repeatable(
        self, gateway: Gateway, controls: list[Codes]
    ) -> tuple[Trace, Frequency | None] | None:
        """A wrong output that recurs more often than noise explains. `controls` measure that."""
        for word, wrong in list(self._candidates()):
            expected = outputs_of(self._machine, word)[0 if gateway.stepwise else -1 :]
            trace = Trace.of(word, {"model": expected, "system": [*expected[:-1], wrong]})
            trial = _repeated(trace, gateway, 0)
            if trial.seen >= _LEAST_RECURRENCES and self._beyond_noise(trial, gateway, controls):
                return trace, trial.frequency
        return None

    def _candidates(self) -> Iterator[tuple[Word, Symbol]]:
        """The wrong outputs seen most often, each after a shortest way there and as it was seen."""
        alphabet = self._machine.alphabet
        suspects = sorted(self._suspects.values(), key=lambda each: (-each.seen, len(each.word)))
        for suspect in suspects[:_SUSPECTS]:
            for part, state, code in self._path(alphabet.encode(suspect.word))[-1:]:
                if len(way := (*self._access[part][state], code)) < len(suspect.word):
                    yield alphabet.decode(way), suspect.outputs[0]
            yield suspect.word, suspect.outputs[0]

    def _beyond_noise(self, trial: _Sighting, gateway: Gateway, controls: list[Codes]) -> bool:
        """Test whether the step is wrong more often than the steps with other inputs are."""
        from scipy.special import bdtrc

        if trial.seen > _MOST_NOISE * trial.tries:
            return True
        own = self._machine.alphabet.encode(trial.word[-1:])
        others = [w for w in controls if set(w if gateway.stepwise else w[-1:]) - set(own)]
        for control in islice(cycle(others), _CONTROL_STEPS):
            steps, wrong = (counts.total() - counts[own] for counts in (self._steps, self._wrong))
            share = trial.tries / (trial.tries + steps)
            if bdtrc(trial.seen - 1, trial.seen + wrong, share) < _SIGNIFICANCE / 10:
                return True
            if steps >= _CONTROL_STEPS:
                return bool(bdtrc(trial.seen - 1, trial.seen + wrong, share) < _SIGNIFICANCE)
            gateway.sample(control)
        return not others


def storable(outputs: Sequence[Symbol]) -> bool:
    """If they are not, the gateway is about to say so."""
    try:
        hash(tuple(outputs))
    except TypeError:
        return False
    return True


def frequency_of(mismatch: Trace, gateway: Gateway) -> Frequency | None:
    """How often the system shows a difference that it has shown once; None if it always does."""
    return _repeated(mismatch, gateway, 1).frequency


def _repeated(mismatch: Trace, gateway: Gateway, seen: int) -> _Sighting:
    sighting = _Sighting(mismatch.word, [step.outputs[1] for step in mismatch.steps], seen, seen)
    wanted = identity(tuple(sighting.outputs))
    sighting.measure(gateway, lambda outputs: identity(tuple(outputs)) == wanted)
    return sighting
