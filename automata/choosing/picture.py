"""The diagram of a machine that chooses: that of its certain transitions, and the others added."""

from collections.abc import Sequence
from dataclasses import replace

from querist.automata.drawing import Diagram, Edge, Node
from querist.automata.machines import Mealy
from querist.automata.symbols import show_distinctly


def draw(
    certain: Mealy, uncertain: Sequence[tuple[int, int, int, str, float | None]], show_all: bool
) -> Diagram:
    """`uncertain` has the state, input code, target, output and probability of each outcome.

    The transitions of `certain` that stand in for these are not drawn.
    """
    alphabet = certain.alphabet
    stand_ins = [(state, alphabet[code]) for state, code, *_ in uncertain]
    base = certain.diagram(show_all=show_all, highlight=stand_ins)
    nodes = {node.state: node for node in base.nodes}
    edges = {(edge.source, edge.target): edge for edge in base.edges if not edge.highlighted}
    inputs = show_distinctly(alphabet)
    for state, code, target, output, chance in uncertain:
        nodes.setdefault(target, Node(target, (certain.name(target),)))
        edge = edges.get((state, target), Edge(state, target, ()))
        line = inputs[code], output if chance is None else f"{output} ({percentage(chance)})"
        edges[state, target] = replace(
            edge, lines=(*edge.lines, line), inputs=(*edge.inputs, alphabet[code])
        )
    return replace(base, nodes=tuple(nodes.values()), edges=tuple(edges.values()))


def percentage(chance: float) -> str:
    """In whole percent, with decimals near the ends, so that no possibility looks certain."""
    digits = 0 if chance in (0, 1) or 0.02 <= chance <= 0.98 else 1
    while 0 < chance < 1 and digits < 9 and round(100 * chance, digits) in (0, 100):
        digits += 1
    return f"{chance:.{digits}%}"
