"""Words in CSV."""

import re
from typing import NamedTuple

from querist.automata.errors import FormatError
from querist.automata.samples import columns, delimited
from querist.automata.samples.delimited import DELIMITERS, TITLE_ROWS, Row
from querist.automata.samples.sample import Records

_FEW_CLASSES = 10
_TOTAL = re.compile(r"(Grand |Sub)?[Tt]otal:|(Grand |Sub)[Tt]otal|Totals?|TOTALS?:?")
_UNIT = re.compile(r"-|\([^()]+\)|\[[^][]+\]")
_NAME_THEM = (
    "put a header above the words that names the columns word, and label or output; "
    "for a log with a row for each step, give --column case=NAME --column input=NAME"
)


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
    if header is not None and rows:
        _check_units_and_totals(rows, found)
    return columns.records(found, [line for line, _ in rows], symbols)


def _check_units_and_totals(rows: list[Row], found: dict[str, list[str]]) -> None:
    """Spreadsheets put units under the header and totals at the foot, and neither is a word."""
    (first, _), (last, foot) = rows[0], rows[-1]
    if len(foot) > 1 and any(_TOTAL.fullmatch(cell.strip()) for cell in foot):
        raise FormatError(f"line {last} looks like a total and not a word; remove it")
    if len(rows) > 1 and not any(found["word"]):
        raise FormatError("the column of words is empty")
    word = found["word"][0]
    for role in found.keys() & {"label", "output"}:
        top, *rest = (cell.strip() for cell in found[role])
        unique = rest and top not in rest and not (top == "-" and "+" in rest)
        known = columns.is_missing(top) or columns.truth(top) is not None or top.isdecimal()
        odd = _UNIT.fullmatch(top) or (role == "label" and not known)
        if unique and odd and (not word or _UNIT.fullmatch(word)):
            raise FormatError(
                f"line {first} looks like a row of units; remove it or, if it is a word, "
                "move it down"
            )


def has_header(text: str) -> bool:
    """Whether the text has a header that could not be a title."""
    header = _header(text)
    return header is not None and len(header.positions) > 1


def _header(text: str) -> _Header | None:
    """The row near the top that names the most columns."""
    headers = []
    for delimiter in DELIMITERS:
        in_data = False  # Among data, one name alone is a word such as "text".
        for line, cells in delimited.top_rows(text, delimiter):
            positions = columns.roles(cells, line)
            in_data |= any(columns.truth(cell) is not None for cell in cells)
            if len(positions) > 1 or (positions and not in_data):
                headers.append(_Header(line, delimiter, cells, positions))
            in_data |= " " not in "".join(cells)
    return max(headers, key=lambda h: (len(h.positions), len(h.names), -h.line), default=None)


def _headed(text: str, header: _Header) -> tuple[list[Row], int, dict[str, int]]:
    names, positions = header.names, header.positions
    rows = [
        (line, cells)
        for line, cells in delimited.rows(text, header.delimiter)
        if line > header.line
    ]
    if len(names) > 1:  # Files that were joined repeat their header.
        rows = [(line, cells) for line, cells in rows if cells != names]
    if not positions.keys() & {"label", "output"}:
        verdicts = [at for at in _yes_or_no(rows, len(names)) if at not in positions.values()]
        if len(verdicts) == 1:
            positions = positions | {"label": verdicts[0]}
        else:
            _check_unused(rows, header)
    return rows, len(names), positions


def _check_unused(rows: list[Row], header: _Header) -> None:
    """Labels under a name of their own must not be dropped, leaving a sample of words alone."""
    for at, name in enumerate(header.names):
        values = {cells[at].strip() for _, cells in rows if at < len(cells)} - {""}
        classes = 1 < len(values) <= min(_FEW_CLASSES, len(rows) // 2)
        if classes and at not in header.positions.values():
            raise FormatError(
                f"the column {name!r:.40} may hold labels; name it label, or else remove it"
            )


def _yes_or_no(rows: list[Row], width: int) -> list[int]:
    """The columns that could be labels."""
    return [
        at
        for at in range(width)
        if all(at < len(cells) and columns.truth(cells[at]) is not None for _, cells in rows)
    ]


def _bare(text: str) -> tuple[list[Row], int, dict[str, int]]:
    """Without a header: words alone, or words beside a column that is plainly yes or no."""
    opening = text.lstrip()[:10_000].split("\n")[:TITLE_ROWS]
    delimiter = max(DELIMITERS, key=lambda mark: sum(mark in line for line in opening))
    rows = list(delimited.rows(text, delimiter))
    if all(len(cells) == 1 for _, cells in rows):
        if rows and rows[0][1][0].strip().lower() in ("label", "output", "count"):
            raise FormatError(f"there is no column of words; {_NAME_THEM}")
        return rows, 1, {"word": 0}
    if all(len(cells) == 2 for _, cells in rows):
        labels = _yes_or_no(rows, 2)
        if len(labels) == 1:
            return rows, 2, {"word": 1 - labels[0], "label": labels[0]}
    raise FormatError(f"cannot tell which column holds what; {_NAME_THEM}")
