"""AALpy's learners on the same stepping system as ours, with its own cache and testers."""

import inspect
import math
import random
from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeAlias

from aalpy import learning_algs, oracles
from aalpy.base import SUL

from querist.automata.formats.aalpy import from_aalpy
from querist.automata.machines import Machine
from querist.automata.symbols import Symbol
from querist.benchmarking.contenders import AUTO, EXACT, Peer
from querist.benchmarking.referee import CountingSystem, Referee
from querist.queries.equivalence import RandomWalk, RandomWords, RandomWp, WMethod, WpMethod

_ENDLESS = 10**15

Search: TypeAlias = Callable[[Any, Any], Any]
"""From a hypothesis and the cached system to a counterexample, or None."""


class PeerSystem(SUL):  # type: ignore[misc]
    def __init__(self, system: CountingSystem) -> None:
        super().__init__()
        self._system = system

    def pre(self) -> None:
        self._first = self._system.reset()

    def post(self) -> None:
        pass

    def step(self, letter: Symbol) -> Symbol:
        return self._first if letter is None else self._system.step(letter)


class _Oracle:
    """What AALpy expects of an equivalence oracle. It replaces `sul` with its cache."""

    num_queries = num_steps = 0

    def __init__(self, sul: Any, search: Search) -> None:
        self.sul, self._search = sul, search

    def find_cex(self, hypothesis: Any) -> Any:
        return self._search(hypothesis, self.sul)


def can_test_with(tester: object) -> bool:
    kinds = str, RandomWp, RandomWords, RandomWalk, WMethod, WpMethod
    return type(tester) in kinds or inspect.isgeneratorfunction(tester)


def learn(
    peer: Peer, tester: Any, system: CountingSystem, referee: Referee, seed: int, effort: float
) -> bool:
    """Whether the result is correct. With endless effort, the first correct hypothesis ends it."""
    target, sul = referee.target, PeerSystem(system)
    search = _search(tester, referee, effort, random.Random(f"testing {seed}"))

    def correct(hypothesis: Any) -> bool:
        large = len(hypothesis.states) >= len(target)
        return large and referee.is_correct(_converted(hypothesis, referee))

    def refereed(hypothesis: Any, cached: Any) -> Any:
        return None if effort == math.inf and correct(hypothesis) else search(hypothesis, cached)

    run, oracle = getattr(learning_algs, peer.function), _Oracle(sul, refereed)
    inputs = list(target.alphabet)
    return correct(run(inputs, sul, oracle, target.kind, print_level=0, **peer.settings))


def _converted(hypothesis: Any, referee: Referee) -> Machine:
    with referee.off_the_clock():
        model: Any = from_aalpy(hypothesis)
        machine: Machine = model.with_alphabet(referee.target.alphabet)
    return machine


def _search(tester: Any, referee: Referee, effort: float, rng: random.Random) -> Search:
    # One oracle serves the whole run, since AALpy's complete suites remember their tests.
    made = cache(partial(_own_oracle, tester, list(referee.target.alphabet), effort))

    def exact(hypothesis: Any, sul: Any) -> Any:
        machine = _converted(hypothesis, referee)
        with referee.off_the_clock():
            return referee.target.shortest_difference(machine)

    def generated(hypothesis: Any, sul: Any) -> Any:
        for word in map(tuple, tester(_converted(hypothesis, referee), rng)):
            hypothesis.reset_to_initial()
            sul.pre()
            for length, symbol in enumerate(word, 1):
                if sul.step(symbol) != hypothesis.step(symbol):
                    return word[:length]
        return None

    def native(hypothesis: Any, sul: Any) -> Any:
        oracle = made(sul)
        if isinstance(tester, WMethod | WpMethod):
            extra = 2 if tester.extra_states is None else tester.extra_states
            oracle.m = tester.max_states or len(hypothesis.states) + extra
            # Left to itself it may keep an earlier round's set, or an empty one that tests nothing.
            separating = hypothesis.compute_characterization_set()
            hypothesis.characterization_set = separating or [(each,) for each in oracle.alphabet]
            return oracle.find_cex(hypothesis)
        while (word := oracle.find_cex(hypothesis)) is None and effort == math.inf:
            oracle = made.__wrapped__(sul)
        return word

    if tester == EXACT:
        return exact
    return generated if inspect.isgeneratorfunction(tester) else native


def _own_oracle(tester: Any, inputs: list[Symbol], effort: float, sul: Any) -> Any:
    """AALpy's counterpart of one of our testers."""

    def scaled(count: int, endless: int = _ENDLESS) -> int:
        return endless if effort == math.inf else math.ceil(count * effort)

    if tester == AUTO:  # Short tests find a difference sooner, and long ones miss fewer.
        length = 4 if effort == math.inf else 10
        return oracles.RandomWpMethodEqOracle(inputs, sul, 1, length, scaled(1000))
    if isinstance(tester, RandomWp):
        lengths = tester.min_length, tester.mean_length - tester.min_length
        return oracles.RandomWpMethodEqOracle(inputs, sul, *lengths, scaled(tester.tests))
    if isinstance(tester, RandomWords):  # It draws all its lengths first, so it goes in batches.
        tests = scaled(tester.tests, endless=tester.tests)
        return oracles.RandomWordEqOracle(inputs, sul, tests, tester.min_length, tester.max_length)
    if isinstance(tester, RandomWalk):
        steps, chance = scaled(tester.steps), tester.reset_probability
        return oracles.RandomWalkEqOracle(inputs, sul, steps, reset_prob=chance)
    kind = oracles.WMethodEqOracle if isinstance(tester, WMethod) else oracles.WpMethodEqOracle
    return kind(inputs, sul, 0)
