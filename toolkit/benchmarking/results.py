"""The results of a benchmark: as a table, CSV and a plot."""

import textwrap
from collections import Counter, defaultdict
from dataclasses import dataclass

from querist.automata.drawing import PICTURES
from querist.automata.formats.files import PathLike, checked_suffix, write_atomically
from querist.automata.wording import counted
from querist.benchmarking.summaries import MEASURES, Run, Summary, summarise
from querist.learners.experiments.tables import aligned, as_csv

_HEADINGS = "Learner", "Tester", "Exact", "Geometric mean", "Ratio", "Arithmetic mean", "Seconds"


@dataclass(frozen=True, repr=False)
class Benchmark:
    """The runs of `bench`, and their tables and plots."""

    runs: tuple[Run, ...]
    reset_cost: float = 1

    def summary(self, *, by_model: bool = False) -> list[Summary]:
        """A row for each measure, learner and tester, over all models or for each."""
        groups: dict[tuple[str, str | None], dict[tuple[str, str], list[Run]]] = {}
        for run in sorted(self.runs, key=lambda run: run.measure):
            group = groups.setdefault(
                (run.measure, run.model if by_model else None), defaultdict(list)
            )
            group[run.learner, run.tester].append(run)
        return [
            summarise(runs, next(iter(group.values())), model)
            for (_, model), group in groups.items()
            for runs in group.values()
        ]

    def table(self, *, by_model: bool = False) -> str:
        rows = [*(self.summary(by_model=True) if by_model else ()), *self.summary()]
        blocks = []
        for measure, title in MEASURES.items():
            baselines: dict[str | None, Summary] = {}
            lines = [
                (row.model or "All", *_cells(row, baselines.setdefault(row.model, row)))
                for row in rows
                if row.measure == measure
            ]
            if lines:
                cells = [line[not by_model :] for line in [("Model", *_HEADINGS), *lines]]
                blocks.append(f"{title}\n{aligned(cells, 2 + by_model)}")
        return "\n\n".join([*blocks, textwrap.fill(" ".join(self._notes()), 100)])

    def __repr__(self) -> str:
        return self.table()

    def to_csv(self) -> str:
        """The summary over all models, whose `model` is empty, and then that of each."""
        return as_csv(Summary._fields, [*self.summary(), *self.summary(by_model=True)])

    def runs_to_csv(self) -> str:
        return as_csv(Run._fields, self.runs)

    def save(self, path: PathLike) -> None:
        """Write the summary (.csv) or a plot (.svg .png .pdf)."""
        suffix = check_destination(path)
        if suffix == ".csv":
            write_atomically(path, self.to_csv())
        else:
            from querist.benchmarking.plots import plot

            rows = [*self.summary(), *self.summary(by_model=True)]
            plot(rows, self._unit(), path)

    def _unit(self) -> str:
        return f"{self.reset_cost:g} × " * (self.reset_cost != 1) + "resets + inputs"

    def _notes(self) -> list[str]:
        models, seeds = {run.model for run in self.runs}, {run.seed for run in self.runs}
        notes = [
            f"Cost is {self._unit()}, counted inside the system, for one run.",
            f"Means are over {counted(len(models), 'model')} and {counted(len(seeds), 'seed')}.",
            "Brackets hold 95% intervals for these models.",
            "Ratio is of the geometric means, to the first row's.",
            "Seconds are the arithmetic mean of processor time.",
        ]
        if short := Counter(run.ending for run in self.runs if run.cut_short):
            causes = ", ".join(
                f"{'testing gave up' if ending == 'finished' else ending}: {count}"
                for ending, count in short.items()
            )
            notes.append(f"> and < mark bounds, since runs ended too soon ({causes}).")
        return notes


def check_destination(path: PathLike) -> str:
    """Fail now if saving to `path` is bound to fail later. Gives the suffix."""
    return checked_suffix(path, (".csv", *PICTURES), "a benchmark")


def _cells(row: Summary, baseline: Summary) -> tuple[str, ...]:
    def figure(mean: float, low: float | None, high: float | None, form: str, bound: str) -> str:
        if bound or low is None:
            return f"{bound}{mean:{form}}"
        return f"{mean:{form}} ({low:{form}}-{high:{form}})"

    more, less = "> " * bool(row.cut_short), "< " * bool(baseline.cut_short)
    form = ".2f" if row.geometric_ratio >= 0.1 else ".2g"
    ratio = figure(row.geometric_ratio, row.ratio_low, row.ratio_high, form, more or less)
    return (
        row.learner,
        row.tester,
        f"{row.exact}/{row.runs} ({100 * row.exact_share_low:.0f}-{row.exact_share_high:.0%})",
        figure(row.geometric_mean, row.geometric_low, row.geometric_high, ",.0f", more),
        "1" if row is baseline else "unknown" if more and less else ratio,
        figure(row.arithmetic_mean, row.arithmetic_low, row.arithmetic_high, ",.0f", more),
        f"{row.arithmetic_seconds:.3f}",
    )
