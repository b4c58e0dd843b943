"""The edges of machines that choose, in AALpy's dialects.

A non-deterministic machine has ``input/output``, a stochastic Mealy machine
``input/output:probability``, and an MDP ``input:probability`` with each state's output as its
label. We write the first two, and put how often an outcome was seen in a comment on its line.
"""

import re
from collections.abc import Mapping, Sequence

from querist.automata.choosing import MDP, ChoosingMachine, NondeterministicMealy
from querist.automata.errors import FormatError
from querist.automata.formats.codec import json_text, parse_json
from querist.automata.formats.dot.header import Header
from querist.automata.formats.dot.labels import Label, edge_steps, plain, split_chance
from querist.automata.formats.dot.states import StateGraph

_SEEN, _COLON = "/* seen ", "&#58;"
_SEEN_COMMENT = re.compile(re.escape(_SEEN) + r"(\[.*?\]) \*/")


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


def read(graph: StateGraph, header: Header, text: str) -> ChoosingMachine:
    """The machine of `header.kind`. The file's `text` has the counts."""
    kind = MDP if header.kind == "mdp" else NondeterministicMealy
    split = {label: _split(label) if kind.has_chances else (label, 1.0) for label in graph.labels}
    bare = [(source, split[label][0], target) for source, label, target in graph.edges]
    on_edges = not kind.has_chances or all("/" in label.text for label, _ in split.values())
    steps = edge_steps(bare, on_edges, header.inputs, header.outputs)
    shown = {name: plain(state.label.text) or name for name, state in graph.states.items()}
    counts = {}
    for comment in _SEEN_COMMENT.findall(text):
        match parse_json(comment):
            case [str(source), str(label), int(seen)]:
                counts[source, Label(label)] = seen
    edges = [
        (p, symbol, output if on_edges else shown[q], q, split[label][1], counts.get((p, label), 0))
        for p, label, q in (graph.edges if kind.has_chances else dict.fromkeys(graph.edges))
        for symbol, output in steps[split[label][0]]
    ]
    alphabet = [*header.inputs.values(), *(edge[1] for edge in edges)]
    names = [header.names.get(name, name) for name in graph.states]
    return kind.from_weighted_edges(edges, graph.initial, list(graph.states), alphabet, names)


def _split(label: Label) -> tuple[Label, float]:
    if (parts := split_chance(label)) is None:
        raise FormatError(f"the edge label {label.text!r:.60} has no probability after a :")
    return label._replace(text=parts[0].replace(_COLON, ":")), float(parts[1])
