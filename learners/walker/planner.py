"""Joins the agenda's tasks into one input word."""

import math
import random
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from querist.learners.walker.agenda import Agenda
from querist.learners.walker.model import WorkingModel

Rivals: TypeAlias = Mapping[int, float]
"""States that the system may really be in, other than the expected one, with their chances."""

_MAX_LOOPS = 12
_GROUP_RISK = 1.8  # Surprises to expect of one run of loops. More would be dear to trace back.
_REPLAY, _RARE_EDGE = 0.3, 0.3  # Shares of a tail's stretches. The rest are single rare inputs.
_TAIL, _AGE = 1.5, 0.4  # Stretches of a tail for each repetition, and each doubling of the run.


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
        self.doubted: list[int] = []
        """The edges whose doubts this walk sets out to settle."""
        self._touched: list[int] = []
        self._first_uses: list[int] = []
        self._follow_ups: list[tuple[int, dict[int, int], int]] = []
        self._trail: list[int] = []  # The edge into the present state, and the loops taken since.

        task = agenda.choose(position)
        self.resets = not task.nearby
        self._state = 0 if position is None or self.resets else position
        if self.resets:
            self._take(self._paths.way_from_reset(task.edge // model.width), is_new=False)
        length += len(self.word)
        while True:
            self._take(self._paths.way(self._state, task.edge // model.width))
            if task.follow_up is None:
                self._verify(task.edge)
            else:
                self._probe(task.edge, task.follow_up)
            if len(self.word) > length or not (task := agenda.choose(self._state)).nearby:
                break

    def close(self, steps: int) -> None:
        """Tell the agenda that the walk ended after so many steps."""
        for index, tried, code in self._follow_ups:
            if index >= steps:
                tried[code] -= 1
                if not tried[code]:
                    del tried[code]
        self._agenda.planned.subtract(self._first_uses)
        self._agenda.reassess(self._touched + self.doubted)

    def _take(self, word: Iterable[int], *, is_new: bool = True) -> None:
        model, agenda, state, trail = self._model, self._agenda, self._state, self._trail
        for code in word:
            edge = state * model.width + code
            if is_new:
                # Loops tend to leave a hidden difference alone, so this follows them all.
                for earlier in trail:
                    tried = agenda.tried[earlier]
                    if earlier == trail[-1] or code not in tried:
                        tried[code] = tried.get(code, 0) + 1
                        self._follow_ups.append((len(self.word), tried, code))
            self.word.append(code)
            self.expected.append(model.label[edge])
            if not model.uses[edge]:
                agenda.planned[edge] += 1
                self._first_uses.append(edge)
                self._touched.append(edge)
            elif is_new and agenda.doubts[edge]:
                self._touched.append(edge)
            if model.target[edge] != state:
                state = model.target[edge]
                trail.clear()
            elif len(trail) > _MAX_LOOPS:
                del trail[0]
            trail.append(edge)
        self._state = state

    def _other_loops(self, edge: int) -> list[int]:
        """If `edge` is a loop, the other loops of its state that are worth one input each."""
        model, agenda, state = self._model, self._agenda, self._state
        if model.target[edge] != state:
            return []
        return [
            other
            for other in model.edges(state)
            if other != edge and model.target[other] == state and agenda.gain[other] > agenda.rate
        ]

    def _verify(self, edge: int) -> None:
        """Take an edge and check where it led. One check serves a whole run of loops."""
        model, agenda = self._model, self._agenda
        group, risk = [], agenda.gain[edge]
        for other in self._other_loops(edge):
            untried = not (model.uses[other] or agenda.planned[other])
            if risk < _GROUP_RISK and (untried or agenda.doubts[other]):
                group.append(other)
                risk += agenda.gain[other]
        rivals: dict[int, float] = {}
        for member in (*group, edge):
            rivals = self._step(member % model.width, rivals)
            for rival, chance in agenda.doubts[member].items():
                rivals[rival] = rivals.get(rival, 0) + chance
            agenda.doubts[member] = {}
            self.doubted.append(member)

        length = len(self.word)
        while rivals and (len(self.word) == length or sum(rivals.values()) > agenda.rate):
            code = self._separating_input(rivals)
            if code is not None:
                rivals = self._step(code, rivals)
                continue
            likeliest = max(rivals, key=rivals.__getitem__)
            del rivals[likeliest]
            for code in self._paths.separator(self._state, likeliest):
                rivals = self._step(code, rivals)
        if len(self.word) == length:
            self._take([agenda.follow_up(edge)[1]])
        self._add_tail(0)

    def _step(self, code: int, rivals: Rivals) -> dict[int, float]:
        """Take one input, and give the rivals that it neither exposes nor rejoins."""
        model = self._model
        edge = self._state * model.width + code
        remaining: dict[int, float] = defaultdict(float)
        for rival, chance in rivals.items():
            theirs = rival * model.width + code
            exposed = model.uses[theirs] and model.label[theirs] != model.label[edge]
            if not exposed and model.target[theirs] != model.target[edge]:
                remaining[model.target[theirs]] += chance
        self._take([code])
        return remaining

    def _separating_input(self, rivals: Rivals) -> int | None:
        """The input that exposes the most rivals at once, and best avoids a sink."""
        model, width = self._model, self._model.width
        label, uses, base = model.label, model.uses, self._state * width
        exposed: dict[int, float] = defaultdict(float)
        own = label[base : base + width]
        for rival, chance in rivals.items():
            start = rival * width
            for code, (ours, theirs) in enumerate(zip(own, label[start : start + width])):
                if ours != theirs and uses[start + code]:
                    exposed[code] += chance

        def worth(code: int) -> float:
            edge = base + code
            value = exposed[code] * (1 if uses[edge] else 0.5) + 0.2 * self._agenda.gain[edge]
            return value if self._paths.exits(model.target[edge]) else value / 2

        return max(exposed, key=worth, default=None)

    def _probe(self, edge: int, code: int) -> None:
        """Look for a hidden state behind an edge, and behind other loops along with a loop."""
        tried, width = self._agenda.tried, self._model.width
        repeats = tried[edge].get(code, 0)
        loops = [] if repeats else [e for e in self._other_loops(edge) if code not in tried[e]]
        self._rng.shuffle(loops)
        self._take([*(loop % width for loop in loops[: _MAX_LOOPS - 1]), edge % width, code])
        self._add_tail(repeats)

    def _add_tail(self, repeats: int) -> None:
        """Add a random tail: longer the more often this start was tried and the older the run."""
        model, agenda, paths, rng = self._model, self._agenda, self._paths, self._rng
        mean = _TAIL * repeats**0.5 + _AGE * math.log2(1 + len(model.tree) / len(model.target) / 5)
        for _ in range(int(rng.expovariate(1) * mean + rng.random())):
            in_sink, kind = not paths.exits(self._state), rng.random()
            if kind < _REPLAY and agenda.exposures:
                word = rng.choice(agenda.exposures)
                self._take(word[rng.randrange(len(word)) * rng.randrange(2) :])
            elif in_sink:
                self._take([agenda.rarity.draw_input(self._state)])
            elif kind < _REPLAY + _RARE_EDGE:
                self._visit_rare_edge()
            else:
                self._take([self._rare_input()])
                self._take([self._rare_input()])
            if in_sink and rng.random() < 0.5:
                break

    def _visit_rare_edge(self) -> None:
        within_reach = self._paths.around(self._state).way_in
        for _ in range(4):
            state, code = divmod(self._agenda.rarity.draw_rare_edge(), self._model.width)
            if state in within_reach:
                self._take([*self._paths.way(self._state, state), code])
                return

    def _rare_input(self) -> int:
        """A rare input, drawn again once if it leads to a sink."""
        model, rarity = self._model, self._agenda.rarity
        code = rarity.draw_input(self._state)
        ends = not self._paths.exits(model.target[self._state * model.width + code])
        return rarity.draw_input(self._state) if ends else code
