"""The long runs of like states that a counter makes, which a picture shows as one edge."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from querist.automata.machines.core import MachineTables

MIN_STEPS = 6

Effect: TypeAlias = int | Literal["stays", "up", "down"]
"""What an input does all along a chain. A number is a state that it always leads to."""


class Chain(NamedTuple):
    states: tuple[int, ...]
    """They give the same outputs. Only their neighbours enter those between the two ends."""
    effects: tuple[Effect, ...]
    """One for each input."""


def find_chains(machine: MachineTables) -> list[Chain]:
    """Chains of at least `MIN_STEPS` steps, which have at most their ends in common."""
    rows = machine.transitions
    entering: list[set[int]] = [set() for _ in rows]
    for state, row in enumerate(rows):
        for target in set(row) - {state, -1}:
            entering[target].add(state)
    chains: list[Chain] = []
    inner: set[int] = set()
    ends, queue, seen = {machine.initial}, [machine.initial], {machine.initial, -1}
    for state in queue:  # Breadth first, so that a chain is met at one of its ends.
        for code, target in enumerate(rows[state]):
            if target in seen:
                continue
            queue.append(target)
            seen.add(target)
            if state in inner or not (effects := _effects(machine, state, code)):
                continue
            states = [state, *_followers(machine, state, code, effects, entering, ends)]
            if len(states) > MIN_STEPS and inner.isdisjoint(states):
                chains.append(Chain(tuple(states), effects))
                inner.update(states[1:-1])
                ends.update((state, states[-1]))
    return chains


def _followers(
    machine: MachineTables,
    first: int,
    code: int,
    effects: tuple[Effect, ...],
    entering: list[set[int]],
    ends: set[int],
) -> Iterator[int]:
    before, state = first, machine.transitions[first][code]
    while True:
        yield state
        after = machine.transitions[state][code]
        enclosed = state not in ends and entering[state] <= {before, after}
        if not enclosed or after in (first, before) or _effects(machine, state, code) != effects:
            return
        before, state = state, after


def _effects(machine: MachineTables, state: int, code: int) -> tuple[Effect, ...] | None:
    """What each input does both in `state` and in its successor by `code`, if they are alike."""
    rows = machine.transitions
    after = rows[state][code]
    if after in (state, -1) or machine.labels[state] != machine.labels[after]:
        return None
    effects: list[Effect] = []
    for ours, theirs in zip(rows[state], rows[after]):
        if ours == theirs:
            effects.append(ours)
        elif (ours, theirs) == (state, after):
            effects.append("stays")
        elif (ours, theirs) == (after, rows[after][code]):
            effects.append("up")
        elif theirs == state and ours >= 0 and rows[ours][code] == state:
            effects.append("down")
        else:
            return None
    return tuple(effects) if effects[code] == "up" else None
