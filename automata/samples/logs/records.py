"""Logs in CSV and in JSON."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from operator import itemgetter

from querist.automata.errors import FormatError, LimitError
from querist.automata.formats.codec import MAX_NESTING, Json, decode_symbol, parse_json
from querist.automata.samples import delimited, json_lines
from querist.automata.samples.logs.roles import NotALogError, Roles
from querist.automata.samples.logs.sessions import Log, Table
from querist.automata.samples.logs.times import looks_like_a_time
from querist.automata.samples.traces import is_pair, of_lists
from querist.automata.symbols import Symbol


def of_csv(text: str, roles: Roles) -> Table:
    headers = [
        (sum(map(roles.knows, cells)), len(cells), -line, delimiter, cells)
        for delimiter in delimited.DELIMITERS
        for line, cells in delimited.top_rows(text, delimiter)
    ]
    if not headers:
        raise NotALogError("the log has no steps")
    *_, top, delimiter, header = max(headers)
    names = list(map(str.strip, header))
    roles.assign(names)  # A file of words is told from a log before it is read whole.
    rows = (row for row in delimited.rows(text, delimiter) if row[0] > -top)
    first = next(rows, None)
    if first is None:
        raise FormatError("the log has no steps")
    dated = {at for at, cell in enumerate(first[1]) if looks_like_a_time(cell)}
    kept = [at for at, name in enumerate(names) if roles.knows(name) or at in dated]
    pick, width, needed = itemgetter(*kept, 0), len(names), max(kept) + 1
    lines, picked = [], []
    for line, cells in chain([first], rows):
        if len(cells) != width and (len(cells) < needed or any(map(str.strip, cells[width:]))):
            raise FormatError(f"line {line} has {len(cells)} cells for {width} columns")
        if cells != header:  # Files that were joined repeat it.
            lines.append(line)
            picked.append(pick(cells))
    columns: dict[str, list[Symbol]] = {
        names[at]: [sys.intern(row[place].strip()) or None for row in picked]
        for place, at in enumerate(kept)
    }
    return Table(names, columns, lines)


def listed_sessions(text: str) -> Log | None:
    """JSON Lines with a whole session on each line: ``[["coin", "ok"], ["push", "tea"]]``."""
    if not re.match(r"\s*(\[ *\]\s*)*\[ *\[", text):
        return None
    lines = dict(json_lines.lines(text))
    if not all(type(steps) is list and all(map(is_pair, steps)) for steps in lines.values()):
        return None
    if all(map(is_pair, lines.values())):
        raise FormatError(
            "each line could be two steps [input, output], or a word and its outputs; "
            'write a step as {"case": 1, "input": "a", "output": "x"}, '
            'or a word as {"word": ["a", "b"], "output": ["x", "y"]}'
        )
    traces = of_lists(_symbol(steps, line) for line, steps in lines.items())
    return Log([trace._replace(case=str(line)) for line, trace in zip(lines, traces)], {})


def of_json(text: str, roles: Roles) -> Table:
    """An object on each line, or one array of them, whose items then count as the lines."""
    one_array = re.match(r"\s*\[\s*\{", text)
    values = enumerate(parse_json(text), 1) if one_array else json_lines.lines(text)
    return of_records(((line, _flat(value, line)) for line, value in values), roles)


def of_records(records: Iterable[tuple[int, Mapping[str, Json]]], roles: Roles) -> Table:
    """From the line and the keys of each step. Not every step need have every key."""
    table, seen = Table(), set[str]()
    for line, record in records:
        if not seen.issuperset(record):
            for name in (name for name in record if name not in seen):
                table.names.append(name)
                if roles.knows(name) or looks_like_a_time(record[name]):
                    table.cells[name] = [None] * len(table.lines)
            seen.update(record)
        for name, cells in table.cells.items():
            cell = record.get(name)
            cells.append(_symbol(cell, line) if type(cell) is list else cell)
        table.lines.append(line)
    return table


def _symbol(cell: Json, line: int) -> Symbol:
    try:
        return decode_symbol(cell)
    except FormatError as error:
        raise FormatError(f"line {line}: {error}") from None


def _flat(value: Json, line: int) -> dict[str, Json]:
    """Keys within keys are joined with dots: ``http.status``."""
    if type(value) is not dict:
        raise NotALogError(f'line {line} is not an object such as {{"case": 1, "input": "a"}}')
    return dict(_leaves(value, "", 0)) if dict in map(type, value.values()) else value


def _leaves(value: dict[str, Json], prefix: str, depth: int) -> Iterator[tuple[str, Json]]:
    if depth >= MAX_NESTING:
        raise LimitError(f"JSON nested deeper than the limit of {MAX_NESTING} levels")
    for key, inner in value.items():
        if type(inner) is dict:
            yield from _leaves(inner, f"{prefix}{key}.", depth + 1)
        else:
            yield prefix + key, inner
