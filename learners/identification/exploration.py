"""Choosing points for a function whose outcomes have no known shape.

In real code, a rare outcome tends to sit at special values of the arguments, on the border between
two common outcomes, or where three of them meet. There is one search for each of these.
"""

import math
import random
import sys
from collections import Counter
from itertools import combinations
from typing import Any

from querist.learners.identification.search import Steps
from querist.queries.induced import Axis, InducedOracle, Point

SHORT_BISECTION = 28
"""The steps after which most bisections over real parameters stop."""
JUNCTION_PATIENCE = 30
"""The tries without progress after which a junction is given up."""


class Exploration:
    def __init__(self, oracle: InducedOracle, rng: random.Random) -> None:
        self._oracle, self._rng, self._axes = oracle, rng, oracle.space.axes
        # Points on borders are left out: they are many and alike, and would crowd out the rest.
        self._starts: dict[int, list[Point]] = {}
        self._outcomes: list[int] = []
        self._crossed: Counter[frozenset[int]] = Counter()

    def draws(self) -> Steps:
        while True:
            self._keep(*self._oracle.sample_anywhere())
            yield

    def variations(self) -> Steps:
        """Move some arguments of a known point. Each outcome is varied equally often."""
        rng, size = self._rng, len(self._axes)
        while True:
            starts = self._pick(1)
            point = list(starts[0] if starts else self._oracle.space.lows)
            count = size if rng.random() < 0.25 else min(size, 1 + int(rng.expovariate(1.2)))
            if rng.random() < 0.15:
                for index in rng.sample(range(size), count):
                    point[index] = rng.choice((self._axes[index].low, self._axes[index].high))
            else:
                for index in rng.sample(range(size), count):
                    point[index] = self._vary(index, point)
            self._keep(tuple(point), self._oracle.ask(tuple(point)))
            yield

    def borders(self) -> Steps:
        """Bisect between two outcomes, which meets any layer that lies between them."""
        rest = 0
        while True:
            pairs = [pair for _ in range(4) if (pair := self._pick(2))]
            if pairs:
                ask = self._oracle.ask
                pair = min(pairs, key=lambda p: self._crossed[frozenset(map(ask, p))])
                self._crossed[frozenset(map(ask, pair))] += 1
                known = len(self._oracle.samples)
                yield from self._bisect(*pair)
                # Retracing borders that are all known costs no calls, but it does cost time.
                rest = min(2 * rest + 1, 15) if len(self._oracle.samples) == known else 0
            yield from [None] * (rest + 1)

    def junctions(self) -> Steps:
        """Move three outcomes' points closer together, to find a small cell where they meet."""
        rng, axes, ask = self._rng, self._axes, self._oracle.ask
        while True:
            corners = {ask(point): point for point in self._pick(3)} if len(axes) > 1 else {}
            spread, idle = self._spread(corners), 0
            while spread > 1e-9 and idle < JUNCTION_PATIENCE:
                start, *others = rng.sample(list(corners.values()), 3)
                pull, noise = rng.random(), spread * rng.random() ** 2 / math.sqrt(len(axes))
                point = tuple(
                    axis.clamp(
                        a * (1 - pull)
                        + (b / 2 + c / 2) * pull
                        + rng.uniform(-1, 1) * min(noise, 1) * (axis.high / 2 - axis.low / 2)
                    )
                    for axis, a, b, c in zip(axes, start, *others)
                )
                outcome = ask(point)
                yield
                idle += 1
                if outcome in corners:
                    moved = corners | {outcome: point}
                    if (closer := self._spread(moved)) < spread:
                        idle = 0 if closer < 0.95 * spread else idle
                        corners, spread = moved, closer
            yield

    def _bisect(self, one: Point, two: Point) -> Steps:
        """Every bisection cuts an axis at the same values, so a repeated one is mostly free."""
        oracle, axes, rng = self._oracle, self._axes, self._rng
        outcome = oracle.ask(one)
        brackets = [(axis.low, axis.high) for axis in axes]
        # Most layers are met long before two floats are neighbours, so not all go that far.
        for _ in range(
            SHORT_BISECTION if rng.random() < 0.7 and any(a.real for a in axes) else sys.maxsize
        ):
            middle = []
            for index, (axis, a, b) in enumerate(zip(axes, one, two)):
                small, large = min(a, b), max(a, b)
                low, high = brackets[index]
                cut = rng.choice((a, b))
                while axis.after(small) < large:
                    cut = axis.between(low, high)
                    if small < cut < large:
                        break
                    low, high = (cut, high) if cut <= small else (low, cut)
                brackets[index] = low, high
                middle.append(cut)
            point = tuple(middle)
            if point in (one, two):
                if sum(a != b for a, b in zip(one, two)) == 1:
                    return
                continue
            known = len(oracle.samples)
            one, two = (point, two) if oracle.ask(point) == outcome else (one, point)
            if len(oracle.samples) > known:
                yield

    def _vary(self, index: int, point: list[Any]) -> Any:
        rng, axis, value = self._rng, self._axes[index], point[index]
        if not axis.real and axis.high - axis.low == 1:
            return axis.low + axis.high - value
        roll = rng.random()
        if roll < 0.2 or axis.values is not None:
            return axis.draw(axis.low, axis.high, rng)
        if roll < 0.4:
            reach = max(axis.high / 2 - axis.low / 2, 1e-300)
            step = reach / (1e9 if axis.real else 2 * reach) ** rng.random()
            value += rng.choice((-1, 1)) * (step if axis.real else math.ceil(step))
        elif roll < 0.55 and len(point) > 1:
            value = rng.choice(point[:index] + point[index + 1 :]) * rng.choice((1, 1, 1, -1))
        else:
            value = _special(axis, value, rng)
        return axis.clamp(value)

    def _keep(self, point: Point, outcome: int) -> None:
        self._add_new_outcomes()
        self._starts[outcome].append(point)

    def _add_new_outcomes(self) -> None:
        if len(self._starts) < len(self._oracle.witnesses):
            for outcome, point in self._oracle.witnesses.items():
                self._starts.setdefault(outcome, [point])
            self._outcomes = list(self._starts)

    def _pick(self, count: int) -> list[Point]:
        """Points of `count` different outcomes, or none if there are not that many."""
        self._add_new_outcomes()
        if len(self._outcomes) < count:
            return []
        return [self._rng.choice(self._starts[k]) for k in self._rng.sample(self._outcomes, count)]

    def _spread(self, corners: dict[int, Point]) -> float:
        scaled = [[a.cdf(v) for a, v in zip(self._axes, point)] for point in corners.values()]
        return math.hypot(*(math.dist(one, two) for one, two in combinations(scaled, 2)))


def _special(axis: Axis, value: Any, rng: random.Random) -> Any:
    """A value that programs single out: zero, an end, a round number, or one next to these."""
    largest = max(abs(axis.low), abs(axis.high), 1e-300)
    sign = -1 if axis.high <= 0 or (axis.low < 0 and rng.random() < 0.5) else 1
    smallest = rng.choice((max(largest / 1e12, 1e-300), 1e-323)) if axis.real else 1
    if largest > 1e6 and rng.random() < 0.5:  # However wide the range, everyday sizes matter.
        smallest, largest = 1e-3 if axis.real else 1, 1e6
    magnitude = math.exp(rng.uniform(math.log(smallest), math.log(largest) - 1e-9))
    match rng.randrange(8):
        case 0:
            value = 0
        case 1:
            value = rng.choice((axis.low, axis.high))
        case 2:
            value = sign * rng.choice((1, 1, 2, rng.randint(3, 10)))
        case 3:
            value = sign * 2 ** math.floor(math.log2(magnitude) + 0.5)
        case 4:
            value = sign * float(f"{magnitude:.0e}")
        case 5:
            value = sign * magnitude
        case _:
            value = float(f"{value:.{rng.randrange(3)}e}")
    value = axis.clamp(value)
    return rng.choice((axis.before, axis.after))(value) if rng.random() < 0.2 else value
