"""Testers that are given their words, or draw them without looking at the hypothesis."""

import inspect
import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, TypeAlias

from querist.automata.model import Model
from querist.automata.symbols import Codes, Symbol
from querist.queries.equivalence.base import (
    Equivalence,
    Tester,
    Trial,
    require,
    require_count,
    shortest_words,
)


@dataclass(frozen=True)
class RandomWords(Tester):
    """Words of uniform length and uniform inputs."""

    tests: int = 1000
    """Tests of each hypothesis, before `effort` scales them."""
    min_length: int = 1
    max_length: int = 20

    method = "random words"

    def __post_init__(self) -> None:
        require_count("tests", self.tests, 1)
        require_count("min_length", self.min_length, 0)
        require_count("max_length", self.max_length, self.min_length)

    def words(self, hypothesis: Model, trial: Trial) -> Iterator[Codes]:
        rng, inputs = trial.dice(), range(len(trial.gateway.alphabet))
        for _ in trial.repeats(self.tests) if inputs else ():
            yield tuple(rng.choices(inputs, k=rng.randint(self.min_length, self.max_length)))


@dataclass(frozen=True)
class RandomWalk(Tester):
    """One long walk that starts over now and then. A function is asked after every step."""

    steps: int = 5000
    """Steps for each hypothesis, before `effort` scales them."""
    reset_probability: float = 0.05

    method = "random walk"

    def __post_init__(self) -> None:
        require_count("steps", self.steps, 1)
        require(0 < self.reset_probability <= 1, "reset_probability must be above 0 and at most 1")

    def words(self, hypothesis: Model, trial: Trial) -> Iterator[Codes]:
        rng, inputs = trial.dice(), len(trial.gateway.alphabet)
        walk: list[int] = []
        for _ in trial.repeats(self.steps) if inputs else ():
            walk.append(rng.randrange(inputs))
            ends = rng.random() < self.reset_probability
            if ends or not trial.gateway.stepwise:
                yield tuple(walk)
            if ends:
                walk = []
        yield tuple(walk)


@dataclass(frozen=True)
class ShortWords(Tester):
    """Every word up to a length, shortest first."""

    max_length: int

    def __post_init__(self) -> None:
        require_count("max_length", self.max_length, 0)

    @property
    def method(self) -> str:
        return f"all words up to length {self.max_length}"

    def words(self, hypothesis: Model, trial: Trial) -> Iterator[Codes]:
        # A live system answers the shorter words on its way through the longest.
        shortest = self.max_length if trial.gateway.stepwise else 0
        words = shortest_words(len(trial.gateway.alphabet), shortest)
        return takewhile(lambda word: len(word) <= self.max_length, words)


class GivenWords(Tester):
    """The words of an existing test suite or log, exactly as they are."""

    method = "given words"

    def __init__(self, words: Iterable[Iterable[Symbol]]) -> None:
        require(not isinstance(words, str), f"GivenWords takes a list: write [{words!r:.40}]")
        self._words = [tuple(word) for word in words]
        require(bool(self._words), "GivenWords needs at least one word")

    def words(self, hypothesis: Model, trial: Trial) -> Iterator[Codes]:
        return map(trial.gateway.alphabet.encode, self._words)


Tests: TypeAlias = Callable[[Any, random.Random], Iterable[Iterable[Symbol]]]
"""A generator of words in the user's symbols, given a hypothesis and a source of chance."""


@dataclass(frozen=True)
class GeneratedWords(Tester):
    tests: Tests

    @property
    def method(self) -> str:
        return self.tests.__name__.replace("_", " ")

    def words(self, hypothesis: Model, trial: Trial) -> Iterator[Codes]:
        return map(trial.gateway.alphabet.encode, self.tests(hypothesis, trial.dice()))


def as_oracle(tester: Equivalence | Tests | None) -> Equivalence | None:
    return GeneratedWords(tester) if inspect.isgeneratorfunction(tester) else tester  # type: ignore[return-value]
