"""What a DOT graph draws: its states, the arrows between them, and where it starts."""

from collections import defaultdict
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

from querist.automata.errors import FormatError
from querist.automata.formats.dot.labels import Label, label_of
from querist.automata.formats.dot.syntax import Graph
from querist.automata.formats.dot.tokens import Attributes
from querist.automata.graphs import closure

_NO_OUTLINE = ("none", "point", "plaintext", "plain")


class State(NamedTuple):
    label: Label
    shape: str
    accepting: bool


class StateGraph(NamedTuple):
    states: dict[str, State]
    """By their nodes' names, in order of first mention."""
    edges: list[tuple[str, Label, str]]
    """Source, label and target, in the file's order. No label is blank."""
    labels: list[Label]
    """The distinct labels of the edges, in order of first use."""
    initial: str


def state_graph(graph: Graph, *, keep_isolated: bool = False) -> StateGraph:
    """Nodes that have no arrow are titles or legends, unless `keep_isolated`."""
    arrows = _arrows(graph)
    sources, targets = set(map(itemgetter(0), arrows)), set(map(itemgetter(2), arrows))
    markers = _start_markers(graph, arrows, sources - targets)
    if not markers.isdisjoint(targets):
        source, _, target = next(arrow for arrow in arrows if arrow[2] in markers)
        raise FormatError(f"the edge {source} -> {target} leads to the start marker")
    edges = [arrow for arrow in arrows if arrow[0] not in markers]
    labels = list(dict.fromkeys([edge[1] for edge in edges]))
    if not all(label.text.strip() for label in labels):
        source, _, target = next(edge for edge in edges if not edge[1].text.strip())
        raise FormatError(f"the edge {source} -> {target} has no label")

    states = {}
    for name, node in graph.nodes.items():
        shape = node.get("shape", "").lower()
        accepting = shape in ("doublecircle", "doubleoctagon") or node.get("peripheries") == "2"
        linked = name in sources or name in targets
        if name not in markers and (
            linked or ((keep_isolated or accepting or not arrows) and not _is_bare(node))
        ):
            states[name] = State(label_of(node, {"N": name, "G": graph.name}), shape, accepting)
    if not states:
        raise FormatError("the graph has no states")
    starts = list(dict.fromkeys([target for source, _, target in arrows if source in markers]))
    if len(starts) > 1:
        raise FormatError(f"both {starts[0]} and {starts[1]} are marked as the start")
    return StateGraph(
        states, edges, labels, starts[0] if starts else _unmarked_start(states, edges)
    )


def _arrows(graph: Graph) -> list[tuple[str, Label, str]]:
    """The visible edges, each from the tail of an arrow to its head."""
    usual = [
        label_of(edge, {}) if _is_usual(edge) else None  # Else it takes more than a look-up.
        for edge in graph.edge_attributes
    ]
    if all(usual):
        return [(tail, usual[at], head) for tail, at, head in graph.edges]  # type: ignore[misc]
    arrows = []
    for tail, position, head in graph.edges:
        if label := usual[position]:
            arrows.append((tail, label, head))
            continue
        edge = graph.edge_attributes[position]
        if _is_invisible(edge) and not tail.startswith("__start"):
            continue
        label = label_of(edge, {"T": tail, "H": head, "E": f"{tail}->{head}", "G": graph.name})
        direction = edge.get("dir") or "forward"
        if direction == "both":
            forward, back = (_is_arrow(edge.get(end, "")) for end in ("arrowhead", "arrowtail"))
        else:
            forward, back = direction not in ("back", "none"), direction == "back"
        if not forward and not back:
            raise FormatError(f"the edge {tail} -> {head} is drawn with no arrow at either end")
        arrows += [(tail, label, head)] * forward + [(head, label, tail)] * back
    return arrows


def _is_usual(edge: Attributes) -> bool:
    """Whether an edge is a visible arrow to its head, with a label that names neither end."""
    text = edge.get("label", "") + edge.get("xlabel", "")
    return "dir" not in edge and not _is_invisible(edge) and "\\" not in text


def _is_arrow(shape: str) -> bool:
    return shape not in ("none", "dot", "odot")


def _is_invisible(attributes: Attributes) -> bool:
    return "invis" in attributes.get("style", "")


def _is_bare(node: Attributes) -> bool:
    """Whether a node is drawn without the outline of a state."""
    return node.get("shape", "").lower() in _NO_OUTLINE or _is_invisible(node)


def _is_marker_of(tail: Attributes, head: Attributes) -> bool:
    """Whether `tail` lacks an outline or a text, and `head` does not."""
    return (_is_bare(tail) and not _is_bare(head)) or tail.get("label") == "" != head.get("label")


def _start_markers(
    graph: Graph, arrows: list[tuple[str, Label, str]], unentered: set[str]
) -> set[str]:
    """The nodes that are not states, but the tail of an arrow into the initial state."""
    markers = {name for name in graph.nodes if name.startswith("__start")}
    candidates, nodes = unentered - markers, graph.nodes
    states = {
        source
        for source, label, target in (arrows if candidates else ())
        if label.text.strip() and not _is_marker_of(nodes[source], nodes[target])
    }
    return markers | (candidates - states)


def _unmarked_start(states: dict[str, State], edges: list[tuple[str, Label, str]]) -> str:
    """Tools put it first, and people begin with its edges. It must reach every state."""
    number = {name: index for index, name in enumerate(states)}
    successors = defaultdict(list)
    for source, _, target in edges:
        successors[number[source]].append(number[target])
    linked = {*successors, *chain.from_iterable(successors.values())}
    if not edges:
        candidates = fitting = list(states)[:2]
    else:
        candidates = list(dict.fromkeys([list(states)[min(linked)], edges[0][0]]))
        fitting = [c for c in candidates if len(closure([number[c]], successors)) == len(linked)]
    if len(fitting) == 1:
        return fitting[0]
    doubt = (
        f"it could be {fitting[0]} or {fitting[1]}"
        if fitting
        else f"some states cannot be reached from {' or '.join(candidates)}"
    )
    raise FormatError(
        f"no initial state is marked, and {doubt}; add an edge such as __start0 -> {candidates[-1]}"
    )
