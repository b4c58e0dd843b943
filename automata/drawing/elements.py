"""What a picture shows, apart from how it looks. All text is plain: the renderer escapes it."""

from dataclasses import dataclass
from typing import TypeAlias

from querist.automata.symbols import Symbol

Line: TypeAlias = str | tuple[str, str]
"""A line of a label: some text, or inputs and the output that they give."""


def state_id(state: int) -> str:
    """The id of a state's element in SVG."""
    return f"state-{state}"


@dataclass(frozen=True)
class Node:
    state: int
    lines: tuple[str, ...]
    """The state's name, then whatever it shows."""
    accepting: bool = False
    highlighted: bool = False
    junction: bool = False
    """Not a state but a meeting point of edges, such as a rule of a tree automaton."""
    tone: str = ""
    """``red`` or ``blue``, for an algorithm that colours nodes."""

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
    dashed: bool = False
    """Not a transition but a remark, which has no say in the layout."""
    through: tuple[int, ...] = ()
    """The states that it passes, which are not drawn."""

    @property
    def id(self) -> str:
        """The id of this edge's element in SVG."""
        return f"edge-{self.source}-{self.target}" + ("-highlighted" if self.highlighted else "")


@dataclass(frozen=True, repr=False)
class Elements:
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    initial: tuple[int, ...] = ()
    """The states that get a start arrow."""
    notes: tuple[str, ...] = ()
    """Sentences under the picture, such as what was left out."""
    is_tree: bool = False
    """Whether to lay it out as a tree, with each node's children in the order of their edges."""
