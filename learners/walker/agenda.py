"""What is most worth testing next: the edge with the best chance of a surprise for its cost.

An edge can surprise in three ways. Its output may be a guess; it may lead to another known state
(its *doubts*); or it may lead to a hidden one, which one of its `follow_ups` would expose.
"""

import heapq
import random
from collections import Counter
from collections.abc import Iterable
from operator import neg, truediv
from typing import NamedTuple

from querist.automata.symbols import Codes
from querist.learners.walker import constants
from querist.learners.walker.follow_ups import FollowUps
from querist.learners.walker.model import WorkingModel
from querist.learners.walker.paths import Paths
from querist.learners.walker.prior import Prior
from querist.learners.walker.words import RandomWords
from querist.queries.gateway.base import Prices


class Task(NamedTuple):
    edge: int
    follow_up: int | None
    """What to try after the edge, or None to settle its output and its doubts."""
    nearby: bool
    """Whether walking there is cheaper than a reset."""


class Agenda:
    def __init__(
        self, model: WorkingModel, prior: Prior, prices: Prices, rng: random.Random
    ) -> None:
        self._model = model
        self._prior = prior
        self.paths = Paths(model, prices)
        self.words = RandomWords(model, self.paths, rng)
        self.follow_ups = FollowUps(model, self.paths, self.words.ratings)

        self.doubts: list[dict[int, float]] = []
        self.planned: Counter[int] = Counter()
        """Edges without uses that planned walks will take."""
        self.gain: list[float] = []
        """At least the chance that testing each edge surprises. Made exact when it is chosen."""
        self.rate = 0.0
        """The gain per input of the task chosen last: the going price of an input."""

        self._best: list[float] = []  # The highest gain among each state's edges.
        self._ranking: list[tuple[float, int]] = []  # A heap of states, some of them outdated.
        self._surprises = [0] * model.width
        self._stale: set[int] = set()
        self._backlog: dict[int, None] = {}  # Edges whose doubts may be out of date, oldest first.
        self._paid_for = 0.0  # The size of the tree that the work on the backlog so far warrants.
        self._moved: set[int] = set()  # States with a changed edge.
        self._next_rating = 0.0
        self._rated = False

    # What the repair asks and tells

    def suspicion(self, edge: int) -> float:
        """How likely an edge with uses is to lead to a hidden state, up to scale."""
        if edge >= len(self.gain):
            return 0.5
        weights = self.words.ratings.entries
        weight = weights[edge] if edge < len(weights) else constants.NEW_EDGE
        hidden = (weight + constants.ANY_EDGE) / (
            1 + min(self._model.width, len(self.follow_ups.tried[edge]))
        )
        return hidden + constants.FEW_USES / len(self._model.uses[edge]) ** 2

    def surprised(self, edge: int) -> None:
        self._surprises[edge % self._model.width] += 1

    def redirected(self, edge: int) -> None:
        """Edges with the same output in its row and column have new reasons for doubt."""
        self._defer(self._model.alike(edge))

    def split(self, edge: int, exposure: Codes) -> None:
        self.redirected(edge)
        self.words.exposures += [exposure[-constants.MAX_EXPOSURE :]] * bool(exposure)

    def changed(self, edges: set[int]) -> None:
        self._stale |= edges
        self._moved.update(edge // self._model.width for edge in edges)

    # Keeping the gains up to date

    def update(self, prices: Prices) -> None:
        """Catch up with the hypothesis and the prices. Call before planning."""
        model = self._model
        for _ in range(len(self.gain), len(model.target)):
            self.gain.append(0.0)
            self.doubts.append({})
            self.follow_ups.tried.append({})
        self._best += [0.0] * (len(model) - len(self._best))
        if self._moved or prices is not self.paths.prices:
            self._next_rating *= prices is self.paths.prices
            self.paths.update(self._moved, prices)
            self._moved, self._rated = set(), False
            self._rank_all()
        for edge in model.disturbed:
            self.follow_ups.recount(edge)
        self._defer(model.disturbed)
        model.disturbed.clear()

        # Rating every edge takes time, so it waits until as much work has gone into asking.
        if len(model.tree) >= self._next_rating * (constants.AGED if self._rated else 1):
            self._prior.in_degree = Counter(model.target)
            self.words.rate()
            self.follow_ups.rated(self.words.ratings)
            self.gain[:] = [self._value(edge)[0] for edge in range(len(self.gain))]
            for state in range(len(model)):
                self._rank(state)
            if not self._rated:
                self._backlog = dict.fromkeys(range(len(self.gain))) | self._backlog
            self._rated = True
            self._next_rating = len(model.tree) * constants.RATING_GROWTH + len(self.gain) / 10
        self._paid_for = max(self._paid_for, len(model.tree) - constants.MAX_BACKLOG_CREDIT)
        while self._backlog and self._paid_for < len(model.tree):
            edge, _ = self._backlog.popitem()
            if self._prior.credit(edge) > constants.DISCREDITED:
                self._stale.add(edge)
                self._paid_for += 1 / constants.BACKLOG_PER_ANSWER
        for edge in self._stale:
            self._backlog.pop(edge, None)
            self.doubts[edge] = self._prior.doubts(edge)
            self.gain[edge] = self._value(edge)[0]
        for state in {edge // model.width for edge in self._stale}:
            self._rank(state)
        self._stale = set()

    def reassess(self, edges: list[int]) -> None:
        self._stale.update(edges)

    def _defer(self, edges: Iterable[int]) -> None:
        for edge in edges:
            self._backlog[edge] = self._backlog.pop(edge, None)

    def _rank(self, state: int) -> None:
        width = self._model.width
        best = max(self.gain[state * width : (state + 1) * width])
        if best != self._best[state]:
            self._best[state] = best
            heapq.heappush(self._ranking, (-best / self.paths.reset_costs[state], state))

    def _rank_all(self) -> None:
        rates = map(truediv, map(neg, self._best), self.paths.reset_costs)
        self._ranking = list(zip(rates, range(len(self._best))))
        heapq.heapify(self._ranking)

    def _value(self, edge: int, *, exact: bool = False) -> tuple[float, int | None]:
        """At least the chance that testing an edge surprises, and the follow-up to test it with."""
        model, prior, worths = self._model, self._prior, self.words.ratings.worth
        doubt = sum(self.doubts[edge].values())
        if not model.uses[edge] and not self.planned[edge]:
            if edge in prior.unseen:
                return 1.0, None
            unlike_origin = (self._surprises[edge % model.width] + 1) / (len(model) + 1)
            return doubt + constants.GUESSED_OUTPUT * unlike_origin, None
        worth = worths[edge] if edge < len(worths) else constants.NEW_EDGE
        if model.is_access(edge):  # It hides nothing, unless all other edges lead to the copy.
            chance, code = self.follow_ups.best_input(edge)
            return constants.AFTER_ACCESS * worth * chance, code
        chance, code = self.follow_ups.best(edge, exact=exact)
        gain = chance * worth + (0 if self.follow_ups.tried[edge] else constants.NEVER_FOLLOWED)
        return gain + doubt, None if doubt > gain else code

    # Choosing

    def choose(self, position: int | None) -> Task:
        """The best task for a walk that is in state `position`, or has to start with a reset."""
        best, gain, ranking = self._best, self.gain, self._ranking
        while True:
            rank, state = ranking[0]
            self.rate, nearby = best[state] / self.paths.reset_costs[state], False
            if rank != -self.rate:
                heapq.heappop(ranking)
                continue
            if position is not None:
                states, costs, _ = self.paths.around(position)
                rates = list(map(truediv, map(best.__getitem__, states), costs))
                if (near := max(rates)) >= self.rate:
                    self.rate, state, nearby = near, states[rates.index(near)], True
            edge = gain.index(best[state], state * self._model.width)
            value, follow_up = self._value(edge, exact=True)
            if value >= gain[edge] * 0.999:
                return Task(edge, follow_up, nearby)
            gain[edge] = value
            self._rank(state)
