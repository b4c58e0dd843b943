"""Words in CSV, with commas, semicolons, tabs or bars between the cells."""

import csv
import io
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple, TypeAlias

from querist.automata.errors import FormatError
from querist.automata.samples import columns
from querist.automata.samples.sample import Records

Row: TypeAlias = tuple[int, list[str]]

_DELIMITERS = ",;\t|"
_TITLE_ROWS = 20
_NAME_THEM = "put a header above the words that names the columns word, and label or output"


class _Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]
    positions: dict[str, int]


def read(text: str, symbols: str | None) -> Records:
    header = _header(text)
    rows, width, positions = _bare(text) if header is None else _headed(text, header)
    for line, cells in rows:
        if any(cell.strip() for cell in cells[width:]):
            raise FormatError(f"line {line} has {len(cells)} cells for {width} columns")
        if len(cells) <= max(positions.values()):
            raise FormatError(f"line {line} has only {len(cells)} of {width} cells")
    tidy = str if symbols == "characters" else str.strip
    found = {role: [tidy(cells[at]) for _, cells in rows] for role, at in positions.items()}
    return columns.records(found, [line for line, _ in rows], symbols)


def _rows(text: str, delimiter: str, *, strict: bool = True) -> Iterator[Row]:
    """The rows that have something in them. ``""`` alone on a line is the empty word."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, strict=strict)
    line = 1
    try:
        for cells in reader:
            if cells == [""] or "".join(cells).strip():
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise FormatError(f"line {line} is not valid CSV: {error}") from None


def has_header(text: str) -> bool:
    """Whether the text has a header that could not be a title."""
    header = _header(text)
    return header is not None and len(header.positions) > 1


def _header(text: str) -> _Header | None:
    """The row near the top that names the most columns."""
    headers = []
    for delimiter in _DELIMITERS:
        in_data = False  # Among data, one name alone is a word such as "text".
        for line, cells in islice(_rows(text[:100_000], delimiter, strict=False), _TITLE_ROWS):
            positions = columns.roles(cells, line)
            in_data |= any(columns.truth(cell) is not None for cell in cells)
            if len(positions) > 1 or (positions and not in_data):
                headers.append(_Header(line, delimiter, cells, positions))
            in_data |= " " not in "".join(cells)
    return max(headers, key=lambda h: (len(h.positions), len(h.names), -h.line), default=None)


def _headed(text: str, header: _Header) -> tuple[list[Row], int, dict[str, int]]:
    names, positions = header.names, header.positions
    rows = [(line, cells) for line, cells in _rows(text, header.delimiter) if line > header.line]
    if len(names) > 1:  # Files that were joined repeat their header.
        rows = [(line, cells) for line, cells in rows if cells != names]
    if not positions.keys() & {"label", "output"}:
        verdicts = [at for at in _yes_or_no(rows, len(names)) if at not in positions.values()]
        if len(verdicts) == 1:
            positions = positions | {"label": verdicts[0]}
    return rows, len(names), positions


def _yes_or_no(rows: list[Row], width: int) -> list[int]:
    """The columns that could be labels."""
    return [
        at
        for at in range(width)
        if all(at < len(cells) and columns.truth(cells[at]) is not None for _, cells in rows)
    ]


def _bare(text: str) -> tuple[list[Row], int, dict[str, int]]:
    """Without a header: words alone, or words beside a column that is plainly yes or no."""
    opening = text.lstrip()[:10_000].split("\n")[:_TITLE_ROWS]
    delimiter = max(_DELIMITERS, key=lambda mark: sum(mark in line for line in opening))
    rows = list(_rows(text, delimiter))
    if all(len(cells) == 1 for _, cells in rows):
        return rows, 1, {"word": 0}
    if all(len(cells) == 2 for _, cells in rows):
        labels = _yes_or_no(rows, 2)
        if len(labels) == 1:
            return rows, 2, {"word": 1 - labels[0], "label": labels[0]}
    raise FormatError(f"cannot tell which column holds what; {_NAME_THEM}")
