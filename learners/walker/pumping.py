"""Words that repeat an input or a short cycle many times, to expose a lock-out or the like."""

from collections.abc import Iterator
from typing import NamedTuple

from querist.learners.walker import constants
from querist.learners.walker.model import WorkingModel
from querist.learners.walker.paths import Paths


class Repeatable(NamedTuple):
    """An edge of each loop or cycle that one input makes, in the order in which to repeat them."""

    edges: list[int]
    classes: int
    """The first so many have every input and output that the others have."""


def repeatable(model: WorkingModel, paths: Paths) -> Repeatable:
    """The deepest edge of each class comes first, since a counter may run only after a login.

    Then comes the shallowest of each, then the others. Only the first may be dear. A later sink
    with one output is where a system has ended its session, and gets one edge in all.
    """
    width = model.width
    ended = [
        not paths.exits(state) and len({model.label[edge] for edge in model.edges(state)}) == 1
        for state in range(len(model))
    ]
    cycles = {min(cycle, key=model.depth): cycle for cycle in _cycles(model)}
    classes: dict[tuple[int, frozenset[int]], list[int]] = {}
    for edge in sorted(cycles, key=lambda e: (not ended[e // width], model.depth(e), e)):
        outputs = frozenset([model.label[member] for member in cycles[edge]])
        classes.setdefault((edge % width, outputs), []).append(edge)
    first = [edges.pop() for edges in classes.values()]
    in_vain = [edge for edge in first if ended[edge // width] and edge >= width]
    first = [edge for edge in first if edge not in in_vain[1:]]
    others = [
        (rank and len(edges) - rank, edge)
        for (code, _), members in classes.items()
        if paths.prices.inputs[code] <= 1
        for edges in [[edge for edge in members if not ended[edge // width]]]
        for rank, edge in enumerate(edges)
    ]
    return Repeatable(first + [edge for _, edge in sorted(others)], len(first))


def _cycles(model: WorkingModel) -> Iterator[list[int]]:
    """The edges of each cycle that one input makes."""
    width = model.width
    for code in range(width):
        successor, reached_from = model.target[code::width], [-1] * len(model)
        for start in range(len(model)):
            state = start
            while reached_from[state] < 0:
                reached_from[state], state = start, successor[state]
            cycle = []
            while reached_from[state] == start:  # This search has met itself.
                cycle.append(state * width + code)
                reached_from[state], state = len(model), successor[state]
            if cycle:
                yield cycle


def pumped(model: WorkingModel, paths: Paths, edges: list[int]) -> Iterator[tuple[int, list[int]]]:
    """Each edge's state, and its input many times over, then others, which may now be refused."""
    behind = _states_behind(model)
    for edge in sorted(edges, key=lambda e: (not paths.exits(e // model.width), e)):
        state, code = divmod(edge, model.width)
        inputs = [code] * constants.REPEATS
        yield state, inputs + _other_inputs(model, paths, model.follow(inputs, state), behind)


def retries(model: WorkingModel, paths: Paths) -> Iterator[tuple[int, list[int]]]:
    """Cycles through an edge that leads back, such as a user name and then a wrong password.

    Of the edges with one input and output, the one with the shortest cycle is taken.
    """
    width, cycles = model.width, dict[tuple[int, int], tuple[int, list[int]]]()
    for edge, to in enumerate(model.target):
        state, code = divmod(edge, width)
        near = 0 < len(model.words[state]) - len(model.words[to]) < constants.MAX_CYCLE
        if near and paths.exits(to) and state in paths.around(to).way_in:
            cycle, step = [code, *paths.way(to, state)], (code, model.label[edge])
            longest = len(cycles[step][1]) - 1 if step in cycles else constants.MAX_CYCLE
            if len(cycle) <= longest and len(set(cycle)) > 1:
                cycles[step] = state, cycle
    behind = _states_behind(model)
    for state, cycle in cycles.values():
        yield state, cycle * constants.CYCLES + _other_inputs(model, paths, state, behind)


def _states_behind(model: WorkingModel) -> list[int]:
    """How many states have their access word pass through each."""
    behind = [1] * len(model)
    for state in range(len(model) - 1, 0, -1):
        behind[model.entry[state] // model.width] += behind[state]
    return behind


def _other_inputs(model: WorkingModel, paths: Paths, state: int, behind: list[int]) -> list[int]:
    """A state's loops, then its exits for as long as there is a way back: the main one first."""
    width, target, price = model.width, model.target, paths.prices.inputs
    edges = model.edges(state)
    if not paths.exits(state) and len({model.label[edge] for edge in edges}) == 1:
        return []
    word = [e % width for e in edges if target[e] == state and price[e % width] <= 1]
    exits = {(model.label[e], target[e]): e for e in edges if target[e] != state}
    at = state
    for edge in sorted(exits.values(), key=lambda e: -_leads_on(model, e, behind)):
        if state in paths.around(at).way_in:
            way = (*paths.way(at, state), edge % width)
            if at == state or paths.price(way) <= constants.TYPICAL_TEST:
                word += way
                at = target[edge]
    return word


def _leads_on(model: WorkingModel, edge: int, behind: list[int]) -> int:
    """How many states lie behind an edge, if it leads away from the initial state."""
    to = model.target[edge]
    return behind[to] if len(model.words[to]) > model.depth(edge) else 0
