"""Turning edges between named states into a table."""

from collections.abc import Hashable, Iterable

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
        ends = [end for source, _, _, target in listed for end in (source, target)]
        self.states = list(dict.fromkeys([*states, initial, *ends]))
        self.alphabet = Alphabet([edge[1] for edge in listed] if alphabet is None else alphabet)
        self.number = {name: index for index, name in enumerate(self.states)}
        self.initial = self.number[initial]
        width = len(self.alphabet)
        if len(self.states) * width > MAX_CELLS:
            size = f"{len(self.states):,} states times {width:,} inputs"
            raise LimitError(f"{size} is past the limit of {MAX_CELLS:,} transitions")
        self.transitions: list[list[int | None]] = [[None] * width for _ in self.states]
        self.outputs: list[list[Symbol]] = [[None] * width for _ in self.states]
        for edge in listed:
            self._add(*edge)

    def _add(self, source: Hashable, symbol: Symbol, output: Symbol, target: Hashable) -> None:
        state, code = self.number[source], self.alphabet.code(symbol)
        earlier, shown = self.transitions[state][code], self.outputs[state][code]
        if earlier is not None:
            clash = f"state {show(source)} has two transitions on {show(symbol)}"
            if earlier != self.number[target]:
                raise ModelError(f"{clash}: to {show(self.states[earlier])} and to {show(target)}")
            if identity(shown) != identity(output):
                raise ModelError(f"{clash}: with outputs {show(shown)} and {show(output)}")
        self.transitions[state][code] = self.number[target]
        self.outputs[state][code] = output
