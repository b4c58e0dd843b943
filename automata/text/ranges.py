"""Sets of codes, held as ranges so that all of Unicode is a small set."""

import operator
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain, pairwise
from typing import Self


@dataclass(frozen=True)
class CodeSet:
    """An immutable set of code points, or of positions in an alphabet, in increasing order."""

    bounds: tuple[int, ...] = ()
    """Strictly increasing: the first member of each range, and the first code after it."""

    @classmethod
    def of(cls, codes: Iterable[int]) -> Self:
        return cls.of_ranges(range(code, code + 1) for code in codes)

    @classmethod
    def of_ranges(cls, ranges: Iterable[range]) -> Self:
        bounds: list[int] = []
        for start, stop in sorted((each.start, each.stop) for each in ranges if each):
            if bounds and start <= bounds[-1]:
                bounds[-1] = max(stop, bounds[-1])
            else:
                bounds += start, stop
        return cls(tuple(bounds))

    @classmethod
    def union(cls, sets: Iterable["CodeSet"]) -> Self:
        return cls.of_ranges(chain.from_iterable(each.ranges for each in sets))

    @cached_property
    def ranges(self) -> list[range]:
        return list(map(range, self.bounds[::2], self.bounds[1::2]))

    @cached_property
    def _before(self) -> list[int]:
        return list(accumulate(map(len, self.ranges), initial=0))

    def __len__(self) -> int:
        return self._before[-1]

    def __bool__(self) -> bool:
        return bool(self.bounds)

    def __iter__(self) -> Iterator[int]:
        return chain.from_iterable(self.ranges)

    def __contains__(self, code: int) -> bool:
        return bisect_right(self.bounds, code) % 2 == 1

    def __getitem__(self, index: int) -> int:
        index = range(len(self))[index]
        which = bisect_right(self._before, index) - 1
        return self.ranges[which][index - self._before[which]]

    def rank(self, code: int) -> int:
        """How many members are smaller than `code`."""
        which, inside = divmod(bisect_right(self.bounds, code), 2)
        return self._before[which] + (code - self.bounds[2 * which] if inside else 0)

    def __or__(self, other: "CodeSet") -> "CodeSet":
        return self._combined(other, operator.or_)

    def __and__(self, other: "CodeSet") -> "CodeSet":
        return self._combined(other, operator.and_)

    def __sub__(self, other: "CodeSet") -> "CodeSet":
        return self._combined(other, operator.gt)

    def __le__(self, other: "CodeSet") -> bool:
        return all(other.rank(r.stop) - other.rank(r.start) == len(r) for r in self.ranges)

    def _combined(self, other: "CodeSet", rule: Callable[[bool, bool], bool]) -> "CodeSet":
        bounds: list[int] = []
        for code in sorted({*self.bounds, *other.bounds}):
            if rule(code in self, code in other) != len(bounds) % 2:
                bounds.append(code)
        return CodeSet(tuple(bounds))


def partition(universe: CodeSet, sets: Iterable[CodeSet]) -> list[CodeSet]:
    """The largest parts of `universe` that none of `sets` divides, by their first members."""
    toggled = dict.fromkeys(universe.bounds, 1)
    for index, each in enumerate(dict.fromkeys(sets), 1):
        for code in each.bounds:
            toggled[code] = toggled.get(code, 0) ^ 1 << index
    parts: dict[int, list[range]] = {}
    codes, inside = sorted(toggled), 0
    for start, stop in pairwise(codes):
        inside ^= toggled[start]
        if inside & 1:
            parts.setdefault(inside, []).append(range(start, stop))
    return list(map(CodeSet.of_ranges, parts.values()))
