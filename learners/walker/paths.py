"""Cheapest paths between the hypothesis's states, and words that separate them."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import heappop, heappush
from typing import NamedTuple

from querist.automata.symbols import Codes
from querist.learners.walker import constants
from querist.learners.walker.model import WorkingModel
from querist.queries.gateway.base import Prices


class Neighbourhood(NamedTuple):
    """The states that are cheapest to reach from one state, in that order."""

    states: list[int]
    costs: list[float]
    """What it costs to go to each and test it."""
    way_in: dict[int, tuple[int, int]]
    """The state and input before each."""


class Paths:
    """Answers are kept until `update` says that the hypothesis or the prices have changed."""

    def __init__(self, model: WorkingModel, prices: Prices) -> None:
        self._model = model
        self.prices = prices
        self._exits: dict[int, dict[int, int]] = {}
        self._neighbourhoods: dict[int, Neighbourhood] = {}
        self._access_costs: list[float] = []
        self.reset_costs: list[float] = []
        """What it costs to reset, go to each state and test it."""

    def update(self, changed: set[int], prices: Prices) -> None:
        if prices is not self.prices:
            self.prices, self._access_costs, self._exits = prices, [], {}
        for state in changed:
            self._exits.pop(state, None)
        self._neighbourhoods.clear()
        for word in self._model.words[len(self._access_costs) :]:
            self._access_costs.append(prices.reset + self.price(word) + constants.TEST)
        self.reset_costs = costs = list(self._access_costs)
        for state, cost in zip(*self.around(0)[:2]):
            costs[state] = min(costs[state], prices.reset + cost)

    def price(self, word: Iterable[int]) -> float:
        return sum(map(self.prices.inputs.__getitem__, word))

    def exits(self, state: int) -> dict[int, int]:
        """The cheapest, then surest, input to each other state one step away. A sink has none."""
        exits = self._exits.get(state)
        if exits is None:
            model, base, price = self._model, state * self._model.width, self.prices.inputs
            exits = self._exits[state] = {}
            for code, to in enumerate(model.target[base : base + model.width]):
                if to == state:
                    continue
                if (
                    (other := exits.get(to)) is None
                    or price[code] < price[other]
                    or (
                        price[code] == price[other]
                        and (not model.uses[base + other] or model.is_access(base + code))
                    )
                ):
                    exits[to] = code
        return exits

    def around(self, start: int) -> Neighbourhood:
        """Dijkstra's search. The dearer a reset is, the further it looks."""
        found = self._neighbourhoods.get(start)
        if found is None:
            found = self._neighbourhoods[start] = Neighbourhood([], [], {})
            (states, costs, way_in), price = found, self.prices.inputs
            horizon = constants.HORIZON + self.prices.reset
            queue, offered = [(constants.TEST, start, start, 0)], {start: constants.TEST}
            while queue and len(states) < horizon:
                cost, state, source, code = heappop(queue)
                if state not in way_in:
                    way_in[state] = source, code
                    states.append(state)
                    costs.append(cost)
                    for to, code in self.exits(state).items():
                        if to not in offered or cost + price[code] < offered[to]:
                            offered[to] = cost + price[code]
                            heappush(queue, (offered[to], to, state, code))
        return found

    def way(self, start: int, goal: int) -> list[int]:
        """A cheapest word to a state `around` the start."""
        if goal == start:
            return []
        way_in, backwards = self.around(start).way_in, []
        while goal != start:
            goal, code = way_in[goal]
            backwards.append(code)
        return backwards[::-1]

    def way_from_reset(self, goal: int) -> Codes:
        """The access word, whose evidence is the hardest, unless another way is cheaper."""
        if self.reset_costs[goal] < self._access_costs[goal]:
            return tuple(self.way(0, goal))
        return self._model.words[goal]

    def surcharge(self, state: int) -> float:
        """What a reset and the way back to a state cost beyond 1 for each."""
        word = self._model.words[state]
        return self.prices.reset - 1 + self.price(word) - len(word)

    def from_reset(self, tests: Iterable[tuple[int, Sequence[int]]]) -> Iterator[Codes]:
        """Words that take each test's inputs in its state. Where starting is dear, one takes many.

        Otherwise each starts with its access word, which is sure, and the same in every round.
        """
        model, word, at = self._model, list[int](), 0
        for state, inputs in tests:
            saving = self.surcharge(state)
            if word and saving > constants.TYPICAL_TEST and state in self.around(at).way_in:
                way = self.way(at, state)
                saving -= self.price(way) - len(way)
            else:
                saving = 0
            if len(word) < constants.TYPICAL_TEST * saving:
                word += way
            else:
                yield from [tuple(word)] * bool(word)
                word = list(model.words[state])
            word += inputs
            at = model.follow(inputs, state)
        yield from [tuple(word)] * bool(word)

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
