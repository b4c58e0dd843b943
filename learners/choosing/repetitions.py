"""Walks that repeat one input many times, to expose a lock-out or another counter."""

from collections import Counter
from collections.abc import Iterator

from querist.learners.choosing import constants
from querist.learners.choosing.steering import Steering
from querist.learners.walker.constants import REPEATS
from querist.queries.counting import CountingGateway
from querist.queries.counting.store import RESET, open_letter

_TRIES = 3  # Of one walk.


class Repetitions:
    """Each input and output is repeated in the deepest and the shallowest state where it can be."""

    def __init__(self, gateway: CountingGateway) -> None:
        self._gateway = gateway
        self._tries: Counter[tuple[int, ...]] = Counter()
        self._taken: set[tuple[int, ...]] = set()

    def run(self, steering: Steering, states: list[int], *, again: bool) -> bool:
        """Take the walks that are still to be taken, and say whether there were any.

        `again` takes them all once more: the trace to a surprise may have been too rare to replay.
        """
        plans = [
            plan
            for plan in _plans(steering, states)
            if self._tries[plan] < _TRIES and (again or plan not in self._taken)
        ]
        self._tries.update(plans)
        walks = zip(plans, list(self._gateway.walk_all(plans)))
        self._taken.update(plan for plan, taken in walks if len(taken) > REPEATS)
        return bool(plans)


def _plans(steering: Steering, states: list[int]) -> Iterator[tuple[int, ...]]:
    near = [state for state in states if steering.delay[state] <= constants.LUCK]
    near = [state for state in near if not (state and steering.is_sink[state])]
    classes: dict[int, list[int]] = {}
    for state in sorted(near, key=lambda state: -steering.reach[state]):
        for code, letter in enumerate(steering.likeliest[state]):
            if _comes_back(steering, state, code):
                classes.setdefault(letter, []).append(state)
    for letter, (deepest, *others) in classes.items():
        code = steering.likeliest[deepest].index(letter)
        for state in (deepest, *others[-1:]):
            if (route := steering.route(0, state)) != [RESET]:
                yield *route, *[open_letter(code)] * REPEATS, *_all_inputs(steering, state)


def _comes_back(steering: Steering, start: int, code: int) -> bool:
    """Whether repeating an input most likely leads back to the state."""
    state, seen = start, set[int]()
    while state not in seen and steering.cells[state][code]:
        seen.add(state)
        state = steering.target[state][steering.likeliest[state][code]]
    return state == start and bool(seen)


def _all_inputs(steering: Steering, state: int) -> list[int]:
    """A state's loops, then its exits, the deepest first. Any of them may now be refused."""

    def order(code: int) -> tuple[bool, float]:
        to = steering.target[state][steering.likeliest[state][code]]
        return to != state, -steering.reach[to]

    return [open_letter(code) for code in sorted(range(len(steering.cells[state])), key=order)]
