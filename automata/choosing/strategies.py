"""The greatest and least probability of reaching a goal, with the strategy that achieves it.

A goal is watched by a deterministic monitor, and the work is done on its product with the model.
With a bound on the steps this is backward induction. Without one it is policy iteration, which
solves a linear system for each policy and so does not stop short as value iteration may.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Generator, Hashable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple, Protocol

from querist.automata.errors import LimitError, UsageError
from querist.automata.symbols import Alphabet, Symbol, identity
from querist.automata.wording import counted

MAX_PAIRS = 500_000
"""States of the product."""
MAX_DECISIONS = 50_000_000
"""States of the product times the bound on the steps."""

_TIE = 1e-12
_GOAL = -1


class Process(Protocol):
    """What this module needs of a model."""

    alphabet: Alphabet
    outcomes: Any
    values: tuple[Symbol, ...]
    initial: int


class Goal(NamedTuple):
    text: str
    start: Hashable
    step: Callable[[Any, int, int], Hashable | None]
    """From the monitor's state, an input code and a label to its next state; None at the goal."""


@dataclass(frozen=True, repr=False, eq=False)
class Strategy:
    """Which input to send next, given the outputs so far."""

    probability: float
    """Of reaching the goal in the model by following this strategy."""
    greatest: bool
    goal: str
    within: int | None
    model: Any
    _product: Product
    _decisions: Sequence[Sequence[int]]
    """An input code for each state of the product, by steps left. The last serves for more."""

    def play(self) -> Generator[Symbol, Symbol, bool | None]:
        """Yields each input and is sent its output. Returns whether the goal was reached.

        It returns None after an output that the model lacks, and False as soon as the model says
        that the goal can no longer be reached.
        """
        product, pair, steps = self._product, 0, 0
        while self.within is None or steps < self.within:
            left = len(self._decisions) if self.within is None else self.within - steps
            code = int(self._decisions[min(left, len(self._decisions)) - 1][pair])
            if code < 0:
                break
            output = identity((yield self.model.alphabet[code]))
            for label, target, _ in product.moves[pair][code]:
                if identity(self.model.values[label]) == output:
                    pair, steps = target, steps + 1
                    break
            else:
                return None
            if pair == _GOAL:
                return True
        return False

    def choose(self, steps: Sequence[tuple[Symbol, Symbol]] = ()) -> Symbol | None:
        """The input that follows these (input, output) steps of the strategy; None at its end."""
        play = self.play()
        try:
            symbol = next(play)
            for sent, output in steps:
                if identity(sent) != identity(symbol):
                    raise UsageError(f"the strategy sends {symbol!r} there, not {sent!r}")
                symbol = play.send(output)
        except StopIteration:
            return None
        return symbol

    def likeliest_run(self) -> list[tuple[Symbol, Symbol]]:
        """The (input, output) steps of the likeliest run that reaches the goal, if any does."""
        bound = self.within
        heap: list[tuple[float, int, int, tuple[tuple[int, int], ...]]] = [(-1.0, 0, 0, ())]
        done = set()
        while heap:
            chance, steps, pair, run = heapq.heappop(heap)
            if pair == _GOAL:
                return [(self.model.alphabet[code], self.model.values[o]) for code, o in run]
            left = len(self._decisions) if bound is None else bound - steps
            phase = min(left, len(self._decisions))
            if not phase or (pair, phase) in done:
                continue
            done.add((pair, phase))
            if (code := int(self._decisions[phase - 1][pair])) >= 0:
                for label, target, p in self._product.moves[pair][code]:
                    heapq.heappush(heap, (chance * p, steps + 1, target, (*run, (code, label))))
        return []

    def __repr__(self) -> str:
        bound = "ever" if self.within is None else f"within {counted(self.within, 'step')}"
        extreme = "greatest" if self.greatest else "least"
        return f"The {extreme} probability of {self.goal} {bound} is {self.probability:.4g}."


class Product:
    """Pairs of a model's state and a monitor's, as a sparse matrix with a row for each input."""

    def __init__(self, model: Process, goal: Goal) -> None:
        import numpy as np
        from scipy.sparse import csr_array

        self._model, self._goal = model, goal
        pairs = [(model.initial, goal.start)]
        number = {pairs[0]: 0}
        self.moves: list[list[list[tuple[int, int, float]]]] = []
        """``moves[pair][input code]`` has the label, next pair and chance of each outcome."""
        for state, watch in pairs:
            self.moves.append([[] for _ in model.alphabet])
            for code, cell in enumerate(model.outcomes[state]):
                for label, target, chance, _ in cell:
                    after = goal.step(watch, code, label)
                    pair = (
                        _GOAL if after is None else number.setdefault((target, after), len(pairs))
                    )
                    if pair == len(pairs):
                        pairs.append((target, after))
                    self.moves[-1][code].append((label, pair, chance))
            if len(pairs) > MAX_PAIRS:
                raise LimitError(f"{goal.text} passes the limit of {MAX_PAIRS:,} state pairs")
        self.size, self.width = len(pairs), max(1, len(model.alphabet))
        self.allowed = np.zeros((self.size, self.width), dtype=bool)
        self.at_once = np.zeros(self.size * self.width)
        rows, columns, chances = [], [], []
        for pair, row in enumerate(self.moves):
            for code, cell in enumerate(row):
                self.allowed[pair, code] = bool(cell)
                for _, target, chance in cell:
                    if target == _GOAL:
                        self.at_once[pair * self.width + code] += chance
                    else:
                        rows.append(pair * self.width + code)
                        columns.append(target)
                        chances.append(chance)
        shape = self.size * self.width, self.size
        self.matrix = csr_array((chances, (rows, columns)), shape=shape)

    def optimise(self, within: int | None, *, greatest: bool) -> Strategy:
        if within is None:
            values, decisions = self._unbounded(greatest)
        elif type(within) is int and within >= 0:
            values, decisions = self._bounded(within, greatest)
        else:
            raise UsageError(f"within is a number of steps, or None for ever; not {within!r:.40}")
        chance = min(1.0, max(0.0, float(values[0])))
        return Strategy(chance, greatest, self._goal.text, within, self._model, self, decisions)

    def fewest_steps(self) -> int:
        """In which the goal can be reached; 0 if it cannot."""
        depth = {0: 1}
        for pair, row in enumerate(self.moves):  # They are numbered breadth first.
            for _, target, _ in chain.from_iterable(row):
                if target == _GOAL:
                    return depth[pair]
                depth.setdefault(target, depth[pair] + 1)
        return 0

    def _scores(self, values: Any, greatest: bool) -> Any:
        """How good each input is in each pair, given the values after it. Higher is better."""
        import numpy as np

        worth = (self.matrix @ values + self.at_once).reshape(self.size, self.width)
        return np.where(self.allowed, worth if greatest else -worth, -np.inf)

    def _bounded(self, steps: int, greatest: bool) -> tuple[Any, list[Any]]:
        import numpy as np

        values, decisions = np.zeros(self.size), list[Any]()
        hopeful, choice = self._towards_goal(forced=False)
        everywhere = np.arange(self.size)
        while len(decisions) < steps:
            if len(decisions) * self.size > MAX_DECISIONS or len(decisions) > MAX_PAIRS:
                raise LimitError(
                    f"{steps:,} steps are too many for this model; leave the bound out"
                )
            scores = self._scores(values, greatest)
            # A tie keeps the choice made with fewer steps left, so that the strategy does not idle.
            better = scores.max(axis=1) > scores[everywhere, choice]
            choice = np.where(better, scores.argmax(axis=1), choice)
            before, values = values, np.where(hopeful, np.abs(scores[everywhere, choice]), 0.0)
            decisions.append(np.where(hopeful, choice, -1).astype(np.int32))
            if np.array_equal(before, values):
                break
        return values, decisions

    def _unbounded(self, greatest: bool) -> tuple[Any, list[Any]]:
        import numpy as np
        from scipy.sparse import eye_array
        from scipy.sparse.linalg import spsolve

        # Every policy tried leaves the pairs in `open_` with certainty, so each system is regular.
        open_, choice = self._towards_goal(forced=not greatest)
        (inner,) = open_.nonzero()
        values, everywhere = np.zeros(self.size), np.arange(self.size)
        while len(inner):
            rows = inner * self.width + choice[inner]
            system = eye_array(len(inner)) - self.matrix[rows][:, inner]
            values[inner] = spsolve(system.tocsc(), self.at_once[rows])
            scores = self._scores(values, greatest)
            better = open_ & (scores.max(axis=1) > scores[everywhere, choice] + _TIE)
            if not better.any():
                break
            choice = np.where(better, scores.argmax(axis=1), choice)
        if greatest:
            return values, [np.where(open_, choice, -1)]
        hopeful, _ = self._towards_goal(forced=False)
        choice = np.where(open_, choice, self._scores(values, greatest).argmax(axis=1))
        return values, [np.where(hopeful, choice, -1)]

    def _towards_goal(self, forced: bool) -> tuple[Any, Any]:
        """The pairs from which some strategy can reach the goal, or if `forced`, every one can.

        Each comes with an input that can bring the goal nearer.
        """
        import numpy as np

        reaching, choice = np.zeros(self.size, dtype=bool), self.allowed.argmax(axis=1)
        missing = (self.allowed.sum(axis=1) if forced else np.ones(self.size, dtype=int)).tolist()
        entering = self.matrix.tocsc()
        queue = self.at_once.nonzero()[0].tolist()
        queued = set(queue)
        for row in queue:
            pair, code = divmod(row, self.width)
            missing[pair] -= 1
            if missing[pair] == 0:
                reaching[pair], choice[pair] = True, code
                sources = entering.indices[entering.indptr[pair] : entering.indptr[pair + 1]]
                fresh = [source for source in sources.tolist() if source not in queued]
                queued.update(fresh)
                queue += fresh
        return reaching, choice
