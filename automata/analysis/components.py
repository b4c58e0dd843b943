"""The strongly connected components of a graph whose nodes are numbered."""

from collections.abc import Sequence
from itertools import accumulate, chain


def components(successors: Sequence[Sequence[int]]) -> list[int]:
    """For each node, a number that it shares with the nodes that it can reach and return from."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    rows = list(map(set, successors))  # SciPy expects each entry once.
    targets, starts = list(chain.from_iterable(rows)), [0, *accumulate(map(len, rows))]
    graph = csr_array(([1] * len(targets), targets, starts), shape=(len(rows), len(rows)))
    numbers: list[int] = connected_components(graph, connection="strong")[1].tolist()
    return numbers
