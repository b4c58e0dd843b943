"""Two simple classes in which no algorithm finds the rare outcome in fewer than about 1/ε calls.

In both, an answer rules out only the rare outcome's positions that cover the point asked.
"""

import math
import random
import statistics

import querist


def short_segment(epsilon: float, seed: int) -> int:
    """True on a segment of length ε. The other outcome is not an interval."""
    start = random.Random(seed).uniform(0, 1 - epsilon)
    result = querist.cover(
        lambda x: start <= x <= start + epsilon,
        {"x": (0.0, 1.0)},
        outcomes=2,
        method="bisection",
        seed=seed,
    )
    return result.cost.resets


def separator_on_circle(epsilon: float, seed: int) -> int:
    """A line cuts an arc of mass ε from a circle. Both sides are convex, but hulls hold no mass."""
    direction = random.Random(seed).uniform(0, math.tau)

    def on_circle(rng: random.Random) -> tuple[float, float]:
        angle = rng.uniform(0, math.tau)
        return math.cos(angle), math.sin(angle)

    def beyond_line(x: float, y: float) -> bool:
        return x * math.cos(direction) + y * math.sin(direction) > math.cos(math.pi * epsilon)

    square = {"x": (-1.0, 1.0), "y": (-1.0, 1.0)}
    result = querist.cover(
        beyond_line,
        square,
        outcomes=2,
        method="convex",
        distribution=querist.Sampler(on_circle),
        seed=seed,
    )
    return result.cost.resets


def mean_calls(construction, epsilon: float, runs: int = 80) -> float:
    return statistics.mean(construction(epsilon, seed) for seed in range(runs))


if __name__ == "__main__":
    print(f"{'1/ε':>4}  {'short segment':>13}  {'separator on a circle':>21}")
    for inverse in (4, 8, 16, 32, 64):
        segment, circle = (mean_calls(c, 1 / inverse) for c in (short_segment, separator_on_circle))
        print(f"{inverse:>4}  {segment:>13.0f}  {circle:>21.0f}")
