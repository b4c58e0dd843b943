"""Showing that a system has too many states, for far less than it costs to learn that many.

A learner works outwards from the initial state. Where states multiply with each input, as for the
palindromes or for a set of everything seen, memory runs out before either limit of the
`GrowthWatch` is reached. The two searches here count states without learning their transitions.
"""

import math
import random
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, pairwise
from operator import mul

from querist.automata.machines import Machine
from querist.automata.machines.separation import access_codes
from querist.automata.symbols import Codes
from querist.queries.equivalence.base import Trial
from querist.queries.equivalence.identifiers import separators_for
from querist.queries.errors import SystemFault
from querist.queries.gateway import Gateway
from querist.queries.growth import GrowthWatch

FIRST_SEARCH = 100
"""The states of the first hypothesis that prompts a search. Each doubling prompts another."""
PATTERNS, SEEDS = 200, 12
"""How many patterns a search for matching counts tries, made from how many counterexamples."""
LONG_WORDS_SECONDS = 30
"""Words of thousands of inputs rule out large finite counters, unless they take this long."""
CENSUS_TRANSITIONS, STATES_PER_SUFFIX = 6000, 12
"""One census is taken, once a hypothesis is this large and so few suffixes separate its states."""
CENSUS_BATCH, LEAST_NEW = 100, 0.08
"""A batch has this many words, and one more for each four states found. The census is given up
once a smaller share of them than this is new, or half as many are old."""


@dataclass
class _Searched:
    states: int = FIRST_SEARCH // 2
    counted: bool = False


def check_growth(machine: Machine, trial: Trial) -> None:
    """Raise `Growing` if the system can be shown to pass the limits of the run."""
    gateway, searched = trial.gateway, trial.recall(_Searched)
    if (watch := gateway.growth) is None:
        return
    watch.review(machine)
    if len(machine) < 2 * searched.states or watch.max_states == math.inf:
        return
    searched.states, rng = len(machine), trial.dice()
    seeds = sorted((word for word in trial.counterexamples if len(word) > 1), key=len)[:SEEDS]
    patterns = [Pattern.within(rng.choice(seeds), gateway, rng) for _ in range(PATTERNS) if seeds]
    for pattern in dict.fromkeys(patterns):
        if pattern.counts_match(watch):
            watch.refuse(pattern.parts)
    large = len(machine) * len(machine.alphabet) >= CENSUS_TRANSITIONS
    if large and len(machine) < watch.max_states / 4 and not searched.counted:
        suffixes = separators_for(machine, gateway.stepwise).words
        if len(suffixes) * STATES_PER_SUFFIX <= len(machine):
            searched.counted, inputs = True, [(code,) for code in range(len(machine.alphabet))]
            suffixes = [*dict.fromkeys([*suffixes, *inputs])]
            known = [*access_codes(machine).values()]
            for count, word in enumerate(_distinct_states(gateway, known, suffixes, rng), 1):
                watch.admit(count, word)


@dataclass(frozen=True)
class Pattern:
    """The words x u^i y v^j z, or the like with three stretches."""

    gateway: Gateway
    parts: tuple[Codes, ...]
    """Fixed parts and repeated stretches in turn."""

    @classmethod
    def within(cls, word: Codes, gateway: Gateway, rng: random.Random) -> "Pattern":
        starts = sorted(rng.sample(range(len(word)), min(len(word), rng.choice((2, 2, 3)))))
        cuts = [0]
        for start, following in pairwise([*starts, len(word)]):
            cuts += start, min(following, start + rng.choice((1, 1, 2)))
        # With nothing after the last stretch, one walk of a live system answers every count of it.
        cuts.append(cuts[-1] if gateway.stepwise else len(word))
        return cls(gateway, tuple(word[start:end] for start, end in pairwise(cuts)))

    def answer(self, first: int, last: int) -> int:
        """The label of the word with the last stretch `last` times, and the others `first`."""
        times = [1, first] * (len(self.parts) // 2 - 1) + [1, last, 1]
        word = chain.from_iterable(map(mul, self.parts, times))
        return self.gateway.tree.label[self.gateway.ask(tuple(word))]

    def counts_match(self, watch: GrowthWatch) -> bool:
        """Whether one answer is given just when the counts are equal."""
        match, depth, limit = self.answer(2, 2), int(watch.max_repeats), int(watch.max_states)

        def holds(first: int, last: int) -> bool:
            return (self.answer(first, last) == match) == (first == last)

        near = ((times, times - less) for times in (2, 3, 4, 6, 9, 20) for less in (1, 0))
        # Only one of these counts matches, so each of them leads to a state of its own.
        proof = ((depth, last) for last in range(depth, 0, -1))
        if not all(holds(*counts) for counts in chain(near, proof)):
            return False
        # A finite counter either stops at its capacity or comes round again.
        deeper = [limit >> shift for shift in (4, 3, 2, 1, 0)]
        stops = ((times, times - less) for times in deeper for less in (1, 0))
        comes_round = ((2, 2 + more) for more in range(limit // 2, limit + 1))
        deadline = self.gateway.meter.seconds + LONG_WORDS_SECONDS
        with suppress(SystemFault):  # A recursive function cannot take such words.
            for counts in chain(stops, comes_round):
                if not holds(*counts):
                    return False
                if self.gateway.meter.seconds > deadline:
                    break
        return True


def _distinct_states(
    gateway: Gateway, known: Sequence[Codes], suffixes: Sequence[Codes], rng: random.Random
) -> Iterator[Codes]:
    """Words that differ from each other on some suffix, for as long as they are easy to find."""
    found, inputs = list(known), range(len(gateway.alphabet))
    seen: set[Hashable] = set()
    while True:
        batch = range(CENSUS_BATCH + len(seen) // 4)
        words = [(*rng.choice(found), *rng.choices(inputs, k=2)) for _ in batch]
        rows = gateway.ask_grid([gateway.tree.reach(word) for word in words], suffixes)
        new, old = 0, Counter[Hashable]()
        for word, row in zip(words, rows):
            responses = gateway.responses(row, suffixes)
            if responses in seen:
                old[responses] += 1
            else:
                new += 1
                seen.add(responses)
                found.append(word)
                yield word
        # The most frequent old state may be a sink, which says nothing about how many there are.
        if new < max(LEAST_NEW * len(words), 2 * (old.total() - max(old.values(), default=0))):
            return
