"""The chart of states found against cost. Positions are percentages, so it fits any width."""

import math
from typing import Any, NamedTuple

from querist.automata.wording import counted
from querist.learners.result import Result

_MAX_DOTS = 300


class Chart(NamedTuple):
    line: str
    """The points of a staircase that ends where the run did."""
    dots: list[tuple[float, float, str]]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    unit: str
    resumed: bool


def progress_chart(result: Result[Any]) -> Chart:
    cost = result.cost
    by_queries = cost.resets > 1 or not cost.symbols  # A system without a reset has one query.
    unit = "query" if by_queries else "input"
    points = [(each.resets if by_queries else each.symbols, each.states) for each in result.rounds]
    points = points[::-1][:: 1 + len(points) // _MAX_DOTS][::-1]
    last = (cost.resets if by_queries else cost.symbols, len(result.model))
    across, up = _ticks(last[0]), _ticks(max(states for _, states in (*points, last)))

    def x(spent: int) -> float:
        return round(100 * spent / across[-1], 2)

    def y(states: int) -> float:
        return round(100 - 100 * states / up[-1], 2)

    corners, level = [f"{x(0)},{y(0)}"], 0
    for spent, states in (*points, last):
        corners += [f"{x(spent)},{y(level)}", f"{x(spent)},{y(states)}"]
        level = states
    return Chart(
        " ".join(corners),
        [(x(n), y(s), f"{counted(s, 'state')} after {counted(n, unit)}") for n, s in points],
        [(x(tick), f"{tick:,}") for tick in across],
        [(y(tick), f"{tick:,}") for tick in up],
        "queries" if by_queries else "inputs sent",
        result.whole_cost.total > cost.total,
    )


def _ticks(largest: int) -> range:
    """Round numbers from zero to at least `largest`."""
    largest = max(largest, 1)
    unit = 10 ** max(0, math.floor(math.log10(largest / 5)))
    step = next(unit * factor for factor in (1, 2, 5, 10) if largest <= 5 * unit * factor)
    return range(0, largest + step, step)
