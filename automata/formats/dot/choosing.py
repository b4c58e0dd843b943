"""The edges of machines that choose, in AALpy's dialects.

A non-deterministic machine has ``input/output``, a stochastic Mealy machine
``input/output:probability``, and an MDP ``input:probability`` with each state's output as its
label. We write the first two, and put how often an outcome was seen in a comment on its line.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from querist.automata.choosing import MDP, ChoosingMachine, NondeterministicMealy
from querist.automata.choosing.core import WeightedEdge
from querist.automata.errors import FormatError
from querist.automata.formats.codec import json_text, parse_json
from querist.automata.formats.dot.header import Header
from querist.automata.formats.dot.labels import mealy_steps, plain, without_markup
from querist.automata.formats.dot.syntax import Graph
from querist.automata.symbols import Symbol

KINDS: dict[str, type[ChoosingMachine]] = {k.kind: k for k in (NondeterministicMealy, MDP)}

_CHANCE = re.compile(r"(.*?)\s*:\s*((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*", re.DOTALL)
_SEEN, _COLON = "/* seen ", "&#58;"

_Edges = Sequence[tuple[str, str, str]]


def edge_lines(
    model: ChoosingMachine, nodes: Sequence[str], inputs: Sequence[str], outputs: Mapping[int, str]
) -> list[str]:
    lines = []
    for state, code, (output, target, chance, seen) in model.edges():
        label = f"{inputs[code]}/{outputs[output]}"
        if model.has_chances:
            label = f"{label.replace(':', _COLON)}:{chance!r}"
        count = json_text([nodes[state], label, seen]).replace("*/", r"*\/")
        comment = f" {_SEEN}{count} */" if seen else ""
        lines.append(f'{nodes[state]} -> {nodes[target]} [label="{label}"];{comment}')
    return lines


def read(
    graph: Graph, states: Sequence[str], edges: _Edges, initial: str, header: Header | None
) -> ChoosingMachine | None:
    """The model, or None if the graph is that of a deterministic machine."""
    if header is not None:
        return _own(graph, states, edges, initial, header) if header.kind in KINDS else None
    labels = list(dict.fromkeys(label for _, label, _ in edges))
    matches = {label: _CHANCE.fullmatch(label) for label in labels}
    split = {label: (m[1], float(m[2])) for label, m in matches.items() if m and float(m[2]) <= 1}
    # With whole numbers only, the colons more likely belong to the symbols.
    stochastic = len(split) == len(labels) and any(
        m and not m[2].isdigit() for m in matches.values()
    )
    if not stochastic:
        split = {label: (label, 1.0) for label in labels}
    steps = mealy_steps([text for text, _ in split.values()], graph)
    weighted: list[WeightedEdge] = []
    on_edges = all(text in steps for text, _ in split.values())
    for source, label, target in edges if stochastic else dict.fromkeys(edges):
        text, chance = split[label]
        if on_edges:
            weighted += [(source, *step, target, chance, 0) for step in steps[text]]
        elif stochastic:
            shown = plain(without_markup(graph.nodes[target].label, graph)) or target
            weighted.append((source, plain(text), shown, target, chance, 0))
    if stochastic:
        return MDP.from_weighted_edges(weighted, initial, states)
    outputs = Counter(step[:2] for step in {edge[:3] for edge in weighted})
    if max(outputs.values(), default=0) < 2 or any(map(_marked, graph.nodes.values())):
        return None
    return NondeterministicMealy.from_weighted_edges(weighted, initial, states)


def _marked(node: Sequence[str]) -> bool:
    """Whether a state accepts or has an output, so that a slash on an edge belongs to an input."""
    label, shape, *_ = node
    return shape.lower() == "doublecircle" or "/" in label or "|" in label


def _own(
    graph: Graph, states: Sequence[str], edges: _Edges, initial: str, header: Header
) -> ChoosingMachine:
    def meaning(label: str, table: dict[str, Symbol]) -> Symbol:
        return table.get(label.strip(), plain(label))

    kind, counts = KINDS[header.kind], {}
    for comment in graph.comments:
        if comment.startswith(_SEEN + "["):
            match parse_json(comment.removeprefix(_SEEN).removesuffix("*/")):
                case [str(source), str(label), int(seen)]:
                    counts[source, label] = seen
    weighted: list[WeightedEdge] = []
    for source, label, target in edges:
        text, chance = label, 1.0
        if kind.has_chances:
            if (parts := _CHANCE.fullmatch(label)) is None:
                raise FormatError(f"the edge label {label!r:.60} has no probability after a :")
            text, chance = parts[1].replace(_COLON, ":"), float(parts[2])
        symbol, slash, output = text.partition("/")
        if not slash:
            raise FormatError(f"the edge label {label!r:.60} has no output after a /")
        step = meaning(symbol, header.inputs), meaning(output, header.outputs)
        weighted.append((source, *step, target, chance, counts.get((source, label), 0)))
    alphabet = [*header.inputs.values(), *(edge[1] for edge in weighted)]
    names = [header.names.get(name, name) for name in states]
    model = kind.from_weighted_edges(weighted, initial, states, alphabet, names)
    return model if header.unfinished is None else model.as_unfinished(header.unfinished)
