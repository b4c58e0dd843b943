"""A picture of a search over two parameters."""

from collections import defaultdict
from typing import Any

from querist.automata.drawing import PICTURES
from querist.automata.errors import UsageError
from querist.automata.formats.files import (
    PathLike,
    checked_suffix,
)
from querist.automata.symbols import show_distinctly
from querist.learners.experiments.figures import (
    add_legend,
    save_figure,
)
from querist.learners.identification import Coverage
from querist.queries.induced import Axis, Point, Polygon, Space

MAX_LEGEND = 20


def check_plot(space: Space, path: PathLike) -> None:
    """Fail before any call is spent if the picture cannot be made."""
    if len(space) != 2:
        raise UsageError(f"a plot needs exactly two parameters, not {len(space)}")
    if any(max(-axis.low, axis.high) > 1e300 for axis in space.axes):
        raise UsageError("a plot needs ranges within 1e300 of zero")
    checked_suffix(path, PICTURES, "a plot")


def plot_coverage(result: Coverage, path: PathLike) -> None:
    """Draw every call by its outcome, with a star at each witness, to a PNG, SVG or PDF file."""
    if result.oracle is None:
        raise UsageError("only a search over two parameters can be plotted")
    oracle, space = result.oracle, result.oracle.space
    check_plot(space, path)
    from matplotlib import colormaps, rc_context
    from matplotlib.figure import Figure

    tried: defaultdict[int, list[Point]] = defaultdict(list)
    for point, outcome in oracle.samples:
        tried[outcome].append(point)
    values = [oracle.outcomes.values[outcome] for outcome in tried]
    with rc_context({"text.parse_math": False, "text.usetex": False}):
        figure = Figure(figsize=(8, 5.5), layout="constrained")
        plot, stars, names = figure.subplots(), [], show_distinctly(values)
        for index, (value, points) in enumerate(zip(values, tried.values())):
            colour = colormaps["tab20"](index * 2 % 20 + index // 10 % 2)  # Strong shades first.
            if value in result.hulls and not result.contradiction:
                corners = Polygon.of(result.hulls[value]).corners
                plot.fill(*_columns(corners), color=colour, alpha=0.15, linewidth=0)
            plot.scatter(*_columns(points), s=9, color=colour, lw=0, rasterized=len(points) > 2000)
            style: Any = {"marker": "*", "edgecolors": "black", "zorder": 3, "clip_on": False}
            stars.append(plot.scatter(*_columns(points[:1]), s=220, color=colour, **style))
        for ruler, name, axis in zip((plot.xaxis, plot.yaxis), space.names, space.axes):
            _label(ruler, name, axis)
        plot.set_title(f"{len(result.witnesses):,} outcomes in {len(oracle.samples):,} calls")
        if names:
            add_legend(figure, stars[:MAX_LEGEND], [f"{name:.30}" for name in names[:MAX_LEGEND]])
        save_figure(figure, path)


def _columns(points: Any) -> tuple[list[float], list[float]]:
    return [float(x) for x, _ in points], [float(y) for _, y in points]


def _label(ruler: Any, name: str, axis: Axis) -> None:
    ruler.set_label_text(name)
    if axis.values is not None:
        ticks = range(0, axis.high + 1, axis.high // 8 + 1)
        ruler.set_ticks([float(t) for t in ticks], show_distinctly(axis.values[t] for t in ticks))
