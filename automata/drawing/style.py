"""How a diagram looks: the one place where diagrams become Graphviz's DOT.

Short labels get the textbook look: circles from left to right, with a label on each loop. Long
ones get a protocol's: boxes from top to bottom in order of distance from the start, each with
its self-loops listed inside, and a shortest route to each state drawn darker than the rest.
"""

from collections import defaultdict

import graphviz

from querist.automata.drawing.elements import Edge, Elements, Node
from querist.automata.drawing.markup import OUTPUT_COLOUR, coloured, joined, rows, table
from querist.automata.drawing.order import NodeOrder

FONT = "Helvetica,Arial,DejaVu Sans,sans-serif"
INK, FAINT, PALE, FILL = "#1f2933", "#5f6b7a", "#a3adb8", "#f1f5f9"
HIGHLIGHT, HIGHLIGHT_FILL = "#d1342b", "#fde8e6"
TONES = {"red": ("#b3261e", "#fbd9d6"), "blue": ("#1a5fb4", "#d8e8fb")}
"""The outline and the filling of a coloured node."""
SHORT_LABEL, NOTE_WIDTH = 14, 100
CROWDED = 40
"""With more edges than this, each says which states it joins."""


def styled(diagram: Elements) -> graphviz.Digraph:
    long_labels = any(
        len(joined(line)) > SHORT_LABEL for edge in diagram.edges for line in edge.lines
    )
    order = NodeOrder(diagram)
    loops: dict[int, list[Edge]] = defaultdict(list)
    for edge in diagram.edges:
        if long_labels and edge.source == edge.target:
            loops[edge.source].append(edge)
    legend = ["Steps listed inside a state stay in it."] if loops else []
    graph = _canvas(long_labels, [*legend, *diagram.notes])
    if diagram.is_tree:
        # Long labels lie better along branches that run sideways.
        graph.attr(
            rankdir="LR" if long_labels else "TB", ordering="out", nodesep="0.2", ranksep="0.25"
        )

    for node in sorted(diagram.nodes, key=lambda node: order.position[node.state]):
        graph.node(str(node.state), **_node(node, loops[node.state]))
    for state in diagram.initial:
        graph.node(f"start{state}", id=f"start-{state}", shape="point")
        graph.edge(f"start{state}", str(state), id=f"start-edge-{state}", color=INK, weight="8")

    names = {node.state: "".join(node.lines[:1]) for node in diagram.nodes if not node.junction}
    crowded = long_labels and sum(e.source != e.target for e in diagram.edges) > CROWDED
    for edge in diagram.edges:
        main = order.before.get(edge.target) == edge.source
        label = [] if long_labels and edge.source == edge.target else rows(edge.lines)
        if label and crowded and not main and {edge.source, edge.target} <= names.keys():
            # Saves following one line among many.
            caption = f"{names[edge.source]} → {names[edge.target]}"
            label = [coloured(row, FAINT) for row in rows([caption])] + label
        look = {"id": edge.id, "color": FAINT, "weight": "8" if main else "1"}
        if label:
            look["label"] = table(label, margin=3 * (long_labels or diagram.is_tree))
        if long_labels:
            look |= {"color": INK, "penwidth": "1.5"} if main else {"color": PALE}
        if edge.highlighted:
            look |= {"color": HIGHLIGHT, "fontcolor": HIGHLIGHT, "penwidth": "2.5"}
        if edge.dashed:
            look |= {"style": "dashed", "constraint": "false"}
        if order.position[edge.target] < order.position[edge.source]:
            graph.edge(str(edge.target), str(edge.source), dir="back", **look)
        else:
            graph.edge(str(edge.source), str(edge.target), **look)
    return graph


def _canvas(long_labels: bool, notes: list[str]) -> graphviz.Digraph:
    return graphviz.Digraph(
        "model",
        graph_attr={
            "querist": "picture",  # Tells our reader that transitions are merged or missing.
            "rankdir": "TB" if long_labels else "LR",
            "ranksep": "0.35",
            "nodesep": "0.3",
            "pad": "0.2",
            "nslimit": "20",  # Placing nodes exactly would take most of a large layout's time.
            "label": table([" ", *rows(notes, NOTE_WIDTH)]) if notes else "",
            "labeljust": "l",
            "fontname": FONT,
            "fontsize": "10",
            "fontcolor": FAINT,
        },
        node_attr={"fontname": FONT, "fontsize": "12", "fontcolor": INK, "color": INK},
        edge_attr={
            "fontname": FONT,
            "fontsize": "10" if long_labels else "12",
            "fontcolor": INK,
            "arrowsize": "0.8",
        },
    )


def _node(node: Node, loops: list[Edge]) -> dict[str, str]:
    name, shown = rows(node.lines[:1]) or [" "], rows(node.lines[1:])
    title = [*name, *(coloured(row, OUTPUT_COLOUR) for row in shown)]
    look = {
        "id": node.id,
        "label": table(centred=title),
        "shape": "box",
        "style": "filled,rounded",
        "fillcolor": FILL,
        "height": "0.45",
        "width": "0.45",
    }
    if loops:
        inside = [
            f'<font point-size="9" color="{HIGHLIGHT if edge.highlighted else INK}">{row}</font>'
            for edge in loops
            for row in rows(edge.lines)
        ]
        look["label"] = table(inside, centred=[f"<b>{row}</b>" for row in title])
    elif node.junction:
        look |= {"style": "filled", "height": "0.25", "width": "0.25", "fontsize": "11"}
    elif len(title) == 1 and len(title[0]) <= 4:
        look |= {"shape": "circle", "margin": "0"}
    if node.accepting:
        look["peripheries"] = "2"
    if node.highlighted:
        look |= {"color": HIGHLIGHT, "fillcolor": HIGHLIGHT_FILL, "penwidth": "2"}
    if node.tone:
        outline, filling = TONES[node.tone]
        look |= {
            "color": outline,
            "fillcolor": filling,
            "penwidth": "3" if node.highlighted else "1",
        }
    return look
