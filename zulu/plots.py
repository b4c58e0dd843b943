"""Plots of a tournament's scores."""

import io
import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle
from statistics import fmean, mean
from typing import Any

from matplotlib.figure import Figure

from querist.zulu.matches import Match

_PANELS_ACROSS = 4
_MARKERS = "osD^vPX"
_ACCURACY = "Accuracy (%), mean and range"


def plot(matches: Sequence[Match], entrants: list[str], kind: str) -> bytes:
    """A curve for each task if it was played at several budgets, and otherwise a row."""
    tasks: dict[str, list[Match]] = defaultdict(list)
    for match in matches:
        tasks[match.task].append(match)
    figure = Figure(layout="constrained")
    draw = _curves if len({match.scale for match in matches}) > 1 else _rows
    lines = draw(figure, tasks, entrants)
    for label in figure.legend(lines, entrants, loc="outside right upper").get_texts():
        label.set_parse_math(False)
    picture = io.BytesIO()
    figure.savefig(picture, format=kind, dpi=120)
    return picture.getvalue()


def _rows(figure: Figure, tasks: dict[str, list[Match]], entrants: list[str]) -> list[Any]:
    """Draw a row for each task. Gives each entrant's marks."""
    figure.set_size_inches(9, min(60, 1.5 + len(tasks) * (0.12 + 0.07 * len(entrants))))
    axes, lines = figure.add_subplot(), []
    for index, (entrant, marker) in enumerate(zip(entrants, cycle(_MARKERS))):
        shift = 0.7 * ((index + 0.5) / len(entrants) - 0.5)
        points = [
            (row + shift, *_spread(own))
            for row, matches in enumerate(tasks.values())
            if (own := [match for match in matches if match.entrant == entrant])
        ]
        rows, scores, *errors = zip(*points)
        lines.append(axes.errorbar(scores, rows, xerr=errors, fmt=marker, ms=4, elinewidth=0.8))
    for row in range(0, len(tasks), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="0.94", zorder=0)
    titles = [f"{task} ({_budget(matches):,.0f})" for task, matches in tasks.items()]
    axes.set_yticks(range(len(tasks)), titles, parse_math=False)
    axes.set(xlabel=_ACCURACY, ylabel="Task (queries allowed)", ylim=(len(tasks) - 0.5, -0.5))
    axes.grid(axis="x", alpha=0.4)
    return lines


def _curves(figure: Figure, tasks: dict[str, list[Match]], entrants: list[str]) -> list[Any]:
    """Draw a panel of accuracy against queries for each task. Gives each entrant's curve."""
    across = min(len(tasks), _PANELS_ACROSS)
    down = math.ceil(len(tasks) / across)
    figure.set_size_inches((8, 5) if len(tasks) == 1 else (3 * across + 2, 2.4 * down + 0.8))
    for index, (task, matches) in enumerate(tasks.items(), 1):
        axes, lines = figure.add_subplot(down, across, index), []
        for entrant, marker in zip(entrants, cycle(_MARKERS)):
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
