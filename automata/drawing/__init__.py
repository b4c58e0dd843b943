"""Pictures of models. A model describes itself as a `Diagram`, and one renderer draws them all."""

from querist.automata.drawing.diagram import PICTURES, Diagram
from querist.automata.drawing.elements import Edge, Line, Node, state_id
from querist.automata.drawing.limits import check_size

__all__ = ["PICTURES", "Diagram", "Edge", "Line", "Node", "check_size", "state_id"]
