"""What an equivalence oracle is, and what it is given to work with.

An oracle holds settings only. Everything that changes during a run lives in the `Trial`, so one
oracle serves any number of runs and gives each the same result.
"""

import math
import random
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, count, product
from typing import Any, Protocol, TypeAlias, TypeVar, cast, runtime_checkable

from querist.automata.errors import UsageError
from querist.automata.machines import Machine
from querist.automata.model import Model
from querist.automata.symbols import Codes, Word
from querist.queries.evidence import Evidence
from querist.queries.gateway import Gateway

T = TypeVar("T")


@dataclass
class Trial:
    """The testing of one run's hypotheses."""

    gateway: Gateway
    rng: random.Random
    effort: float = 1.0
    examples: tuple[Codes, ...] = ()
    counterexamples: list[Codes] = field(default_factory=list)
    round: int = 0
    """The number of the hypothesis under test, from 1."""
    evidence: Evidence = field(default_factory=Evidence)
    """What has been established about that hypothesis so far."""
    remaining: float | None = None
    """The inputs that testing it still expects to spend, if the tester can tell."""
    memory: dict[type, Any] = field(default_factory=dict)
    """What oracles carry from one round to the next, under its type."""

    def recall(self, kind: type[T], *arguments: Any) -> T:
        """This run's one object of a kind, made from `arguments` the first time."""
        if kind not in self.memory:
            self.memory[kind] = kind(*arguments)
        return cast("T", self.memory[kind])

    def establish(self, **facts: Any) -> None:
        """Set fields of the evidence."""
        self.evidence = replace(self.evidence, **facts)

    def note(self, *sentences: str) -> None:
        """Add to the notes of the evidence."""
        self.establish(notes=tuple(dict.fromkeys([*self.evidence.notes, *sentences])))

    def begin(self, method: str) -> None:
        """Name a method of testing as it starts."""
        if method not in self.evidence.methods:
            self.establish(methods=(*self.evidence.methods, method))

    def dice(self) -> random.Random:
        """Random numbers for one series of tests, so that drawing ahead cannot affect the next."""
        return random.Random(self.rng.getrandbits(64))

    def repeats(self, times: float) -> Iterable[int]:
        """Count to `times`, scaled by the effort."""
        return self._endless() if self.effort == math.inf else range(math.ceil(times * self.effort))

    def _endless(self) -> Iterator[int]:
        """Count until tests have long stopped reaching the system: no budget could end those."""
        meter, tree = self.gateway.meter, self.gateway.tree
        spent, since = meter.total, 0
        for index in count():
            if meter.total != spent:
                spent, since = meter.total, index
            elif index - since > 10_000 + 2 * len(tree):
                return
            yield index

    def passed_up_to(self, extra_states: int) -> None:
        """Record that testing was complete for so many extra states."""
        self.establish(extra_states=max(extra_states, self.evidence.extra_states or 0))


@runtime_checkable
class Equivalence(Protocol):
    def find_counterexample(self, hypothesis: Any, trial: Trial, /) -> Word | None:
        """A word on which the system and the hypothesis differ, or None if none was found."""


Outcomes: TypeAlias = Iterator[Codes | None]
"""A counterexample, or None, for each stage of testing."""


class StagedTester(ABC):
    """An oracle that tests in stages, and takes each only if all before it passed."""

    @abstractmethod
    def search(self, hypothesis: Any, trial: Trial, /) -> Outcomes: ...

    def find_counterexample(self, hypothesis: Model, trial: Trial) -> Word | None:
        found = next((word for word in self.search(hypothesis, trial) if word is not None), None)
        return None if found is None else trial.gateway.alphabet.decode(found)


class Tester(StagedTester):
    """An oracle that tries words on the system, after checking the stored answers for free."""

    @property
    @abstractmethod
    def method(self) -> str:
        """What the evidence calls this way of testing."""

    @abstractmethod
    def words(self, hypothesis: Model, trial: Trial) -> Iterator[Codes]:
        """The tests, in order."""

    def passed(self, trial: Trial) -> None:
        """Record in the evidence what passing every test proves, if anything."""

    def search(self, hypothesis: Model, trial: Trial) -> Outcomes:
        yield trial.gateway.stored_conflict(hypothesis)
        trial.begin(self.method)
        yield trial.gateway.test(hypothesis, self.words(hypothesis, trial))
        self.passed(trial)


def machine_under_test(hypothesis: Model, method: str) -> Machine:
    if not isinstance(hypothesis, Machine):
        raise UsageError(f"{method} tests DFAs, Moore and Mealy machines only")
    return hypothesis


def require(condition: bool, message: str) -> None:
    if not condition:
        raise UsageError(message)


def require_count(name: str, value: object, least: int) -> None:
    enough = isinstance(value, int) and value >= least
    require(enough, f"{name} must be a whole number of at least {least}, not {value!r}")


def geometric(rng: random.Random, mean: float) -> int:
    """A number from 0 up, each less likely than the last by the same factor."""
    return int(rng.expovariate(math.log1p(1 / mean))) if mean > 0 else 0


def shortest_words(inputs: int, least: int = 0) -> Iterator[Codes]:
    """Every word of at least that length, by length and then in the alphabet's order."""
    lengths = count(least) if inputs else range(least, 1)
    return chain.from_iterable(product(range(inputs), repeat=length) for length in lengths)


def random_word(rng: random.Random, inputs: int, least: int, mean: float) -> Codes:
    """Uniform inputs, as many as `least` plus a geometric number, `mean` in all on average."""
    length = least + geometric(rng, mean - least)
    return tuple(rng.choices(range(inputs), k=length)) if inputs else ()
