"""Machines whose outputs belong to transitions."""

from collections.abc import Callable, Hashable, Iterable
from typing import Self

from querist.automata.errors import ModelError
from querist.automata.machines.comparison import pair_states
from querist.automata.machines.core import UNDEFINED, Table
from querist.automata.machines.machine import Machine
from querist.automata.machines.named import NamedTable
from querist.automata.model import keeps_unfinished
from querist.automata.symbols import NO_LABEL, UNKNOWN, Outputs, Symbol


class Mealy(Machine):
    """A machine that gives one output for each input."""

    kind = "mealy"
    labels_edges = True

    def __init__(
        self,
        alphabet: Iterable[Symbol],
        transitions: Table,
        outputs: Iterable[Iterable[Symbol]],
        initial: int = 0,
        names: Iterable[Hashable] | None = None,
    ) -> None:
        """`outputs` has the shape of `transitions`; its entries on undefined steps are ignored."""
        table = Outputs()
        labels = [tuple(map(table.code, row)) for row in outputs]
        self._build(alphabet, transitions, labels, table.values, initial, names)
        for state, (row, shown) in enumerate(zip(self.transitions, labels)):
            if len(shown) != len(row):
                raise ModelError(f"state {state} has {len(shown)} outputs for {len(row)} inputs")
            if UNDEFINED in row:
                labels[state] = tuple([NO_LABEL if t < 0 else c for t, c in zip(row, shown)])
        self._freeze(labels=tuple(labels))

    @classmethod
    def from_edges(
        cls,
        edges: Iterable[tuple[Hashable, Symbol, Symbol, Hashable]],
        initial: Hashable,
        *,
        states: Iterable[Hashable] = (),
        alphabet: Iterable[Symbol] | None = None,
    ) -> Self:
        """Build from ``(source, input, output, target)`` between states of any name."""
        table = NamedTable(edges, initial, states, alphabet)
        return cls(table.alphabet, table.transitions, table.outputs, table.initial, table.states)

    def output(self, state: int, symbol: Symbol) -> Symbol:
        self.successor(state, symbol)
        return self.values[self.labels[state][self.alphabet.code(symbol)]]

    def answer(self, word: Iterable[Symbol]) -> Symbol:
        """The output of the last step. The empty word has none, and gives `UNKNOWN`."""
        outputs = self.run(word)
        return outputs[-1] if outputs else UNKNOWN

    def trace(self, codes: Iterable[int], state: int) -> list[int]:
        rows, labels = self.transitions, self.labels
        trace = []
        for code in codes:
            label, state = labels[state][code], rows[state][code]
            if state == UNDEFINED:
                break
            trace.append(label)
        return trace

    def complete(self, output: Symbol) -> Self:
        """Make every undefined step give `output` and enter a new sink that repeats it."""
        table = Outputs(self.values)
        return self._with_sink((table.code(output),) * len(self.alphabet), table.values)

    @keeps_unfinished
    def product(
        self,
        other: "Mealy",
        combine: Callable[[Symbol, Symbol], Symbol] = lambda ours, theirs: (ours, theirs),
    ) -> Self:
        """Run both machines in step, and `combine` their outputs."""
        left, right = self._aligned(other)
        pairs, rows = pair_states(left, right)
        table = Outputs()
        labels = [
            tuple(
                NO_LABEL if target < 0 else table.code(combine(left.values[a], right.values[b]))
                for target, a, b in zip(row, left.labels[p], right.labels[q])
            )
            for row, (p, q) in zip(rows, pairs)
        ]
        return self.from_codes(left.alphabet, rows, labels, table.values)
