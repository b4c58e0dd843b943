"""The cost of each learner beside AALpy's, when a teacher knows the target.

Usage: python benchmarks/exact_teacher.py [FOLDER] [--learners NAME ...]

Both tools learn a system that answers step by step, are counted inside it, below their caches, and
get the first of the shortest counterexamples. Prints Markdown tables.
"""

import argparse
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from aalpy.base import SUL, Oracle
from aalpy.learning_algs import run_KV, run_Lsharp, run_Lstar

import querist
from querist.automata.formats.aalpy import from_aalpy
from querist.automata.machines import Machine

# Where AALpy has several settings for an algorithm, the cheapest on each model counts.
PEERS: dict[str, list[Callable[..., Any]]] = {
    "lstar": [partial(run_Lstar, cex_processing=None)],
    "maler-pnueli": [partial(run_Lstar, cex_processing="longest_prefix")],
    "rivest-schapire": [partial(run_Lstar, cex_processing="rs")],
    "kv": [run_KV],
    "ttt": [run_KV],
    "lsharp": [partial(run_Lsharp, extension_rule="SepSeq", separation_rule="SepSeq")],
    "lsharp-ads": [
        partial(run_Lsharp, extension_rule=rule, separation_rule="ADS")
        for rule in ("SepSeq", "ADS")
    ],
}


class Counted:
    """A machine as a black box that counts resets and inputs."""

    def __init__(self, machine: Machine) -> None:
        self.cost, self.machine, self.state = 0, machine, machine.initial

    def reset(self) -> object:
        self.cost += 1
        self.state = self.machine.initial
        return None if self.machine.labels_edges else self.machine.answer(())

    def step(self, symbol: object) -> object:
        machine, code = self.machine, self.machine.alphabet.code(symbol)
        self.cost += 1
        (label,) = machine.trace((code,), self.state)
        self.state = machine.transitions[self.state][code]
        return machine.values[label]


class PeerSystem(SUL):
    def __init__(self, system: Counted) -> None:
        super().__init__()
        self.system = system

    def pre(self) -> None:
        self.first = self.system.reset()

    def post(self) -> None:
        pass

    def step(self, letter: object) -> object:
        return self.first if letter is None else self.system.step(letter)


class PeerTeacher(Oracle):
    def __init__(self, target: Machine, system: SUL) -> None:
        super().__init__(list(target.alphabet), system)
        self.target = target

    def find_cex(self, hypothesis: object) -> object:
        return self.target.shortest_difference(from_aalpy(hypothesis))


def our_cost(learner: str, target: Machine) -> int:
    system = Counted(target)
    result = querist.learn(
        system,
        target.alphabet,
        learner,
        equivalence=querist.ExactEquivalence(target, always_shortest=True),
        outputs_on="transitions" if target.labels_edges else "states",
    )
    assert result.model.equivalent(target)
    return system.cost


def peer_cost(run: Callable[..., Any], target: Machine) -> int:
    system = Counted(target)
    peer, kind = PeerSystem(system), type(target).__name__.lower()
    model = run(list(target.alphabet), peer, PeerTeacher(target, peer), kind, print_level=0)
    assert from_aalpy(model).equivalent(target)
    return system.cost


def families(folder: Path | None, largest: int) -> dict[str, list[Machine]]:
    shapes = [(20, "abcdefgh"), (50, "ab"), (60, "abcd")]
    draws = [(states, inputs, seed) for states, inputs in shapes for seed in range(2)]
    found: dict[str, list[Machine]] = {
        "Random DFAs": [querist.random_dfa(n, inputs, seed=s) for n, inputs, s in draws],
        "Random Moore": [querist.random_moore(n, inputs, "xyz", seed=s) for n, inputs, s in draws],
        "Random Mealy": [querist.random_mealy(n, inputs, "xyz", seed=s) for n, inputs, s in draws],
    }
    if folder is not None:
        models = [querist.load(path) for path in sorted(folder.glob("*.dot"))]
        small = [m for m in models if len(m) * len(m.alphabet) <= largest and m.is_complete]
        found[f"{len(small)} of {len(models)} in {folder.name}"] = small
    return found


def compare_costs(learners: Sequence[str], targets: dict[str, list[Machine]]) -> None:
    print("Cost as a share of AALpy's: geometric mean (worst model)\n")
    print("| Learner |", " | ".join(targets), "|\n" + "|---" * (len(targets) + 1) + "|")
    for learner in learners:
        cells = []
        for machines in targets.values():
            ratios = [
                our_cost(learner, target) / min(peer_cost(run, target) for run in PEERS[learner])
                for target in machines
            ]
            cells.append(f"{geometric_mean(ratios):.2f} ({max(ratios):.2f})")
        print(f"| `{learner}` |", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, nargs="?", help="a folder of DOT models")
    parser.add_argument("--learners", nargs="+", choices=PEERS, default=list(PEERS))
    parser.add_argument(
        "--largest", type=int, default=300, help="skip models with more transitions"
    )
    arguments = parser.parse_args()
    compare_costs(arguments.learners, families(arguments.folder, arguments.largest))


if __name__ == "__main__":
    main()
