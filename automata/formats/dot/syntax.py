"""From DOT text to nodes and edges with their attributes.

This follows the grammar of the DOT language, and the tests compare it with Graphviz. Graphviz's own
parser would lose what a reader of automata needs: the order of the edges, which labels are HTML,
and the parallel edges of a strict graph. Through Python it is also several times slower.
"""

from collections.abc import Collection
from itertools import pairwise, product
from typing import NamedTuple

from querist.automata.errors import FormatError, LimitError
from querist.automata.formats.dot.tokens import END, KEYWORDS, Attributes, Tokens

MAX_NESTING = 100
MAX_GROUP_EDGES = 1_000_000
"""Edges between groups of nodes, of which a small file could ask for very many."""


class Graph(NamedTuple):
    name: str
    attributes: Attributes
    nodes: dict[str, Attributes]
    """By name, in order of first mention."""
    edges: list[tuple[str, int, str]]
    """In the file's order: a tail, a position in `edge_attributes`, and a head."""
    edge_attributes: list[Attributes]


def parse(text: str) -> Graph:
    if END in text:
        raise FormatError("not valid DOT: it holds a NUL character")
    tokens = Tokens(text)
    tokens.skip("strict")
    if not tokens.skip("digraph"):
        tokens.fail("the text must begin with digraph")
    graph = Graph("" if tokens.peek() == "{" else tokens.identifier(), {}, {}, [], [])
    scope = _Scope(graph, tokens)
    scope.read_block(scope.settings, 0)
    graph.attributes.update(scope.settings["graph"])
    if tokens.peek() != END:
        tokens.fail("text follows the end of the graph")
    return graph


class _Scope:
    """The graph or one subgraph: its nodes, and the attributes that new nodes and edges get."""

    def __init__(self, graph: Graph, tokens: Tokens) -> None:
        self._graph, self._tokens = graph, tokens
        self.settings: dict[str, Attributes] = {"graph": {}, "node": {}, "edge": {}}
        """What this scope has set. A subgraph may be opened again, under other defaults."""
        self._subgraphs: dict[str, _Scope] = {}
        self._members: dict[str, None] = {}
        self._known_nodes: dict[str, str] = {}
        self._known_lists: dict[str, int] = {}
        """What tokens meant in earlier statements."""

    def read_block(self, inherited: dict[str, Attributes], depth: int) -> None:
        if depth > MAX_NESTING:
            raise LimitError(f"subgraphs are nested deeper than the limit of {MAX_NESTING} levels")
        self._defaults = {kind: inherited[kind] | own for kind, own in self.settings.items()}
        self._known_lists.clear()
        self._tokens.expect("{")
        while not self._tokens.skip("}"):
            self._statement(depth)
            self._tokens.skip(";")
            self._plain_nodes()
            self._familiar_edges()

    def _plain_nodes(self) -> None:
        """Read statements ``a [...];`` that name a node in one token."""
        tokens, nodes, defaults = self._tokens, self._graph.nodes, self._defaults["node"]
        items = tokens.items
        while (name := items[tokens.at]).isidentifier() and items[tokens.at + 1].endswith("];"):
            if name.lower() in KEYWORDS:
                return
            tokens.at += 1
            nodes[name] = nodes.get(name, defaults) | tokens.attributes()
            self._known_nodes[name], self._members[name] = name, None
            tokens.skip(";")

    def _familiar_edges(self) -> None:
        """Read statements ``a -> b [...]`` whose tokens were all seen before: most of a file."""
        items, at, add = self._tokens.items, self._tokens.at, self._graph.edges.append
        nodes, lists = self._known_nodes, self._known_lists
        try:
            while items[at + 1] == "->" and items[at + 4][0] not in "[;":
                add((nodes[items[at]], lists[items[at + 3]], nodes[items[at + 2]]))
                at += 4
        except LookupError:
            pass
        self._tokens.at = at

    def _statement(self, depth: int) -> None:
        tokens = self._tokens
        first = tokens.peek().lower()
        if first in self._defaults:
            tokens.at += 1
            if tokens.peek()[0] != "[":
                tokens.expect("[")
            self.settings[first].update(tokens.attributes())
            self._defaults[first].update(self.settings[first])
            self._known_lists.clear()
        elif first != END and tokens.items[tokens.at + 1] == "=":
            name = tokens.identifier()
            tokens.expect("=")
            self.settings["graph"][name] = tokens.identifier()
        else:
            groups = [self._group(depth)]
            while tokens.skip("->"):
                groups.append(self._group(depth))
            if len(groups) > 1:
                self._connect(groups)
            elif (given := tokens.attributes()) and first not in ("subgraph", "{"):
                for name in groups[0]:
                    self._graph.nodes[name].update(given)

    def _connect(self, groups: list[Collection[str]]) -> None:
        tokens, graph = self._tokens, self._graph
        start, position = tokens.at, len(graph.edge_attributes)
        graph.edge_attributes.append(self._defaults["edge"] | tokens.attributes())
        if tokens.at == start + 1:
            self._known_lists[tokens.items[start]] = position
        for tails, heads in pairwise(groups):
            count = len(tails) * len(heads)
            if count > 1 and len(graph.edges) + count > MAX_GROUP_EDGES:
                raise LimitError(f"groups of nodes make more than {MAX_GROUP_EDGES:,} edges")
            graph.edges.extend((tail, position, head) for tail, head in product(tails, heads))

    def _group(self, depth: int) -> Collection[str]:
        """One end of an edge: the nodes of a subgraph, or of a list such as ``a, b``."""
        tokens = self._tokens
        if tokens.peek().lower() not in ("subgraph", "{"):
            names = [self._node()]
            while tokens.skip(","):
                names.append(self._node())
            return names
        inner = _Scope(self._graph, tokens)
        if tokens.skip("subgraph") and tokens.peek() != "{":
            inner = self._subgraphs.setdefault(tokens.identifier(), inner)
        inner.read_block(self._defaults, depth + 1)
        self._members.update(inner._members)
        return inner._members

    def _node(self) -> str:
        tokens, start = self._tokens, self._tokens.at
        name = str(tokens.identifier())
        if tokens.at == start + 1:
            self._known_nodes[tokens.items[start]] = name
        while tokens.skip(":"):  # A port, which only says where an edge is attached.
            tokens.identifier()
        if name not in self._graph.nodes:
            self._graph.nodes[name] = dict(self._defaults["node"])
        self._members[name] = None
        return name
