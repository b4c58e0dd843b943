"""Joins the agenda's tasks into one input word."""

import random
from collections import deque
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from querist.learners.walker import constants
from querist.learners.walker.agenda import Agenda
from querist.learners.walker.follow_ups import DIRECT, WORD
from querist.learners.walker.model import WorkingModel

Rivals: TypeAlias = Mapping[int, float]
"""States that the system may really be in, other than the expected one, with their chances."""


class Plan:
    """A walk from `position`, or from a reset, that goes on while that is the cheapest course.

    The agenda counts a planned step as done, so that several plans can be under way at once.
    """

    def __init__(
        self,
        model: WorkingModel,
        agenda: Agenda,
        rng: random.Random,
        position: int | None,
        length: int,
    ) -> None:
        """No further task is taken on once the walk has `length` steps."""
        self._model = model
        self._agenda = agenda
        self._paths = agenda.paths
        self._rng = rng
        self.word: list[int] = []
        self.expected: list[int] = []
        self.doubted: list[tuple[int, int, Rivals]] = []
        """The doubts that this walk sets out to settle: the step after an edge, it, and rivals."""
        self._touched: list[int] = []
        self._first_uses: list[int] = []
        self._follow_ups: list[tuple[int, dict[int, int], int, int]] = []
        # What has followed the edge into the present state, and each loop taken since.
        self._trail: list[dict[int, int]] = []
        self._passed: deque[dict[int, int]] = deque(maxlen=constants.PASSED)  # And those before.
        self._age = model.age

        edge, follow_up, nearby = agenda.choose(position)
        self.resets = not nearby
        self._state = 0 if position is None or self.resets else position
        if self.resets:
            start, route = edge // model.width, list[int]()
            if follow_up is not None and rng.random() < constants.ROUTE * self._age:
                start, route = agenda.words.route(start)
            self._take(self._paths.way_from_reset(start), is_new=False)
            self._take(route)
        length += len(self.word)
        while True:
            self._take(self._paths.way(self._state, edge // model.width))
            if follow_up is None:
                self._verify(edge)
            else:
                self._probe(edge, follow_up)
            if len(self.word) > length:
                break
            edge, follow_up, nearby = agenda.choose(self._state)
            if not nearby:
                break

    def close(self, steps: int) -> None:
        """Tell the agenda that the walk ended after so many steps."""
        while self._follow_ups and self._follow_ups[-1][0] >= steps:
            _, tried, code, count = self._follow_ups.pop()
            tried[code] -= count
            if not tried[code]:
                del tried[code]
        self._agenda.planned.subtract(self._first_uses)
        self._agenda.reassess(self._touched + [edge for _, edge, _ in self.doubted])

    def _take(self, inputs: Iterable[int], *, is_new: bool = True) -> None:
        model, agenda, state, trail = self._model, self._agenda, self._state, self._trail
        word, follow_ups = self.word, self._follow_ups
        for code in inputs:
            edge = state * model.width + code
            if is_new:
                # Loops tend to leave a hidden difference alone, so this follows them all.
                for tried in trail:
                    if tried is trail[-1]:
                        follow_ups.append((len(word), tried, code, DIRECT))
                        tried[code] = tried.get(code, 0) + DIRECT
                    elif code not in tried:
                        follow_ups.append((len(word), tried, code, 1))
                        tried[code] = 1
                key = model.width + edge
                for tried in self._passed:
                    if key not in tried:
                        follow_ups.append((len(word), tried, key, 1))
                        tried[key] = 1
            word.append(code)
            self.expected.append(model.label[edge])
            if not model.uses[edge]:
                agenda.planned[edge] += 1
                self._first_uses.append(edge)
                self._touched.append(edge)
            elif is_new and agenda.doubts[edge]:
                self._touched.append(edge)
            if model.target[edge] != state:
                state = model.target[edge]
                self._passed += trail
                trail.clear()
            elif len(trail) > constants.TRAIL:
                del trail[0]
            trail.append(agenda.follow_ups.tried[edge])
        self._state = state

    # Settling an edge's output, and whether it leads to another known state

    def _verify(self, edge: int) -> None:
        """Take an edge and check where it led."""
        agenda = self._agenda
        self._take((edge % self._model.width,))
        rivals, agenda.doubts[edge] = dict(agenda.doubts[edge]), {}
        self.doubted.append((len(self.word), edge, dict(rivals)))

        length, least = len(self.word), constants.GO_ON * agenda.rate
        while rivals and (len(self.word) == length or sum(rivals.values()) > least):
            code = self._separating_input(rivals)
            if code is not None:
                rivals = self._step(code, rivals)
                continue
            likeliest = max(rivals, key=rivals.__getitem__)
            del rivals[likeliest]
            for code in self._paths.separator(self._state, likeliest):
                rivals = self._step(code, rivals)
        if len(self.word) == length:
            self._take([agenda.follow_ups.best_input(edge)[1]])
        self._take(agenda.words.tail(self._state, self._age * constants.VERIFYING_TAIL))

    def _step(self, code: int, rivals: Rivals) -> dict[int, float]:
        """Take one input, and give the rivals that it neither exposes nor merges with the walk."""
        model = self._model
        label, target, edge = model.label, model.target, self._state * model.width + code
        remaining: dict[int, float] = {}
        for rival, chance in rivals.items():
            theirs = rival * model.width + code
            exposed = label[theirs] != label[edge] and model.uses[theirs]
            if not exposed and (to := target[theirs]) != target[edge]:
                remaining[to] = remaining.get(to, 0) + chance
        self._take((code,))
        return remaining

    def _separating_input(self, rivals: Rivals) -> int | None:
        """The input that exposes the most rivals at once for its price, and best avoids a sink."""
        model, width, paths = self._model, self._model.width, self._paths
        label, uses, base = model.label, model.uses, self._state * width
        exposed: dict[int, float] = {}
        own = label[base : base + width]
        for rival, chance in rivals.items():
            start = rival * width
            for code, theirs in enumerate(label[start : start + width]):
                if theirs != own[code] and uses[start + code]:
                    exposed[code] = exposed.get(code, 0) + chance
        best, choice, gain, (reset, price) = 0.0, None, self._agenda.gain, paths.prices
        for code, chance in exposed.items():
            edge = base + code
            worth = (chance if uses[edge] else chance / 2) + constants.SIDE_GAIN * gain[edge]
            if worth > best:
                worth /= price[code] if paths.exits(model.target[edge]) else price[code] + reset
                if worth > best:
                    best, choice = worth, code
        return choice

    # Looking for a hidden state

    def _probe(self, edge: int, follow_up: int) -> None:
        """Look for a hidden state behind an edge, and behind other loops along with a loop."""
        tried, width = self._agenda.follow_ups.tried, self._model.width
        repeats = tried[edge].get(follow_up, 0) // DIRECT
        group = [] if repeats else [e for e in self._other_loops(edge) if follow_up not in tried[e]]
        self._rng.shuffle(group)
        group[constants.MAX_LOOPS - 1 :] = [edge]
        self._take([member % width for member in group])
        if follow_up == WORD:
            self._count(group, WORD, DIRECT)
            self._take(self._agenda.words.after(edge))
        elif follow_up >= width:
            goal, code = divmod(follow_up - width, width)
            self._take(self._paths.way(self._state, goal))
            self._count(group[:-1], follow_up, 1)
            self._count([edge], follow_up, DIRECT)
            self._take((code,))
        else:
            self._take((follow_up,))
        mean = constants.TAIL_PER_DOUBLING * self._age
        mean += 0 if follow_up == WORD else constants.TAIL_PER_REPEAT * repeats**0.5
        if not self._paths.exits(self._state) and self._model.target[edge] != self._state:
            mean += constants.SINK_TAIL * self._age
        self._take(self._agenda.words.tail(self._state, mean))

    def _other_loops(self, edge: int) -> list[int]:
        """If `edge` is a loop, the other loops of its state that are worth one input each."""
        target, state, agenda = self._model.target, self._state, self._agenda
        edges = self._model.edges(state) if target[edge] == state else ()
        loops = (other for other in edges if target[other] == state and other != edge)
        return [loop for loop in loops if agenda.gain[loop] > agenda.rate]

    def _count(self, edges: list[int], follow_up: int, count: int) -> None:
        for edge in edges:
            tried = self._agenda.follow_ups.tried[edge]
            tried[follow_up] = tried.get(follow_up, 0) + count
            self._follow_ups.append((len(self.word), tried, follow_up, count))
