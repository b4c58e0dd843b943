"""CPU seconds to minimise, compare, save and load models. Prints Markdown tables.

Usage: python benchmarks/models.py [CORPUS]
"""

import random
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from aalpy.utils import load_automaton_from_file

from querist.automata.formats import load, save
from querist.automata.formats.aalpy import to_aalpy
from querist.automata.machines import DFA, random_dfa
from querist.automata.machines.generate import random_transitions


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def row(title: str, *times: float) -> None:
    print(f"| {title} |", " | ".join(f"{value:.3g}" for value in times), "|", flush=True)


def beside_aalpy(corpus: Path | None) -> None:
    print("| Work | querist | AALpy |\n|---|---|---|")
    dfas = [random_dfa(1000, range(10), seed=seed) for seed in range(5)]
    ours = sum(seconds(dfa.minimize) for dfa in dfas)
    theirs = sum(seconds(to_aalpy(dfa).minimize) for dfa in dfas)
    row("Minimise a DFA of 1,000 states and 10 inputs (mean of 5)", ours / 5, theirs / 5)
    if corpus is not None:
        paths = sorted(corpus.glob("protocols/dtls-*.dot"))
        load(paths[0])  # Imports are not the work.
        ours = sum(seconds(partial(load, path)) for path in paths)
        theirs = sum(seconds(partial(load_automaton_from_file, path, "mealy")) for path in paths)
        row(f"Read {len(paths)} DTLS models from DOT", ours, theirs)


def at_scale(folder: Path) -> None:
    print("\n| DFA | Minimise | Compare | Save JSON | Load JSON | Save DOT | Load DOT |")
    print("|---" * 7 + "|")
    for size in (100_000, 1_000_000):
        rng = random.Random(0)
        accepting = rng.sample(range(size), size // 2)
        chain = [[min(state + 1, size - 1), 0] for state in range(size)]
        for shape, dfa in (
            ("Random", DFA("ab", random_transitions(size, 2, rng), accepting)),
            ("Chain", DFA("ab", chain, [size - 1])),
        ):
            steps: list[Callable[[], object]] = [dfa.minimize, partial(dfa.equivalent, dfa)]
            for path in (folder / "model.json", folder / "model.dot"):
                steps += [partial(save, dfa, path), partial(load, path)]
            row(f"{shape}, {size:,} states", *map(seconds, steps))


if __name__ == "__main__":
    beside_aalpy(Path(sys.argv[1]) if sys.argv[1:] else None)
    with tempfile.TemporaryDirectory() as name:
        at_scale(Path(name))
