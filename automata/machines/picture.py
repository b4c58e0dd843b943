"""The diagram of a machine: what to merge, what to fold away, and the notes that say so."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING

from querist.automata.drawing import Diagram, Edge, Line, Node, check_size
from querist.automata.symbols import ACCEPT, Symbol, show_distinctly

if TYPE_CHECKING:
    from querist.automata.machines.core import Machine


class Picture:
    def __init__(
        self, machine: Machine, show_all: bool, highlight: Iterable[tuple[int, Symbol]]
    ) -> None:
        check_size(len(machine))
        self.machine, self.show_all = machine, show_all
        self.inputs = show_distinctly(machine.alphabet)
        self.outputs = machine.shown_outputs()
        self.marked = {(machine._state(s), machine.alphabet.code(a)) for s, a in highlight}
        self.sink = None if show_all else self._find_sink()

    def diagram(self) -> Diagram:
        machine = self.machine
        between: dict[tuple[int, int, bool], list[int]] = defaultdict(list)
        for state, row in enumerate(machine.transitions):
            for code, target in enumerate(row):
                marked = (state, code) in self.marked
                if target >= 0 and (marked or target != self.sink):
                    between[state, target, marked].append(code)
        edges = [
            Edge(state, target, self._lines(state, codes), machine.alphabet.decode(codes), marked)
            for (state, target, marked), codes in between.items()
        ]
        entered = {edge.target for edge in edges}
        nodes = [self._node(s) for s in range(len(machine)) if s != self.sink or s in entered]
        notes = () if self.sink is None else (self._sink_note(self.sink),)
        return Diagram(tuple(nodes), tuple(edges), (machine.initial,), notes)

    def _find_sink(self) -> int | None:
        machine = self.machine
        entries = Counter(target for row in machine.transitions for target in row)
        sinks = [
            state
            for state, row in enumerate(machine.transitions)
            if set(row) == {state} and state != machine.initial and not self._accepts(state)
        ]
        return max(sinks, key=entries.__getitem__, default=None)

    def _accepts(self, state: int) -> bool:
        return self.machine.kind == "dfa" and self.machine.labels[state] == (ACCEPT,)

    def _node(self, state: int) -> Node:
        lines = [self.machine.name(state)]
        if self.machine.kind == "moore":
            lines.append(self.outputs[self.machine.labels[state][0]])
        return Node(state, tuple(lines), self._accepts(state))

    def _lines(self, state: int, codes: list[int]) -> tuple[Line, ...]:
        if not self.machine.labels_edges:
            return (", ".join(self.inputs[code] for code in codes),)
        by_output = defaultdict(list)
        for code in codes:
            by_output[self.machine.labels[state][code]].append(self.inputs[code])
        return tuple((", ".join(names), self.outputs[label]) for label, names in by_output.items())

    def _sink_note(self, sink: int) -> str:
        return f"Inputs that are not shown lead to the sink {self.machine.name(sink)}."
