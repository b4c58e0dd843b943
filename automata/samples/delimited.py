"""The rows of CSV, with commas, semicolons, tabs or bars between the cells."""

import csv
import io
from collections.abc import Iterator
from itertools import islice
from typing import TypeAlias

from querist.automata.errors import FormatError

Row: TypeAlias = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""

DELIMITERS = ",;\t|"
TITLE_ROWS = 20


def rows(text: str, delimiter: str, *, strict: bool = True) -> Iterator[Row]:
    """The rows that have something in them. ``""`` alone on a line counts."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # The module has no other way.
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, strict=strict)
    line = 1
    try:
        for cells in reader:
            if cells == [""] or any(map(str.strip, cells)):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise FormatError(f"line {line} is not valid CSV: {error}") from None


def top_rows(text: str, delimiter: str) -> Iterator[Row]:
    """The rows among which a header may stand."""
    return islice(rows(text[:100_000], delimiter, strict=False), TITLE_ROWS)
