"""Learning from samples, trees and single runs, beside AALpy where it can. Prints Markdown.

Usage: python benchmarks/passive.py [perplexity] [trees] [no-reset]
"""

import random
import sys
from contextlib import suppress
from itertools import count
from statistics import mean
from typing import Any

import aalpy
from aalpy.learning_algs.resetless.hW import run_hW
from aalpy.learning_algs.resetless.resetless_oracles import RandomhWOracle

import querist
from querist.automata.formats.aalpy import from_aalpy
from querist.automata.probabilistic import random_pfa
from querist.automata.trees import random_tree_automaton
from querist.inference import infer
from querist.queries.systems.source import Simulator

SEED = 11


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def table(*headings: str) -> None:
    print()
    row(*headings)
    print("|---" * len(headings) + "|")


def perplexity() -> None:
    table("PFA, 20,000 words, 5 targets", "States found", "Worst excess perplexity")
    for states, inputs, density in ((10, 2, 1), (50, 4, 1), (50, 10, 1), (100, 10, 0.3)):
        sizes, ratios = [], []
        for seed in range(SEED, SEED + 5):
            target = random_pfa(states, range(inputs), density=density, seed=seed)
            model, fresh = infer(target.sample(20_000), "alergia"), target.sample(2000, seed=1)
            sizes.append(len(model))
            ratios.append(model.perplexity(fresh) / target.perplexity(fresh))
        title = f"{states} states, {inputs} symbols, density {density}"
        row(title, f"{min(sizes)} to {max(sizes)}", f"{max(ratios) - 1:.2%}")


def trees() -> None:
    table("Tree automaton over a, b, g/1, f/2", "Teacher", "Right", "Mean queries")
    for states, density, runs in ((10, 1, 10), (10, 0.3, 10), (10, 0.1, 4), (50, 1, 2)):
        arities = {"a": 0, "b": 0, "g": 1, "f": 2}
        targets, seeds = [], count(SEED if density > 0.1 else 2000)
        while len(targets) < runs:
            with suppress(querist.UsageError):  # Few sparse automata need all their states.
                targets.append(
                    random_tree_automaton(states, arities, density=density, seed=next(seeds))
                )
        for teacher in ("exact", "sampling", "black box"):
            right, queries = 0, []
            for target in targets:
                oracle = querist.ExactEquivalence(target) if teacher == "exact" else None
                hidden = querist.TreeSystem(target.accepts, arities)
                system = hidden if teacher == "black box" else target
                result = querist.learn(system, None, "tree", equivalence=oracle)
                right += result.model.equivalent(target)
                queries.append(result.cost.resets)
            title = f"{states} states, density {density}"
            row(title, teacher, f"{right} of {runs}", f"{mean(queries):,.0f}")


class Unbroken(aalpy.SUL):  # type: ignore[misc]
    def __init__(self, machine: querist.Mealy) -> None:
        super().__init__()
        self.system, self.steps = Simulator(machine), 0

    def pre(self) -> None: ...

    def post(self) -> None: ...

    def step(self, symbol: object) -> object:
        self.steps += 1
        return self.system.step(symbol)


def strongly_connected(states: int, inputs: int, ones: float, seed: int) -> querist.Mealy:
    rng = random.Random(seed)
    rows = [rng.choices(range(states), k=inputs) for _ in range(states)]
    for state, targets in enumerate(rows):
        targets[rng.randrange(inputs)] = (state + 1) % states
    outputs = [[int(rng.random() < ones) for _ in targets] for targets in rows]
    return querist.Mealy(range(inputs), rows, outputs).minimize()


def same_from_some_state(model: Any, target: querist.Mealy) -> bool:
    tables = model.alphabet, model.transitions, model.labels, model.values
    return any(querist.Mealy.from_codes(*tables, s).equivalent(target) for s in range(len(model)))


def no_reset() -> None:
    table("Mealy machine", "Right", "Mean inputs", "AALpy's hW: right", "Mean inputs")
    for states, inputs, ones, runs in (
        (10, 2, 0.5, 10),
        (10, 2, 0.1, 10),
        (30, 4, 0.5, 5),
        (100, 5, 0.5, 2),
    ):
        ours, theirs = [], []
        for seed in range(SEED, SEED + runs):
            target = strongly_connected(states, inputs, ones, seed)
            result = querist.learn(target, learner="homing")
            ours.append((same_from_some_state(result.model, target), result.cost.symbols))
            system, oracle = Unbroken(target), RandomhWOracle(20 * states * inputs)
            random.seed(seed)  # AALpy draws from the global generator.
            try:
                model = run_hW(list(range(inputs)), system, oracle, "mealy", False, print_level=0)
                theirs.append((same_from_some_state(from_aalpy(model), target), system.steps))
            except TypeError:  # Its main loop fails on some machines.
                theirs.append((False, system.steps))
        cells = []
        for outcomes in (ours, theirs):
            right, steps = zip(*outcomes)
            cells += [f"{sum(right)} of {runs}", f"{mean(steps):,.0f}"]
        row(f"{states} states, {inputs} inputs, {ones:.0%} of outputs 1", *cells)


if __name__ == "__main__":
    parts = {"perplexity": perplexity, "trees": trees, "no-reset": no_reset}
    if not set(sys.argv[1:]) <= set(parts):
        sys.exit(__doc__)
    for name in [name for name in parts if name in sys.argv] or parts:
        parts[name]()
