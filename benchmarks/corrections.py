"""Queries that corrections save, and what the other learners beyond DFA cost.

python benchmarks/corrections.py [--seeds N] [corrections] [balls] [transducers] [pfas]
"""

import argparse
import random
import statistics
import time

import querist
from querist.automata.balls import Ball
from querist.automata.probabilistic import random_pfa
from querist.automata.transducers import random_transducer
from querist.learners.corrections import CorrectionLStar
from querist.learners.discrimination import TTT
from querist.queries.oracles import finite_dfa


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def runs(targets, learner, exact):
    """Each target's result, and the mean CPU seconds."""
    started = time.process_time()
    results = [
        querist.learn(
            t, learner=learner, equivalence=querist.ExactEquivalence(t) if exact else None
        )
        for t in targets
    ]
    return results, f"{(time.process_time() - started) / len(targets):.2f}"


def queries(results):
    return round(statistics.mean(result.cost.resets for result in results))


def dictionary(seed):
    rng = random.Random(seed)
    words = [rng.choices("abcdef", k=rng.randint(3, 8)) for _ in range(20)]
    return finite_dfa(words, "abcdef").complete().minimize()


def corrections(seeds):
    families = {
        f"100 states, {len(inputs)} inputs, {share:.0%} accepting": [
            querist.random_dfa(100, inputs, accepting=share, seed=seed) for seed in seeds
        ]
        for inputs in ("ab", "abcde")
        for share in (0.9, 0.5, 0.1)
    }
    families["20 words, 6 inputs"] = list(map(dictionary, seeds))
    header("Targets", "L*", "Corrections", "Ordered", "TTT", "TTT, ordered corrections")
    for name, targets in families.items():
        learners = [CorrectionLStar(), CorrectionLStar(ordered=True)]
        cells = []
        for plain, *correcting in (
            ["rivest-schapire", *learners],
            ["ttt", CorrectionLStar(TTT(), ordered=True)],
        ):
            base = queries(runs(targets, plain, exact=True)[0])
            counts = [queries(runs(targets, learner, exact=True)[0]) for learner in correcting]
            cells += [f"{base:,}", *(f"{n:,} ({n / base - 1:+.0%})" for n in counts)]
        row(name, *cells)


def balls(seeds):
    header("Centre", "Radius", "Queries", "Right", "CPU s")
    for length, radius in ((10, 2), (100, 20), (500, 200)):
        targets = [Ball("abcd", random.Random(s).choices("abcd", k=length), radius) for s in seeds]
        results, seconds = runs(targets, "ball", exact=True)
        row(length, radius, queries(results), right(targets, results), seconds)


def right(targets, results):
    return f"{sum(t.equivalent(r.model) for t, r in zip(targets, results))}/{len(targets)}"


def transducers(seeds):
    header("States", "Inputs", "Final", "Teacher", "Queries", "Right", "CPU s")
    for states, inputs, final in (
        (200, "ab", 1),
        (200, "abcde", 1),
        (200, "abc", 0.3),
        (2000, "ab", 1),
    ):
        targets = [random_transducer(states, inputs, "xy", final=final, seed=s) for s in seeds]
        for exact in (True, False):
            results, seconds = runs(targets, "vilar", exact)
            shape = states, len(inputs), f"{final:.0%}", "exact" if exact else "tests"
            row(*shape, f"{queries(results):,}", right(targets, results), seconds)


def pfas(seeds):
    header(
        "Learner", "Branching", "Density", "Teacher", "Queries", "Converged", "Worst error", "CPU s"
    )
    shapes = [(name, 1, density) for name in ("pdfa", "next-symbol") for density in (1, 0.3)]
    shapes += [("weighted", 3, 1), ("weighted", 3, 0.3), ("weighted", 100, 1)]
    for name, branching, density in shapes:
        targets = [
            random_pfa(50, "abc", branching=branching, density=density, seed=s) for s in seeds
        ]
        for exact in (True, False):
            results, seconds = runs(targets, name, exact)
            error = max(
                abs(result.model.weight(word) / target.weight(word) - 1)
                for target, result in zip(targets, results)
                for word in target.sample(1000, seed=1)
            )
            shape = name, branching, density, "exact" if exact else "tests"
            converged = f"{sum(result.converged for result in results)}/{len(results)}"
            row(*shape, f"{queries(results):,}", converged, f"{error:.0e}", seconds)


if __name__ == "__main__":
    tables = {table.__name__: table for table in (corrections, balls, transducers, pfas)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=", ".join(tables))
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    for name in options.tables or tables:
        tables[name](range(100, 100 + options.seeds))
