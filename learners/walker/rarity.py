"""Where states that are still hidden are likeliest to be, and which inputs would expose them.

A hidden state passes for a known one, of which it is a *copy*. Each known state is taken to be as
likely as any other to have a copy, and that chance is shared among the edges into it, first by
kind and then within each kind. So one of a thousand errors that lead to a sink gets little
suspicion, and the only step of a handshake gets much. The inputs that would expose a copy are
rated likewise.
"""

import random
from collections import Counter
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from querist.automata.symbols import Codes
from querist.learners.walker import constants
from querist.learners.walker.model import LOOP, WorkingModel
from querist.learners.walker.paths import Paths


class FollowUps(NamedTuple):
    """How likely each input is to be the one that exposes a state's copy."""

    ranked: list[tuple[float, int]]
    cumulative: list[float]


class Rarity:
    """Ratings of the hypothesis as it was when they were made.

    An edge's *kind* is its target, its output and whether it is a loop. Its *step* is its input
    and kind. Its *effect* is its input, output, and target or `LOOP`.
    """

    def __init__(
        self, model: WorkingModel, paths: Paths, exposures: list[Codes], rng: random.Random
    ) -> None:
        """`exposures` are the words that exposed earlier copies."""
        self._model, self._paths, self._rng = model, paths, rng
        self._exposed = Counter([word[0] for word in exposures])
        self._follow_ups: dict[int, FollowUps] = {}

        loops = [to == edge // model.width for edge, to in enumerate(model.target)]
        kinds = list(zip(model.target, model.label, loops))
        self._steps = list(zip([*range(model.width)] * len(model), kinds))
        self.of_kind, self._of_step = Counter(kinds), Counter(self._steps)
        self._effects = {
            (code, kind): (code, kind[1], LOOP if kind[2] else kind[0])
            for code, kind in self._of_step
        }
        self._of_effect: dict[tuple[int, int, int], int] = {}
        for effect, count in zip(self._effects.values(), self._of_step.values()):
            self._of_effect[effect] = self._of_effect.get(effect, 0) + count

        self.weights = self._weights()
        """The chance that each edge leads to a copy of its target."""
        self.is_priced = max(paths.prices.reset, *paths.prices.inputs) > 1
        self.worth = self.weights
        """The same, lowered where testing the edge is dear."""
        if self.is_priced:
            self.worth = [w / self.dearness(edge) for edge, w in enumerate(self.weights)]

    def _weights(self) -> list[float]:
        """A part goes to rare edges whose input and output have many other effects."""
        inputs_of_kind = Counter([kind for _, kind in self._of_step])
        kinds_into = Counter([to for to, _, _ in self.of_kind])
        of_input = Counter([code for code, _, _ in self._of_effect])
        of_output = Counter([label for label, _ in {effect[1:] for effect in self._of_effect}])
        rare, varied = [], []
        for (code, kind), count in self._of_step.items():
            shared = self.of_kind[kind] * inputs_of_kind[kind] * count
            rare.append(1 / (kinds_into[kind[0]] * shared**0.5))
            unusual = of_output[kind[1]] / self._of_effect[self._effects[code, kind]]
            varied.append(of_input[code] * unusual**0.7 / inputs_of_kind[kind])
        share, total = (
            constants.VARIED,
            sum([v * n for v, n in zip(varied, self._of_step.values())]),
        )
        scale = share * len(self._model) / total
        weight = dict(
            zip(self._of_step, [(1 - share) * r + scale * v for r, v in zip(rare, varied)])
        )
        return list(map(weight.__getitem__, self._steps))

    def dearness(self, edge: int) -> float:
        """How many times dearer an edge makes a test, by its input or the reset that it forces."""
        model, paths = self._model, self._paths
        state, code = divmod(edge, model.width)
        ends = paths.exits(state) and not paths.exits(model.target[edge])
        extra = paths.prices.inputs[code] - 1 + (paths.prices.reset - 1 if ends else 0)
        return 1 + max(0, extra) / constants.TYPICAL_TEST

    def follow_ups(self, state: int) -> FollowUps:
        """Favours inputs that do something unusual for the state, or unusual for that input."""
        found = self._follow_ups.get(state)
        if found is None:
            edges, jitter = self._model.edges(state), self._rng.random
            effects = list(map(self._model.effect, edges))
            in_state = Counter(effects)
            ratings = [
                (1 + self._exposed.get(code, 0)) ** constants.EXPOSED_BEFORE
                / self._of_effect.get((code, *effect), 1) ** constants.RARE_EFFECT
                / in_state[effect] ** constants.RARE_IN_STATE
                * (0.9 + 0.2 * jitter())  # Equals must not always come in one order.
                for code, effect in enumerate(effects)
            ]
            least = sum(ratings) * constants.ANY_INPUT / len(ratings)
            ratings = [rating + least for rating in ratings]
            total = sum(ratings)
            if self.is_priced:
                ratings = [rating / self.dearness(e) for rating, e in zip(ratings, edges)]
            ranked = sorted([(r / total, code) for code, r in enumerate(ratings)], reverse=True)
            found = self._follow_ups[state] = FollowUps(ranked, list(accumulate(ratings)))
        return found

    @cached_property
    def rare_edges(self) -> list[float]:
        """Cumulative weights of unusual edges. A difference that lay dormant shows at one."""
        rarity = {
            step: 1 / (self._of_effect[effect] * self.of_kind[step[1]])
            for step, effect in self._effects.items()
        }
        return list(accumulate(map(rarity.__getitem__, self._steps)))

    @cached_property
    def targets(self) -> dict[tuple[int, int], list[int]]:
        """The states that each input and output lead to, other than by a loop."""
        targets: dict[tuple[int, int], list[int]] = {}
        for code, label, to in self._of_effect:
            if to != LOOP:
                targets.setdefault((code, label), []).append(to)
        return targets
