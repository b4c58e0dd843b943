"""Where states that are still hidden are likeliest to be: behind what is unusual.

A hidden state passes for a known one, its *double*. Each known state is taken to be as likely as
any other to have a double, and that chance is shared among the edges into it, first by kind and
then within each kind. So one of a thousand errors that lead to a sink gets little suspicion, and
the only step of a handshake gets much. The inputs that would expose a double are rated likewise.
"""

import random
from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from querist.automata.symbols import Codes
from querist.learners.walker.fold import Fold


class Menu(NamedTuple):
    """How likely each input is to be the one that exposes a state's double."""

    ranked: list[tuple[float, int]]
    cumulative: list[float]


class Rarity:
    """Ratings of the hypothesis as it was when they were made."""

    def __init__(self, fold: Fold, exposures: Sequence[Codes], rng: random.Random) -> None:
        """`exposures` are the words that exposed earlier doubles."""
        self._fold = fold
        self._rng = rng
        self._menus: dict[int, Menu] = {}
        self._proven = Counter(word[0] for word in exposures if word)

        width = fold.width
        kinds = [
            (to, label, to == edge // width)
            for edge, (to, label) in enumerate(zip(fold.target, fold.label))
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
        """The chance that each edge leads to a double of its target."""

        effects = [self._effect(edge) for edge in range(len(kinds))]
        self._of_effect = Counter(effects)
        self._landmarks = list(
            accumulate(1 / (self._of_effect[e] * of_kind[kind]) for e, kind in zip(effects, kinds))
        )

    def _effect(self, edge: int) -> tuple[int, int, int]:
        return edge % self._fold.width, *self._fold.effect(edge)

    def menu(self, state: int) -> Menu:
        """Favours inputs that do something unusual for the state, or unusual for that input."""
        menu = self._menus.get(state)
        if menu is None:
            effects = [self._effect(edge) for edge in self._fold.edges(state)]
            in_row = Counter(effect[1:] for effect in effects)
            ratings = [
                ((1 + self._proven[code]) / (self._of_effect[effect] or 1)) ** 0.5
                / in_row[effect[1:]]
                * (0.9 + 0.2 * self._rng.random())  # Equals must not always come in one order.
                for code, effect in enumerate(effects)
            ]
            total = sum(ratings)
            ranked = sorted([(r / total, code) for code, r in enumerate(ratings)], reverse=True)
            menu = self._menus[state] = Menu(ranked, list(accumulate(ratings)))
        return menu

    def draw_input(self, state: int) -> int:
        return self._draw(self.menu(state).cumulative)

    def draw_landmark(self) -> int:
        """An unusual edge. A difference that lay dormant tends to show at one."""
        return self._draw(self._landmarks)

    def _draw(self, cumulative: list[float]) -> int:
        return bisect(cumulative, self._rng.random() * cumulative[-1], hi=len(cumulative) - 1)
