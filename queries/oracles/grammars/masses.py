"""The total weight of each node's derivations: the least solution of a polynomial system.

As for a PFA's masses, they are kept as logarithms, and each strongly connected component is solved
on its own scale. A cyclic one takes Newton's method.
"""

import math
from collections.abc import Sequence

from querist.automata.graphs import closure
from querist.queries.oracles.grammars.forest import Way

_NEWTON_STEPS, _TOLERANCE = 30, 1e-10


def log_masses(ways: Sequence[Sequence[Way]]) -> dict[int, float] | None:
    """For node 0 and all below it. None if the weights have no finite sum."""
    import networkx

    below = [[child for way in each for child in way.children] for each in ways]
    graph = networkx.DiGraph({node: below[node] for node in closure([0], below)})
    components, log = networkx.condensation(graph), dict.fromkeys(graph, -math.inf)
    for component in reversed(list(networkx.topological_sort(components))):
        nodes = sorted(components.nodes[component]["members"])
        for node in nodes + nodes:  # Two sweeps give each mass's magnitude.
            terms = [log_weight(way, log) for way in ways[node]]
            top = max(terms)
            log[node] = top + math.log(sum([math.exp(term - top) for term in terms]))
        if len(nodes) > 1 and not _newton(nodes, ways, log):
            return None
    return log


def log_weight(way: Way, log: dict[int, float]) -> float:
    return math.log(way.weight) + sum([log[child] for child in way.children])


def _newton(nodes: list[int], ways: Sequence[Sequence[Way]], log: dict[int, float]) -> bool:
    """Raise the masses of one component from below, and say whether they converged."""
    import numpy
    from scipy.sparse import coo_array, eye_array
    from scipy.sparse.linalg import splu

    index = {node: position for position, node in enumerate(nodes)}
    for _ in range(_NEWTON_STEPS):
        excess, slopes = numpy.full(len(nodes), -1.0), []
        try:
            for node, row in index.items():
                for way in ways[node]:
                    share = math.exp(log_weight(way, log) - log[node])
                    excess[row] += share
                    slopes += [(share, row, index[c]) for c in way.children if c in index]
            shares, *cells = zip(*slopes)
            matrix = eye_array(len(nodes)) - coo_array((shares, cells), shape=(len(nodes),) * 2)
            growth = splu(matrix.tocsc()).solve(excess)
        except (OverflowError, RuntimeError):
            return False
        if not numpy.isfinite(growth).all() or growth.min() < -_TOLERANCE:
            return False
        for node, step in zip(nodes, growth.tolist()):
            log[node] += math.log1p(step)
        if growth.max() < _TOLERANCE:
            return True
    return False
