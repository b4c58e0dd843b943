"""The paths that a hypothesis may lack, the likeliest first.

A test reaches a state, takes any steps, and ends with a word that would complete some state.
What hypotheses of validators lack is mostly close to what they have: the steps follow known
transitions before they leave them, and the last one leads where its input leads elsewhere.
"""

import heapq
from collections.abc import Iterator, Set
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from querist.automata.symbols import Codes
from querist.queries.equivalence.default import constants
from querist.queries.equivalence.default.paths import Paths


class _Branch(NamedTuple):
    origin: int
    access: Codes
    steps: Codes
    state: int
    """Where the hypothesis is after the steps."""


def branches(paths: Paths, favoured: Set[int] = frozenset()) -> Iterator[Codes]:
    """Best-first search over the steps and their endings. The hypothesis must have a sink.

    Keywords are expected of the `favoured` inputs, and most of all at the start of a word.
    """
    rows, weights = paths.machine.transitions, _Weights(paths, favoured)
    endings = cache(weights.endings)
    # An entry has its negated weight, the rank of its ending if one is chosen, and its branch.
    queue = [(-weights.origin(s, word), -1, _Branch(s, word, (), s)) for s, word in weights.live]
    heapq.heapify(queue)
    while True:
        weight, rank, branch = heapq.heappop(queue)
        origin, access, steps, state = branch
        ranked = endings(origin, steps[-1:], state)
        if rank < 0:
            for code, share in weights.steps(branch):
                longer = _Branch(origin, access, (*steps, code), rows[state][code])
                heapq.heappush(queue, (weight * share, -1, longer))
        else:
            yield access + steps + ranked[rank][1]
            weight /= ranked[rank][0]
        if rank + 1 < len(ranked):
            heapq.heappush(queue, (weight * ranked[rank + 1][0], rank + 1, branch))


class _Weights:
    """How likely each part of a branch is."""

    def __init__(self, paths: Paths, favoured: Set[int]) -> None:
        self._paths, self._favoured, machine = paths, favoured, paths.machine
        self.live = [each for each in paths.access if each[0] not in paths.sinks] or paths.access
        self._access = {word for _, word in self.live}
        completions = dict.fromkeys([(), *(paths.completion(state) for state, _ in self.live)])

        def answer(state: int, word: Codes) -> Codes:
            return tuple(machine.trace(word, state)[-1:] or machine.labels[state])

        self._completed = {
            word: {s for s, _ in self.live if answer(s, word) != answer(paths.sinks[0], word)}
            for word in list(completions)[: constants.MOST_ENDINGS]
        }
        """The states that each ending tells from the sink."""

    def origin(self, state: int, access: Codes) -> float:
        """Ways part where others do. Short words are tried anyway, so depth counts as well."""
        if self._favoured:
            return 1 if access else len(self.live)
        return max(1, len(self._paths.moves(state))) * max(2, 1 + len(access))

    def steps(self, branch: _Branch) -> Iterator[tuple[int, float]]:
        """Each next input with its share. A known transition weighs as much as the alphabet."""
        paths, steps = self._paths, branch.steps
        row = paths.machine.transitions[branch.state]
        weights = [1.0 if target in paths.sinks else len(row) for target in row]
        for code in self._favoured - set(steps):
            weights[code] = len(row)
        if steps:
            run = len([*takewhile(steps[-1].__eq__, reversed(steps))])
            if run <= len(constants.RUN):
                weights[steps[-1]] = max(weights[steps[-1]], len(row) * constants.RUN[run - 1])
            if len(steps) == 2 and run == 1:
                weights[steps[0]] = max(weights[steps[0]], len(row) * constants.QUOTE)
        else:  # Those that another state's access word takes are that state's branches.
            weights = [w * ((*branch.access, c) not in self._access) for c, w in enumerate(weights)]
        total = sum(weights) + constants.STOP
        return ((code, weight / total) for code, weight in enumerate(weights) if weight)

    def endings(self, origin: int, last: Codes, state: int) -> list[tuple[float, Codes]]:
        """Each ending with its share, in descending order."""
        targets = self._paths.live_targets(*last) if last else ()
        weights = {
            ending: (1 + len(ending))
            * (1 if states.isdisjoint(targets) else constants.SAME_TARGET)
            * constants.NEARBY ** ((origin in states) + (state in states) + (not ending))
            for ending, states in self._completed.items()
        }
        total = sum(weights.values()) / 2  # The best ending is then about as due as the branch.
        return sorted(((weight / total, word) for word, weight in weights.items()), reverse=True)
