"""The speed-up from several workers on a system that sleeps at every step and reset."""

import argparse
import time
from pathlib import Path

import querist
from querist.queries.systems.source import Simulator


class Slow(Simulator):
    def __init__(self, target, delay):
        super().__init__(target)
        self.target, self.delay = target, delay

    def spawn(self, index):
        return Slow(self.target, self.delay)

    def reset(self):
        time.sleep(self.delay)
        return super().reset()

    def step(self, symbol):
        time.sleep(self.delay)
        return super().step(symbol)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="*", help="Mealy machines; by default, random")
    parser.add_argument("--learner", default="auto")
    parser.add_argument("--workers", type=int, default=8)
    parser.add_argument("--delay", type=float, default=0.005, help="seconds a step")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    targets = {path.stem: querist.load(path) for path in options.models} or {
        f"random, {n} states": querist.random_mealy(n, "abcd", "xyz", seed=n) for n in (10, 30)
    }

    print(f"| Target | Seconds, 1 worker | {options.workers} workers | Speed-up | Cost ratio |")
    print("|---|---|---|---|---|")
    for name, target in targets.items():
        system = Slow(target, options.delay)
        one, many = (
            querist.learn(system, target.alphabet, options.learner, workers=n, seed=options.seed)
            for n in (1, options.workers)
        )
        differ = "" if one.model.equivalent(many.model) else " (the models differ)"
        speed_up, cost = one.cost.seconds / many.cost.seconds, many.cost.total / one.cost.total
        print(
            f"| {name}{differ} | {one.cost.seconds:.1f} | {many.cost.seconds:.1f} | "
            f"{speed_up:.1f} | {cost:.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
