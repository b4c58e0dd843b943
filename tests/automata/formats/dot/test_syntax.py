"""Our parser of DOT against Graphviz's, on random graphs in the whole grammar."""

import random

import pygraphviz
import pytest

from querist.automata.errors import LimitError
from querist.automata.formats.dot.syntax import parse

NAMES = ["a", "b", '"a"', '"c d"', "é_1", "7", "-.5", '"no" + "de"', r'"q\"x"', '"e\\\nf"', "Nodes"]
VALUES = [*NAMES, '"]"', '"/* -> # "', r'"\\"', '"x\ny"', '""']
GAPS = [" ", " ", " ", "\n", "\t", " /* a -> b ] */ ", ' // " [\n', "\n# {\n"]


def attributes(rng):
    def pair():
        return [rng.choice(["label", '"label"', "shape"]), "=", rng.choice(VALUES)]

    if rng.random() < 0.5:  # Files repeat their lists, and the parser remembers them.
        return [rng.choice(["[label=x]", "[shape=y]", '[label="]", shape=z]', "[]"])]
    pairs = [token for _ in range(rng.randrange(3)) for token in [*pair(), rng.choice(",; ")]]
    return ["[", *pairs, "]"]


def group(rng, depth):
    if depth < 2 and rng.random() < 0.08:
        return [rng.choice(["", "subgraph", "SubGraph s"]), *block(rng, depth + 1)]
    return [rng.choice(NAMES) + rng.choice([""] * 9 + [":p", ":p:n", ", b"])]


def statement(rng, depth):
    choice = rng.random()
    if choice < 0.15:
        return [rng.choice(["node", "edge", "EDGE", "graph"]), *attributes(rng)]
    if choice < 0.2:
        return ["label", "=", rng.choice(VALUES)]
    tokens = group(rng, depth)
    for _ in range(rng.choice([0, 1, 1, 1, 1, 2])):
        tokens += ["->", *group(rng, depth)]
    return tokens + [t for _ in range(rng.choice([0, 1, 1, 1, 2])) for t in attributes(rng)]


def block(rng, depth):
    count = rng.randrange(4 if depth else 25)
    body = [t for _ in range(count) for t in [*statement(rng, depth), rng.choice([";", ""])]]
    return ["{", *body, "}"]


def seen(attributes):
    return tuple(attributes.get(key) or "" for key in ("label", "shape"))


def test_random_graphs_read_as_in_graphviz():
    rng = random.Random(0)
    for _ in range(300):
        tokens = ["digraph", *block(rng, 0)]
        text = "".join(token + rng.choice(GAPS + [""] * 9 * ("]" in token)) for token in tokens)
        ours, theirs = parse(text), pygraphviz.AGraph(string=text)
        assert [(name, seen(node)) for name, node in ours.nodes.items()] == [
            (node, tuple(value.replace("\\N", "") for value in seen(node.attr)))
            for node in theirs.nodes()
        ]
        assert sorted((p, q, seen(ours.edge_attributes[at])) for p, at, q in ours.edges) == sorted(
            (*edge, seen(edge.attr)) for edge in theirs.edges()
        )


def test_limits():
    with pytest.raises(LimitError, match="100 levels"):
        parse("digraph " + "{" * 5000)
    nodes = " ".join(map(str, range(1001)))
    with pytest.raises(LimitError, match="1,000,000 edges"):
        parse(f"digraph {{ {{ {nodes} }} -> {{ {nodes} }} }}")
