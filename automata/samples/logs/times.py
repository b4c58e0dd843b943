"""Times as numbers to sort by.

``01/02/2024`` and ``1.250`` each have two readings. A column is read in every way that fits all of
its cells, and the caller sees whether the difference matters.
"""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import cache, partial

from querist.automata.errors import FormatError
from querist.automata.symbols import Symbol

_CLOCK = re.compile(r":?(?<!\d)(\d{1,2}):(\d\d)(?::(\d\d(?:[.,]\d+)?))?")
_DATE = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\w+[-/.]\d{4}")
_NUMBERS = {
    point: re.compile(
        rf"[+-]?(?:[1-9]\d{{0,2}}(?:[{marks}'\s]\d{{3}})+|\d*)(?:[{point}]\d+)?(?:[eE][+-]?\d+)?"
    )
    for point, marks in (".,", ",.")
}
_NO_DATE = datetime(2000, 1, 1)
_ORIGINS = _NO_DATE, _NO_DATE.replace(tzinfo=UTC)


def looks_like_a_time(cell: Symbol) -> bool:
    return isinstance(cell, str) and len(cell) < 40 and _DATE.match(cell.strip()) is not None


def readings(cells: Sequence[Symbol], lines: Sequence[int]) -> list[Sequence[float]]:
    """Each way to read all of the `cells`; at least one."""
    if set(map(type, cells)) <= {int, float} and all(cell == cell for cell in cells):
        return [cells]
    texts = list(map(str, cells))
    distinct = dict.fromkeys(texts)
    families: list[list[Callable[[str], float]]] = [
        [int],
        [partial(_number, point) for point in _NUMBERS],
        [_Dates(datetime.fromisoformat).iso],
        [_Dates(partial(_written, day_first)).written for day_first in (False, True)],
    ]
    read_most = 0
    for family in families:
        found: list[Sequence[float]] = []
        for read in family:
            values: list[float] = []
            try:
                values.extend(map(read, distinct))
            except (ValueError, OverflowError):
                read_most = max(read_most, len(values))
            else:
                found.append(list(map(dict(zip(distinct, values)).__getitem__, texts)))
        if found:
            return found
    odd = list(distinct)[read_most]
    raise FormatError(
        f"line {lines[texts.index(odd)]}: {odd!r:.40} is not a time"
        f"{' like those above it' if read_most else ''}; choose another column with "
        "--column time=NAME, or keep the order of the file with --column time="
    )


def _number(point: str, text: str) -> float:
    if not _NUMBERS[point].fullmatch(text):
        raise ValueError(text)
    return float(re.sub(rf"[^\d{point}eE+-]", "", text).replace(",", "."))


def _written(day_first: bool, text: str) -> datetime:
    from dateutil.parser import parse

    if len(text) > 100 or _NUMBERS["."].fullmatch(text):
        raise ValueError(text)
    day_first &= not text[:4].isdecimal()  # No one writes the year, the day and then the month.
    moment: datetime = parse(
        text, default=_NO_DATE, dayfirst=day_first, tzinfos=lambda _, offset: offset
    )
    # The parser swaps day and month where only that fits, but a column has one convention.
    numbers = re.match(r"(\d\d?)[-/.](\d\d?)[-/.]", text)
    if numbers and int(numbers[2 if day_first else 1]) != moment.month:
        raise ValueError(text)
    return moment


class _Dates:
    """Reads the dates of one column, which all have a time zone or all have none."""

    def __init__(self, parse: Callable[[str], datetime]) -> None:
        self._parse = parse
        self._zoned: bool | None = None
        self._hour = cache(self.iso)

    def iso(self, text: str) -> float:
        moment = self._parse(text)
        zoned = moment.utcoffset() is not None
        if self._zoned not in (None, zoned):
            raise ValueError(text)
        self._zoned = zoned
        return (moment - _ORIGINS[zoned]).total_seconds()

    def written(self, text: str) -> float:
        """The general parser is slow, so it sees each hour only once."""
        if not (clock := _CLOCK.search(text)):
            return self._hour(text)
        hour, minutes, seconds = clock.groups("0")
        start = self._hour(f"{text[: clock.start()]} {hour}:00:00{text[clock.end() :]}".strip())
        return start + 60 * int(minutes) + float(seconds.replace(",", "."))
