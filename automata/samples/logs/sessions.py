"""Grouping the steps of a log by case, and putting each case's steps in order."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from querist.automata.errors import FormatError
from querist.automata.samples.logs import times
from querist.automata.samples.logs.roles import Roles, lifecycle_column
from querist.automata.samples.traces import Trace
from querist.automata.symbols import UNKNOWN, Symbol
from querist.automata.wording import counted

Case: TypeAlias = list[int]
"""The rows of one case."""


class Log(NamedTuple):
    traces: list[Trace]
    columns: Mapping[str, str]
    """The column that was taken for each role."""
    doubts: Sequence[str] = ()
    """What the reader had to assume."""


@dataclass
class Table:
    """What a reader found."""

    names: list[str] = field(default_factory=list)
    """Of all columns."""
    cells: dict[str, list[Symbol]] = field(default_factory=dict)
    """The columns that may matter. An empty cell is None."""
    lines: list[int] = field(default_factory=list)
    """Where each row stands in the file."""

    def joined(self, names: Sequence[str]) -> list[Symbol]:
        """One column, or the text of several with spaces between."""
        if len(names) == 1:
            return self.cells[names[0]]
        if not names:
            return [None] * len(self.lines)
        rows = zip(*(self.cells[name] for name in names))
        return [" ".join(str(cell) for cell in row if cell is not None) or None for row in rows]


def sessions(table: Table, roles: Roles, cases: Sequence[tuple[str, Case]] | None = None) -> Log:
    """`cases` are given by a format that groups the steps itself."""
    columns = roles.assign(table.names)
    stage = lifecycle_column(table.names)
    if stage and "input" not in roles.chosen and len(set(table.cells[stage]) - {None}) > 1:
        columns["input"].append(stage)  # Otherwise an activity's start and end look like a repeat.
    inputs, outputs = table.joined(columns["input"]), table.joined(columns["output"])

    doubts = []
    steps = [row for row, symbol in enumerate(inputs) if symbol is not None]
    if not steps:
        raise FormatError("the log has no steps")
    if idle := [row for row, symbol in enumerate(inputs) if symbol is None]:
        for row in idle:
            if outputs[row] is not None:
                raise FormatError(f"line {table.lines[row]} has an output but no input")
        skipped, first = counted(len(idle), "row"), table.lines[idle[0]]
        doubts.append(f"skipped {skipped} with no input, the first on line {first}")
    if cases is None:
        cases = _grouped(steps, table, columns["case"])
    groups = [
        [row for row in rows if inputs[row] is not None] if idle else rows for _, rows in cases
    ]

    if columns["time"]:
        groups, tied = _in_order(groups, steps, table, columns["time"])
        if tied := [(a, b) for a, b in tied if (inputs[a], outputs[a]) != (inputs[b], outputs[b])]:
            first, second = (table.lines[row] for row in tied[0])
            doubts.append(
                f"kept the file's order for {counted(len(tied), 'pair')} of steps with equal times "
                f"in sessions whose rows are out of order, such as lines {first} and {second}"
            )
    elif "time" not in roles.chosen:
        _check_unnamed_times(groups, steps, table, roles)

    shown = [UNKNOWN if output is None else output for output in outputs]
    traces = [
        Trace(name, tuple(map(inputs.__getitem__, rows)), tuple(map(shown.__getitem__, rows)))
        for (name, _), rows in zip(cases, groups)
    ]
    return Log(traces, {role: "+".join(names) for role, names in columns.items() if names}, doubts)


def _grouped(steps: list[int], table: Table, names: Sequence[str]) -> list[tuple[str, Case]]:
    if not names:
        return [("1", steps)]
    cells = table.joined(names)
    cases = defaultdict(list)
    for row in steps:
        if cells[row] is None:
            raise FormatError(f"line {table.lines[row]} has no {'+'.join(names)}")
        cases[str(cells[row])].append(row)
    return list(cases.items())


def _in_order(
    groups: list[Case], steps: list[int], table: Table, names: Sequence[str]
) -> tuple[list[Case], list[tuple[int, int]]]:
    """Each case sorted by time, and the neighbouring rows whose order that leaves in doubt."""
    cells = table.joined(names)
    stamps = [cells[row] for row in steps]
    if None in stamps:
        raise FormatError(
            f"line {table.lines[steps[stamps.index(None)]]} has no {'+'.join(names)}; "
            "fill it in, or keep the order of the file with --column time="
        )
    first, *others = (
        _sorted(groups, reading if len(steps) == len(cells) else dict(zip(steps, reading)))
        for reading in times.readings(stamps, [table.lines[row] for row in steps])
    )
    for rival, _ in others:
        for one, other in _differences(first[0], rival):
            raise FormatError(
                f"lines {table.lines[one]} and {table.lines[other]}: {cells[one]} may be before or "
                f"after {cells[other]}; write times as 2024-12-31 23:59:59 or 1234.5, "
                "or keep the order of the file with --column time="
            )
    return first


def _sorted(
    groups: list[Case], time: Sequence[float] | Mapping[int, float]
) -> tuple[list[Case], list[tuple[int, int]]]:
    """Equal times keep the order of the file, which may have the newest step first."""
    forwards = [sorted(rows, key=time.__getitem__) for rows in groups]
    if forwards == groups:
        return groups, []
    backwards = [rows[::-1] for rows in groups]
    if all(rows == sorted(rows, key=time.__getitem__) for rows in backwards):
        return backwards, []
    moved = (rows for rows, given in zip(forwards, groups) if rows != given)
    return forwards, [(a, b) for rows in moved for a, b in pairwise(rows) if time[a] == time[b]]


def _differences(ours: list[Case], theirs: list[Case]) -> Iterable[tuple[int, int]]:
    unequal = (zip(left, right) for left, right in zip(ours, theirs) if left != right)
    return ((one, other) for rows in unequal for one, other in rows if one != other)


def _check_unnamed_times(groups: list[Case], steps: list[int], table: Table, roles: Roles) -> None:
    """Dates under a name of their own must not be ignored if they would change the order."""
    for name in table.cells:
        if not roles.knows(name):
            try:
                ordered, _ = _in_order(groups, steps, table, [name])
            except FormatError:
                continue
            if ordered != groups:
                raise FormatError(
                    f"the steps are not in the order of the column {name!r:.40}; sort by it with "
                    f"--column time={name:.40}, or keep the order of the file with --column time="
                )
