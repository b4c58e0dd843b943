"""Where states that are still hidden are likeliest to be: behind what is unusual.

A hidden state passes for a known one, of which it is a *copy*. Each known state is taken to be as
likely as any other to have a copy, and that chance is shared among the edges into it, first by
kind and then within each kind. So one of a thousand errors that lead to a sink gets little
suspicion, and the only step of a handshake gets much. The inputs that would expose a copy are
rated likewise.
"""

import random
from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from querist.automata.symbols import Codes
from querist.learners.walker.model import WorkingModel


class FollowUps(NamedTuple):
    """How likely each input is to be the one that exposes a state's copy."""

    ranked: list[tuple[float, int]]
    cumulative: list[float]


class Rarity:
    """Ratings of the hypothesis as it was when they were made."""

    def __init__(self, model: WorkingModel, exposures: Sequence[Codes], rng: random.Random) -> None:
        """`exposures` are the words that exposed earlier copies."""
        self._model = model
        self._rng = rng
        self._follow_ups: dict[int, FollowUps] = {}
        self._proven = Counter(word[0] for word in exposures if word)

        width = model.width
        kinds = [
            (to, label, to == edge // width)
            for edge, (to, label) in enumerate(zip(model.target, model.label))
        ]
        steps = [(edge % width, kind) for edge, kind in enumerate(kinds)]
        of_kind, of_step = Counter(kinds), Counter(steps)
        inputs_of_kind = Counter(kind for _, kind in of_step)
        kinds_into = Counter(to for to, _, _ in of_kind)
        self.weights = [
            1
            / (kinds_into[kind[0]] * (of_kind[kind] * inputs_of_kind[kind] * of_step[step]) ** 0.5)
            for kind, step in zip(kinds, steps)
        ]
        """The chance that each edge leads to a copy of its target."""

        effects = [self._effect(edge) for edge in range(len(kinds))]
        self._of_effect = Counter(effects)
        self._rare_edges = list(
            accumulate(1 / (self._of_effect[e] * of_kind[kind]) for e, kind in zip(effects, kinds))
        )

    def _effect(self, edge: int) -> tuple[int, int, int]:
        return edge % self._model.width, *self._model.effect(edge)

    def follow_ups(self, state: int) -> FollowUps:
        """Favours inputs that do something unusual for the state, or unusual for that input."""
        found = self._follow_ups.get(state)
        if found is None:
            effects = [self._effect(edge) for edge in self._model.edges(state)]
            in_row = Counter(effect[1:] for effect in effects)
            ratings = [
                ((1 + self._proven[code]) / (self._of_effect[effect] or 1)) ** 0.5
                / in_row[effect[1:]]
                * (0.9 + 0.2 * self._rng.random())  # Equals must not always come in one order.
                for code, effect in enumerate(effects)
            ]
            total = sum(ratings)
            ranked = sorted([(r / total, code) for code, r in enumerate(ratings)], reverse=True)
            found = self._follow_ups[state] = FollowUps(ranked, list(accumulate(ratings)))
        return found

    def draw_input(self, state: int) -> int:
        return self._draw(self.follow_ups(state).cumulative)

    def draw_rare_edge(self) -> int:
        """An unusual edge. A difference that lay dormant tends to show at one."""
        return self._draw(self._rare_edges)

    def _draw(self, cumulative: list[float]) -> int:
        return bisect(cumulative, self._rng.random() * cumulative[-1], hi=len(cumulative) - 1)
