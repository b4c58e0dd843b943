"""What a picture shows, apart from how it looks. All text is plain: the renderer escapes it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeAlias

from querist.automata.drawing.routes import Routes
from querist.automata.errors import LimitError, UsageError
from querist.automata.symbols import Symbol, identity

if TYPE_CHECKING:
    import graphviz
    import networkx

PICTURE_FORMATS = ("svg", "png", "pdf")
MAX_NODES, MAX_EDGES, MAX_SPAN = 500, 1500, 3500

Line: TypeAlias = str | tuple[str, str]
"""A line of a label: some text, or inputs and the output that they give."""


def state_id(state: int) -> str:
    """The id of a state's element in SVG."""
    return f"state-{state}"


def too_large(reason: str) -> LimitError:
    return LimitError(f"too large to draw: {reason}; save it as .json or .dot instead")


def check_size(nodes: int, edges: int = 0) -> None:
    """Refuse a picture that nobody could read. Call it before building a large diagram."""
    for count, limit, what in ((nodes, MAX_NODES, "states"), (edges, MAX_EDGES, "edges")):
        if count > limit:
            raise too_large(f"{count:,} {what}, and the limit is {limit:,}")


@dataclass(frozen=True)
class Node:
    state: int
    lines: tuple[str, ...]
    """The state's name, then whatever it shows."""
    accepting: bool = False
    highlighted: bool = False
    junction: bool = False
    """Not a state but a meeting point of edges, such as a rule of a tree automaton."""

    @property
    def id(self) -> str:
        return state_id(self.state)


@dataclass(frozen=True)
class Edge:
    """All the transitions between two states; highlighted ones may form an edge of their own."""

    source: int
    target: int
    lines: tuple[Line, ...]
    inputs: tuple[Symbol, ...] = ()
    """The inputs that take this edge."""
    highlighted: bool = False

    @property
    def id(self) -> str:
        """The id of this edge's element in SVG."""
        return f"edge-{self.source}-{self.target}" + ("-highlighted" if self.highlighted else "")


@dataclass(frozen=True, repr=False)
class Diagram:
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    initial: tuple[int, ...] = ()
    """The states that get a start arrow."""
    notes: tuple[str, ...] = ()
    """Sentences under the picture, such as what was left out."""

    def edge_for(self, state: int, symbol: Symbol) -> Edge | None:
        """The edge that `symbol` takes from `state`; None if it is undefined or folded away."""
        key = identity(symbol)
        leaving = (edge for edge in self.edges if edge.source == state)
        return next((edge for edge in leaving if key in map(identity, edge.inputs)), None)

    def highlight(
        self, states: Iterable[int] = (), steps: Iterable[tuple[int, Symbol]] = ()
    ) -> Diagram:
        """A copy in which `states` stand out, and the edges of `steps`: (state, input) pairs."""
        chosen, taken = set(states), {self.edge_for(*step) for step in steps}
        return replace(
            self,
            nodes=tuple(
                replace(n, highlighted=True) if n.state in chosen else n for n in self.nodes
            ),
            edges=tuple(replace(e, highlighted=True) if e in taken else e for e in self.edges),
        )

    def with_notes(self, *notes: str) -> Diagram:
        return replace(self, notes=(*self.notes, *notes))

    def to_graphviz(self) -> graphviz.Digraph:
        from querist.automata.drawing.style import styled

        return styled(self)

    def to_networkx(self) -> networkx.MultiDiGraph:
        import networkx

        graph = networkx.MultiDiGraph(initial=self.initial)
        for node in self.nodes:
            graph.add_node(node.state, label="\n".join(node.lines), accepting=node.accepting)
        for edge in self.edges:
            lines = [line if isinstance(line, str) else " / ".join(line) for line in edge.lines]
            graph.add_edge(edge.source, edge.target, label="\n".join(lines), inputs=edge.inputs)
        return graph

    def render(self, format: str) -> bytes:
        """The picture as the content of an ``svg``, ``png`` or ``pdf`` file."""
        from querist.automata.drawing.layout import lay_out

        if format not in PICTURE_FORMATS:
            raise UsageError(f"a picture is one of {', '.join(PICTURE_FORMATS)}, not {format!r}")
        check_size(len(self.nodes), len(self.edges))
        if Routes(self).span() > MAX_SPAN:
            raise too_large(f"its {len(self.edges):,} edges are too tangled to lay out")
        return lay_out(self.to_graphviz().source, format)

    def to_svg(self) -> str:
        """One ``<svg>`` element, ready to stand in an HTML page."""
        text = self.render("svg").decode()
        return text[text.index("<svg") :]

    def _repr_svg_(self) -> str:
        return self.to_svg()

    def __repr__(self) -> str:
        return f"<Diagram: {len(self.nodes)} nodes, {len(self.edges)} edges>"
