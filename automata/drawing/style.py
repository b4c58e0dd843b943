"""How a diagram looks: the one place where diagrams become Graphviz's DOT."""

import html
import textwrap

import graphviz

from querist.automata.drawing.diagram import Diagram, Edge, Line, Node

FONT = "Helvetica"
INK, OUTPUT, FAINT, FILL = "#1f2933", "#1463b8", "#6b7785", "#f1f5f9"
HIGHLIGHT, HIGHLIGHT_FILL = "#d1342b", "#fde8e6"
LINE_WIDTH, NOTE_WIDTH, MAX_TEXT = 36, 100, 600


def styled(diagram: Diagram) -> graphviz.Digraph:
    wordy = any(_length(line) > 12 for edge in diagram.edges for line in edge.lines)
    graph = graphviz.Digraph(
        "model",
        graph_attr={
            "querist": "picture",  # Tells our reader that transitions are merged or missing.
            "rankdir": "TB" if wordy else "LR",
            "fontname": FONT,
            "fontsize": "11",
            "fontcolor": FAINT,
            "labeljust": "l",
            "pad": "0.2",
        },
        node_attr={"fontname": FONT, "fontsize": "12", "fontcolor": INK, "color": INK},
        edge_attr={"fontname": FONT, "fontsize": "10", "fontcolor": INK, "color": FAINT},
    )
    if diagram.notes:
        lines = [part for note in diagram.notes for part in _wrapped(note, NOTE_WIDTH)]
        graph.attr(label=_left_aligned([" ", *lines]))
    for node in diagram.nodes:
        graph.node(str(node.state), **_node(node))
    for state in diagram.initial:
        graph.node(f"start{state}", id=f"start-{state}", shape="point")
        graph.edge(f"start{state}", str(state), id=f"start-edge-{state}")
    for edge in diagram.edges:
        graph.edge(str(edge.source), str(edge.target), **_edge(edge))
    return graph


def _node(node: Node) -> dict[str, str]:
    lines = [part for line in node.lines for part in _wrapped(line, LINE_WIDTH)]
    small = len(lines) <= 1 and all(len(line) <= 4 for line in lines)
    return {
        "id": node.id,
        "label": f"<{'<br/>'.join(lines) or ' '}>",
        "shape": "circle" if small and not node.junction else "box",
        "style": "filled" if node.junction else "filled,rounded",
        "peripheries": "2" if node.accepting else "1",
        "fillcolor": HIGHLIGHT_FILL if node.highlighted else FILL,
    }


def _edge(edge: Edge) -> dict[str, str]:
    lines = [part for line in edge.lines for part in _wrapped(_joined(line), LINE_WIDTH)]
    look = {"color": HIGHLIGHT, "penwidth": "2"} if edge.highlighted else {}
    return {"id": edge.id, "label": _left_aligned(lines), **look}


def _joined(line: Line) -> str:
    return line if isinstance(line, str) else " / ".join(line)


def _length(line: Line) -> int:
    return len(_joined(line))


def _wrapped(text: str, width: int) -> list[str]:
    return [_escaped(part) for part in textwrap.wrap(text, width)]


def _escaped(text: str) -> str:
    printable = "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
    return html.escape(printable).replace("\\", "\\\\").replace("]", "&#93;")


def _left_aligned(lines: list[str]) -> str:
    return "<" + "".join(f'{line}<br align="left"/>' for line in lines) + ">" if lines else ""
