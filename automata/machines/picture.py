"""The diagram of a machine: what to merge, what to fold away, and the notes that say so."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from querist.automata.drawing import Diagram, Edge, Line, Node, check_size
from querist.automata.machines.chains import Chain, find_chains
from querist.automata.machines.core import MachineTables
from querist.automata.machines.sink import find_sink, sink_notes
from querist.automata.symbols import ACCEPT, Symbol, show_distinctly

_SHORT_LIST = 14


class DiagramBuilder:
    def __init__(
        self, machine: MachineTables, show_all: bool, highlight: Iterable[tuple[int, Symbol]]
    ) -> None:
        self.machine, self.show_all = machine, show_all
        self.inputs = list(
            map(_quoted_if_unclear, machine.alphabet, show_distinctly(machine.alphabet))
        )
        self.outputs = machine.shown_outputs()
        self.marked = {(machine._state(s), machine.alphabet.code(a)) for s, a in highlight}
        self.chains = [] if show_all or self.marked else find_chains(machine)
        self.passed = {state for chain in self.chains for state in chain.states[1:-1]}
        check_size(len(machine) - len(self.passed))
        self.sink = frozenset() if show_all else find_sink(machine)

    def diagram(self) -> Diagram:
        machine = self.machine
        between: dict[tuple[int, int, bool], list[int]] = defaultdict(list)
        for state, row in enumerate(machine.transitions):
            for code, target in enumerate(row):
                marked = (state, code) in self.marked
                folded = state in self.passed or target in self.passed or target in self.sink
                if target >= 0 and (marked or not folded):
                    between[state, target, marked].append(code)
        check_size(len(machine) - len(self.passed), len(between))
        edges = [
            Edge(state, target, self._lines(state, codes), machine.alphabet.decode(codes), marked)
            for (state, target, marked), codes in between.items()
        ]
        notes = sink_notes(machine, self.sink, self.inputs) if self.sink else []
        for chain in self.chains:
            notes.append(self._add_chain(chain, edges))
        absent = (self.sink | self.passed) - {edge.target for edge in edges}
        nodes = [self._node(state) for state in range(len(machine)) if state not in absent]
        return Diagram(tuple(nodes), tuple(edges), (machine.initial,), tuple(notes))

    def _add_chain(self, chain: Chain, edges: list[Edge]) -> str:
        """Join the chain's ends in each direction that it is counted in, and give its note."""
        first, last, steps = chain.states[0], chain.states[-1], len(chain.states) - 1
        for way, states in (("up", chain.states), ("down", chain.states[::-1])):
            if codes := [code for code, effect in enumerate(chain.effects) if effect == way]:
                ends = states[0], states[-1]
                old = next((e for e in edges if (e.source, e.target) == ends), Edge(*ends, ()))
                lines = [_repeated(line, steps) for line in self._lines(states[0], codes)]
                inputs = old.inputs + self.machine.alphabet.decode(codes)
                edges[:] = [edge for edge in edges if edge is not old]
                edges.append(
                    replace(
                        old,
                        lines=(*lines, *old.lines),
                        inputs=inputs,
                        through=old.through + states[1:-1],
                    )
                )
        name = self.machine.name
        between = f"{steps - 1:,} states between {name(first)} and {name(last)}"
        return f"The {between} behave like these two, and count to {steps:,}."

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


def _repeated(line: Line, count: int) -> Line:
    inputs = line if isinstance(line, str) else line[0]
    text = f"({inputs}) ×{count:,}" if ", " in inputs else f"{inputs} ×{count:,}"
    return text if isinstance(line, str) else (text, line[1])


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
