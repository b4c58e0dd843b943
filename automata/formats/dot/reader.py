"""From a DOT graph to a DFA, Moore machine or Mealy machine."""

from collections.abc import Iterable, Mapping, Sequence

from querist.automata.errors import FormatError
from querist.automata.formats.dot.header import Header, find_header
from querist.automata.formats.dot.labels import (
    could_be_mealy,
    input_lists,
    mealy_steps,
    plain,
    state_parts,
)
from querist.automata.formats.dot.syntax import Graph, parse
from querist.automata.machines import DFA, Machine, Mealy, Moore
from querist.automata.machines.named import NamedTable
from querist.automata.symbols import Symbol

_Steps = Mapping[str, Sequence[tuple[Symbol, Symbol]]]


def loads(text: str) -> Machine:
    graph = parse(text)
    if graph.is_picture:
        raise FormatError("this is the source of a picture, which leaves transitions out")
    reader = _Reader(graph)
    header = find_header(graph.comments)
    return reader.foreign() if header is None else reader.own(header)


class _Reader:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        markers = _start_markers(graph)
        self.states = {name: node for name, node in graph.nodes.items() if name not in markers}
        if not self.states:
            raise FormatError("the graph has no states")
        self.edges = [edge for edge in graph.edges if edge[0] not in markers]
        for source, label, target in graph.edges:
            if target in markers:
                raise FormatError(f"the edge {source} -> {target} leads to the start marker")
            if source not in markers and not label.strip():
                raise FormatError(f"the edge {source} -> {target} has no label")
        starts = list(dict.fromkeys(q for p, _, q in graph.edges if p in markers))
        if len(starts) > 1:
            raise FormatError(f"both {starts[0]} and {starts[1]} are marked as the start")
        self.initial = starts[0] if starts else next(iter(self.states))
        position = {label: index for index, label in enumerate(graph.is_html)}
        used = dict.fromkeys(edge[1] for edge in self.edges)
        self.labels = sorted(used, key=lambda label: position.get(label, len(position)))
        self.accepting = [
            state
            for state, node in enumerate(self.states.values())
            if node.shape.lower() in ("doublecircle", "doubleoctagon") or node.peripheries == "2"
        ]

    def own(self, header: Header) -> Machine:
        def meaning(label: str, table: dict[str, Symbol]) -> Symbol:
            return table.get(label.strip(), plain(label))

        def output(label: str, place: str) -> Symbol:
            if "/" not in label:
                raise FormatError(f"the {place} label {label!r:.60} has no output after a /")
            return meaning(label.partition("/")[2], header.outputs)

        steps = {
            label: [(meaning(label.partition("/")[0], header.inputs), output(label, "edge"))]
            if header.kind == "mealy"
            else [(meaning(label, header.inputs), None)]
            for label in self.labels
        }
        shown = (output(node.label or name, "node") for name, node in self.states.items())
        names = [header.names.get(name, name) for name in self.states]
        model = self._build(header.kind, steps, shown, names, header.inputs.values())
        return model if header.unfinished is None else model.as_unfinished(header.unfinished)

    def foreign(self) -> Machine:
        titles, shown = zip(*(state_parts(node, self.graph) for node in self.states.values()))
        telling = all(title and not title.isdigit() for title in titles)
        names = list(titles if telling and len(set(titles)) == len(titles) else self.states)
        if None in shown and not self.accepting:
            steps = mealy_steps(self.labels, self.graph)
            if steps:
                for source, label, target in self.edges:
                    if label not in steps:
                        edge = f"{source} -> {target} ({label!r:.60})"
                        raise FormatError(f"the edge {edge} has no output, but other edges do")
                return self._build("mealy", steps, (), names)
            if any(output is not None for output in shown):
                bare = list(self.states)[shown.index(None)]
                raise FormatError(f"state {bare} has no output, but other states do")
        if could_be_mealy(self.edges, self.graph):
            marks = "outputs" if None not in shown else "double circles"
            raise FormatError(
                f"the edges have outputs, but the states have {marks}; remove those for a Mealy "
                "machine, or write each / that belongs to an input as &#47;"
            )
        lists = input_lists(self.edges, self.graph)
        inputs = {label: [(symbol, None) for symbol in lists[label]] for label in self.labels}
        return self._build("dfa" if None in shown else "moore", inputs, shown, names)

    def _build(
        self,
        kind: str,
        steps: _Steps,
        shown: Iterable[Symbol],
        names: list[str],
        known_inputs: Iterable[Symbol] = (),
    ) -> Machine:
        table = NamedTable(
            [
                (p, symbol, output, q)
                for p, label, q in self.edges
                for symbol, output in steps[label]
            ],
            self.initial,
            self.states,
            [*known_inputs, *(symbol for label in self.labels for symbol, _ in steps[label])],
        )
        given = None if all(name == f"s{state}" for state, name in enumerate(names)) else names
        if kind == "mealy":
            return Mealy(table.alphabet, table.transitions, table.outputs, table.initial, given)
        if kind == "moore":
            return Moore(table.alphabet, table.transitions, shown, table.initial, given)
        return DFA(table.alphabet, table.transitions, self.accepting, table.initial, given)


def _start_markers(graph: Graph) -> set[str]:
    """The nodes that are not states, but the tail of an arrow into the initial state."""
    sources = {source for source, _, _ in graph.edges}
    in_use = {q for _, _, q in graph.edges} | {p for p, label, _ in graph.edges if label.strip()}
    return {
        name
        for name, node in graph.nodes.items()
        if name.startswith("__start")
        or (
            name not in in_use
            and (name in sources or node.shape.lower() in ("none", "point", "plaintext", "plain"))
        )
    }
