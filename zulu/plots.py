"""Accuracy against queries."""

import io
import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle
from statistics import fmean, mean
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from querist.zulu.matches import Match

_PANELS_ACROSS = 4


def plot(played: Sequence[Match], entrants: list[str], kind: str) -> bytes:
    """A curve for each task if it was played at several budgets, and otherwise a point."""
    tasks = list(dict.fromkeys(match.task for match in played))
    curves = len({match.scale for match in played}) > 1
    panels = [[task] for task in tasks] if curves else [tasks]
    across = min(len(panels), _PANELS_ACROSS)
    down = math.ceil(len(panels) / across)
    size = (8, 5) if len(panels) == 1 else (3 * across + 2, 2.4 * down + 0.8)
    figure = Figure(figsize=size, layout="constrained")
    for index, shown in enumerate(panels, 1):
        axes = figure.add_subplot(down, across, index)
        lines = [
            _draw(axes, played, entrant, shown, marker + "-" * curves)
            for entrant, marker in zip(entrants, cycle("osD^vPX"))
        ]
        axes.set_title(f"Task {shown[0]}" if curves else "One point a task", parse_math=False)
        axes.grid(alpha=0.3)
        if not curves:
            axes.set_xscale("symlog", linthresh=1)
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
            axes.xaxis.set_minor_formatter(NullFormatter())
    figure.supxlabel("Queries allowed")
    figure.supylabel("Accuracy (%), mean and range")
    for label in figure.legend(lines, entrants, loc="outside right upper").get_texts():
        label.set_parse_math(False)
    picture = io.BytesIO()
    figure.savefig(picture, format=kind, dpi=120)
    return picture.getvalue()


def _draw(axes: Any, played: Sequence[Match], entrant: str, tasks: list[str], style: str) -> Any:
    groups = defaultdict(list)
    for match in played:
        if match.entrant == entrant and match.task in tasks:
            groups[match.task, match.scale].append(match)
    points = []
    for matches in groups.values():
        own, budget = [match.score for match in matches], fmean(match.budget for match in matches)
        points.append((budget, mean(own), mean(own) - min(own), max(own) - mean(own)))
    budgets, scores, *errors = zip(*points)
    return axes.errorbar(budgets, scores, errors, fmt=style, markersize=4, elinewidth=0.6)
