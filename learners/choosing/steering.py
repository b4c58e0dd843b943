"""The quickest way to each state, whatever the system chooses, and traces that separate states."""

import heapq
import random

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path

from querist.learners.choosing.model import WorkingModel
from querist.queries.counting.store import RESET, Array, open_letter

_DISCOUNT = 0.97
_MAX_PAIRS = 240  # Of states, in a search for a separating trace.


def _inputs(discount: Array) -> Array:
    """The mean of a geometric waiting time that has this expected discount."""
    return (1 / np.maximum(discount, 1e-9) - 1) / (1 - _DISCOUNT)


class Steering:
    """A snapshot of the model in plain lists, and a policy for each goal."""

    def __init__(self, model: WorkingModel, reset_cost: float) -> None:
        size, width, chance = len(model.target), model.width, model.chance
        states, letters = model.edges()
        inputs, targets = model.input[letters], model.target[states, letters]
        chances = chance[states, letters]
        self.target: list[list[int]] = model.target.tolist()
        self.cells: list[list[dict[int, float]]] = [[{} for _ in range(width)] for _ in range(size)]
        """By state and input, the chance of each letter, the likeliest first."""
        order = np.argsort(-chances, kind="stable")
        for state, code, letter, p in zip(
            *(a[order].tolist() for a in (states, inputs, letters, chances))
        ):
            self.cells[state][code][letter] = p
        self.likeliest = [
            [next(iter(cell), open_letter(code)) for code, cell in enumerate(row)]
            for row in self.cells
        ]
        self.is_sink = (np.bincount(states, targets != states, size) == 0).tolist()

        # Value iteration for all goals at once: nearness is the expected discount on arrival.
        self._moves = csr_array((chances, (inputs * size + states, targets)), (width * size, size))
        self._reset = _DISCOUNT ** min(max(reset_cost, 0.1), 100)
        nearness = np.eye(size)
        while True:
            stepping = _DISCOUNT * (self._moves @ nearness).reshape(width, size, size).max(axis=0)
            before, nearness = nearness, np.maximum(stepping, self._reset * nearness[0])
            np.fill_diagonal(nearness, 1)
            if (nearness <= 1.01 * before).all():
                break
        self._nearness = nearness
        self.distance = _inputs(nearness)
        """About how many inputs it takes from one state to another, if that is few."""
        graph = csr_array((chances, (states, targets)), (size, size))
        depth = np.minimum(shortest_path(graph, unweighted=True, indices=0), size)
        self.delay = _inputs(nearness[0] / _DISCOUNT**depth)
        """The inputs that chance adds to the shortest way to each state."""
        self.reach = depth + self.delay + reset_cost - 1
        self._policies: dict[int, tuple[list[int], list[float]]] = {}
        self._routes: dict[tuple[int, int], list[int]] = {}
        self._separators: dict[tuple[int, int], list[int]] = {}

    def route(self, state: int, goal: int) -> list[int]:
        """The letters that lead to `goal` with luck. Just `RESET` if that is the better start."""
        route = self._routes.get((state, goal))
        if route is None:
            route = self._routes[state, goal] = []
            policy, nearness = self._policy(goal)
            while state != goal:
                if policy[state] < 0:
                    route[:] = [RESET]
                    break
                row = self.target[state]
                cell = self.cells[state][policy[state]]  # The likeliest outcome that makes headway.
                route.append(next(x for x in cell if nearness[row[x]] > nearness[state]))
                state = row[route[-1]]
        return route

    def _policy(self, goal: int) -> tuple[list[int], list[float]]:
        if goal not in self._policies:
            nearness = self._nearness[:, goal]
            values = _DISCOUNT * (self._moves @ nearness).reshape(-1, len(nearness))
            stepping = values.max(axis=0)
            walk = stepping >= self._reset * nearness[0]
            policy = np.where(walk & (stepping > 0), values.argmax(axis=0), -1)
            self._policies[goal] = policy.tolist(), nearness.tolist()
        return self._policies[goal]

    def separator(self, state: int, rival: int, rng: random.Random) -> list[int]:
        """Letters from `state` whose last is likely to show that the system is not in `rival`."""
        if (state, rival) not in self._separators:
            self._separators[state, rival] = self._separator(state, rival, rng)
        return self._separators[state, rival]

    def _separator(self, state: int, rival: int, rng: random.Random) -> list[int]:
        best, found = 0.0, list[int]()
        heap, seen = [(-1.0, state, rival, found)], {(state, rival)}
        while heap and -heap[0][0] > best and len(seen) < _MAX_PAIRS:
            weight, p, q, trace = heapq.heappop(heap)
            for ours, theirs, likeliest in zip(self.cells[p], self.cells[q], self.likeliest[p]):
                shared = 0.0
                for letter, chance in ours.items():
                    if letter in theirs:
                        shared += min(chance, theirs[letter])
                        pair = self.target[p][letter], self.target[q][letter]
                        if pair[0] != pair[1] and pair not in seen:
                            seen.add(pair)
                            heapq.heappush(heap, (weight * chance * 0.7, *pair, [*trace, letter]))
                if ours and theirs and shared < 0.999:
                    ends = self.is_sink[self.target[p][likeliest]]
                    power = -weight * (1 - shared) ** 2 * (1 - 0.2 * ends - 0.05 * rng.random())
                    if power > best:
                        best, found = power, [*trace, likeliest]
        return found
