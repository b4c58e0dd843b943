"""Stringing the agenda's tasks into one walk."""

import math
import random
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from querist.learners.walker.agenda import Agenda
from querist.learners.walker.fold import Fold

Ghosts: TypeAlias = Mapping[int, float]
"""States that the system may really be in, other than the expected one, with their chances."""

_MAX_LOOPS = 12
_GROUP_RISK = 1.8  # Surprises to expect of one run of loops. More would be dear to trace back.
_REPLAY, _LANDMARK = 0.3, 0.3  # Shares of a tail's stretches. The rest are single rare inputs.
_TAIL, _AGE = 1.5, 0.4  # Stretches of a tail for each repetition, and each doubling of the run.


class Plan:
    """A walk from `position`, or from a reset, that goes on while that is the cheapest course.

    The agenda counts a planned step as done, so that several plans can be under way at once.
    """

    def __init__(
        self, fold: Fold, agenda: Agenda, rng: random.Random, position: int | None, length: int
    ) -> None:
        """No further task is taken on once the walk has `length` steps."""
        self._fold = fold
        self._agenda = agenda
        self._atlas = agenda.atlas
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
            self._take(self._atlas.way_from_reset(task.edge // fold.width), is_new=False)
        length += len(self.word)
        while True:
            self._take(self._atlas.way(self._state, task.edge // fold.width))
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
        fold, agenda, state, trail = self._fold, self._agenda, self._state, self._trail
        for code in word:
            edge = state * fold.width + code
            if is_new:
                # Loops tend to leave a hidden difference alone, so this follows them all.
                for earlier in trail:
                    tried = agenda.tried[earlier]
                    if earlier == trail[-1] or code not in tried:
                        tried[code] = tried.get(code, 0) + 1
                        self._follow_ups.append((len(self.word), tried, code))
            self.word.append(code)
            self.expected.append(fold.label[edge])
            if not fold.uses[edge]:
                agenda.planned[edge] += 1
                self._first_uses.append(edge)
                self._touched.append(edge)
            elif is_new and agenda.doubts[edge]:
                self._touched.append(edge)
            if fold.target[edge] != state:
                state = fold.target[edge]
                trail.clear()
            elif len(trail) > _MAX_LOOPS:
                del trail[0]
            trail.append(edge)
        self._state = state

    def _other_loops(self, edge: int) -> list[int]:
        """If `edge` is a loop, the other loops of its state that are worth one input each."""
        fold, agenda, state = self._fold, self._agenda, self._state
        if fold.target[edge] != state:
            return []
        return [
            other
            for other in fold.edges(state)
            if other != edge and fold.target[other] == state and agenda.gain[other] > agenda.rate
        ]

    def _verify(self, edge: int) -> None:
        """Take an edge and check where it led. One check serves a whole run of loops."""
        fold, agenda = self._fold, self._agenda
        group, risk = [], agenda.gain[edge]
        for other in self._other_loops(edge):
            untried = not (fold.uses[other] or agenda.planned[other])
            if risk < _GROUP_RISK and (untried or agenda.doubts[other]):
                group.append(other)
                risk += agenda.gain[other]
        ghosts: dict[int, float] = {}
        for member in (*group, edge):
            ghosts = self._step(member % fold.width, ghosts)
            for rival, chance in agenda.doubts[member].items():
                ghosts[rival] = ghosts.get(rival, 0) + chance
            agenda.doubts[member] = {}
            self.doubted.append(member)

        length = len(self.word)
        while ghosts and (len(self.word) == length or sum(ghosts.values()) > agenda.rate):
            code = self._telling_input(ghosts)
            if code is not None:
                ghosts = self._step(code, ghosts)
                continue
            likeliest = max(ghosts, key=ghosts.__getitem__)
            del ghosts[likeliest]
            for code in self._atlas.separator(self._state, likeliest):
                ghosts = self._step(code, ghosts)
        if len(self.word) == length:
            self._take([agenda.follow_up(edge)[1]])
        self._wander(0)

    def _step(self, code: int, ghosts: Ghosts) -> dict[int, float]:
        """Take one input, and give the ghosts that it neither exposes nor rejoins."""
        fold = self._fold
        edge = self._state * fold.width + code
        remaining: dict[int, float] = defaultdict(float)
        for ghost, chance in ghosts.items():
            theirs = ghost * fold.width + code
            exposed = fold.uses[theirs] and fold.label[theirs] != fold.label[edge]
            if not exposed and fold.target[theirs] != fold.target[edge]:
                remaining[fold.target[theirs]] += chance
        self._take([code])
        return remaining

    def _telling_input(self, ghosts: Ghosts) -> int | None:
        """The input that exposes the most ghosts at once, and best avoids a sink."""
        fold, width = self._fold, self._fold.width
        label, uses, base = fold.label, fold.uses, self._state * width
        exposed: dict[int, float] = defaultdict(float)
        own = label[base : base + width]
        for ghost, chance in ghosts.items():
            start = ghost * width
            for code, (ours, theirs) in enumerate(zip(own, label[start : start + width])):
                if ours != theirs and uses[start + code]:
                    exposed[code] += chance

        def worth(code: int) -> float:
            edge = base + code
            value = exposed[code] * (1 if uses[edge] else 0.5) + 0.2 * self._agenda.gain[edge]
            return value if self._atlas.exits(fold.target[edge]) else value / 2

        return max(exposed, key=worth, default=None)

    def _probe(self, edge: int, code: int) -> None:
        """Look for a hidden state behind an edge, and behind other loops along with a loop."""
        tried, width = self._agenda.tried, self._fold.width
        repeats = tried[edge].get(code, 0)
        loops = [] if repeats else [e for e in self._other_loops(edge) if code not in tried[e]]
        self._rng.shuffle(loops)
        self._take([*(loop % width for loop in loops[: _MAX_LOOPS - 1]), edge % width, code])
        self._wander(repeats)

    def _wander(self, repeats: int) -> None:
        """Add a random tail: longer the more often this start was tried and the older the run."""
        fold, agenda, atlas, rng = self._fold, self._agenda, self._atlas, self._rng
        mean = _TAIL * repeats**0.5 + _AGE * math.log2(1 + len(fold.tree) / len(fold.target) / 5)
        for _ in range(int(rng.expovariate(1) * mean + rng.random())):
            in_sink, kind = not atlas.exits(self._state), rng.random()
            if kind < _REPLAY and agenda.exposures:
                word = rng.choice(agenda.exposures)
                self._take(word[rng.randrange(len(word)) * rng.randrange(2) :])
            elif in_sink:
                self._take([agenda.rarity.draw_input(self._state)])
            elif kind < _REPLAY + _LANDMARK:
                self._visit_landmark()
            else:
                self._take([self._lively_input()])
                self._take([self._lively_input()])
            if in_sink and rng.random() < 0.5:
                break

    def _visit_landmark(self) -> None:
        within_reach = self._atlas.around(self._state).way_in
        for _ in range(4):
            state, code = divmod(self._agenda.rarity.draw_landmark(), self._fold.width)
            if state in within_reach:
                self._take([*self._atlas.way(self._state, state), code])
                return

    def _lively_input(self) -> int:
        """A rare input, drawn again once if it leads to a sink."""
        fold, rarity = self._fold, self._agenda.rarity
        code = rarity.draw_input(self._state)
        ends = not self._atlas.exits(fold.target[self._state * fold.width + code])
        return rarity.draw_input(self._state) if ends else code
