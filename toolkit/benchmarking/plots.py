"""A plot of a benchmark: a panel for each measure, and a row for each model."""

from collections.abc import Sequence
from itertools import cycle

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from querist.automata.formats.files import PathLike
from querist.benchmarking.summaries import MEASURES, Summary
from querist.learners.experiments.figures import (
    MARKERS,
    add_legend,
    label_rows,
    offset,
    save_figure,
)


def plot(rows: Sequence[Summary], unit: str, path: PathLike) -> None:
    if len({row.model for row in rows}) == 2:  # "All" would repeat the only model.
        rows = [row for row in rows if row.model is not None]
    models = {model: place for place, model in enumerate(dict.fromkeys(r.model for r in rows))}
    pairs = list(dict.fromkeys((row.learner, row.tester) for row in rows))
    measures = list(dict.fromkeys(row.measure for row in rows))
    styles = {
        pair: (offset(index, len(pairs)), f"C{index}", marker)
        for index, (pair, marker) in enumerate(zip(pairs, cycle(MARKERS)))
    }
    height = min(100, 2 + len(models) * (0.15 + 0.09 * len(pairs)))
    figure = Figure((4.5 + 4 * len(measures), height), layout="constrained")
    panels = figure.subplots(1, len(measures), sharex=True, sharey=True, squeeze=False)[0]
    for row in rows:
        axes, (shift, colour, marker) = (
            panels[measures.index(row.measure)],
            styles[row.learner, row.tester],
        )
        place, face = models[row.model] + shift, colour if row.exact == row.runs else "white"
        if row.cut_short:
            marker = ">"
        elif row.geometric_low is not None:
            axes.plot([row.geometric_low, row.geometric_high], [place] * 2, color=colour, lw=1)
        axes.plot(row.geometric_mean, place, marker, color=colour, mfc=face, ms=5)
    for axes, measure in zip(panels, measures):
        label_rows(axes, ["All models" if model is None else model for model in models])
        axes.set(title=MEASURES[measure], xscale="log")
        axes.grid(axis="x", which="both", alpha=0.3)
    figure.supxlabel(f"Cost ({unit}): geometric mean over seeds, and 95% interval", size="medium")

    several = len({tester for _, tester in pairs}) > 1
    labels = [f"{learner}, {tester}" if several else learner for learner, tester in pairs]
    marks = [Line2D([], [], color=c, marker=marker, ms=5) for _, c, marker in styles.values()]
    for shown, label, marker in (
        (any(row.exact < row.runs for row in rows), "Hollow: not always exact", "o"),
        (any(row.cut_short for row in rows), "A lower bound", ">"),
    ):
        if shown:
            labels.append(label)
            marks.append(Line2D([], [], color="0.3", mfc="white", marker=marker, ms=5, ls=""))
    add_legend(figure, marks, labels)
    save_figure(figure, path)
