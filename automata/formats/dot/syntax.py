"""From DOT text to nodes and edges. Graphviz parses; it lays nothing out, so it opens no file."""

import os
import re
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import IO, Any, NamedTuple

from pygraphviz import graphviz as cgraph

from querist.automata.errors import FormatError

# pygraphviz does not tell the order of edges or which labels are HTML. It ignores whatever follows
# the graph, and drops the parallel edges of a strict one. One pass over the tokens sees to these.
_QUOTED, _HTML = r'"(?:[^"\\]++|\\.)*+"', r"<(?:[^<>]++|<[^<>]*+>)*+>"
_TOKEN = re.compile(
    rf"""label"?\s*+=\s*+(?P<label>{_QUOTED}|{_HTML}|[\w.-]++)
    | (?P<comment>/\*.*?(?:\*/|\Z) | (?://|\#)[^\n]*+)
    | (?P<strict>strict\b) | (?P<brace>[{{}}]) | \w++ | {_QUOTED} | {_HTML}
    | (?P<fan>->\s*+(?:\{{|subgraph\b)) | (?P<unclosed>["<])""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_FAULTS = {"fan": "an edge leads to a group of states", "unclosed": 'a " or < is never closed'}
_STDERR_LOCK = threading.Lock()


class Node(NamedTuple):
    label: str
    shape: str
    peripheries: str


@dataclass
class Graph:
    nodes: dict[str, Node] = field(default_factory=dict)
    """By name, in order of first mention."""
    edges: list[tuple[str, str, str]] = field(default_factory=list)
    """Source, label and target."""
    is_html: dict[str, bool] = field(default_factory=dict)
    """For each label, in order of first use."""
    comments: list[str] = field(default_factory=list)
    is_picture: bool = False


def parse(text: str) -> Graph:
    graph = Graph()
    handle = _read(_scan(text, graph))
    try:
        _collect(handle, graph)
    finally:
        cgraph.agclose(handle)
    return graph


def _scan(text: str, graph: Graph) -> str:
    """Note labels and comments. Gives the text without comments and ``strict``."""
    if "\0" in text:
        raise FormatError("not valid DOT: it holds a NUL character")
    depth, closed = 0, False

    def visit(token: re.Match[str]) -> str:
        nonlocal depth, closed
        kind = token.lastgroup
        if kind == "comment":  # Graphviz would refuse a long one.
            graph.comments.append(token[0])
            return " " + "\n" * token[0].count("\n")
        if closed or kind in _FAULTS:
            line = text.count("\n", 0, token.start()) + 1
            fault = "text follows the end of the graph" if closed else _FAULTS[str(kind)]
            raise FormatError(f"line {line}: {fault}")
        if kind == "label":
            label = token[kind]
            inner = label[1:-1] if label[0] in '<"' else label
            graph.is_html[inner.replace('\\"', '"')] = label[0] == "<"
        elif kind == "brace":
            depth += 1 if token[0] == "{" else -1
            closed = depth <= 0
        return "" if kind == "strict" and not depth else token[0]

    return _TOKEN.sub(visit, text)


def _read(text: str) -> Any:
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as messages:
        source.write(text.encode(errors="replace"))
        source.seek(0)
        with _stderr_into(messages):
            handle = _agread(source)
        messages.seek(0)
        complaint = messages.readline(200).decode(errors="replace").strip()
    if handle is not None:
        if not complaint and cgraph.agisdirected(handle):
            return handle
        cgraph.agclose(handle)  # A warning means that Graphviz guessed.
    cause = re.sub(r"^(Error|Warning): (<unknown>: )?", "", complaint)
    raise FormatError(f"not valid DOT: {cause or 'there is no digraph'}")


def _agread(source: IO[bytes]) -> Any:
    """None for bad input, on which pygraphviz leaves its copy of the file's descriptor open."""
    os.close(copy := os.dup(source.fileno()))  # The number that it will get.
    try:
        return cgraph.agread(source, None)
    except ValueError:
        with suppress(OSError):
            if os.path.sameopenfile(copy, source.fileno()):
                os.close(copy)
        return None


@contextmanager
def _stderr_into(file: IO[bytes]) -> Iterator[None]:
    """Graphviz reports faults only on the process's standard error."""
    with _STDERR_LOCK:
        original = os.dup(2)
        try:
            os.dup2(file.fileno(), 2)
            yield
        finally:
            os.dup2(original, 2)
            os.close(original)


def _collect(handle: Any, graph: Graph) -> None:
    """This uses the C interface: pygraphviz's wrapper objects cost ten times as much."""
    graph.is_picture = cgraph.agget(handle, b"querist") == b"picture"
    node = cgraph.agfstnode(handle)
    while node is not None:
        source = _name(node)
        if source in graph.nodes:
            raise FormatError("the name of a state cannot begin with %")
        graph.nodes[source] = Node(*(_get(node, key.encode()) for key in Node._fields))
        edge = cgraph.agfstout(handle, node)
        while edge is not None:
            graph.edges.append((source, _get(edge, b"label"), _name(cgraph.aghead(edge))))
            edge = cgraph.agnxtout(handle, edge)
        node = cgraph.agnxtnode(handle, node)


def _get(item: Any, attribute: bytes) -> str:
    return (cgraph.agget(item, attribute) or b"").decode(errors="replace")


def _name(node: Any) -> str:
    name: bytes = cgraph.agnameof(node) or b""  # Graphviz also hides names that begin with %.
    return name.decode(errors="replace")
