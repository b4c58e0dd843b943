"""Every step that a system took, repeats included, ready to be counted.

A *letter* is a number for an input together with its output. The store is one sequence of letters
with `RESET` before and after each walk, so a model can be laid over all of it at once, and a step
is counted wherever in a walk it was taken. A *position* is an index into that sequence.
"""

from array import array
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from querist.automata.symbols import NO_LABEL, UNKNOWN, Alphabet, Symbol
from querist.queries.outputs import StepOutputs

Array: TypeAlias = NDArray[Any]

RESET = 0


def open_letter(code: int) -> int:
    """The letter that asks for an input and expects no output in particular. It is never stored."""
    return code + 1


class CountingStore:
    def __init__(self, alphabet: Alphabet) -> None:
        self.alphabet = alphabet
        self.outputs = StepOutputs()
        self.input = [len(alphabet), *range(len(alphabet))]
        self.label = [NO_LABEL] * len(self.input)
        """The input code and output label of each letter. `RESET` has an input of its own."""
        self.symbol: list[Symbol] = [None, *alphabet]
        self.output: list[Symbol] = [UNKNOWN] * len(self.input)
        """The same as the system knows them."""
        self._letters: dict[tuple[int, int], int] = {}
        self._steps = array("i", [RESET])

    def __len__(self) -> int:
        """Resets and inputs, plus one."""
        return len(self._steps)

    def letter(self, code: int, output: Symbol) -> int:
        step = code, self.outputs.code(output)
        letter = self._letters.get(step)
        if letter is None:
            self.input.append(code)
            self.symbol.append(self.alphabet[code])
            self.output.append(output)
            self.label.append(step[1])
            letter = self._letters[step] = len(self.label) - 1
        return letter

    def add(self, letters: Iterable[int], continues: bool = False) -> None:
        """Store a walk, or more steps of the last one."""
        self._steps[len(self) - continues :] = array("i", [*letters, RESET])

    def forget(self, count: int) -> None:
        """Drop the oldest walks, which take up so many positions."""
        del self._steps[:count]

    def letters(self) -> Array:
        return np.array(self._steps, dtype=np.intp)

    def trace(self, position: int) -> list[int]:
        """The steps of a walk before a position."""
        start = position
        while self._steps[start - 1] != RESET:
            start -= 1
        return self._steps[start:position].tolist()

    def walks(self) -> list[list[tuple[Symbol, Symbol]]]:
        """Every walk, as (input, output) steps."""
        walks: list[list[tuple[Symbol, Symbol]]] = []
        for letter in self._steps:
            if letter == RESET:
                walks.append([])
            else:
                walks[-1].append((self.symbol[letter], self.output[letter]))
        return walks[:-1]


def walk_starts(letters: Array) -> Array:
    """For each position, that of its walk's first step."""
    starts = np.zeros(len(letters), dtype=np.intp)
    after_reset = np.flatnonzero(letters[:-1] == RESET) + 1
    starts[after_reset] = after_reset
    return np.maximum.accumulate(starts)


def sums_before(values: Array, starts: Array) -> Array:
    """For each position, the sum of `values` over the earlier steps of its walk."""
    sums: Array = np.cumsum(values) - values
    return sums - sums[starts]


def questions(letters: Array, inputs: Array) -> Array:
    """For each position, a 64-bit hash of the steps before it in its walk and of its input.

    Positions with one hash asked the same of the system, so their outputs are samples of one
    distribution, whatever the model.
    """
    starts = walk_starts(letters)
    depth = np.arange(len(letters)) - starts
    hashes: Array = sums_before(_scrambled(depth << 32 | letters), starts)
    return hashes + _scrambled(~inputs[letters])


def _scrambled(numbers: Array) -> Array:
    mixed = numbers.astype(np.uint64)
    for _ in range(2):
        mixed *= np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(29)
    return mixed
