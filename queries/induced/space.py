"""Named parameters and their ranges.

A point has one coordinate for each parameter: a float on a real axis, and on every other an
integer of any size. Real axes are treated as what they are in a computer, ordered sets with a
next value, so every interval is closed and one piece of code serves both kinds.
"""

import math
import numbers
import random
import struct
from collections.abc import Mapping, Sequence, Set
from typing import Any, TypeAlias

from querist.automata.errors import LimitError, UsageError

Point: TypeAlias = tuple[Any, ...]

MAX_PARAMETERS = 256
MAX_INTEGER_BITS = 1000


class Axis:
    """One parameter, from `low` to `high` inclusive. It is also its own uniform distribution."""

    def __init__(self, low: Any, high: Any, values: Sequence[Any] | None = None) -> None:
        self.low, self.high = low, high
        self.values = values
        """What the function is given for each coordinate, if not the coordinate itself."""
        self.real = isinstance(low, float)
        # The difference of two finite floats can overflow; that of their halves cannot.
        self._scale = 0.5 if high - low == math.inf else 1
        self._width = self._length(low, high)

    @classmethod
    def parse(cls, name: str, spec: Any) -> "Axis":
        if spec is bool:
            spec = (False, True)
        if isinstance(spec, Set) and spec:
            # A set has no order of its own, and results must depend on the seed alone.
            numeric = all(isinstance(v, numbers.Real) for v in spec)
            return cls(0, len(spec) - 1, tuple(sorted(spec, key=float if numeric else repr)))
        if isinstance(spec, range | tuple | list) and spec:
            if isinstance(spec, range):
                last = (spec[-1] - spec[0]) // spec.step
                return cls(spec[0], spec[-1]) if spec.step == 1 else cls(0, last, spec)
            if all(type(v) is bool or not isinstance(v, numbers.Real) for v in spec):
                return cls(0, len(spec) - 1, tuple(spec))
            if len(spec) == 2 and all(isinstance(v, numbers.Real) for v in spec):
                return cls(*_bounds(name, spec))
        raise UsageError(
            f"the range of {name} is {spec!r:.60}; give (low, high) as floats or integers, bool, "
            "a range that is not empty, or choices: a list, or for numbers a set such as {1, 2, 4}"
        )

    def after(self, value: Any) -> Any:
        return math.nextafter(value, math.inf) + 0.0 if self.real else value + 1

    def before(self, value: Any) -> Any:
        return math.nextafter(value, -math.inf) if self.real else value - 1

    def clamp(self, value: Any) -> Any:
        """The coordinate nearest to a number."""
        value = min(max(value, self.low), self.high)
        return value + 0.0 if self.real else round(value)  # Adding zero turns -0.0 into 0.0.

    def between(self, low: Any, high: Any) -> Any:
        """A round value that about halves the gap, or None if the two are neighbours."""
        if self.after(low) >= high:
            return None
        if not self.real:
            return (low + high) // 2
        if low < 0 < high:
            return 0.0
        if (low == 0 or high == 0 or not 1e-3 < low / high < 1e3) and self.mass(low, high) < 1e-12:
            # Halving the distance would take a thousand steps to reach the floats next to zero.
            bits = sum(struct.unpack("2q", struct.pack("2d", abs(low), abs(high)))) // 2
            return math.copysign(struct.unpack("d", struct.pack("q", bits))[0], low + high)
        middle = low / 2 + high / 2
        if high - low > 1e-300 and abs(middle) < 1e300:
            middle = round(middle, 2 - math.ceil(math.log10(high - low)))
        return middle if low < middle < high else self.after(low)

    def mass(self, low: Any, high: Any) -> float:
        return float(self._length(low, high) / self._width)

    def draw(self, low: Any, high: Any, rng: random.Random) -> Any:
        if not self.real:
            return rng.randint(low, high)
        share = rng.random()
        return min(max(low * (1 - share) + high * share, low), high) + 0.0

    def cdf(self, value: Any) -> Any:
        return (value * self._scale - self.low * self._scale) / self._width

    def ppf(self, share: Any) -> Any:
        return self.low * (1 - share) + self.high * share

    def _length(self, low: Any, high: Any) -> Any:
        if not self.real:
            return high - low + 1
        return high * self._scale - low * self._scale + math.ulp(high)


def _bounds(name: str, spec: Sequence[Any]) -> list[Any]:
    if any(abs(value) == math.inf or value != value for value in spec):
        raise UsageError(f"the range of {name} must have finite ends, not {spec!r}")
    if any(isinstance(v, int) and v.bit_length() > MAX_INTEGER_BITS for v in spec):
        raise LimitError(f"the range of {name} is past the limit of {MAX_INTEGER_BITS:,} bits")
    whole = all(isinstance(value, numbers.Integral) for value in spec)
    low, high = bounds = [int(value) if whole else float(value) + 0.0 for value in spec]
    if low > high:
        raise UsageError(f"the range of {name} is empty: {low} is above {high}")
    return bounds


class Space:
    """The product of the parameters' ranges."""

    def __init__(self, ranges: Mapping[str, Any]) -> None:
        if not (isinstance(ranges, Mapping) and ranges and all(type(n) is str for n in ranges)):
            raise UsageError('ranges map each parameter\'s name to its range: {"x": (0.0, 1.0)}')
        if len(ranges) > MAX_PARAMETERS:
            raise LimitError(f"{len(ranges):,} parameters are past the limit of {MAX_PARAMETERS}")
        self.names = tuple(ranges)
        self.axes = tuple(
            spec if isinstance(spec, Axis) else Axis.parse(name, spec)
            for name, spec in ranges.items()
        )
        self.lows = tuple(axis.low for axis in self.axes)
        self.highs = tuple(axis.high for axis in self.axes)

    def __len__(self) -> int:
        return len(self.axes)

    @property
    def is_hypercube(self) -> bool:
        return all(not axis.real and axis.high - axis.low <= 1 for axis in self.axes)

    @property
    def is_plane(self) -> bool:
        """Two real axes, of a size at which products of coordinates are still floats."""
        return len(self) == 2 and all(a.real and 1e-100 < a.high - a.low < 1e100 for a in self.axes)

    def arguments(self, point: Point) -> dict[str, Any]:
        return {
            name: value if axis.values is None else axis.values[value]
            for name, axis, value in zip(self.names, self.axes, point)
        }

    def point(self, arguments: Any) -> Point:
        """The point for arguments given by name or in order. Its inverse is `arguments`."""
        try:
            if isinstance(arguments, Mapping):
                row = [arguments[name] for name in self.names]
            else:
                row = [arguments] if isinstance(arguments, numbers.Real) else list(arguments)
            point = []
            for axis, value in zip(self.axes, row, strict=True):
                value = value if axis.values is None else axis.values.index(value)
                point.append(float(value) + 0.0 if axis.real else int(value))
                if not axis.low <= point[-1] <= axis.high or not (axis.real or point[-1] == value):
                    raise ValueError
        except (KeyError, TypeError, ValueError, OverflowError):
            names = ", ".join(self.names)
            raise UsageError(f"{arguments!r:.100} is not within the ranges of {names}") from None
        return tuple(point)


def show_arguments(arguments: Mapping[str, Any]) -> str:
    """Arguments as they would be written in a call."""
    return ", ".join(f"{name}={value!r}" for name, value in arguments.items())
