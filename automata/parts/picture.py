"""Several pictures as one."""

from collections.abc import Sequence
from dataclasses import replace

from querist.automata.drawing import Diagram, Edge, Node


def side_by_side(pictures: Sequence[Diagram], sizes: Sequence[int]) -> Diagram:
    """States are numbered on from one picture to the next, and named after their part."""
    nodes, edges, initial, notes = list[Node](), list[Edge](), list[int](), list[str]()
    offset = 0
    for number, (picture, size) in enumerate(zip(pictures, sizes), 1):
        for node in picture.nodes:
            lines = (f"{number}.{node.lines[0]}", *node.lines[1:])
            nodes.append(replace(node, state=offset + node.state, lines=lines))
        for edge in picture.edges:
            source, target, *through = (
                offset + s for s in (edge.source, edge.target, *edge.through)
            )
            edges.append(replace(edge, source=source, target=target, through=tuple(through)))
        initial += [offset + state for state in picture.initial]
        notes += [f"Part {number}: {note}" for note in picture.notes]
        offset += size
    return Diagram(tuple(nodes), tuple(edges), tuple(initial), tuple(notes))
