"""Tests of every two moves in a row, whatever the agenda thinks of them.

The agenda seldom suspects a common loop or a common way into a sink, and one of these tests tries
a dozen. A *move* is an edge that is no loop.
"""

import random
from collections.abc import Iterator
from functools import cache

from querist.learners.walker import constants
from querist.learners.walker.model import WorkingModel
from querist.learners.walker.words import RandomWords


def move_pairs(
    model: WorkingModel, words: RandomWords, rng: random.Random
) -> Iterator[tuple[int, list[int]]]:
    """States, each with a route, the loops at its end, a move, and then a move or the loops there.

    The loops come first because an input that seems to be ignored may have set something. Of
    parallel moves, one is drawn.
    """
    width, target = model.width, model.target

    @cache
    def moves(state: int) -> list[list[int]]:
        parallel: dict[tuple[int, int], list[int]] = {}
        for edge in model.edges(state):
            if target[edge] != state:
                parallel.setdefault(model.effect(edge), []).append(edge)
        return list(parallel.values())

    firsts = [edges for state in range(len(model)) for edges in moves(state)] or [[0]]
    some = rng.sample(firsts, min(len(firsts), constants.MAX_MOVES))
    pairs = [(one, two) for one in some for two in (*moves(target[one[0]]), None)]
    rng.shuffle(pairs)
    for one, two in pairs:
        state, code = divmod(edge := rng.choice(one), width)
        start, route = words.route(state)
        ending = (
            [rng.choice(two) % width] if two else words.loops(target[edge], constants.PAIR_AFTER)
        )
        yield start, [*route, *words.loops(state, 1), code, *ending]
