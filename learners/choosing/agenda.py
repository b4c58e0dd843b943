"""What is most worth asking next: the tests with the best chance of a surprise for their cost.

An edge can lead to a rival of its target, or to a hidden copy of it, which some follow-up input
would expose. As in the walker, copies are suspected behind unusual edges, and exposed by unusual
inputs.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from querist.learners.choosing import constants
from querist.learners.choosing.model import WorkingModel
from querist.learners.choosing.rivals import Rivals
from querist.learners.choosing.steering import Steering
from querist.queries.counting.store import Array, open_letter

Separated: TypeAlias = defaultdict[tuple[int, int, int], Counter[int]]
"""By state, letter and target: how often the edge was tested against each rival."""

_RIVALS = 3  # Of one edge, in one batch.
_MAX_REPEATS = 200  # Of one follow-up, in one batch.


class Task(NamedTuple):
    state: int
    letter: int
    follow_up: int | None = None
    """The input to try after the letter."""
    rival: int | None = None
    """The state to tell the letter's target from."""


def _kinds(*columns: Array) -> Array:
    """A number for each row of the columns, which equal rows share."""
    key = columns[0]
    for column in columns[1:]:
        key = key * (column.max(initial=0) + 1) + column
    return np.unique(key, return_inverse=True)[1]


def _alike(*columns: Array) -> Array:
    """For each row of the columns, how many rows equal it."""
    kinds = _kinds(*columns)
    return np.bincount(kinds)[kinds]


class Agenda:
    def __init__(
        self,
        model: WorkingModel,
        rivals: Rivals,
        steering: Steering,
        separated: Separated,
        exposures: Sequence[Sequence[int]],
    ) -> None:
        """`exposures` are the inputs that exposed earlier copies."""
        self._model, self._rivals = model, rivals
        self.steering, self.separated, self.exposures = steering, separated, exposures
        states, letters = rivals.states, rivals.letters
        size, labels = len(model.target), np.array(model.store.label)[letters]
        self._targets = targets = model.target[states, letters]
        effects = np.where(targets == states, size, targets)

        # A target's chance of having a copy is shared among the kinds of edge into it.
        kind, of_step = _kinds(targets, labels, effects), _alike(targets, letters, effects)
        of_kind, inputs_of_kind = np.bincount(kind)[kind], np.bincount(kind, 1 / of_step)[kind]
        kinds_into = np.bincount(targets, 1 / of_kind)[targets]
        self._hiding = 1 / (kinds_into * np.sqrt(of_kind * inputs_of_kind * of_step))

        of_effect, ratings = _alike(letters, effects), np.zeros((size, model.width))
        unusual = of_effect**-0.5 / _alike(states, labels, effects)
        np.add.at(ratings, (states, model.input[letters]), unusual)
        ratings[ratings == 0] = 1
        ratings *= np.sqrt(1 + np.bincount([word[0] for word in exposures], minlength=model.width))
        self.ratings = ratings / ratings.sum(axis=1, keepdims=True)
        """By state, how likely each input is to expose a copy of it."""
        self.rarity = 1 / (of_effect * of_kind)
        """By edge. A difference that lay dormant tends to show at a rare one."""

        self._in_reach = model.used & (steering.delay <= constants.OUT_OF_REACH)
        chance, ends = model.chance[states, letters], np.array(steering.is_sink)[targets]
        self._cost = (3 + steering.reach[states] * np.where(ends, 1, 0.4)) / chance
        delay = steering.delay[states] / chance + self._cost * (1 - chance)
        self._cost[delay > constants.OUT_OF_REACH] = np.inf

    def _doubts(self) -> Array:
        """By edge, the chance of each other target."""
        model, (states, letters, _, advantage) = self._model, self._rivals
        edges, targets, size = np.arange(len(states)), self._targets, len(model.target)
        moves, stays = model.votes()
        odds = moves[letters] + 1 / size
        odds[edges, states] += stays[letters]
        root, sampled = np.sqrt(model.chance), (model.samples > 0).astype(float)
        likeness = (root @ root.T + 1) / (sampled @ sampled.T + 1)
        entries = 1 + np.bincount(targets, minlength=size)
        odds += 0.5 * (likeness**4 / np.sqrt(entries)[:, None])[targets]
        odds *= np.exp(np.minimum(advantage, 0)) * (advantage > -constants.REFUTED)
        doubts: Array = odds / odds.sum(axis=1, keepdims=True)
        doubts[edges, targets] = 0
        for edge, step in enumerate(zip(states.tolist(), letters.tolist(), targets.tolist())):
            for rival, times in self.separated.get(step, Counter()).items():
                doubts[edge, rival] *= 0.1 if times < 2 else 0
        return doubts

    def identifications(self) -> list[Task]:
        """A test of each edge against its likeliest rival, if it has any left."""
        doubts, (states, letters, *_) = self._doubts(), self._rivals
        (edges,) = (doubts.any(axis=1) & np.isfinite(self._cost)).nonzero()
        columns = states[edges], letters[edges], doubts.argmax(axis=1)[edges]
        return [Task(s, x, rival=r) for s, x, r in zip(*(column.tolist() for column in columns))]

    def tests(self, budget: float, rng: np.random.Generator) -> list[Task]:
        """The inputs never tried in a state, and the best tests that cost about `budget`."""
        model, (states, letters, followed, _) = self._model, self._rivals
        tasks, tried = self.samples(model.samples == 0), model.by_input(followed)
        hidden, doubts = self._hiding[:, None] * self.ratings[self._targets], self._doubts()
        rivals = np.argsort(-doubts, axis=1)[:, :_RIVALS]
        repeats = range(min(3 + int(budget / max(1, hidden.size)), _MAX_REPEATS))
        follow_ups = [hidden / (1 + tried + repeat) ** 2 for repeat in repeats]
        gains = np.hstack([np.take_along_axis(doubts, rivals, axis=1), *follow_ups])
        gains *= rng.uniform(0.7, 1, gains.shape) / self._cost[:, None]
        count = min(int(budget / 3) + 1, int(np.count_nonzero(gains)))
        best = np.argpartition(-gains.ravel(), count - 1)[:count]
        edges, choices = np.divmod(best[np.argsort(-gains.ravel()[best])], gains.shape[1])
        count = 1 + int(np.searchsorted(np.cumsum(self._cost[edges] + 2), budget))
        for edge, choice in zip(edges[:count].tolist(), choices.tolist()):
            step = int(states[edge]), int(letters[edge])
            if choice < rivals.shape[1]:
                tasks.append(Task(*step, rival=int(rivals[edge, choice])))
            else:
                tasks.append(Task(*step, follow_up=(choice - rivals.shape[1]) % model.width))
        return tasks

    def samples(self, wanted: Array) -> list[Task]:
        """Tasks that try each cell so many times more."""
        tasks = []
        for state, code in np.argwhere((wanted >= 1) & self._in_reach[:, None]).tolist():
            tasks += [Task(state, open_letter(code))] * int(wanted[state, code])
        return tasks
