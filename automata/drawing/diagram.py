"""A picture's elements, with the ways to change, convert and render them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from querist.automata.drawing.elements import Edge, Elements
from querist.automata.drawing.limits import MAX_SPAN, check_size, too_large
from querist.automata.drawing.markup import joined
from querist.automata.drawing.order import NodeOrder
from querist.automata.errors import UsageError
from querist.automata.symbols import Symbol, identity

if TYPE_CHECKING:
    import graphviz
    import networkx

PICTURES = (".svg", ".png", ".pdf")


class Diagram(Elements):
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
            label = "\n".join(map(joined, edge.lines))
            graph.add_edge(edge.source, edge.target, label=label, inputs=edge.inputs)
        return graph

    def render(self, format: str) -> bytes:
        """The picture as the content of an ``svg``, ``png`` or ``pdf`` file."""
        from querist.automata.drawing.layout import lay_out

        if f".{format}" not in PICTURES:
            raise UsageError(f"a picture is one of svg, png, pdf, not {format!r}")
        return lay_out([self._source()], format)[0]

    def _source(self) -> str:
        check_size(len(self.nodes), len(self.edges))
        if NodeOrder(self).span() > MAX_SPAN:
            raise too_large(f"its {len(self.edges):,} edges are too tangled to lay out")
        return str(self.to_graphviz().source)

    def to_svg(self) -> str:
        """One ``<svg>`` element, ready to stand in an HTML page."""
        return to_svgs([self])[0]

    def _repr_svg_(self) -> str:
        return self.to_svg()

    def __repr__(self) -> str:
        return f"<Diagram: {len(self.nodes)} nodes, {len(self.edges)} edges>"


def to_svgs(diagrams: Iterable[Diagram]) -> list[str]:
    """`Diagram.to_svg` of each, far faster than one at a time."""
    from querist.automata.drawing.layout import lay_out

    pictures = lay_out([diagram._source() for diagram in diagrams], "svg")
    return [picture[picture.index(b"<svg") :].decode() for picture in pictures]
