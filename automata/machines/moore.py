"""Machines whose outputs belong to states."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Self

from querist.automata.errors import ModelError
from querist.automata.machines.comparison import pair_states
from querist.automata.machines.core import UNDEFINED, Table
from querist.automata.machines.machine import Machine
from querist.automata.machines.named import NamedTable
from querist.automata.model import keeps_unfinished
from querist.automata.symbols import Outputs, Symbol


class StateLabelled(Machine):
    """What Moore machines and DFAs have in common."""

    labels_edges = False

    def output(self, state: int) -> Symbol:
        return self.values[self.labels[self._state(state)][0]]

    def answer(self, word: Iterable[Symbol]) -> Symbol:
        """The output of the state that `word` reaches."""
        return self.values[self.labels[self.state_after(word)][0]]

    def trace(self, codes: Iterable[int], state: int) -> list[int]:
        rows, labels = self.transitions, self.labels
        trace = []
        for code in codes:
            state = rows[state][code]
            if state == UNDEFINED:
                break
            trace.append(labels[state][0])
        return trace

    @keeps_unfinished
    def product(
        self,
        other: "StateLabelled",
        combine: Callable[[Symbol, Symbol], Symbol] = lambda ours, theirs: (ours, theirs),
    ) -> "Moore":
        """Run both machines in step, and `combine` their outputs."""
        left, right = self._aligned(other)
        pairs, rows = pair_states(left, right)
        table = Outputs()
        labels = [
            (table.code(combine(left.values[left.labels[p][0]], right.values[right.labels[q][0]])),)
            for p, q in pairs
        ]
        return Moore.from_codes(left.alphabet, rows, labels, table.values)


class Moore(StateLabelled):
    """A machine with one output for each state."""

    kind = "moore"

    def __init__(
        self,
        alphabet: Iterable[Symbol],
        transitions: Table,
        outputs: Iterable[Symbol],
        initial: int = 0,
        names: Iterable[Hashable] | None = None,
    ) -> None:
        table = Outputs()
        labels = [(table.code(output),) for output in outputs]
        self._build(alphabet, transitions, labels, table.values, initial, names)

    @classmethod
    def from_edges(
        cls,
        edges: Iterable[tuple[Hashable, Symbol, Hashable]],
        initial: Hashable,
        outputs: Mapping[Hashable, Symbol],
        *,
        alphabet: Iterable[Symbol] | None = None,
    ) -> Self:
        """Build from ``(source, input, target)`` triples between states of any name."""
        table = NamedTable(((p, a, None, q) for p, a, q in edges), initial, outputs, alphabet)
        if len(table.states) > len(outputs):
            raise ModelError(f"state {table.states[len(outputs)]} has no output")
        return cls(table.alphabet, table.transitions, outputs.values(), table.initial, table.states)

    def complete(self, output: Symbol) -> Self:
        """Send every undefined step to a new sink state that shows `output`."""
        table = Outputs(self.values)
        return self._with_sink((table.code(output),), table.values)
