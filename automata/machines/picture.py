"""The diagram of a machine: what to merge, what to fold away, and the notes that say so."""

from collections import defaultdict
from collections.abc import Iterable

from querist.automata.drawing import Diagram, Edge, Line, Node, check_size
from querist.automata.machines.core import MachineTables
from querist.automata.machines.sink import find_sink, sink_notes
from querist.automata.symbols import ACCEPT, Symbol, show_distinctly

_SHORT_LIST = 14


class DiagramBuilder:
    def __init__(
        self, machine: MachineTables, show_all: bool, highlight: Iterable[tuple[int, Symbol]]
    ) -> None:
        check_size(len(machine))
        self.machine, self.show_all = machine, show_all
        self.inputs = list(
            map(_quoted_if_unclear, machine.alphabet, show_distinctly(machine.alphabet))
        )
        self.outputs = machine.shown_outputs()
        self.marked = {(machine._state(s), machine.alphabet.code(a)) for s, a in highlight}
        self.sink = frozenset() if show_all else find_sink(machine)

    def diagram(self) -> Diagram:
        machine = self.machine
        between: dict[tuple[int, int, bool], list[int]] = defaultdict(list)
        for state, row in enumerate(machine.transitions):
            for code, target in enumerate(row):
                marked = (state, code) in self.marked
                if target >= 0 and (marked or target not in self.sink):
                    between[state, target, marked].append(code)
        check_size(len(machine), len(between))
        edges = [
            Edge(state, target, self._lines(state, codes), machine.alphabet.decode(codes), marked)
            for (state, target, marked), codes in between.items()
        ]
        entered = {edge.target for edge in edges}
        nodes = [self._node(s) for s in range(len(machine)) if s not in self.sink or s in entered]
        notes = tuple(sink_notes(machine, self.sink, self.inputs) if self.sink else ())
        return Diagram(tuple(nodes), tuple(edges), (machine.initial,), notes)

    def _accepts(self, state: int) -> bool:
        return self.machine.kind == "dfa" and self.machine.labels[state] == (ACCEPT,)

    def _node(self, state: int) -> Node:
        lines = [self.machine.name(state)]
        if self.machine.kind == "moore":
            lines.append(self.outputs[self.machine.labels[state][0]])
        return Node(state, tuple(lines), self._accepts(state))

    def _lines(self, state: int, codes: list[int]) -> tuple[Line, ...]:
        if not self.machine.labels_edges:
            return (self._listed(state, codes),)
        by_output = defaultdict(list)
        for code in codes:
            by_output[self.machine.labels[state][code]].append(code)
        return tuple(
            (self._listed(state, group), self.outputs[label])
            for label, group in sorted(by_output.items(), key=lambda item: len(item[1]))
        )

    def _listed(self, state: int, codes: list[int]) -> str:
        """Some inputs of `state`. Most of a large alphabet is named by what it leaves out."""
        text = self._spelled(codes)
        rest = sorted(set(range(len(self.inputs))).difference(codes))
        if self.show_all or len(codes) <= max(len(rest), 3) or len(text) <= _SHORT_LIST:
            return text
        if not rest:
            return "(any input)"
        row = self.machine.transitions[state]
        if all(row[code] >= 0 and row[code] not in self.sink for code in rest):
            return "(other inputs)"
        return f"(all but {self._spelled(rest)})" if 3 * len(rest) <= len(codes) else text

    def _spelled(self, codes: list[int]) -> str:
        """A list in which a run of letters or digits is a range, like ``a–f``."""
        runs: list[list[str]] = []
        for code in codes:
            if runs and not self.show_all and _follows(runs[-1][-1], self.inputs[code]):
                runs[-1].append(self.inputs[code])
            else:
                runs.append([self.inputs[code]])
        return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 3 else ", ".join(run) for run in runs)


def _quoted_if_unclear(symbol: Symbol, text: str) -> str:
    """Quote an input that would be lost beside an arrow, or be read as a list."""
    faint = text in tuple(".,:;-_'`")
    return repr(text) if text == symbol and (faint or ", " in text) else text


def _follows(earlier: str, later: str) -> bool:
    return (
        len(earlier) == len(later) == 1
        and (earlier + later).isalnum()
        and ord(later) == ord(earlier) + 1
    )
