"""Calls needed to find every outcome, against m, d and ε.

    python benchmarks/output_identification.py [--runs N] [--plot FILE]

Each figure is a mean over targets made from the seeds 0 to N - 1. Random sampling would take up
to 1e8 calls a run, so its figure is the exact expectation for the same targets.
"""

import argparse
import bisect
import math
import random
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from querist import cover, cover_binary


@dataclass
class Target:
    function: Callable[..., int]
    ranges: dict[str, Any]
    masses: list[float]


def intervals(rng: random.Random, m: int, epsilon: float, rare: int = 1) -> Target:
    """`rare` intervals of length ε in random places, among others of random lengths."""
    weights = [rng.expovariate(1) for _ in range(m - rare)]
    masses = [epsilon + (1 - m * epsilon) * w / sum(weights) for w in weights]
    for _ in range(rare):
        masses.insert(rng.randint(1, len(masses) - 1), epsilon)
    ends = np.cumsum(masses)[:-1].tolist()
    return Target(lambda x: bisect.bisect(ends, x), {"x": (0.0, 1.0)}, masses)


def boxes(rng: random.Random, m: int, epsilon: float, d: int, cuts: int = 1) -> Target:
    """Random splits, and a box of volume ε that is thin along `cuts` axes: a slab, or a cube.

    It is cut from the inside of a cell. At a face or a corner it would often touch the end of a
    range, where chosen points look first.
    """
    cells = [[(0.0, 1.0)] * d]

    def volume(cell: list[tuple[float, float]]) -> float:
        return math.prod(high - low for low, high in cell)

    def split(index: int, axis: int, share: float, upwards: bool) -> None:
        """The part of that `share` takes the cell's place."""
        cell, (low, high) = cells[index], cells[index][axis]
        cut = low + (high - low) * (share if upwards else 1 - share)
        parts = [[*cell[:axis], side, *cell[axis + 1 :]] for side in ((low, cut), (cut, high))]
        cells[index], rest = parts if upwards else parts[::-1]
        cells.append(rest)

    while len(cells) < m - 2 * cuts:
        [index] = rng.choices(range(len(cells)), [volume(cell) for cell in cells])
        split(index, rng.randrange(d), rng.uniform(0.25, 0.75), rng.random() < 0.5)
    index = rng.choice([i for i, cell in enumerate(cells) if volume(cell) > 2 * epsilon])
    share = (epsilon / volume(cells[index])) ** (1 / cuts)
    for axis in rng.sample(range(d), cuts):
        part = share + (1 - share) * rng.uniform(0.1, 0.9)
        upwards = rng.random() < 0.5
        split(index, axis, part, upwards)
        split(index, axis, share / part, not upwards)

    def function(**arguments: float) -> int:
        return next(
            index
            for index, cell in enumerate(cells)
            if all(a <= x < b or x == b == 1 for x, (a, b) in zip(arguments.values(), cell))
        )

    return Target(function, {f"x{i}": (0.0, 1.0) for i in range(d)}, list(map(volume, cells)))


def triangles(rng: random.Random, m: int, epsilon: float) -> Target:
    """Triangles split at random from a corner, and one sliver of area ε inside the last."""
    cells = [np.array([(0, 0), (1, 0), (1, 1.0)]), np.array([(0, 0), (1, 1), (0, 1.0)])]
    masses = [0.5, 0.5]

    def split(index: int, share: float, corner: int) -> None:
        a, b, c = np.roll(cells[index], corner, axis=0)
        cut = b + share * (c - b)
        cells[index : index + 1] = np.array([a, b, cut]), np.array([a, cut, c])
        masses[index : index + 1] = masses[index] * share, masses[index] * (1 - share)

    while len(cells) < m - 1:
        [index] = rng.choices(range(len(cells)), masses)
        split(index, rng.uniform(0.25, 0.75), rng.randrange(3))
    split(index + 1, epsilon / masses[index + 1], 0)
    starts = np.array(cells)
    edges = np.roll(starts, -1, axis=1) - starts

    def function(x: float, y: float) -> int:
        inside = edges[..., 0] * (y - starts[..., 1]) - edges[..., 1] * (x - starts[..., 0])
        return int(inside.min(axis=1).argmax())

    return Target(function, {"x": (0.0, 1.0), "y": (0.0, 1.0)}, masses)


def monomials(rng: random.Random, m: int, n: int) -> Target:
    """The leaves of a random decision tree, which mostly splits its smallest leaf."""
    cubes: list[dict[str, bool]] = [{}]
    names = [f"x{i}" for i in range(n)]
    while len(cubes) < m:
        splittable = [cube for cube in cubes if len(cube) < n]
        cube = max(splittable, key=len) if rng.random() < 0.7 else rng.choice(splittable)
        name = rng.choice([name for name in names if name not in cube])
        cubes.append(cube | {name: True})
        cube[name] = False

    def function(**bits: bool) -> int:
        return next(i for i, cube in enumerate(cubes) if cube.items() <= bits.items())

    return Target(function, dict.fromkeys(names, bool), [2.0 ** -len(cube) for cube in cubes])


def random_sampling(masses: list[float]) -> float:
    """The coupon collector's expectation, by Flajolet, Gardy and Thimonier's integral."""
    times = np.append(0, np.geomspace(1e-3, 50 / min(masses), 20_000))
    done = np.prod(-np.expm1(-np.outer(times, masses)), axis=1)
    return float(np.trapezoid(1 - done, times))


def calls(target: Target, seed: int, **options: Any) -> int:
    result = cover(
        target.function, target.ranges, len(target.masses), seed=seed, effort=10, **options
    )
    if not result.complete:
        raise RuntimeError(f"an outcome was missed:\n{result}")
    return result.cost.resets


def compare(
    make: Callable[[random.Random], Target], paper: str, runs: int, epsilon: float | None = None
) -> dict[str, float]:
    targets = [make(random.Random(seed)) for seed in range(runs)]
    settings: dict[str, dict[str, Any]] = {"paper": {"method": paper}, "default": {}}
    if epsilon is not None:
        settings["default, ε given"] = {"epsilon": epsilon}
    return {"random": statistics.mean(random_sampling(t.masses) for t in targets)} | {
        name: statistics.mean(calls(t, seed, **options) for seed, t in enumerate(targets))
        for name, options in settings.items()
    }


def transductive(size: int, d: int, runs: int) -> dict[str, float]:
    """Points in d groups. A concept is a threshold within one group: separation dimension d."""
    width = size // d
    concepts = [
        [False] * start + [True] * (width - start % width) + [False] * (size - end)
        for start in range(size)
        for end in [start - start % width + width]
    ]
    paper, blind = [], []
    for seed in range(runs):
        rng = random.Random(seed)
        order = rng.sample(range(size), size)
        truth = concepts[rng.randrange(d) * width + width - 1]  # True at a single point.
        rows = [[concept[point] for point in order] for concept in concepts]
        paper.append(cover_binary(truth.__getitem__, order, rows).cost.resets)
        blind.append((size + 1) / 2)
    return {"random": statistics.mean(blind), "paper": statistics.mean(paper)}


def experiments(runs: int) -> list[tuple[str, str, str, list[Any], Callable[[Any], Any], Any]]:
    """Title, the name of what varies, the bound's name, the values, the measurement, the bound."""
    small = [10.0**-power for power in range(2, 9)]
    sizes = [5, 10, 20, 40, 80]

    def on_line(m: int, e: float, rare: int = 1) -> dict[str, float]:
        return compare(lambda rng: intervals(rng, m, e, rare), "intervals", 5 * runs, e)

    def in_space(m: int, e: float, d: int, cuts: int = 1) -> dict[str, float]:
        return compare(lambda rng: boxes(rng, m, e, d, cuts), "boxes", runs, e)

    def in_plane(m: int, e: float) -> dict[str, float]:
        return compare(lambda rng: triangles(rng, m, e), "convex", runs)

    def on_cube(m: int, n: int) -> dict[str, float]:
        return compare(lambda rng: monomials(rng, m, n), "monomials", runs)

    log = math.log
    return [
        ("Intervals, m = 20", "ε", "m·ln(1/ε)", small,
         lambda e: on_line(20, e), lambda e: 20 * log(1 / e)),
        ("Intervals, m = 20, 10 of them rare", "ε", "m·ln(1/ε)", small,
         lambda e: on_line(20, e, 10), lambda e: 20 * log(1 / e)),
        ("Intervals, ε = 1e-6", "m", "m·ln(1/ε)", sizes,
         lambda m: on_line(m, 1e-6), lambda m: m * log(1e6)),
        ("Boxes, m = 20, d = 5, a thin slab", "ε", "d·m·ln(1/ε)", small,
         lambda e: in_space(20, e, 5), lambda e: 100 * log(1 / e)),
        ("Boxes, m = 20, d = 5, a small cube", "ε", "d·m·ln(1/ε)", small,
         lambda e: in_space(20, e, 5, 5), lambda e: 100 * log(1 / e)),
        ("Boxes, d = 5, ε = 1e-6", "m", "d·m·ln(1/ε)", sizes[:4],
         lambda m: in_space(m, 1e-6, 5), lambda m: 5 * m * log(1e6)),
        ("Boxes, m = 20, ε = 1e-6", "d", "d·m·ln(1/ε)", [2, 3, 5, 8],
         lambda d: in_space(20, 1e-6, d), lambda d: d * 20 * log(1e6)),
        ("Triangles, m = 8", "ε", "m·ln²(1/ε)", small,
         lambda e: in_plane(8, e), lambda e: 8 * log(1 / e) ** 2),
        ("Triangles, ε = 1e-4", "m", "m·ln²(1/ε)", [4, 8, 16],
         lambda m: in_plane(m, 1e-4), lambda m: m * log(1e4) ** 2),
        ("Transductive, d = 4", "|S|", "d²·ln²|S|", [64, 128, 256, 512],
         lambda s: transductive(s, 4, runs), lambda s: (4 * log(s)) ** 2),
        ("Transductive, |S| = 256", "d", "d²·ln²|S|", [2, 4, 8, 16, 32],
         lambda d: transductive(256, d, runs), lambda d: (d * log(256)) ** 2),
        ("Monomials, n = 24", "m", "m·n", sizes,
         lambda m: on_cube(m, 24), lambda m: m * 24),
    ]  # fmt: skip


def main() -> None:
    from matplotlib.figure import Figure

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=8, help="targets a point; 5 times on a line")
    parser.add_argument("--plot", default="output-identification.png")
    options = parser.parse_args()
    colours = {"random": "0.45", "paper": "C0", "default": "C1", "default, ε given": "C2"}
    figure = Figure(figsize=(12, 11), layout="constrained")
    plots = figure.subplots(4, 3).flat
    for plot, (title, varied, law, values, measure, bound) in zip(plots, experiments(options.runs)):
        rows = [measure(value) | {law: bound(value)} for value in values]
        headings = " | ".join(name.replace("|S|", "s") for name in (varied, *rows[0]))
        print(f"\n{title}\n\n| {headings} |\n{'|--:' * (len(rows[0]) + 1)}|")
        for value, row in zip(values, rows):
            print(f"| {value:g} |", " | ".join(f"{n:,.0f}" for n in row.values()), "|", flush=True)
        for name in rows[0]:
            style = {"color": colours[name], "marker": "."} if name in colours else {"color": "k"}
            line = "-" if name in colours else ":"
            plot.loglog(values, [row[name] for row in rows], linestyle=line, label=name, **style)
        plot.set(title=title, xlabel=varied, ylabel="calls")
        plot.minorticks_off()
        plot.set_xticks(values, [f"{value:.0e}" if value < 1 else str(value) for value in values])
        plot.xaxis.set_inverted(varied == "ε")
        plot.legend(fontsize=8, frameon=False)
    figure.savefig(options.plot, dpi=80)
    print(f"\n{time.process_time():.0f} s of CPU")


if __name__ == "__main__":
    main()
