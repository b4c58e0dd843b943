"""Every way in which two functions of Python's standard library can answer."""

import datetime
import math
import re
import sys

import querist


def power(x: float, y: float) -> str:
    """The class of ``math.pow``'s result. Subnormal ones lie along two thin curves."""
    value = math.pow(x, y)
    if value in (0, 1, -1):
        return f"exactly {value:+g}"
    size = "subnormal" if abs(value) < sys.float_info.min else "normal"
    return f"{'negative' if value < 0 else 'positive'} {size}"


def iso_date(year: int, week: int, day: int) -> str:
    """Where an ISO week date falls in the calendar, or why there is no such date."""
    try:
        date = datetime.date.fromisocalendar(year, week, day)
    except ValueError as error:
        return re.sub(r"-?\d+", "N", str(error))
    return {-1: "in the year before", 0: "in that year", 1: "in the next year"}[date.year - year]


if __name__ == "__main__":
    wide = (-1000.0, 1000.0)
    print(
        querist.cover(power, {"x": wide, "y": wide}, catch=(ValueError, OverflowError)), end="\n\n"
    )
    print(
        querist.cover(iso_date, {"year": (0, 20_000), "week": (-1000, 1000), "day": (-1000, 1000)})
    )
