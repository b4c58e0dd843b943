"""What learning in parts costs, and how often it finds that parts interact.

Usage: python benchmarks/parts.py side FOLDER      five of its models side by side
       python benchmarks/parts.py login FOLDER     four of them behind one login and logout
       python benchmarks/parts.py whole FOLDER     each alone until it is right, divided or not
       python benchmarks/parts.py rare             parts that interact in one transition

Cost is resets plus inputs. A seed chooses the models and shuffles the inputs. Seeds below 100
were used for tuning.
"""

import argparse
import random
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

from query_cost import Referee, header, row

import querist
from querist import Mealy, MealyProduct
from querist.learners.auto import Auto


def feature(machine: Mealy, number: int, *, login: bool) -> Mealy:
    """A machine with inputs of its own. Behind a login, logging out sets it back."""
    states = range(len(machine))
    edges = [
        (
            state,
            f"{number}.{symbol}",
            machine.output(state, symbol),
            machine.successor(state, symbol),
        )
        for state in states
        for symbol in machine.alphabet
    ]
    if not login:
        return Mealy.from_edges(edges, machine.initial)
    edges += [(-1, f"{number}.{symbol}", "denied", -1) for symbol in machine.alphabet]
    edges += [(-1, "login", "welcome", machine.initial), (-1, "logout", "denied", -1)]
    edges += [(state, "login", "again", state) for state in states]
    edges += [(state, "logout", "bye", -1) for state in states]
    return Mealy.from_edges(edges, -1)


def combined(models: list[Mealy], seeds: range, *, login: bool) -> None:
    header("Seed", "States", "Inputs", "Parts", "Exact", "Cost", "Apart", "Ratio", "Seconds")
    ratios = []
    for seed in seeds:
        rng = random.Random(seed)
        chosen = rng.sample(models, 4 if login else 5)
        parts = [feature(machine, n, login=login) for n, machine in enumerate(chosen)]
        inputs = list(MealyProduct(parts).alphabet)
        rng.shuffle(inputs)
        target, started = MealyProduct(parts, inputs), time.process_time()
        result = querist.learn(target, seed=seed)
        seconds, cost = time.process_time() - started, result.cost.total
        apart = sum(querist.learn(part, seed=seed).cost.total for part in parts)
        ratios.append(cost / apart)
        sizes = " × ".join(str(len(machine)) for machine in chosen)
        exact = "yes" if result.converged and target.equivalent(result.model) else "no"
        figures = f"{cost:,}", f"{apart:,}", f"{ratios[-1]:.1f}", f"{seconds:.1f}"
        row(seed, sizes, len(inputs), len(result.parts), exact, *figures)
    print(f"\nRatio: {geometric_mean(ratios):.2f}, at worst {max(ratios):.2f}")


def whole(models: dict[str, Mealy], seeds: range) -> None:
    header("Model", "Seed", "Parts", "Cost", "Undivided")
    ratios = []
    for name, target in models.items():
        for seed in seeds:
            result, other = (
                querist.learn(
                    target, learner=Auto(divides=d), seed=seed, on_hypothesis=Referee(target)
                )
                for d in (True, False)
            )
            undivided = other.cost.total
            ratios.append(result.cost.total / undivided)
            if ratios[-1] != 1 or len(result.parts) > 1:
                row(name, seed, len(result.parts), f"{result.cost.total:,}", f"{undivided:,}")
    print(f"\nThe same cost in {ratios.count(1)} of {len(ratios)} runs; at worst {max(ratios):.2f}")


def interactions(sizes: tuple[int, ...], seed: int) -> Iterator[tuple[str, Mealy]]:
    """Random parts as one table, in which one transition is changed in one of three ways."""
    rng = random.Random(seed)
    parts = [
        querist.random_mealy(size, [f"{n}a", f"{n}b", f"{n}c"], "xyz", seed=rng.getrandbits(32))
        for n, size in enumerate(sizes)
    ]
    flat = MealyProduct(parts).flatten()
    for kind in ("output", "target", "hidden state"):
        rows = [list(each) for each in flat.transitions]
        outputs = [[flat.values[label] for label in each] for each in flat.labels]
        state, code = rng.randrange(len(flat)), rng.randrange(len(flat.alphabet))
        target = rows[state][code]
        if kind == "output":
            outputs[state][code] = "odd"
        elif kind == "target":  # One step of one part away from the right one.
            rows[state][code] = rng.choice([each for each in rows[target] if each != target])
        else:  # A copy of the target that differs in one output.
            rows[state][code] = len(rows)
            rows.append(list(flat.transitions[target]))
            outputs.append(list(outputs[target]))
            outputs[-1][rng.randrange(len(flat.alphabet))] = "odd"
        yield kind, Mealy(flat.alphabet, rows, outputs)


def rare(sizes: tuple[int, ...], seeds: range) -> None:
    header("Change", "Exact", "Cost", "Exact undivided", "Cost undivided")
    runs: dict[str, list[list[tuple[bool, int]]]] = {}
    for seed in seeds:
        for kind, target in interactions(sizes, seed):
            for divides, side in zip((True, False), runs.setdefault(kind, [[], []])):
                result = querist.learn(target, learner=Auto(divides=divides), seed=seed)
                side.append((target.equivalent(result.model), result.cost.total))
    for kind, sides in runs.items():
        cells = []
        for side in sides:
            exact, costs = zip(*side)
            cells += [f"{sum(exact)} of {len(side)}", f"{geometric_mean(costs):,.0f}"]
        row(kind, *cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["side", "login", "whole", "rare"])
    parser.add_argument("folder", type=Path, nargs="?", default=Path())
    parser.add_argument("--seeds", type=int, nargs=2, default=(100, 108), metavar=("FIRST", "END"))
    parser.add_argument("--states", type=int, default=20, help="leave out larger models")
    parser.add_argument("--sizes", type=int, nargs="+", default=(3, 3, 3), help="for rare")
    options = parser.parse_args()
    seeds = range(*options.seeds)
    loaded = {path.stem: querist.load(path) for path in sorted(options.folder.glob("*.dot"))}
    models = {n: m for n, m in loaded.items() if isinstance(m, Mealy) and len(m) <= options.states}
    if options.what == "rare":
        rare(tuple(options.sizes), seeds)
    elif options.what == "whole":
        whole(models, seeds)
    else:
        combined(list(models.values()), seeds, login=options.what == "login")


if __name__ == "__main__":
    main()
