"""DOT with one edge for each transition, in the form that both AALpy and LearnLib read."""

import re

from querist.automata.choosing import ChoosingMachine
from querist.automata.errors import FormatError
from querist.automata.formats.dot import choosing
from querist.automata.formats.dot.header import PART, Header
from querist.automata.machines import DFA, UNDEFINED, Machine, Moore
from querist.automata.model import Model
from querist.automata.parts import MealyProduct
from querist.automata.symbols import identity, show, show_distinctly

# Each of these would mislead DOT's, AALpy's or LearnLib's reader. Written as a character
# reference, it is inert in all three, and Graphviz still shows it.
_MISLEADING = re.compile(r'["\\/]|&(?=#?\w+;)|(?<=-)>|^\{|_(?=_start)|d(?=oublecircle)')
_IDENTIFIER = re.compile(
    r"(?!(?i:node|edge|graph|digraph|subgraph|strict)$|.*(label|__start|doublecircle))"
    r"[A-Za-z_]\w{0,99}",
    re.ASCII,
)
_LONGEST_LABEL = 1200  # Graphviz reads 16,384 bytes, and a label may hold two, escaped.


def dumps(model: Model) -> str:
    if isinstance(model, MealyProduct):
        reason = model.unfinished
        parts = (part.as_unfinished(reason) if reason else part for part in model.parts)
        return "".join(PART + dumps(part) for part in parts)
    if not isinstance(model, Machine | ChoosingMachine) or model.kind == "text":
        raise FormatError(f"DOT cannot hold a model of kind {model.kind}; save it as .json")
    names = list(map(model.name, range(len(model))))
    nodes = names
    if len(set(names)) < len(names) or not all(map(_IDENTIFIER.fullmatch, names)):
        nodes = [f"s{state}" for state in range(len(model))]
    inputs = [_label(text, code) for code, text in enumerate(show_distinctly(model.alphabet))]
    outputs = {code: _label(text, code) for code, text in model.shown_outputs().items()}
    typed = {text: model.values[code] for code, text in outputs.items() if model.kind != "dfa"}
    header = Header(
        model.kind,
        dict(zip(inputs, model.alphabet)),
        {text: value for text, value in typed.items() if identity(value) != text},
        {node: name for node, name in zip(nodes, names) if node != name},
        model.unfinished,
    )

    lines = ["digraph g {", header.comment()]
    for state, (node, name) in enumerate(zip(nodes, names)):
        label = name if node == name else _label(show(name), state).replace("|", "&#124;")
        if isinstance(model, Moore):
            # The two tools disagree here. AALpy takes the first attribute that ends in "label".
            output = outputs[model.labels[state][0]]
            lines.append(f'{node} [aalpy_label="{label}|{output}", label="{label} / {output}"];')
        else:
            accepting = isinstance(model, DFA) and model.is_accepting(state)
            shape = "doublecircle" if accepting else "circle"
            lines.append(f'{node} [shape="{shape}", label="{label}"];')
    if isinstance(model, ChoosingMachine):
        lines += choosing.edge_lines(model, nodes, inputs, outputs)
    else:
        for node, row, labels in zip(nodes, model.transitions, model.labels):
            for code, target in enumerate(row):
                if target != UNDEFINED:
                    output = "/" + outputs[labels[code]] if model.labels_edges else ""
                    lines.append(f'{node} -> {nodes[target]} [label="{inputs[code]}{output}"];')
    lines += ['__start0 [shape="none", label=""];', f"__start0 -> {nodes[model.initial]};", "}\n"]
    return "\n".join(lines)


def _label(text: str, number: int) -> str:
    if len(text) > _LONGEST_LABEL:  # The header has the whole symbol.
        text = f"{text[:_LONGEST_LABEL]}... #{number}"
    if text.isdigit() and not text.isascii():  # AALpy would call int("²").
        return "".join(f"&#{ord(digit)};" for digit in text)
    return _MISLEADING.sub(lambda match: f"&#{ord(match[0])};", text)
