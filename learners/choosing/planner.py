"""Joins tasks into walks that steer by the outputs seen."""

import math
import random
from bisect import bisect
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from querist.learners.choosing import constants
from querist.learners.choosing.agenda import Agenda, Task
from querist.learners.choosing.model import WorkingModel
from querist.queries.counting import CountingGateway
from querist.queries.counting.store import RESET

_LONGEST_WALK = 400  # Steps after which a walk that has not reached its task starts afresh.
_NEARBY = 8  # The most inputs that a tail spends on the way to a rare edge.


class Planner:
    """Carries out one batch of tasks, always going on to one that is near."""

    def __init__(
        self, gateway: CountingGateway, model: WorkingModel, agenda: Agenda, rng: random.Random
    ) -> None:
        self._gateway, self._store, self._agenda, self._rng = gateway, model.store, agenda, rng
        self._steering = steering = agenda.steering
        self._closeness = 1 / (2 + steering.distance)
        self._tests = Tests(model, agenda, rng)
        self._pending: dict[int, list[Task]] = defaultdict(list)
        self._weights = np.zeros(len(steering.target))
        self._surprises = 0

    def carry_out(self, tasks: list[Task], budget: float, *, bare: bool = False) -> None:
        """Spend up to about `budget`. If `bare`, nothing checks where a task's step has led."""
        self._bare, self._first = bare, len(self._store)
        self._rng.shuffle(tasks)
        steered = ((self._steering.delay > constants.STEERED) | (self._gateway.width == 1)).tolist()
        for steers in (True, False):
            group = [task for task in tasks if steered[task.state] == steers]
            self._pending.clear()
            self._weights[:] = 0
            for task in group:
                self._pending[task.state].append(task)
            for state in self._pending:
                self._weigh(state)
            self._end = len(self._store) + budget * len(group) / max(1, len(tasks))
            if steers:
                self._steer()
            self._plan_ahead()

    def _goes_on(self) -> bool:
        size = len(self._store)
        surprised = self._surprises >= constants.MAX_SURPRISES and size > 1.02 * self._first
        return bool(self._pending) and size < self._end and not surprised

    def _steer(self) -> None:
        """Choose the next steps after each output that was not the one hoped for."""
        state: int | None = 0
        length = 0
        while self._goes_on():
            found = None if state is None or length > _LONGEST_WALK else self._next(state)
            if found is None or state is None:
                state, length = 0, 0
                continue
            task, start, plan = found
            taken = self._gateway.walk(plan, continues=length > 0)
            length += len(taken)
            done = self._settle(task, taken[start:])
            state = self._follow(state, taken)
            if not self._gateway.can_continue:
                return
            if not taken or (done and length > constants.WALK):
                state = None

    def _plan_ahead(self) -> None:
        """Workers get whole walks, which end where the system chooses otherwise."""
        under_way: deque[list[tuple[Task, int]]] = deque()

        def plans() -> Iterator[list[int]]:
            while self._goes_on():
                walk: list[int] = []
                state, tasks = 0, []
                while self._pending and len(walk) < constants.WALK / 2:
                    if (found := self._next(state)) is None:
                        break
                    tasks.append((found[0], len(walk) + found[1]))
                    walk += found[2]
                    if self._tests.is_open(walk[-1]):
                        break
                    for letter in found[2]:
                        state = self._steering.target[state][letter]
                under_way.append(tasks)
                yield walk

        while self._goes_on():
            for taken in self._gateway.walk_all(plans()):
                self._follow(0, taken)
                for task, start in under_way.popleft():
                    self._settle(task, taken[start:])

    def _next(self, state: int) -> tuple[Task, int, list[int]] | None:
        """A task, where its step stands in the plan, and the plan. None if a reset is better."""
        goal = int((self._weights * self._closeness[state]).argmax())
        route = self._steering.route(state, goal)
        if route == [RESET]:
            return None
        task = self._pending[goal].pop()
        self._weigh(goal)
        return task, len(route), route + ([task.letter] if self._bare else self._tests.plan(task))

    def _settle(self, task: Task, taken: list[int]) -> bool:
        """Put a task back unless its step was the first of those `taken`."""
        if not taken or not (taken[0] == task.letter or self._tests.is_open(task.letter)):
            self._pending[task.state].append(task)
            self._weigh(task.state)
            return False
        if task.rival is not None:
            target = self._steering.target[task.state][task.letter]
            self._agenda.separated[task.state, task.letter, target][task.rival] += 1
        return True

    def _weigh(self, state: int) -> None:
        self._weights[state] = len(self._pending[state]) ** 0.5
        if not self._pending[state]:
            del self._pending[state]

    def _follow(self, state: int, taken: list[int]) -> int | None:
        """Where some letters lead, or None if the model lacks one."""
        cells, target, inputs = self._steering.cells, self._steering.target, self._store.input
        for letter in taken:
            if letter not in (cell := cells[state][inputs[letter]]):
                self._surprises += bool(cell)
                return None
            state = target[state][letter]
        return state


class Tests:
    """Makes the letters of a test: a task's step, what checks where it led, and a random tail."""

    def __init__(self, model: WorkingModel, agenda: Agenda, rng: random.Random) -> None:
        self._steering, self._exposures, self._rng = agenda.steering, agenda.exposures, rng
        self._width = model.width
        self._ratings = np.cumsum(agenda.ratings, axis=1).tolist()
        self._rare = np.cumsum(agenda.rarity).tolist()
        self._edges = list(zip(*(column.tolist() for column in model.edges())))
        age = len(model.letters) / max(1, len(self._edges))
        self._tail = constants.TAIL * math.log2(1 + age / 10)

    def is_open(self, letter: int) -> bool:
        return letter <= self._width

    def plan(self, task: Task) -> list[int]:
        """It ends early at an input that was never tried in its state."""
        plan = []
        self._state = task.state
        for letter in self._letters(task):
            plan.append(letter)
            if self.is_open(letter):
                break
            self._state = self._steering.target[self._state][letter]
        return plan

    def _letters(self, task: Task) -> Iterator[int]:
        steering, rng = self._steering, self._rng
        yield from self._take([task.letter - 1]) if self.is_open(task.letter) else [task.letter]
        if task.rival is not None:
            yield from steering.separator(self._state, task.rival, rng)
        else:
            yield from [self._unusual()] if task.follow_up is None else self._take([task.follow_up])
        for _ in range(int(rng.expovariate(1) * self._tail + rng.random())):
            if self._exposures and rng.random() < constants.REPLAY:
                word = rng.choice(self._exposures)
                yield from self._take(word[rng.randrange(len(word)) * rng.randrange(2) :])
            elif steering.is_sink[self._state]:
                yield self._unusual()
                if rng.random() < 0.5:
                    return
            elif rng.random() < constants.RARE_EDGE:
                yield from self._to_rare_edge()
            else:
                for _ in range(2):  # An input that leads to a sink is drawn again once.
                    target = steering.target[self._state][letter := self._unusual()]
                    yield self._unusual() if steering.is_sink[target] else letter

    def _take(self, word: Iterable[int]) -> Iterator[int]:
        return (self._steering.likeliest[self._state][code] for code in word)

    def _unusual(self) -> int:
        return self._steering.likeliest[self._state][self._draw(self._ratings[self._state])]

    def _to_rare_edge(self) -> list[int]:
        for _ in range(4):
            source, letter = self._edges[self._draw(self._rare)]
            near = self._steering.distance[self._state, source] < _NEARBY
            if near and (route := self._steering.route(self._state, source)) != [RESET]:
                return [*route, letter]
        return []

    def _draw(self, cumulative: Sequence[float]) -> int:
        return bisect(cumulative, self._rng.random() * cumulative[-1], hi=len(cumulative) - 1)
