"""Rows of results as aligned text and as CSV."""

import csv
import io
from collections.abc import Iterable, Sequence


def aligned(rows: Sequence[Sequence[str]], names: int = 1) -> str:
    """The first `names` columns are set to the left, and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "\n".join(
        "  ".join(
            [*map(str.ljust, row[:names], widths), *map(str.rjust, row[names:], widths[names:])]
        ).rstrip()
        for row in rows
    )


def as_csv(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header, *(map(_cell, row) for row in rows)])
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, str):
        value = " ".join(value.splitlines())
        # A spreadsheet would run text that begins like a formula.
        return "'" + value if value.lstrip().startswith(("=", "+", "-", "@")) else value
    return round(value, 4) if isinstance(value, float) else value
