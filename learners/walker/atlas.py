"""Finding one's way around the hypothesis."""

from typing import NamedTuple

from querist.automata.symbols import Codes
from querist.learners.walker.fold import Fold

_HORIZON = 48  # States looked at around a position; the others are reached from a reset.
_TEST = 2.0  # What the shortest test costs once its state is reached.


class Surroundings(NamedTuple):
    """The states nearest to one state."""

    states: list[int]
    costs: list[float]
    """What it costs to go to each and test it."""
    way_in: dict[int, tuple[int, int]]
    """The state and input before each."""


class Atlas:
    """Answers are kept until `update` says that the hypothesis has changed."""

    def __init__(self, fold: Fold) -> None:
        self._fold = fold
        self._exits: dict[int, dict[int, int]] = {}
        self._surroundings: dict[int, Surroundings] = {}
        self._access_costs: list[float] = []
        self.reset_costs: list[float] = []
        """What it costs to reset, go to each state and test it."""

    def update(self, changed: set[int]) -> None:
        fold = self._fold
        for state in changed:
            self._exits.pop(state, None)
        self._surroundings.clear()
        for node in fold.access[len(self._access_costs) :]:
            self._access_costs.append(1 + len(fold.tree.word(node)) + _TEST)
        self.reset_costs = costs = list(self._access_costs)
        for state, cost in zip(*self.around(0)[:2]):
            costs[state] = min(costs[state], 1 + cost)

    def exits(self, state: int) -> dict[int, int]:
        """The surest input to each other state that is one step away. A sink has none."""
        exits = self._exits.get(state)
        if exits is None:
            fold, base = self._fold, state * self._fold.width
            exits = self._exits[state] = {}
            for edge in fold.edges(state):
                to = fold.target[edge]
                if to != state and (
                    to not in exits or fold.is_access(edge) or not fold.uses[base + exits[to]]
                ):
                    exits[to] = edge - base
        return exits

    def around(self, start: int) -> Surroundings:
        found = self._surroundings.get(start)
        if found is None:
            states, costs, way_in = [start], [_TEST], {start: (start, 0)}
            for state, cost in zip(states, costs):
                if len(states) > _HORIZON:
                    break
                for to, code in self.exits(state).items():
                    if to not in way_in:
                        way_in[to] = state, code
                        states.append(to)
                        costs.append(cost + 1)
            found = self._surroundings[start] = Surroundings(states, costs, way_in)
        return found

    def way(self, start: int, goal: int) -> Codes:
        """A shortest word to a state `around` the start."""
        way_in, backwards = self.around(start).way_in, []
        while goal != start:
            goal, code = way_in[goal]
            backwards.append(code)
        return tuple(reversed(backwards))

    def way_from_reset(self, goal: int) -> Codes:
        """The access word, whose evidence is the hardest, unless another way is shorter."""
        if self.reset_costs[goal] < self._access_costs[goal]:
            return self.way(0, goal)
        return self._fold.tree.word(self._fold.access[goal])

    def separator(self, left: int, right: int) -> Codes:
        """A shortest word that tells two states apart without relying on a guessed output."""
        fold = self._fold
        target, label, uses = fold.target, fold.label, fold.uses
        queue, seen = [(left, right, tuple[int, ...]())], {(left, right)}
        for p, q, word in queue:
            for code, (ours, theirs) in enumerate(zip(fold.edges(p), fold.edges(q))):
                if uses[ours] and uses[theirs]:
                    if label[ours] != label[theirs]:
                        return (*word, code)
                    pair = target[ours], target[theirs]
                    if pair[0] != pair[1] and pair not in seen:
                        seen.add(pair)
                        queue.append((*pair, (*word, code)))
        return ()
