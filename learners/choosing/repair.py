"""Changes that improve the score on the steps already stored: redirect, merge and split.

Cheap estimates propose a change, and laying the steps over it decides. So a state that was split
off by bad luck is merged again once it has been sampled, and no decision is final.
"""

from collections.abc import Hashable, Iterator

import numpy as np

from querist.learners.choosing import constants
from querist.learners.choosing.apartness import Apartness
from querist.learners.choosing.model import Change, WorkingModel, description_length
from querist.learners.choosing.rivals import Rivals, best_start, compare_targets
from querist.queries.counting.store import RESET, Array

_RETRY = 1.3  # A change that failed is tried again once its evidence has grown by this factor.
_PASSES = 6
_CONTEXTS = 40  # Of each length, in one search.


class Repair:
    def __init__(self, model: WorkingModel, rng: np.random.Generator) -> None:
        self._model, self._rng = model, rng
        self._failed: dict[Hashable, float] = {}
        self._searched = 0
        self.apartness = Apartness(model)
        self.exposures: list[list[int]] = []
        """The inputs that exposed each new state."""
        self.changes = 0
        """How many changes have been made."""

    def settle(self, thorough: bool = False) -> Rivals:
        """Make the changes that the stored steps call for, and give the rivals that are left."""
        model = self._model
        model.update()
        if thorough:
            self._failed.clear()
        search = thorough or len(model.letters) > 1.1 * self._searched
        for _ in range(_PASSES):
            rivals, before = compare_targets(model, self._rng), self.changes
            self._redirect(rivals)
            if before == self.changes:
                self._merge(rivals)
            if before == self.changes and search:
                self._split_by_context()
                self._split_start()
                if thorough:
                    self._split_by_switch()
                if before == self.changes:
                    self._searched = len(model.letters)
            if before == self.changes:
                return rivals
        return compare_targets(model, self._rng)

    def _is_due(self, change: Hashable, evidence: float) -> bool:
        due = evidence >= self._failed.get(change, 0) * _RETRY
        if due:
            self._failed[change] = evidence
        return due

    def _accept(self, change: Change) -> bool:
        if change.gain < constants.LEAST_GAIN or not self.apartness.allows(change.state):
            return False
        self._model.apply(change)
        self.changes += 1
        return True

    def impose(self, state: int, letter: int, rival: int | None) -> None:
        """Send an edge to `rival`, or else to a copy of its target, whatever the score says."""
        model = self._model
        target, [copy] = model.with_free_states(1)
        if rival is None:
            row = target[old := target[state, letter]]
            target[copy], target[copy, RESET] = np.where(row == old, copy, row), 0
        target[state, letter] = copy if rival is None else rival
        model.apply(model.try_targets(target, model.uses(state, letter)))
        self.changes += 1

    def _redirect(self, rivals: Rivals) -> None:
        model, best = self._model, rivals.advantage.max(axis=1)
        moves, stays = model.votes()
        for edge in np.argsort(-best)[: (best > 2).sum()].tolist():
            state, letter = int(rivals.states[edge]), int(rivals.letters[edge])
            odds = moves[letter] + 0.02
            odds[state] += stays[letter]
            gains = np.where(rivals.advantage[edge] > 2, rivals.advantage[edge], -np.inf)
            rival = int((gains + np.log(odds)).argmax())
            uses = model.count[state, letter]
            if uses and self._is_due((state, letter, rival), uses * best[edge]):
                target = model.target.copy()
                target[state, letter] = rival
                self._accept(model.try_targets(target, model.uses(state, letter)))

    def _merge(self, rivals: Rivals) -> None:
        model = self._model
        together = np.zeros((len(model.target),) * 2)
        np.add.at(together, model.target[rivals.states, rivals.letters], rivals.advantage)
        np.fill_diagonal(together, -np.inf)
        together[~model.used] = together[0] = -np.inf
        best = together.max(axis=1)
        for state in np.argsort(-best)[: (best > -constants.STATE_COST).sum()].tolist():
            into, visits = int(together[state].argmax()), model.count[state].sum()
            if visits and model.count[into].any() and self._is_due((state, into), visits):
                target = model.target.copy()
                target[into] = np.where(model.count[into] > 0, target[into], target[state])
                target[target == state] = into
                self._accept(model.try_targets(target, np.flatnonzero(model.state == state) - 1))

    def _split_by_context(self) -> None:
        model = self._model
        for position, length in self._contexts():
            key = model.state[position], *model.letters[position - length : position + 1].tolist()
            if self._is_due(("split", *key), len(model.letters)):
                self.split(position, length)

    def _split_start(self) -> None:
        """The state after a reset may differ from the one that walks come back to."""
        model = self._model
        (visits,) = (model.state[1:-1] == 0).nonzero()
        for loops in (False, True) if model.mixed[0].any() else ():
            target, [copy] = model.with_free_states(1)
            target[target == 0] = copy
            target[copy] = target[0]
            target[0], target[:, RESET] = model.target[0] if loops else target[0], 0
            if self._accept(model.try_targets(target, visits)):
                return

    def _split_by_switch(self) -> None:
        """A loop may switch a state's chances back and forth, which no short context shows."""
        model = self._model
        states, letters = model.edges()
        loops = (model.target[states, letters] == states) & (model.mixed.sum(axis=1)[states] > 0)
        for edge in np.argsort(-model.count[states, letters] * loops)[
            : min(_CONTEXTS, loops.sum())
        ]:
            state, letter = states[edge], letters[edge]
            target, [copy] = model.with_free_states(1)
            target[copy] = np.where(target[state] == state, copy, target[state])
            target[state, letter], target[copy, letter], target[:, RESET] = copy, state, 0
            if self._accept(model.try_targets(target, model.uses(state, letter))):
                return

    def _contexts(self) -> list[tuple[int, int]]:
        """Steps after which a mixed cell has other frequencies: an example and their number."""
        model = self._model
        states, letters = (model.by_letter(model.mixed) * model.count).nonzero()
        cells, cell = np.unique(states * model.width + model.input[letters], return_inverse=True)
        if not len(cells):
            return []
        order = np.argsort(cell, kind="stable")
        rank = np.empty_like(cell)
        rank[order] = np.arange(len(cell)) - np.searchsorted(cell[order], cell[order])
        totals = np.zeros((len(cells), kinds := rank.max() + 1))
        totals[cell, rank] = model.count[states, letters]
        taken, edge = model.numbered(states, letters), model.numbered(*model.edges())
        (positions,) = (taken < len(states)).nonzero()
        group, found = cell[taken[positions]], []
        for length in range(1, constants.CONTEXT + 1):
            inside = model.letters[positions - length] != RESET
            positions, group = positions[inside], group[inside]
            if not len(positions):
                break
            keys, group = np.unique(
                group * model.count.size + edge[positions - length], return_inverse=True
            )
            example = np.empty_like(keys)
            example[group] = positions
            counts = np.bincount(
                group * kinds + rank[taken[positions]], minlength=len(keys) * kinds
            )
            part, whole = counts.reshape(-1, kinds), totals[cell[taken[example]]]
            gains = _length(whole) - _length(part) - _length(whole - part) - 2 * length
            best = np.argsort(-gains)[: min(_CONTEXTS, (gains > 2).sum())]
            found += [(gains[each] / length, int(example[each]), length) for each in best]
            worth = (part.sum(axis=1) > 5) & (part.max(axis=1) < part.sum(axis=1))
            positions, group = positions[worth[group]], group[worth[group]]
        return [(position, length) for _, position, length in sorted(found, reverse=True)]

    def split(self, position: int, length: int) -> bool:
        """Let the `length` steps before `position` lead elsewhere, if that improves the score."""
        model = self._model
        states = model.state[position - length : position + 1].tolist()
        letters = model.letters[position - length : position].tolist()
        examples = uses = model.uses(states[0], letters[0])
        for offset, letter in enumerate(letters[1:], 1):
            examples = examples[model.letters[examples + offset] == letter]
        asked = model.input[model.letters[examples + length]]
        examples = examples[asked == model.input[model.letters[position]]][-constants.USES :]
        changes = (model.try_targets(t, uses) for t in self._detours(states, letters, examples))
        size = len(model)
        if not self._accept(max(changes, key=lambda change: change.gain)):
            return False
        if len(model) > size:
            self.exposures.append(
                model.input[model.letters[position - length + 1 : position + 1]].tolist()
            )
        return True

    def _detours(self, states: list[int], letters: list[int], examples: Array) -> Iterator[Array]:
        """Targets that take a path through copies of its states, perhaps into another state."""
        model, length = self._model, len(letters)

        def copied(count: int, loops: bool) -> tuple[Array, int]:
            target, copies = model.with_free_states(count)
            for source, letter, state, copy in zip(
                [states[0], *copies], letters, states[1:], copies
            ):
                row = model.target[state]
                target[source, letter], target[copy] = (
                    copy,
                    np.where(loops & (row == state), copy, row),
                )
            target[:, RESET] = 0
            return target, [states[0], *copies][-1]

        for count in range(min(length, 4)):
            target, last = copied(count, loops=True)
            steps = length - count + constants.LOOKAHEAD
            target[last, letters[count]] = best_start(model, examples + count + 1, steps)
            yield target
        yield copied(length, loops=True)[0]
        yield copied(length, loops=False)[0]
        if length > 1:  # The copies keep all edges among them, as if a flag had been set.
            originals = list(dict.fromkeys(states[1:]))
            target, copies = model.with_free_states(len(originals))
            number = np.arange(len(target))
            number[originals] = copies
            target[copies] = number[model.target[originals]]
            target[states[0], letters[0]], target[:, RESET] = copies[0], 0
            yield target


def _length(counts: Array) -> Array:
    samples, outcomes = (each.sum(axis=1, keepdims=True) for each in (counts, counts > 0))
    return description_length(counts, samples, outcomes)
