"""What is most worth testing next: the edge with the best chance of a surprise for its cost.

An edge can surprise in three ways. Its output may be a guess; it may lead to another known state
(its *doubts*); or it may lead to a hidden one, which some *follow-up* would expose: an input,
or a longer word. The chance of the last falls each time that follow-up is tried, but never to
zero, so testing can go on for ever and spreads ever wider.
"""

import heapq
import random
from collections import Counter
from collections.abc import Iterable
from operator import neg, truediv
from typing import NamedTuple

from querist.automata.symbols import Codes
from querist.learners.walker import constants
from querist.learners.walker.model import WorkingModel
from querist.learners.walker.paths import Paths
from querist.learners.walker.prior import Prior
from querist.learners.walker.words import RandomWords
from querist.queries.gateway.base import Prices

WORD = -1
"""The follow-up that stands for a random word."""
DIRECT = 2
"""What a follow-up counts straight after an edge. With loops in between, it counts 1."""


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

        self.doubts: list[dict[int, float]] = []
        self.tried: list[dict[int, int]] = []
        """How often each input has followed each edge, in walks done or planned."""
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
        weights = self.words.rarity.weights
        weight = weights[edge] if edge < len(weights) else constants.NEW_EDGE
        hidden = (weight + constants.ANY_EDGE) / (1 + len(self.tried[edge]))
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
            self.tried.append({})
        self._best += [0.0] * (len(model) - len(self._best))
        if self._moved or prices is not self.paths.prices:
            self._next_rating *= prices is self.paths.prices
            self.paths.update(self._moved, prices)
            self._moved, self._rated = set(), False
            self._rank_all()
        for edge in model.disturbed:
            self._recount(edge)
        self._defer(model.disturbed)
        model.disturbed.clear()

        # Rating every edge takes time, so it waits until as much work has gone into asking.
        if not self._rated and len(model.tree) >= self._next_rating:
            self._prior.in_degree = Counter(model.target)
            self.words.rate()
            self.gain[:] = [self._value(edge)[0] for edge in range(len(self.gain))]
            for state in range(len(model)):
                self._rank(state)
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

    def _recount(self, edge: int) -> None:
        """Take back the follow-ups that turned out to belong to another edge."""
        uses, children = self._model.uses[edge], self._model.tree.children
        if self.tried[edge] and len(uses) < constants.RECOUNTED_USES:
            real = Counter([code for use in uses for code in children[use]])
            real[WORD] = len(uses)
            self.tried[edge] = {
                c: min(n, DIRECT * real[c]) for c, n in self.tried[edge].items() if real[c]
            }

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

    def _value(self, edge: int) -> tuple[float, int | None]:
        """The chance that testing an edge surprises, and the follow-up to test it with."""
        model, tried = self._model, self.tried[edge]
        doubt = sum(self.doubts[edge].values())
        if not model.uses[edge] and not self.planned[edge]:
            unlike_origin = (self._surprises[edge % model.width] + 1) / (len(model) + 1)
            return doubt + constants.GUESSED_OUTPUT * unlike_origin, None
        worth = (
            self.words.rarity.worth[edge]
            if edge < len(self.words.rarity.worth)
            else constants.NEW_EDGE
        )
        if model.is_access(edge):  # It hides nothing, unless all other edges lead to the copy.
            chance, code = self.best_input(edge)
            return constants.AFTER_ACCESS * worth * chance / (1 + tried.get(code, 0)), code
        chance, code = self.best_input(edge)
        of_word = constants.WORD / (1 + tried.get(WORD, 0) / DIRECT) ** constants.WORD_DECAY
        if of_word > chance:
            chance, code = of_word, WORD
        gain = chance * worth + (0 if tried else constants.NEVER_FOLLOWED)
        return gain + doubt, None if doubt > gain else code

    def best_input(self, edge: int) -> tuple[float, int]:
        """The best chance of exposing a hidden state behind `edge`, and the input that has it."""
        tried, best, choice = self.tried[edge], 0.0, 0
        for chance, code in self.words.rarity.follow_ups(self._model.target[edge]).ranked:
            if chance <= best:
                break
            if code in tried:
                chance /= (1 + tried[code] / DIRECT) ** constants.INPUT_DECAY
            if chance > best:
                best, choice = chance, code
        return best, choice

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
            value, follow_up = self._value(edge)
            if value >= gain[edge] * 0.999:
                return Task(edge, follow_up, nearby)
            gain[edge] = value
            self._rank(state)
