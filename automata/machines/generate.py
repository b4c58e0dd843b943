"""Seeded random machines that are minimal and have exactly the asked number of states."""

import math
import random
from collections.abc import Callable, Iterable
from typing import TypeVar

from querist.automata.errors import UsageError
from querist.automata.machines.dfa import DFA
from querist.automata.machines.machine import Machine
from querist.automata.machines.mealy import Mealy
from querist.automata.machines.moore import Moore
from querist.automata.symbols import Alphabet, Symbol

M = TypeVar("M", bound=Machine)
_ATTEMPTS = 1000


def random_dfa(
    states: int, alphabet: Iterable[Symbol], *, accepting: float = 0.5, seed: int = 0
) -> DFA:
    """A random minimal DFA in which each state accepts with probability `accepting`."""
    inputs, rng = Alphabet(alphabet), random.Random(seed)

    def label(rows: list[list[int]]) -> DFA:
        return DFA(inputs, rows, [s for s in range(states) if rng.random() < accepting])

    return _minimal(states, len(inputs), rng, label)


def random_moore(
    states: int, alphabet: Iterable[Symbol], outputs: Iterable[Symbol], *, seed: int = 0
) -> Moore:
    """A random minimal Moore machine with exactly so many states."""
    inputs, values, rng = Alphabet(alphabet), _some(outputs), random.Random(seed)
    return _minimal(
        states, len(inputs), rng, lambda rows: Moore(inputs, rows, rng.choices(values, k=states))
    )


def random_mealy(
    states: int, alphabet: Iterable[Symbol], outputs: Iterable[Symbol], *, seed: int = 0
) -> Mealy:
    """A random minimal Mealy machine with exactly so many states."""
    inputs, values, rng = Alphabet(alphabet), _some(outputs), random.Random(seed)

    def label(rows: list[list[int]]) -> Mealy:
        return Mealy(inputs, rows, [rng.choices(values, k=len(inputs)) for _ in rows])

    return _minimal(states, len(inputs), rng, label)


def random_transitions(states: int, inputs: int, rng: random.Random) -> list[list[int]]:
    """A complete table in which every state is reachable from state 0.

    A uniformly random table has a reachable part that is itself uniform among the tables of its
    size (Carayol and Nicaud, 2012). So this explores a larger random table, sized to make `states`
    the likeliest outcome, until the outcome is exact: about √n tries. Beyond 2,000 states the
    first try is steered to the right size instead, which is close to uniform but not exactly so.
    """
    if inputs <= 1:
        return [
            [s + 1 if s + 1 < states else rng.randrange(states)][:inputs] for s in range(states)
        ]
    share = 1.0  # The reachable share of a random table solves share = 1 - exp(-inputs * share).
    for _ in range(50):
        share = 1 - math.exp(-inputs * share)
    pool, steered = max(states, round(states / share)), states > 2000
    while True:
        found, flat = 1, list[int]()
        while len(flat) < found * inputs and found <= states:
            target = rng.randrange(states if steered and found == states else pool)
            if steered and found < states and len(flat) + 1 == found * inputs:
                target = found
            flat.append(min(target, found))
            found += target >= found
        if found == states:
            return [flat[start : start + inputs] for start in range(0, len(flat), inputs)]


def _some(outputs: Iterable[Symbol]) -> Alphabet:
    values = Alphabet(outputs)
    if not values:
        raise UsageError("a random machine needs at least one output")
    return values


def _minimal(
    states: int, inputs: int, rng: random.Random, label: Callable[[list[list[int]]], M]
) -> M:
    if states < 1 or (states > 1 and not inputs):
        raise UsageError(f"no machine over {inputs} inputs has {states} reachable states")
    for _ in range(max(10, min(_ATTEMPTS, 1_000_000 // states))):
        machine = label(random_transitions(states, inputs, rng))
        if len(machine.minimize()) == states:
            return machine
    raise UsageError(f"the outputs vary too little to tell {states} random states apart")
