"""A robot maps a maze. Nobody can carry it back to the start, and many places look alike."""

import random
from collections import Counter

import querist

MAZE = ["#########", "#   #   #", "# # # # #", "# #   # #", "# ##### #", "#     # #", "#########"]
MOVES = {"north": (-1, 0), "east": (0, 1), "south": (1, 0), "west": (0, -1)}


class Robot:
    """Each step tries a move, and reports the directions that are open afterwards."""

    alphabet = tuple(MOVES)

    def __init__(self, noise: float = 0.0) -> None:
        self.place = (1, 1)
        self._noise, self._rng = noise, random.Random(0)

    def reset(self) -> None:
        """Called once, and there is nothing it could do."""

    def step(self, direction: str) -> str:
        if self._is_open(direction):
            self.place = moved(self.place, direction)
        return self._look_carefully() if self._noise else self._look()

    def _is_open(self, direction: str) -> bool:
        row, column = moved(self.place, direction)
        return MAZE[row][column] == " "

    def _look(self) -> str:
        """Each of the four readings is wrong with probability `noise`."""
        wrong = (self._rng.random() < self._noise for _ in MOVES)
        return "".join(d[0] for d, flip in zip(MOVES, wrong) if self._is_open(d) != flip)

    def _look_carefully(self) -> str:
        """A walk cannot be repeated, but looking moves nothing: look until one view leads by 6."""
        views = Counter[str]()
        while True:
            views[self._look()] += 1
            (view, most), (_, second) = [*views.most_common(2), ("", 0)][:2]
            if most - second >= 6:
                return view


def moved(place: tuple[int, int], direction: str) -> tuple[int, int]:
    return place[0] + MOVES[direction][0], place[1] + MOVES[direction][1]


def draw(model: querist.Mealy) -> list[str]:
    """Lay the states out by dead reckoning: a step that changes the state is a move."""
    places = {model.initial: (0, 0)}
    for state in model.reachable():
        for direction in MOVES:
            places.setdefault(model.successor(state, direction), moved(places[state], direction))
    free = set(places.values())
    rows, columns = (range(min(axis) - 1, max(axis) + 2) for axis in zip(*free))
    return ["".join(" " if (r, c) in free else "#" for c in columns) for r in rows]


if __name__ == "__main__":
    for noise in (0.0, 0.02):
        result = querist.learn(Robot(noise), learner="homing", effort=0.2)
        print(f"Sensor noise {noise:.0%}", result, *draw(result.model), "", sep="\n")
