"""Tests of every two moves in a row, whatever the agenda thinks of them.

The agenda seldom suspects a common loop or a common way into a sink. On a small model it is cheap
to try them all.
"""

import random
from collections.abc import Iterator

from querist.automata.symbols import Codes
from querist.learners.walker import constants
from querist.learners.walker.model import WorkingModel


def move_pairs(model: WorkingModel, rng: random.Random) -> Iterator[tuple[int, Codes]]:
    """States, each with its loops, a move, and then another move or the loops there.

    A *move* is an edge that is no loop. The loops come first because an input that seems to be
    ignored may have set something. Of second moves with one output and target, one is drawn.
    """
    width, target = model.width, model.target

    def loops(state: int) -> list[int]:
        codes = [edge % width for edge in model.edges(state) if target[edge] == state]
        return rng.sample(codes, min(len(codes), constants.MAX_LOOPS))

    tests: list[tuple[int, int | None]] = []
    moves = [edge for edge, to in enumerate(target) if to != edge // width]
    for edge in rng.sample(moves, min(len(moves), constants.PAIRS)):
        seconds = [e for e in model.edges(target[edge]) if target[e] != target[edge]]
        rng.shuffle(seconds)
        kinds = {model.effect(second): second % width for second in seconds}
        tests += [(edge, code) for code in (*kinds.values(), None)]
    rng.shuffle(tests)
    for edge, second in tests:
        state, code = divmod(edge, width)
        ending = loops(target[edge]) if second is None else [second]
        yield state, (*loops(state), code, *ending)
