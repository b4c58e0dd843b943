"""Where states that are still hidden are likeliest to be entered, and where they would show.

A hidden state passes for a known one, of which it is a *copy*. Some edge is its *entry*, and some
later edge, its *site*, gives another output than predicted. Each edge is rated as both, by a
product of powers of how common its input, output and target are. So one of a thousand errors that
lead to a sink gets little suspicion, and the only step of a handshake gets much. The ratings
flatten as the run ages, because a state that is still hidden is not where they say.
"""

from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from querist.learners.walker import constants
from querist.learners.walker.model import WorkingModel
from querist.learners.walker.paths import Paths

Column: TypeAlias = NDArray[Any]
"""One value for each edge."""


class NearSites(NamedTuple):
    """The chance that each of a state's inputs exposes a copy of it."""

    ranked: list[tuple[float, int]]
    cumulative: list[float]


class Ratings:
    """Ratings of the hypothesis as it was when they were made.

    Edges are *parallel* if they have one source, output and target. They have one *effect* if they
    have one input and output, and either have one target or are all loops.
    """

    def __init__(self, model: WorkingModel, paths: Paths, seed: int) -> None:
        """The `seed` orders parallel edges. Testing the first says much about the others."""
        self._model, self._paths = model, paths
        self._near_sites: dict[int, NearSites] = {}
        self._far_sites: dict[int, list[tuple[float, int]]] = {}
        self._ways_in: dict[int, tuple[list[int], list[float]]] = {}
        self._size, width = len(model), model.width

        edges, target, output = np.arange(len(model.target)), *np.array([model.target, model.label])
        source, code = np.divmod(edges, width)
        loop, access = target == source, np.array(model.entry)[target] == edges
        fatal = ~loop & loop.reshape(-1, width).all(axis=1)[target]
        depth = np.array(list(map(len, model.words)))[source]
        step, parallel = _Groups(code, output), _Groups(source, output, target)
        effect = _Groups(step.keys, np.where(loop, self._size, target))
        kind = _Groups(target, output, loop)
        lot = np.random.default_rng(seed).random(len(edges)) + access
        sharpness = 1 / (1 + constants.FLATTENING * model.age**2)

        entry = (
            _Groups(code).variety(step) ** constants.ENTRY_OUTPUTS
            * constants.ENTRY_FIRST_OUTPUT ** (_Groups(output).total(access) > access)
            / parallel.sizes**constants.ENTRY_PARALLEL
            / parallel.rank(lot) ** constants.ENTRY_RANK
            / effect.sizes**constants.ENTRY_EFFECT
            / _Groups(target).variety(kind) ** constants.ENTRY_KINDS
        ) ** sharpness
        entry = entry * self._size / entry.sum() + constants.ENTRY_ANY / width

        site = (
            (1 + depth) ** constants.SITE_DEPTH
            * constants.SITE_FATAL**fatal
            / parallel.sizes**constants.SITE_PARALLEL
            / effect.sizes**constants.SITE_EFFECT
        ).reshape(-1, width) ** sharpness
        site += constants.SITE_ANY * site.mean(axis=1, keepdims=True)
        site /= site.sum(axis=1, keepdims=True) ** constants.SITE_LEVEL
        site /= np.average(site.sum(axis=1)[target], weights=entry)

        self.entries: list[float] = entry.tolist()
        """The chance that each edge leads to a copy of its target."""
        self.worth = self.entries
        """The same, lowered where testing the edge is dear."""
        self.is_priced = max(paths.prices.reset, *paths.prices.inputs) > 1
        if self.is_priced:
            dearness = np.array(list(map(self.dearness, edges.tolist())))
            self.worth = (entry / dearness).tolist()
            site /= dearness.reshape(-1, width)
        self.sites: list[float] = site.ravel().tolist()
        """The chance that each edge is where a copy of its source shows, lowered likewise."""
        self._site, self._moves_to = site, np.where(loop, -1, target)
        self._far = constants.FAR * (1 + constants.FAR_GROWTH * model.age)
        self.best_far_site = self._far * max(self.sites)

    def dearness(self, edge: int) -> float:
        """How many times dearer an edge makes a test, by its input or the reset that it forces."""
        model, paths = self._model, self._paths
        state, code = divmod(edge, model.width)
        ends = paths.exits(state) and not paths.exits(model.target[edge])
        extra = paths.prices.inputs[code] - 1 + (paths.prices.reset - 1 if ends else 0)
        return 1 + max(0, extra) / constants.TYPICAL_TEST

    def near_sites(self, state: int) -> NearSites:
        """A state that is too new to have been rated is taken to be like its origin."""
        found = self._near_sites.get(state)
        if found is None:
            rated = state
            while rated >= self._size:
                rated = self._model.splits[rated][0]
            row = self._site[rated].tolist()
            ranked = sorted(zip(row, range(len(row))), reverse=True)
            found = self._near_sites[state] = NearSites(ranked, list(accumulate(row)))
        return found

    def far_sites(self, state: int) -> list[tuple[float, int]]:
        """The edges of other states where a copy of `state` is likeliest to show, best first."""
        found = self._far_sites.get(state)
        if found is None:
            states, costs, _ = self._paths.around(state)
            usable = [s != state and s < self._size and bool(self._paths.exits(s)) for s in states]
            others, distances = np.array(states)[usable], np.array(costs)[usable] - constants.TEST
            decay = self._far / np.maximum(distances, 1) ** constants.FAR_DECAY
            chances = (self._site[others] * decay[:, None]).ravel()
            best = np.argsort(-chances, kind="stable")[: constants.MAX_FAR_SITES]
            rows, codes = np.divmod(best, self._model.width)
            edges = others[rows] * self._model.width + codes
            found = self._far_sites[state] = list(zip(chances[best].tolist(), edges.tolist()))
        return found

    def ways_in(self, state: int) -> tuple[list[int], list[float]]:
        """The edges into a state from others that are no deeper, and their cumulative worth."""
        found = self._ways_in.get(state)
        if found is None:
            model, depth = self._model, len(self._model.words[state])
            edges = np.flatnonzero(self._moves_to == state).tolist()
            edges = [edge for edge in edges if model.depth(edge) <= depth]
            found = self._ways_in[state] = edges, list(accumulate(self.worth[e] for e in edges))
        return found

    @cached_property
    def cumulative_sites(self) -> list[float]:
        return list(accumulate(self.sites))


class _Groups:
    """The edges, grouped by their values in some columns."""

    def __init__(self, first: Column, *others: Column) -> None:
        keys = first
        for column in others:
            keys = keys * (int(column.max()) + 1) + column
        self.keys: Column = np.unique(keys, return_inverse=True)[1] if others else keys
        self.sizes: Column = np.bincount(self.keys)[self.keys]

    def total(self, values: Column) -> Column:
        return np.bincount(self.keys, values)[self.keys]

    def variety(self, finer: "_Groups") -> Column:
        """Into how many of the `finer` groups each edge's group falls."""
        return self.total(1 / finer.sizes)

    def rank(self, order: Column) -> Column:
        """Each edge's place in its group, from 1."""
        by_group = np.lexsort((order, self.keys))
        keys, ranks = self.keys[by_group], np.empty_like(self.keys)
        ranks[by_group] = np.arange(1, len(keys) + 1) - np.searchsorted(keys, keys)
        return ranks
