"""What the plots of benchmarks, tournaments and searches share."""

from __future__ import annotations

import io
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from querist.automata.formats.files import PathLike, write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MARKERS = "osD^vPX"


def offset(index: int, count: int) -> float:
    """How far from the middle of a row one of so many marks stands."""
    return 0.7 * ((index + 0.5) / count - 0.5)


def label_rows(axes: Any, titles: Sequence[str]) -> None:
    """A row for each title, from the top, with every other one shaded."""
    for row in range(0, len(titles), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="0.94", zorder=0)
    axes.set_yticks(range(len(titles)), titles, parse_math=False)
    axes.set_ylim(len(titles) - 0.5, -0.5)


def add_legend(figure: Figure, marks: Sequence[Any], labels: Sequence[str]) -> None:
    """Labels stay text, and one that begins with an underscore is shown too."""
    legend = figure.legend(marks, [f" {label}" for label in labels], loc="outside right upper")
    for text in legend.get_texts():
        text.set_parse_math(False)


def save_figure(figure: Figure, path: PathLike) -> None:
    content = io.BytesIO()
    figure.savefig(content, format=Path(path).suffix[1:].lower(), dpi=120)
    write_atomically(path, content.getvalue())
