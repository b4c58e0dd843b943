"""The total weight of all words, in an automaton without negative weights.

The *mass* of a state is the weight of all the ways to end from it, so the masses solve
``m = final + M m``. Dividing each state's weights by its mass turns any such automaton into a PFA,
which is how distributions are conditioned. A language of long words has a mass far below the
smallest float, so masses are kept as logarithms, and each strongly connected component is solved
on its own scale.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeAlias

from querist.automata.errors import ModelError
from querist.automata.graphs import Numbering, closure
from querist.automata.probabilistic.weighted import Move, Vector

Pair: TypeAlias = tuple[int, int]
Moves: TypeAlias = Sequence[Sequence[Move]]


def explore(
    starts: Iterable[Pair], leaving: Callable[[int, int], Iterable[tuple[int, float, Pair]]]
) -> tuple[list[Pair], list[list[Move]]]:
    """The reachable part of a product of two automata, numbered from its `starts`."""
    pairs = Numbering(starts)
    moves = [[(c, w, pairs.number(target)) for c, w, target in leaving(*p) if w] for p in pairs]
    return pairs, moves


def useful_states(start: Iterable[int], moves: Moves, final: Sequence[float]) -> list[int]:
    """The states on some word's path, those nearest to an end first."""
    reachable = list(start)
    entering: dict[int, list[int]] = {state: [] for state in reachable}
    for state in reachable:
        for _, _, target in moves[state]:
            if target not in entering:
                reachable.append(target)
            entering.setdefault(target, []).append(state)
    return closure([state for state in reachable if final[state]], entering)


class Masses:
    """The mass of each state of an automaton, given as its three tables."""

    def __init__(self, start: Mapping[int, float], moves: Moves, final: Sequence[float]) -> None:
        import networkx

        self._start, self._moves, self._final = start, moves, final
        self.log: Vector = {}
        """The logarithm of the mass of each useful state."""
        graph = networkx.DiGraph()
        graph.add_nodes_from(useful_states(start, moves, final))
        graph.add_edges_from([(s, t) for s in graph for _, _, t in moves[s] if t in graph])
        components = networkx.condensation(graph)
        for component in reversed(list(networkx.topological_sort(components))):
            self._solve(sorted(components.nodes[component]["members"]))
        log = self.log
        self.log_total = _log_sum([math.log(w) + log[s] for s, w in start.items() if s in log])

    def pushed(self) -> tuple[Vector, list[list[Move]], list[float]]:
        """The start, moves and final weights of the PFA with the same proportions."""
        if not self.log:
            raise ModelError("every word has weight 0, so there is no distribution")
        log, number = self.log, {state: index for index, state in enumerate(sorted(self.log))}

        def share(weight: float, log_factor: float) -> float:
            return math.exp(math.log(weight) + log_factor) if weight else 0.0

        start = {s: share(w, log[s] - self.log_total) for s, w in self._start.items() if s in log}
        moves = [
            [(c, share(w, log[t] - log[s]), number[t]) for c, w, t in self._moves[s] if t in log]
            for s in number
        ]
        return (
            {number[state]: weight for state, weight in start.items() if weight},
            [[move for move in row if move[1]] for row in moves],
            [share(self._final[state], -log[state]) for state in number],
        )

    def _solve(self, states: list[int]) -> None:
        """Find the masses of one component, given those of all that it leads to."""
        log, members = self.log, set(states)
        exits = {state: self._known_part(state, log) for state in states}
        inner = [(s, w, t) for s in states for _, w, t in self._moves[s] if t in members]
        if len(states) == 1:
            looping = math.fsum(weight for _, weight, _ in inner)
            if looping >= 1:
                raise _diverges()
            log[states[0]] = exits[states[0]] - math.log1p(-looping)
            return

        entering = defaultdict(list)
        for source, _, target in inner:
            entering[target].append(source)
        order = closure([state for state in states if exits[state] > -math.inf], entering)
        for state in order + order:  # Two sweeps of the equations give each mass's magnitude.
            log[state] = self._known_part(state, log)

        from scipy.sparse import coo_array, eye_array
        from scipy.sparse.linalg import splu

        index = {state: position for position, state in enumerate(states)}
        try:
            weights = [math.exp(math.log(w) + log[t] - log[s]) for s, w, t in inner]
            cells = [index[s] for s, _, _ in inner], [index[t] for _, _, t in inner]
            matrix = eye_array(len(states)) - coo_array((weights, cells), shape=(len(states),) * 2)
            # Without pivoting, the elimination of such a matrix keeps small entries accurate.
            factors = splu(matrix.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0)
        except (OverflowError, RuntimeError):
            raise _diverges() from None

        import numpy

        ratios = factors.solve(numpy.exp([exits[state] - log[state] for state in states]))
        if not (numpy.isfinite(ratios).all() and (ratios > 0).all()):
            raise _diverges()
        for state, ratio in zip(states, ratios.tolist()):
            log[state] += math.log(ratio)

    def _known_part(self, state: int, log: Vector) -> float:
        terms = [math.log(w) + log[t] for _, w, t in self._moves[state] if t in log]
        return _log_sum([*terms, math.log(self._final[state])] if self._final[state] else terms)


def _log_sum(logs: list[float]) -> float:
    top = max(logs, default=-math.inf)
    return top + math.log(math.fsum([math.exp(x - top) for x in logs])) if logs else top


def _diverges() -> ModelError:
    return ModelError("the weights of all words do not add up to a finite number")
