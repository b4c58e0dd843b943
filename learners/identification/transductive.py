"""Binary outcomes, when the inputs are given in advance and the function is one of a known class.

A concept is held as a bit mask of the points at which it is true.
"""

import random
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from functools import reduce
from operator import or_

from querist.automata.errors import LimitError
from querist.learners.identification.search import RandomSampling, Search, Steps
from querist.queries.induced import InducedOracle

MAX_SEPARATION_STEPS = 5_000_000


class Transductive(Search):
    """Finds both outcomes in O(d² log² s) queries, for s points and separation dimension d.

    The oracle's space is one axis that numbers the points.
    """

    def __init__(self, concepts: Iterable[int]) -> None:
        self._concepts = list(dict.fromkeys(concepts))
        self._claims: list[str] = []

    def steps(self, oracle: InducedOracle, rng: random.Random) -> Steps:
        everything = (1 << oracle.space.highs[0] + 1) - 1
        self._claims = []
        first = oracle.ask((0,))
        yield
        # A support is where a concept has the other outcome. Those that meet a query are refuted.
        flip = everything if oracle.outcomes.values[first] else 0
        supports = [concept ^ flip for concept in self._concepts if not (concept ^ flip) & 1]
        while any(supports):
            for size in sorted({_scale(support) for support in supports if support}):
                layer = (support for support in supports if _scale(support) == size)
                degree = Counter(point for support in layer for point in _bits(support))
                for point, _ in degree.most_common(1):
                    if oracle.ask((point,)) != first:
                        yield
                        return
                    yield
                    supports = [support for support in supports if not support >> point & 1]
        if supports:
            self._claims = ["If the function is in the class, it has one outcome on these points."]
        else:
            self._claims = ["The function is not in the class."]
            yield from RandomSampling().steps(oracle, rng)

    def claims(self) -> list[str]:
        return list(self._claims)


def separation(concepts: Iterable[int], size: int) -> int:
    """The most of `size` points that can each be singled out from the others by some concept."""
    distinct = set(concepts)
    ones = _most_singled_out(distinct, size, 0)
    return _most_singled_out({concept ^ (1 << size) - 1 for concept in distinct}, size, ones)


def _most_singled_out(supports: set[int], size: int, best: int) -> int:
    """Branch and bound. Every subset of a separated set is separated, so sets grow point by point.

    A set carries, for each of its points, the concepts that hold that point and no other of the
    set; the concepts that hold none; and the later points that might still join it.
    """
    holders = [0] * size
    for index, support in enumerate(supports):
        for point in _bits(support):
            holders[point] |= 1 << index
    points = [held for held in dict.fromkeys(holders) if held]  # Those held alike are one.
    stack: list[tuple[int, list[int], int, list[int]]] = [(0, [], (1 << len(supports)) - 1, points)]
    reached: dict[Hashable, int] = {}
    work = 0
    while stack:
        count, own, free, candidates = stack[-1]
        if count + min(len(candidates), free.bit_count()) <= best:
            stack.pop()
            continue
        held = candidates.pop()
        own, free = [*(concepts & ~held for concepts in own), free & held], free & ~held
        best = max(best, count + 1)
        joining = [c for c in candidates if c & free and all(o & c != o for o in own)]
        work += len(candidates) + len(joining) * len(own) // 4 + 1
        # Only concepts that hold a candidate matter from here on, so many sets have one future.
        near = reduce(or_, joining, 0)
        own, free = [concepts for concepts in own if concepts & near == concepts], free & near
        future = frozenset(own), free, tuple(joining)
        if reached.get(future, 0) <= count:
            reached[future] = count + 1
            stack.append((count + 1, own, free, joining))
        if work > MAX_SEPARATION_STEPS:
            raise LimitError(
                f"the separation dimension is at least {best}, but the class is too large to "
                f"settle it within the limit of {MAX_SEPARATION_STEPS:,} steps"
            )
    return best


def _scale(support: int) -> int:
    return support.bit_count().bit_length()


def _bits(mask: int) -> Iterator[int]:
    return (index for index, digit in enumerate(reversed(f"{mask:b}")) if digit == "1")
