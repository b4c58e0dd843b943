"""A hypothesis laid over every stored step, and the score that decides between hypotheses.

An *edge* is a state and a letter, and a *cell* is a state and an input. Every edge has a target,
which is a guess until the edge is used, so every position of the store is in some state. Counting
the letters of each state then gives the outcomes of each cell. A cell is *mixed* if it has several:
either the system chooses there, or the state stands for several of the system's.

The score is the length of a description of the outputs given the model, plus a price for each
state and each further outcome. A certain cell costs nothing.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import gammaln

from querist.automata.choosing import MDP, ChoosingMachine, Outcome
from querist.learners.choosing import constants
from querist.queries.counting.store import RESET, Array, CountingStore

_NOVELTY = 0.05  # The weight, in samples, of the outcomes that a cell has not shown.


class Change(NamedTuple):
    gain: float
    target: Array
    state: Array
    counts: Array


def description_length(count: Array, samples: Array, outcomes: Array) -> Array:
    """Of the outcomes counted in each row, which belong to cells with so many `samples`."""
    choices = constants.OUTCOME_COST * np.maximum(outcomes - 1, 0) + gammaln(np.maximum(samples, 1))
    return choices.sum(axis=1) - gammaln(np.maximum(count, 1)).sum(axis=1)  # type: ignore[no-any-return]


class WorkingModel:
    def __init__(self, store: CountingStore) -> None:
        self.store = store
        self.width = len(store.alphabet)
        self.target = np.zeros((1, 1), dtype=np.intp)
        """By state and letter. A state without any count is unused, and free to be used again."""
        self.count = np.ones((1, 1), dtype=np.intp)
        self.letters = np.array([RESET])
        self.state = np.zeros(2, dtype=np.intp)
        """The state before each position."""
        self._fixed = False
        self.update()

    @classmethod
    def fixed(cls, machine: ChoosingMachine, store: CountingStore) -> Self:
        """A given model, to plan walks on. Its counts stay in proportion to its chances."""
        machine = machine.minimize()
        edges = [(s, store.letter(c, machine.values[o.label]), o) for s, c, o in machine.edges()]
        self = cls(store)
        self.target = np.zeros((len(machine), len(store.input)), dtype=np.intp)
        self.count, self._fixed = self.target.copy(), True
        self.count[:, RESET] = 1
        for state, letter, outcome in edges:
            self.target[state, letter] = outcome.target
            self.count[state, letter] = 1 + round(1000 * outcome.chance)
        return self

    def mdp(self) -> MDP:
        rows: list[list[list[Outcome]]] = [[[] for _ in range(self.width)] for _ in self.target]
        store, edges = self.store, self.edges()
        columns = *edges, self.target[edges], self.count[edges]
        for state, letter, target, seen in zip(*(column.tolist() for column in columns)):
            rows[state][store.input[letter]].append(
                Outcome(store.label[letter], target, seen, seen)
            )
        return MDP.from_codes(store.alphabet, rows, store.outputs.values).minimize()

    def __len__(self) -> int:
        return int(self.used.sum())

    # Counts

    @property
    def used(self) -> Array:
        """By state."""
        return self.count.any(axis=1)  # type: ignore[return-value]

    def by_input(self, by_letter: Array) -> Array:
        """Sums over the letters of each input. A reset is left out."""
        return by_letter @ self._inputs  # type: ignore[no-any-return]

    def by_letter(self, by_input: Array) -> Array:
        """Gives each letter the value of its input, and a reset 0."""
        return by_input @ self._inputs.T  # type: ignore[no-any-return]

    @property
    def samples(self) -> Array:
        return self.by_input(self.count)

    @property
    def mixed(self) -> Array:
        return np.greater(self.by_input(self.count > 0), 1)

    @property
    def chance(self) -> Array:
        chance: Array = self.count / np.maximum(self.by_letter(self.samples), 1)
        chance[:, RESET] = 0
        return chance

    def log_chance(self, leave_one_out: bool = False) -> Array:
        """Of each letter next time. A step does not predict itself if it is left out."""
        own = self.by_letter(self.mixed) * (self.count > 0) if leave_one_out else 0
        total = self.by_letter(self.samples) - own + _NOVELTY
        logs: Array = np.log((self.count - own + _NOVELTY / 2) / total)
        logs[:, RESET] = 0
        return logs

    def edges(self) -> tuple[Array, Array]:
        """The state and letter of each used edge."""
        states, letters = self.count[:, 1:].nonzero()
        return states, letters + 1

    def numbered(self, states: Array, letters: Array) -> Array:
        """Which of these edges each position takes, or else their number."""
        number = np.full(self.count.shape, len(states))
        number[states, letters] = np.arange(len(states))
        return self.at_positions(number)

    def at_positions(self, by_edge: Array) -> Array:
        values: Array = by_edge.ravel()[self.state[:-1] * by_edge.shape[1] + self.letters]
        return values

    def uses(self, state: int, letter: int) -> Array:
        (positions,) = (self.letters == letter).nonzero()
        return np.compress(self.state[positions] == state, positions)

    # Changes

    def update(self) -> None:
        """Lay the walks that the store has gained. Earlier walks must not have been continued."""
        known, size = len(self.letters), len(self.store.input)
        if known == len(self.store) and size == self.count.shape[1]:
            return
        more = (0, 0), (0, size - self.count.shape[1])
        self.input = np.array(self.store.input)
        self._inputs = (self.input[:, None] == np.arange(self.width)).astype(float)
        self.target, self.count = np.pad(self.target, more), np.pad(self.count, more)
        self._guess()
        letters, count = self.store.letters(), self.count.copy()
        state = np.concatenate([self.state, np.full(len(letters) - known, -1)])
        resets = np.flatnonzero(letters[known - 1 :] == RESET) + known - 1
        state[resets + 1] = 0
        _propagate(self.target, letters, state, resets[:-1] + 1)
        if not self._fixed:
            np.add.at(count, (state[known:-1], letters[known:]), 1)
        self.letters, self.state, self.count = letters, state, count

    def votes(self) -> tuple[Array, Array]:
        """For each letter, how much speaks for each state as its target, and for a loop."""
        states, letters = self.edges()
        size, targets = len(self.target), self.target[states, letters]
        effects = np.where(targets == states, size, targets)
        label = np.array(self.store.label)
        by_letter, by_output = (
            np.zeros((len(label), size + 1)),
            np.zeros((label.max() + 1, size + 1)),
        )
        np.add.at(by_letter, (letters, effects), 1)
        np.add.at(by_output, (label[letters], effects), 1)
        votes = by_letter / (by_letter.sum(axis=1, keepdims=True) + 1)
        votes += 0.3 * (by_output / (by_output.sum(axis=1, keepdims=True) + 1))[label]
        return votes[:, :-1], votes[:, -1] + 0.05

    def _guess(self) -> None:
        """An unused edge does what its letter, or else its output, mostly does."""
        moves, stays = self.votes()
        states = np.arange(len(self.target))[:, None]
        guess = np.where(moves.max(axis=1) > stays, moves.argmax(axis=1), states)
        self.target = np.where(self.count > 0, self.target, guess)
        self.target[:, RESET] = 0

    def try_targets(self, target: Array, positions: Array) -> Change:
        """What other targets would do. `positions` are the uses of the edges that differ."""
        state = self.state.copy()
        _propagate(target, self.letters, state, positions)
        (moved,) = (state != self.state).nonzero()
        before = np.zeros(target.shape, dtype=np.intp)
        before[: len(self.count)] = self.count
        after, letters = before.copy(), self.letters[moved]
        np.subtract.at(after.ravel(), self.state[moved] * target.shape[1] + letters, 1)
        np.add.at(after.ravel(), state[moved] * target.shape[1] + letters, 1)
        rows = (before != after).any(axis=1)
        return Change(self._score(before[rows]) - self._score(after[rows]), target, state, after)

    def _score(self, count: Array) -> float:
        steps = count[:, 1:]
        lengths = description_length(steps, self.by_input(count), self.by_input(count > 0))
        return float(lengths.sum() + constants.STATE_COST * count.any(axis=1).sum())

    def apply(self, change: Change) -> None:
        _, self.target, self.state, self.count = change
        self._guess()

    def with_free_states(self, count: int) -> tuple[Array, list[int]]:
        """A copy of the targets, and so many unused states in it."""
        free = np.flatnonzero(~self.used).tolist()[:count]
        size, more = len(self.target), count - len(free)
        rows = np.zeros((more, self.target.shape[1]), dtype=np.intp)
        return np.concatenate([self.target, rows]), [*free, *range(size, size + more)]


def _propagate(target: Array, letters: Array, state: Array, positions: Array) -> None:
    """Take the steps at `positions` again, and those that follow while the states change."""
    flat, width = target.ravel(), target.shape[1]
    while len(positions):
        after = flat[state[positions] * width + letters[positions]]
        positions = positions + 1
        changed = after != state[positions]
        positions = positions[changed]
        state[positions] = after[changed]
