"""The geometry of the chart of states found against queries spent."""

import math
from typing import Any, NamedTuple

from querist.automata.wording import counted
from querist.learners.result import Result

LEFT, RIGHT, TOP, BOTTOM = 52, 620, 14, 186


class Chart(NamedTuple):
    line: str
    """The points of a staircase that ends where the run did."""
    dots: list[tuple[float, float, str]]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    box: tuple[int, int, int, int] = (LEFT, RIGHT, TOP, BOTTOM)


def progress_chart(result: Result[Any]) -> Chart:
    points = [(each.resets, each.states) for each in result.rounds]
    last = (result.cost.resets, len(result.model))
    across, up = _ticks(last[0]), _ticks(max(states for _, states in (*points, last)))

    def x(queries: int) -> float:
        return round(LEFT + (RIGHT - LEFT) * queries / across[-1], 1)

    def y(states: int) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * states / up[-1], 1)

    corners, level = [f"{x(0)},{y(0)}"], 0
    for queries, states in (*points, last):
        corners += [f"{x(queries)},{y(level)}", f"{x(queries)},{y(states)}"]
        level = states
    return Chart(
        " ".join(corners),
        [(x(q), y(s), f"{counted(s, 'state')} after {counted(q, 'query')}") for q, s in points],
        [(x(tick), f"{tick:,}") for tick in across],
        [(y(tick), f"{tick:,}") for tick in up],
    )


def _ticks(largest: int) -> range:
    """Round numbers from zero to at least `largest`."""
    largest = max(largest, 1)
    unit = 10 ** max(0, math.floor(math.log10(largest / 6)))
    step = next(unit * factor for factor in (1, 2, 5, 10) if largest <= 6 * unit * factor)
    return range(0, largest + step, step)
