"""Turning edges between named states into a table."""

from collections.abc import Hashable, Iterable
from itertools import chain
from operator import itemgetter

from querist.automata.errors import LimitError, ModelError
from querist.automata.symbols import Alphabet, Symbol, identity, show

MAX_CELLS = 50_000_000
"""States times inputs. The table is dense, so a few edges could otherwise fill the memory."""


class NamedTable:
    """States are numbered in order of appearance, and so are inputs unless they are given."""

    def __init__(
        self,
        edges: Iterable[tuple[Hashable, Symbol, Symbol, Hashable]],
        initial: Hashable,
        states: Iterable[Hashable] = (),
        alphabet: Iterable[Symbol] | None = None,
    ) -> None:
        """Each edge is a source, an input, an output and a target."""
        listed = list(edges)
        ends = chain.from_iterable(map(itemgetter(0, 3), listed))
        self.states = list(dict.fromkeys(chain(states, [initial], ends)))
        self.alphabet = Alphabet([edge[1] for edge in listed] if alphabet is None else alphabet)
        self.number = {name: index for index, name in enumerate(self.states)}
        self.initial = self.number[initial]
        width = len(self.alphabet)
        if len(self.states) * width > MAX_CELLS:
            size = f"{len(self.states):,} states times {width:,} inputs"
            raise LimitError(f"{size} is past the limit of {MAX_CELLS:,} transitions")
        self.transitions: list[list[int | None]] = [[None] * width for _ in self.states]
        self.outputs: list[list[Symbol]] = [[None] * width for _ in self.states]
        number, rows, shown = self.number, self.transitions, self.outputs
        codes = self.alphabet.encode([edge[1] for edge in listed])
        for (source, _, output, target), code in zip(listed, codes):
            state = number[source]
            if (earlier := rows[state][code]) is not None:
                self._check_repeat(state, code, earlier, output, target)
            rows[state][code], shown[state][code] = number[target], output

    def _check_repeat(
        self, state: int, code: int, earlier: int, output: Symbol, target: Hashable
    ) -> None:
        source, symbol, shown = self.states[state], self.alphabet[code], self.outputs[state][code]
        clash = f"state {show(source)} has two transitions on {show(symbol)}"
        if earlier != self.number[target]:
            raise ModelError(f"{clash}: to {show(self.states[earlier])} and to {show(target)}")
        if identity(shown) != identity(output):
            raise ModelError(f"{clash}: with outputs {show(shown)} and {show(output)}")
