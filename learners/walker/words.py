"""Random words that may expose a hidden state which no single input does."""

import random
from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, TypeVar

from querist.automata.symbols import Codes
from querist.learners.walker import constants
from querist.learners.walker.model import WorkingModel
from querist.learners.walker.paths import Paths

if TYPE_CHECKING:
    pass

T = TypeVar("T")


class RandomWords:
    """A mixture of several kinds of word, since each kind misses some states entirely."""

    def __init__(self, model: WorkingModel, paths: Paths, rng: random.Random) -> None:
        self._model, self._paths, self._rng = model, paths, rng
        self.exposures: list[Codes] = []
        """The words that exposed each new state."""
        self._asked: set[tuple[int, Codes]] = set()
        self._seed = rng.getrandbits(32)
        self.rate()

    def rate(self) -> None:
        """Catch up with the hypothesis. Until then, words are only less well aimed."""
        from querist.learners.walker.ratings import Ratings  # NumPy is slow to import.

        self.ratings: Ratings = Ratings(self._model, self._paths, self._seed)
        self._separators: dict[tuple[int, int], tuple[list[Codes], list[float]]] = {}

    def after(self, edge: int) -> Codes:
        """A word to follow an edge with: if possible, one that has not followed it yet."""
        model = self._model
        source, state = edge // model.width, model.target[edge]
        for _ in range(constants.REDRAWS):
            if source != state and self._rng.random() < constants.FROM_SOURCE:
                word = self._separator(state, source)
            else:
                word = self._word(state)
            word = self._affordable(state, word)
            if (edge, word) not in self._asked:
                break
        self._asked.add((edge, word))
        return word

    def route(self, goal: int) -> tuple[int, list[int]]:
        """A state, and a way from there to `goal` over edges that may each be an entry."""
        model, state, backwards = self._model, goal, list[int]()
        for _ in range(constants.ROUTE_MOVES):
            edges, cumulative = self.ratings.ways_in(state) if state else ([], [])
            if not edges or model.target[edge := edges[self._draw(cumulative)]] != state:
                break
            state, code = divmod(edge, model.width)
            backwards += [code, *self.loops(state, 0)]
        return state, backwards[::-1]

    def loops(self, state: int, density: float) -> list[int]:
        """A state's loops in a random order, each about `density` times, or more if suspected."""
        model, worth, chance = self._model, self.ratings.worth, self._rng.random
        loops = [e for e in model.edges(state) if model.target[e] == state and e < len(worth)]
        density *= min(1, constants.MAX_LOOPS / max(1, len(loops)))
        inputs = [
            edge % model.width
            for edge in loops
            for _ in range(int(density + min(1, constants.ROUTE_LOOPS * worth[edge]) + chance()))
        ]
        self._rng.shuffle(inputs)
        return inputs

    def tail(self, state: int, mean: float) -> list[int]:
        """About `mean` words and rare inputs in a row. It soon ends in a sink."""
        target, width, exits = self._model.target, self._model.width, self._paths.exits
        chance, tail = self._rng.random, list[int]()
        for _ in range(int(self._rng.expovariate(1) * mean + chance())):
            in_sink = not exits(state)
            if chance() < constants.TAIL_WORDS:
                for code in self._affordable(state, self._word(state)):
                    tail.append(code)
                    state = target[state * width + code]
            else:
                for _ in range(1 if in_sink else 2):
                    code = self._input(state)
                    if not in_sink and not exits(target[state * width + code]):
                        code = self._input(state)
                    tail.append(code)
                    state = target[state * width + code]
            if in_sink and chance() < 0.5:
                break
        return tail

    def _word(self, state: int) -> Codes:
        model, paths, chance = self._model, self._paths, self._rng.random
        kind = chance()
        if kind < constants.REPLAY and self.exposures:
            word = self._choice(self.exposures)
            return word[int(chance() * len(word)) :] if chance() < 0.5 else word
        if not paths.exits(state):
            way, goal = [self._input(state)] * (chance() < 0.5), state
        else:
            near = paths.around(state)
            if kind > 1 - constants.RARE_EDGE:
                for _ in range(4):
                    goal, code = divmod(self._draw(self.ratings.cumulative_sites), model.width)
                    if goal in near.way_in:
                        return (*paths.way(state, goal), code)
            goal = near.states[int(len(near.states) ** chance())]  # The nearest most often.
            goal = goal if paths.exits(goal) else state
            way = paths.way(state, goal)
        if chance() >= constants.SEPARATES:
            return (*way, self._input(goal))
        related = model.splits[goal] and chance() < constants.FROM_SPLIT
        rival = self._choice(model.splits[goal] if related else range(len(model)))
        return (*way, *self._separator(goal, rival))

    def _affordable(self, state: int, word: Codes) -> Codes:
        """The word up to a dear step, which stays only with a chance that falls with its price."""
        if self.ratings.is_priced:
            for index, code in enumerate(word):
                edge = state * self._model.width + code
                if self._rng.random() * self.ratings.dearness(edge) > 1:
                    return (*word[:index], self._input(state))
                state = self._model.target[edge]
        return word

    def _input(self, state: int) -> int:
        return self._draw(self.ratings.near_sites(state).cumulative)

    def _separator(self, state: int, rival: int) -> Codes:
        """A short word on which two states differ, best one that ends in a rare step of `rival`."""
        found = self._separators.get((state, rival))
        if found is None:
            found = self._separators[state, rival] = self._find_separators(state, rival)
        words, cumulative = found
        return words[self._draw(cumulative)] if words else (self._input(state),)

    def _find_separators(self, state: int, rival: int) -> tuple[list[Codes], list[float]]:
        target, label, width = self._model.target, self._model.label, self._model.width
        words: list[Codes] = []
        weights, sites = [], self.ratings.sites
        queue = [(state, rival, tuple[int, ...](), 1.0)] if state != rival else []
        seen = {(state, rival)}
        for p, q, word, weight in queue:
            if len(words) >= constants.MAX_SEPARATORS:
                break
            for code in range(width):
                ours, theirs = p * width + code, q * width + code
                to = target[theirs]
                if label[ours] != label[theirs]:
                    words.append((*word, code))
                    weights.append(
                        weight * (sites[theirs] if theirs < len(sites) else constants.NEW_EDGE)
                    )
                elif to != target[ours] and (pair := (target[ours], to)) not in seen:
                    seen.add(pair)
                    queue.append((*pair, (*word, code), weight * constants.LONGER_SEPARATOR))
        return words, list(accumulate(weights))

    def _draw(self, cumulative: list[float]) -> int:
        return bisect(cumulative, self._rng.random() * cumulative[-1], 0, len(cumulative) - 1)

    def _choice(self, items: Sequence[T]) -> T:
        """`random.choice`, in a quarter of the time."""
        return items[int(self._rng.random() * len(items))]
