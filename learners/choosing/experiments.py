"""Is a mixed cell chance, or a hidden state? Replaying a trace tells.

Two outputs after one and the same trace prove chance. An outcome that only comes back after a
certain trace is a counterexample: Rivest and Schapire's search finds the edge to blame. As in L#,
that edge then gets a target that it is not apart from, and a new state only if there is none.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
from scipy.sparse import csr_array

from querist.learners.bisection import last_holding
from querist.learners.choosing import constants
from querist.learners.choosing.model import WorkingModel
from querist.learners.choosing.repair import Repair
from querist.queries.counting.gateway import CountingGateway
from querist.queries.counting.store import (
    Array,
    questions,
    sums_before,
    walk_starts,
)

_ATTEMPTS = 3  # To explain one outcome, before its cell has twice the samples.
_SHORTENINGS = 8


class _Inconclusive(Exception):
    """The system would not repeat a trace."""


class Experiments:
    def __init__(self, gateway: CountingGateway, model: WorkingModel, repair: Repair) -> None:
        self._gateway, self._model, self._repair = gateway, model, repair
        self._proofs = np.zeros(0, dtype=np.intp)
        """Positions whose output was one of several after the same trace."""
        self._attempts: Counter[tuple[int, int, int]] = Counter()
        self._answers: dict[tuple[int, ...], int] = {}
        self._measured = 0
        self._basis = [1]
        """A position in each state that was added as apart from all others."""

    @property
    def saw_chance(self) -> bool:
        return len(self._proofs) > 0

    def unproven(self) -> Array:
        """By edge: whether it is one of several outcomes, and not known to be chosen among them."""
        model = self._model
        edges = model.by_letter(model.mixed) * model.count > 0
        proven = np.zeros_like(edges)
        proven[model.state[self._proofs], model.letters[self._proofs]] = True
        proven |= proven.sum(axis=0) >= constants.COMMON
        exclusive = (model.input == model.input[:, None]) & ~self._repair.apartness.alternatives
        np.fill_diagonal(exclusive, val=False)
        return edges & (~proven | (edges.astype(float) @ exclusive > 0))  # type: ignore[no-any-return]

    def count_unproven(self) -> int:
        self._find_proofs()
        return int(self.unproven().sum())

    def _find_proofs(self) -> None:
        model, unproven = self._model, self.unproven()
        if unproven.any():
            cells = model.by_letter(model.by_input(unproven)) > 0
            (positions,) = model.at_positions(cells).nonzero()
            asked = questions(model.letters, model.input)[positions]
            order = np.argsort(asked)
            positions, asked = positions[order], asked[order]
            letters = model.letters[positions]
            (pairs,) = ((asked[1:] == asked[:-1]) & (letters[1:] != letters[:-1])).nonzero()
            found = positions[np.union1d(pairs, pairs + 1)]
            edges = model.state[found] * len(model.input) + model.letters[found]
            self._proofs = np.union1d(self._proofs, found[np.unique(edges, return_index=True)[1]])
            question = np.unique(asked, return_inverse=True)[1]
            gave = csr_array((np.ones(len(letters)), (question, letters)))
            first, second = (gave.T @ gave).nonzero()
            self._repair.apartness.alternatives[first, second] |= first != second

    def vanished(self) -> list[int]:
        """The first position of each outcome that was last seen before its cell gave any other."""
        model = self._model
        states, letters = (model.by_letter(model.mixed) * model.count).nonzero()
        taken, order = model.numbered(states, letters), np.arange(len(model.letters))
        first, last = np.full(len(states) + 1, len(order)), np.zeros(len(states) + 1, dtype=np.intp)
        np.minimum.at(first, taken, order)
        np.maximum.at(last, taken, order)
        cells = states * model.width + model.input[letters]
        return [
            int(first[edge])
            for edge, cell in enumerate(cells)
            if (first[:-1][cells == cell] <= last[edge]).sum() == 1
        ]

    def explain(self, budget: float) -> bool:
        """Look into the unproven outcomes, the nearest first. Says whether that asked anything."""
        model, store = self._model, self._model.store
        self._find_proofs()
        unproven, size = self.unproven(), len(store)
        if not unproven.any():
            return False
        self._measure()
        (positions,) = model.at_positions(unproven).nonzero()
        positions = positions[np.argsort(self._effort[positions], kind="stable")]
        edges = model.state[positions] * len(model.input) + model.letters[positions]
        for position in positions[np.sort(np.unique(edges, return_index=True)[1])].tolist():
            state, letter = int(model.state[position]), int(model.letters[position])
            samples = int(model.samples[state, model.input[letter]])
            key = state, letter, samples.bit_length()
            if self._attempts[key] < _ATTEMPTS and self.unproven()[state, letter]:
                self._attempts[key] += 1
                with suppress(_Inconclusive):
                    while (position := self._explain(position)) and len(store) < size + budget:
                        pass
                model.update()
            if len(store) > size + budget:
                break
        return len(store) > size

    def _measure(self) -> None:
        """What it takes to replay each stored trace, and the easiest trace to each state."""
        model = self._model
        self._measured = self._repair.changes
        chance = model.chance
        self._chance = np.where(self.unproven(), np.maximum(chance, 0.5), chance)
        starts = walk_starts(model.letters)
        surprisal = -np.log(np.where(chance > 0, self._chance, 1))
        rarity = sums_before(model.at_positions(surprisal), starts)
        self._effort = np.log(np.arange(len(rarity)) - starts + 2) + rarity
        self._effort[self._basis] -= 0.7
        least = np.full(len(chance), np.inf)
        np.minimum.at(least, model.state[:-1], self._effort)
        (best,) = (self._effort <= least[model.state[:-1]] + 1e-9).nonzero()
        states, first = np.unique(model.state[best], return_index=True)
        self._access = dict(zip(states.tolist(), map(model.store.trace, best[first].tolist())))

    def _explain(self, position: int) -> int:
        """Correct one edge before an outcome. Gives where it is still unexplained, or else 0."""
        if self._measured != self._repair.changes:
            self._measure()
        model, access, steps = self._model, self._access, self._model.store.trace(position)
        states = model.state[position - len(steps) : position + 1].tolist()
        if steps == access[states[-1]]:
            return 0  # The cell's other outcomes are the ones to explain.
        self._answers.clear()
        letter = int(model.letters[position])

        def shows(state: int, rest: Sequence[int]) -> bool:
            return self._answer([*access[state], *rest], letter) == letter

        if shows(states[-1], ()) or not _shorten(states, steps, shows):
            return 0
        frontier, suffix = [*access[states[0]], steps[0]], steps[1:]
        apartness = self._repair.apartness
        other = self._answer([*access[states[1]], *suffix], letter)
        for _ in range(apartness.repeats(letter, other) - 1):
            if self._ask([*frontier, *suffix], letter) != letter:
                return 0
        rival = self._identify(frontier, [*suffix, letter])
        self._repair.impose(states[0], steps[0], rival)
        if rival is None:
            self._basis.append(apartness.node(frontier).position)
            self._repair.exposures.append(model.input[[*suffix, letter]].tolist())
        position = apartness.node([*frontier, *suffix, letter]).position - 1
        return position if self.unproven()[model.state[position], letter] else 0

    def _identify(self, frontier: list[int], evidence: list[int]) -> int | None:
        """A state that is not apart from a trace, not even on the steps that refuted its own."""
        apartness, access = self._repair.apartness, self._access
        left, apart, tried = list(access), [], set[tuple[int, ...]]()
        while True:
            apart += [state for state in left if apartness.witness(frontier, access[state])]
            left = [state for state in left if state not in apart]
            if not left or (left[0],) in tried:
                break
            pair = tuple(left[:2])
            if len(pair) == 2 and pair not in tried:
                if steps := apartness.witness(access[left[0]], access[left[1]]):
                    self._probe(frontier, steps)
            else:
                pair = pair[:1]
                self._probe(access[left[0]], evidence)
            tried.add(pair)
        apartness.keep_apart(frontier, [access[state] for state in apart])
        return left[0] if left else None

    def _probe(self, trace: list[int], steps: list[int]) -> None:
        """Take `steps` after a trace, and again while chance may be why the outputs differ."""
        plan, repeats = [*trace, *steps], 0
        for _ in range(int(4 * constants.REPEATS / constants.LEAST_ODDS)):
            taken = self._gateway.walk(plan)
            if len(taken) > len(trace):
                repeats += 1
                expected = plan[len(taken) - 1]
                if repeats >= self._repair.apartness.repeats(taken[-1], expected):
                    return

    def _answer(self, trace: list[int], letter: int) -> int:
        """What comes after a trace in place of `letter`. That itself gets several chances."""
        if (key := tuple(trace)) not in self._answers:
            for _ in range(constants.REPEATS):
                self._answers[key] = answer = self._ask(trace, letter)
                if not self._repair.apartness.alternatives[answer, letter]:
                    break
        return self._answers[key]

    def _ask(self, trace: list[int], letter: int) -> int:
        """Repeat a trace, and take the input of `letter` after it."""
        odds, state, model = 1.0, 0, self._model
        for step in trace:
            odds, state = odds * self._chance[state, step], model.target[state, step]
        for _ in range(0 if odds < constants.LEAST_ODDS else 1 if odds == 1 else int(4 / odds)):
            if taken := self._gateway.walk([*trace, letter])[len(trace) :]:
                return taken[0]
        raise _Inconclusive


def _shorten(
    states: list[int], steps: list[int], shows: Callable[[int, Sequence[int]], bool]
) -> bool:
    """Cut a path down in place until its first step is to blame. False if it does not repeat."""
    low = high = len(steps)
    while low == high or not shows(states[low], steps[low:]):  # Ever further back from the end.
        if not low:
            return False
        high, low = low, max(0, 2 * low - len(steps) - 1)
    low = last_holding(low, high, lambda at: shows(states[at], steps[at:]))
    del steps[:low], states[:low]
    failures, start = 0, 1
    while start < len(steps) and failures < _SHORTENINGS:  # Leave out cycles.
        ends = [end for end in range(len(steps), start, -1) if states[end] == states[start]]
        for end in dict.fromkeys([*ends[:1], *ends[-1:]]):
            if shows(states[0], steps[:start] + steps[end:]):
                del steps[start:end], states[start:end]
                break
            failures += 1
        else:
            start += 1
    while len(steps) > 1 and shows(states[1], steps[1:]):
        del steps[0], states[0]
    return True
