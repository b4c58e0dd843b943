"""Shortest paths between the hypothesis's states, and words that separate them."""

from typing import NamedTuple

from querist.automata.symbols import Codes
from querist.learners.walker.model import WorkingModel

_HORIZON = 48  # States looked at around a position; the others are reached from a reset.
_TEST = 2.0  # What the shortest test costs once its state is reached.


class Neighbourhood(NamedTuple):
    """The states nearest to one state."""

    states: list[int]
    costs: list[float]
    """What it costs to go to each and test it."""
    way_in: dict[int, tuple[int, int]]
    """The state and input before each."""


class Paths:
    """Answers are kept until `update` says that the hypothesis has changed."""

    def __init__(self, model: WorkingModel) -> None:
        self._model = model
        self._exits: dict[int, dict[int, int]] = {}
        self._neighbourhoods: dict[int, Neighbourhood] = {}
        self._access_costs: list[float] = []
        self.reset_costs: list[float] = []
        """What it costs to reset, go to each state and test it."""

    def update(self, changed: set[int]) -> None:
        model = self._model
        for state in changed:
            self._exits.pop(state, None)
        self._neighbourhoods.clear()
        for node in model.access[len(self._access_costs) :]:
            self._access_costs.append(1 + len(model.tree.word(node)) + _TEST)
        self.reset_costs = costs = list(self._access_costs)
        for state, cost in zip(*self.around(0)[:2]):
            costs[state] = min(costs[state], 1 + cost)

    def exits(self, state: int) -> dict[int, int]:
        """The surest input to each other state that is one step away. A sink has none."""
        exits = self._exits.get(state)
        if exits is None:
            model, base = self._model, state * self._model.width
            exits = self._exits[state] = {}
            for edge in model.edges(state):
                to = model.target[edge]
                if to != state and (
                    to not in exits or model.is_access(edge) or not model.uses[base + exits[to]]
                ):
                    exits[to] = edge - base
        return exits

    def around(self, start: int) -> Neighbourhood:
        found = self._neighbourhoods.get(start)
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
            found = self._neighbourhoods[start] = Neighbourhood(states, costs, way_in)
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
        return self._model.tree.word(self._model.access[goal])

    def separator(self, left: int, right: int) -> Codes:
        """A shortest word that tells two states apart without relying on a guessed output."""
        model = self._model
        target, label, uses = model.target, model.label, model.uses
        queue, seen = [(left, right, tuple[int, ...]())], {(left, right)}
        for p, q, word in queue:
            for code, (ours, theirs) in enumerate(zip(model.edges(p), model.edges(q))):
                if uses[ours] and uses[theirs]:
                    if label[ours] != label[theirs]:
                        return (*word, code)
                    pair = target[ours], target[theirs]
                    if pair[0] != pair[1] and pair not in seen:
                        seen.add(pair)
                        queue.append((*pair, (*word, code)))
        return ()
