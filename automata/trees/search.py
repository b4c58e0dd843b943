"""The smallest trees that lead two automata to each pair of states."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain, product
from typing import TypeAlias

from querist.automata.errors import LimitError
from querist.automata.machines import UNDEFINED
from querist.automata.symbols import Codes

MAX_TREE_SIZE = 1_000_000
"""A smallest tree can be exponential in the number of states."""

Rule: TypeAlias = tuple[int, ...]
"""The code of a symbol, then the states of its children."""
Pair: TypeAlias = tuple[int, int]


def smallest_trees(
    left: Mapping[Rule, int], right: Mapping[Rule, int]
) -> Iterator[tuple[Pair, Codes]]:
    """Each pair that some tree reaches, with the first such tree by size and spelling.

    One side of a pair may be `UNDEFINED`. This is Knuth's generalisation of Dijkstra's algorithm:
    once a pair is settled, it is tried in each rule with the pairs that were settled before.
    """
    settled: dict[Pair, Codes] = {}
    offered: dict[Pair, tuple[int, Codes]] = {}
    queue: list[tuple[int, Codes, Pair]] = []
    uses = [_uses(left), _uses(right)]
    having: list[dict[int, list[Pair]]] = [defaultdict(list), defaultdict(list)]

    def offer(code: int, children: tuple[Pair, ...]) -> None:
        ours, theirs = zip((code, code), *children)
        pair = left.get(ours, UNDEFINED), right.get(theirs, UNDEFINED)
        if pair in settled:
            return
        word = (*chain.from_iterable(map(settled.__getitem__, children)), code)
        if pair not in offered or (len(word), word) < offered[pair]:
            offered[pair] = len(word), word
            heapq.heappush(queue, (len(word), word, pair))

    for code, *below in chain(left, right):
        if not below:
            offer(code, ())
    while queue:
        size, word, pair = heapq.heappop(queue)
        if pair in settled:
            continue
        if size > MAX_TREE_SIZE:
            raise LimitError(f"a state needs a tree past the limit of {MAX_TREE_SIZE:,} nodes")
        settled[pair] = word
        yield pair, word
        for side, state in enumerate(pair):
            having[side][state].append(pair)
            for rule, hole in uses[side].get(state, ()):
                choices = [having[side][child] for child in rule[1:]]
                choices[hole] = [pair]
                for children in product(*choices):
                    offer(rule[0], children)


def _uses(rules: Mapping[Rule, int]) -> dict[int, list[tuple[Rule, int]]]:
    """For each state, the rules that have it as a child, and where."""
    uses = defaultdict(list)
    for rule in rules:
        for hole, child in enumerate(rule[1:]):
            uses[child].append((rule, hole))
    return uses
