"""The tables of weighted automata over the real numbers, and their runs.

A path weighs the product of its start, transition and final weights, and a word weighs the sum of
its paths. Products of many weights leave the range of a float, so every run keeps its power of two
apart.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from numbers import Real
from typing import Any, Self, TypeAlias

from querist.automata.drawing import Diagram, Edge, Node, check_size
from querist.automata.errors import ModelError
from querist.automata.model import Model, keeps_unfinished
from querist.automata.symbols import Alphabet, Codes, Symbol, Word, show, show_distinctly

Move: TypeAlias = tuple[int, float, int]
"""An input's code, a weight that is not zero, and a target."""
Vector: TypeAlias = dict[int, float]
"""The states that have a weight."""

TOLERANCE = 1e-9
"""The relative difference, for each step of a word, within which two weights count as equal."""
UNDERFLOW = 1e-290  # Near the end of a float's range, too few digits are left to compare.
_CANCELLING, _LEEWAY = 1e-4, 300
_DENSE_STATES = 400


def close(left: float, right: float, steps: int = 1, tolerance: float = TOLERANCE) -> bool:
    """Whether two weights differ by no more than `steps` factors of 1 + `tolerance`."""
    small, large = sorted((abs(left), abs(right)))
    if large < UNDERFLOW:
        return True
    same_sign = small > 0 and (left > 0) == (right > 0)
    return same_sign and math.log(large / small) <= steps * math.log1p(tolerance)


class WeightTables(Model):
    """The part of a `WeightedAutomaton` that the algorithms of this package read."""

    start: Mapping[int, float]
    moves: tuple[tuple[Move, ...], ...]
    """The transitions that leave each state, sorted by input."""
    final: tuple[float, ...]

    def __init__(
        self,
        alphabet: Iterable[Symbol],
        edges: Iterable[tuple[int, Symbol, float, int]],
        final: Iterable[float],
        initial: int | Mapping[int, float] = 0,
    ) -> None:
        """
        Args:
            edges: ``(source, input, weight, target)``.
            final: The weight with which a word ends in each state. This numbers the states.
            initial: The initial state, or the weight of each of several.
        """
        inputs, endings = Alphabet(alphabet), tuple(map(_number, final))
        if not endings:
            raise ModelError("an automaton needs at least one state")
        self._freeze(alphabet=inputs, final=endings)
        start = initial if isinstance(initial, Mapping) else {initial: 1.0}
        rows: list[dict[tuple[int, int], float]] = [{} for _ in endings]
        for source, symbol, weight, target in edges:
            row, key = rows[self._state(source)], (inputs.code(symbol), self._state(target))
            if key in row:
                raise ModelError(f"state {source} has two edges on {show(symbol)} to {target}")
            row[key] = _number(weight)
        self._freeze(
            start={self._state(s): float(weight) for s, weight in start.items() if _number(weight)},
            moves=tuple(tuple([(c, w, t) for (c, t), w in sorted(r.items()) if w]) for r in rows),
        )

    @classmethod
    def from_moves(
        cls,
        alphabet: Alphabet,
        start: Mapping[int, float],
        moves: Iterable[Iterable[Move]],
        final: Iterable[float],
    ) -> Self:
        """Wrap tables that an algorithm built. Nothing is checked."""
        self = cls.__new__(cls)
        self._freeze(alphabet=alphabet, start=start, moves=tuple(map(tuple, moves)))
        self._freeze(final=tuple(final))
        return self

    # Structure

    def __len__(self) -> int:
        return len(self.final)

    @property
    def edges(self) -> list[tuple[int, Symbol, float, int]]:
        """Every ``(source, input, weight, target)``."""
        return [(s, self.alphabet[c], w, t) for s, row in enumerate(self.moves) for c, w, t in row]

    @cached_property
    def fans(self) -> list[dict[int, list[tuple[float, int]]]]:
        """For each state and input code that has any: the weights and targets of its moves."""
        fans: list[dict[int, list[tuple[float, int]]]] = [{} for _ in self.moves]
        for fan, row in zip(fans, self.moves):
            for code, weight, target in row:
                fan.setdefault(code, []).append((weight, target))
        return fans

    @cached_property
    def is_deterministic(self) -> bool:
        """Whether every word has at most one path."""
        return len(self.start) <= 1 and list(map(len, self.fans)) == list(map(len, self.moves))

    @cached_property
    def is_signed(self) -> bool:
        """Whether any weight is negative."""
        weights = (weight for row in self.moves for _, weight, _ in row)
        return min(0.0, *self.start.values(), *self.final, *weights) < 0

    @property
    def initial(self) -> int:
        if len(self.start) != 1:
            raise ModelError(f"the automaton has {len(self.start)} initial states; see `start`")
        return next(iter(self.start))

    def successor(self, state: int, symbol: Symbol) -> int:
        fan = self.fans[self._state(state)].get(self.alphabet.code(symbol), [])
        if len(fan) != 1:
            raise ModelError(f"state {state} has {len(fan)} transitions on {show(symbol)}")
        return fan[0][1]

    @cached_property
    def matrices(self) -> list[Any]:
        """For each input, ``matrix @ vector`` takes one step. Large ones are sparse."""
        import numpy

        size = len(self)
        table = numpy.array([(s, *move) for s, row in enumerate(self.moves) for move in row])
        table = table.reshape(-1, 4)
        matrices = []
        for code in range(len(self.alphabet)):
            sources, _, weights, targets = table[table[:, 1] == code].T
            cells = targets.astype(int), sources.astype(int)
            if size <= _DENSE_STATES:
                matrices.append(numpy.zeros((size, size)))
                matrices[-1][cells] = weights
            else:
                from scipy.sparse import csr_array

                matrices.append(csr_array((weights, cells), shape=(size, size)))
        return matrices

    def start_vector(self) -> Any:
        import numpy

        vector = numpy.zeros(len(self))
        vector[list(self.start)] = list(self.start.values())
        return vector

    # Running

    def forward(self, codes: Codes) -> tuple[Vector, int]:
        """The weight of each state after an encoded word, to be multiplied by a power of two."""
        if not self.is_deterministic:
            return self._forward_all(codes)
        if not self.start:
            return {}, 0
        [(state, weight)], fans, exponent = self.start.items(), self.fans, 0
        for code in codes:
            fan = fans[state].get(code)
            if fan is None:
                return {}, 0
            factor, state = fan[0]
            weight, shift = math.frexp(weight * factor)
            exponent += shift
        return {state: weight}, exponent

    def _forward_all(self, codes: Codes) -> tuple[Vector, int]:
        import numpy

        vector, matrices, exponent = self.start_vector(), self.matrices, 0
        for code in codes:
            vector = matrices[code].dot(vector)
            if not 1e-20 < vector.dot(vector) < 1e20:
                shift = math.frexp(abs(vector).max())[1]
                vector, exponent = numpy.ldexp(vector, -shift), exponent + shift
        return {state: weight for state, weight in enumerate(vector.tolist()) if weight}, exponent

    def _ending(self, vector: Vector) -> float:
        final = self.final
        return math.fsum([weight * final[state] for state, weight in vector.items()])

    def weight(self, word: Iterable[Symbol]) -> float:
        vector, exponent = self.forward(self.alphabet.encode(word))
        mantissa = self._ending(vector)
        try:
            return math.ldexp(mantissa, exponent)
        except OverflowError:
            return math.copysign(math.inf, mantissa)

    def answer(self, word: Iterable[Symbol]) -> float:
        return self.weight(word)

    # Comparing

    def agrees(self, word: Iterable[Symbol], answer: Symbol, tolerance: float = TOLERANCE) -> bool:
        """Whether `answer` is the word's weight, to within `tolerance` for each of its steps."""
        whole = tuple(word)
        weight = self.weight(whole)
        if close(weight, answer, len(whole) + 2, tolerance):
            return True
        if not self.is_signed or self.is_deterministic or not self.start:
            return False
        # Terms that should cancel leave rounding behind. That excuses little, and no more than the
        # word's sensitivity explains: an unstable automaton must not excuse its own errors.
        error = abs(weight - answer) / tolerance
        unit = max(map(abs, self.start.values())) * max(map(abs, self.final))
        share = _CANCELLING if answer else 1.0
        little = max(_LEEWAY * (abs(answer) or unit), share * unit)
        return bool(error <= little and error <= share * self._sensitivity(whole))

    def _sensitivity(self, word: Word) -> float:
        """How far the weight can move, to first order, if each matrix changes by its own size."""
        import numpy

        ahead, behind = [self.start_vector()], [numpy.array(self.final)]
        codes, matrices = self.alphabet.encode(word), self.matrices
        for code, mirrored in zip(codes, reversed(codes)):
            ahead.append(matrices[code] @ ahead[-1])
            behind.append(behind[-1] @ matrices[mirrored])
        before, after = numpy.abs(ahead).max(axis=1), numpy.abs(behind[::-1]).max(axis=1)
        return float(before @ after + (before[:-1] * after[1:]) @ self.sizes[list(codes)])

    @cached_property
    def sizes(self) -> Any:
        """The largest magnitude in each matrix."""
        import numpy

        return numpy.array([abs(matrix).max() for matrix in self.matrices])

    @keeps_unfinished
    def over(self, inputs: Alphabet) -> Self:
        """This automaton with the same inputs in another order."""
        codes = inputs.encode(self.alphabet)
        if codes == tuple(range(len(inputs))):
            return self
        moves = [sorted([(codes[c], w, t) for c, w, t in row]) for row in self.moves]
        return self.from_moves(inputs, self.start, moves, self.final)

    # Showing

    @keeps_unfinished
    def diagram(self, *, show_all: bool = False) -> Diagram:
        if not show_all:
            check_size(len(self))
        names = show_distinctly(self.alphabet)
        nodes, edges = [], []
        for state, (row, ending) in enumerate(zip(self.moves, self.final)):
            lines = [f"s{state}"]
            if state in self.start and dict(self.start) != {state: 1}:
                lines.append(f"start {self.start[state]:.3g}")
            if ending:
                lines.append(f"end {ending:.3g}")
            nodes.append(Node(state, tuple(lines), accepting=bool(ending)))
            edges += self._edges_from(state, row, names)
        return Diagram(tuple(nodes), tuple(edges), tuple(self.start))

    def _edges_from(self, state: int, row: Iterable[Move], names: Sequence[str]) -> list[Edge]:
        by_target: dict[int, dict[int, float]] = defaultdict(dict)
        for code, weight, target in row:
            by_target[target][code] = weight
        return [
            Edge(
                state,
                target,
                tuple((names[code], f"{weight:.3g}") for code, weight in weights.items()),
                self.alphabet.decode(weights),
            )
            for target, weights in by_target.items()
        ]


def _number(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not abs(value) < 1e308:  # type: ignore[operator]
        raise ModelError(f"a weight is a finite number, not {value!r:.40}")
    return float(value)
