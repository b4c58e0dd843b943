"""A smaller table for the same language. Pushdown automata have no one smallest."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Any

from querist.automata.pushdown.paths import Paths
from querist.automata.pushdown.table import Call, Move, Pushdown, Return, hashable


def trimmed(table: Pushdown) -> Pushdown:
    """Only what accepted words use, with the states in the order of their shortest words."""
    paths = Paths(table)
    places = sorted(paths.contexts, key=lambda place: len(paths.around(place)[0]))
    number = _numbered([table.initial, *(place.state for place in places)])
    rows: list[dict[int, Any]] = [{} for _ in number]
    for source, code, target, inner, closing in paths.edges:
        if inner is None:
            rows[number[source.state]][code] = number[target.state]
        else:
            pushed = table.rows[source.state][code].pushed
            rows[number[source.state]][code] = Call(number[inner.entry], pushed)
            move = rows[number[inner.state]].setdefault(closing, Return({}))
            move.targets[pushed] = number[target.state]
    accepting = frozenset(number[place.state] for place in paths.finals)
    return Pushdown([dict(sorted(row.items())) for row in rows], accepting)


def reduced(table: Pushdown) -> Pushdown:
    """`trimmed`, with the states merged that move alike, and likewise the stack symbols."""
    table = trimmed(table)
    block = [int(state in table.accepting) for state in range(len(table.rows))]
    while True:
        rows = _renamed(table, block)
        signatures = [
            (old, *[(code, hashable(move)) for code, move in row.items()])
            for old, row in zip(block, rows)
        ]
        number = _numbered(signatures)
        if (finer := [number[signature] for signature in signatures]) == block:
            accepting = frozenset(block[state] for state in table.accepting)
            return Pushdown(list(dict(zip(block, rows)).values()), accepting)
        block = finer


def _renamed(table: Pushdown, block: list[int]) -> list[dict[int, Move]]:
    """The rows with blocks for targets, and one number for stack symbols that return alike."""
    effects = defaultdict(list)
    for state, row in enumerate(table.rows):
        for code, move in row.items():
            for popped, target in move.targets.items() if type(move) is Return else ():
                effects[popped].append((state, code, block[target]))
    number = _numbered(map(tuple, effects.values()))
    symbol = {popped: number[tuple(effect)] for popped, effect in effects.items()}

    def renamed(move: Move) -> Move:
        if type(move) is Call:
            return Call(block[move.target], symbol[move.pushed])
        if type(move) is Return:
            return Return({symbol[popped]: block[to] for popped, to in move.targets.items()})
        return block[move]

    return [{code: renamed(move) for code, move in row.items()} for row in table.rows]


def _numbered(items: Iterable[Hashable]) -> dict[Hashable, int]:
    return {item: index for index, item in enumerate(dict.fromkeys(items))}
