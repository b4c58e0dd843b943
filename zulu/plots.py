"""Plots of a tournament's scores."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle
from statistics import fmean, mean
from typing import Any

from matplotlib.figure import Figure

from querist.automata.formats.files import PathLike
from querist.learners.experiments.figures import (
    MARKERS,
    add_legend,
    label_rows,
    offset,
    save_figure,
)
from querist.zulu.matches import Match

_PANELS_ACROSS = 4
_ACCURACY = "Accuracy (%), mean and range"


def plot(matches: Sequence[Match], entrants: list[str], path: PathLike) -> None:
    """A curve for each task if it was played at several budgets, and otherwise a row."""
    tasks: dict[str, list[Match]] = defaultdict(list)
    for match in matches:
        tasks[match.task].append(match)
    figure = Figure(layout="constrained")
    draw = _curves if len({match.scale for match in matches}) > 1 else _rows
    add_legend(figure, draw(figure, tasks, entrants), entrants)
    save_figure(figure, path)


def _rows(figure: Figure, tasks: dict[str, list[Match]], entrants: list[str]) -> list[Any]:
    """Draw a row for each task. Gives each entrant's marks."""
    figure.set_size_inches(9, min(60, 1.5 + len(tasks) * (0.12 + 0.07 * len(entrants))))
    axes, lines = figure.add_subplot(), []
    for index, (entrant, marker) in enumerate(zip(entrants, cycle(MARKERS))):
        points = [
            (row + offset(index, len(entrants)), *_spread(own))
            for row, matches in enumerate(tasks.values())
            if (own := [match for match in matches if match.entrant == entrant])
        ]
        rows, scores, *errors = zip(*points)
        lines.append(axes.errorbar(scores, rows, xerr=errors, fmt=marker, ms=4, elinewidth=0.8))
    label_rows(axes, [f"{task} ({_budget(matches):,.0f})" for task, matches in tasks.items()])
    axes.set(xlabel=_ACCURACY, ylabel="Task (queries allowed)")
    axes.grid(axis="x", alpha=0.4)
    return lines


def _curves(figure: Figure, tasks: dict[str, list[Match]], entrants: list[str]) -> list[Any]:
    """Draw a panel of accuracy against queries for each task. Gives each entrant's curve."""
    across = min(len(tasks), _PANELS_ACROSS)
    down = math.ceil(len(tasks) / across)
    figure.set_size_inches((8, 5) if len(tasks) == 1 else (3 * across + 2, 2.4 * down + 0.8))
    for index, (task, matches) in enumerate(tasks.items(), 1):
        axes, lines = figure.add_subplot(down, across, index), []
        for entrant, marker in zip(entrants, cycle(MARKERS)):
            by_scale = defaultdict(list)
            for match in matches:
                if match.entrant == entrant:
                    by_scale[match.scale].append(match)
            budgets, scores, *errors = zip(*((_budget(m), *_spread(m)) for m in by_scale.values()))
            lines.append(
                axes.errorbar(budgets, scores, errors, fmt=f"{marker}-", ms=4, elinewidth=0.6)
            )
        axes.set_title(f"Task {task}", parse_math=False)
        axes.grid(alpha=0.3)
    figure.supxlabel("Queries allowed")
    figure.supylabel(_ACCURACY)
    return lines


def _budget(matches: list[Match]) -> float:
    return fmean(match.budget for match in matches)


def _spread(matches: list[Match]) -> tuple[float, float, float]:
    """The mean score, and how far below and above it the extremes lie."""
    scores = [match.score for match in matches]
    return mean(scores), mean(scores) - min(scores), max(scores) - mean(scores)
