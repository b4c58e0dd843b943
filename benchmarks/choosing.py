"""Cost and accuracy of the learners for systems that choose.

    python benchmarks/choosing.py mdp CORPUS/stochastic/*.dot
    python benchmarks/choosing.py structure CORPUS/nondeterministic/*.dot
    python benchmarks/choosing.py structure CORPUS/protocols/*.dot --choices 3 --peer-seconds 20
    python benchmarks/choosing.py structure CORPUS/protocols/*.dot --loss 0.1
    python benchmarks/choosing.py coverage

Cost is resets plus inputs, counted inside the system. Seconds are processor time.
"""

import argparse
import contextlib
import io
import random
import time
from collections import Counter
from pathlib import Path
from statistics import geometric_mean, median

import querist
from querist.automata.choosing import MDP
from querist.automata.choosing.generate import with_loss, with_second_outcomes
from querist.automata.formats.aalpy import from_aalpy

HORIZONS = 5, 10, 15, 20
LIKELY, RARE = (0.1, 0.5), (0.001, 0.05)


class OutOfTimeError(Exception):
    pass


class Counted:
    """A model as a black box."""

    def __init__(self, model, seed, seconds=None):
        model = MDP.from_mealy(model) if model.kind == "mealy" else model
        self.alphabet, self._system, self.cost = model.alphabet, model.simulate(seed), 0
        self._deadline = seconds and time.process_time() + seconds

    def reset(self):
        if self._deadline and time.process_time() > self._deadline:
            raise OutOfTimeError
        self.cost += 1
        self._system.reset()

    def step(self, symbol):
        self.cost += 1
        return self._system.step(symbol)


def run(target, learner, seed):
    system, started = Counted(target, seed), time.process_time()
    result = querist.learn(system, learner=learner, seed=seed, reset_cost=1)
    assert result.converged, result
    return result.model, system.cost, time.process_time() - started


def error(target, model):
    """The largest difference in the greatest probability of an output within some steps."""
    known = model.shown_outputs().values()
    return max(
        abs(
            target.greatest(output, steps).probability
            - (model.greatest(output, steps).probability if output in known else 0)
        )
        for output in target.shown_outputs().values()
        for steps in HORIZONS
    )


def same_structure(model, target):
    return (model.without_chances() if model.kind == "mdp" else model).equivalent(target)


def peer(target, seed, seconds):
    """Whether AALpy finds the structure, and its cost; None for the first if it ran out of time."""
    from aalpy import SUL, RandomWordEqOracle, run_non_det_Lstar

    system = Counted(target, seed, seconds)

    class Adapter(SUL):
        def pre(self):
            system.reset()

        def post(self):
            pass

        def step(self, letter):
            return system.step(letter)

    random.seed(seed)
    inputs, sul = list(target.alphabet), Adapter()
    oracle = RandomWordEqOracle(inputs, sul, num_walks=500, min_walk_len=5, max_walk_len=12)
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            learned = run_non_det_Lstar(inputs, sul, oracle, n_sampling=29, print_level=0)
    except OutOfTimeError:
        return None, system.cost
    return from_aalpy(learned).equivalent(target), system.cost


def mdp_table(options):
    print("| Model | States | Found | Cost | Error | Worst error | Seconds |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for path in options.models:
        target = querist.load(path).minimize()
        models, costs, seconds = zip(*(run(target, "mdp", seed) for seed in options.seeds))
        errors = [error(target, model) for model in models]
        print(
            f"| `{path.stem}` | {len(target)} | {median(map(len, models)):g} "
            f"| {median(costs):,.0f} | {median(errors):.4f} | {max(errors):.4f} "
            f"| {median(seconds):.1f} |",
            flush=True,
        )


def structure_table(options):
    print("| Model | States | Exact | Cost | Seconds | `auto` | Multiple | AALpy exact | Cost |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|")
    right, multiples = [], []
    for path in options.models:
        base, seeds = querist.load(path).minimize(), options.seeds
        targets = [with_loss(base, options.loss) if options.loss else base] * len(seeds)
        if options.choices:
            targets = [with_second_outcomes(base, options.choices, seed=seed) for seed in seeds]
        models, costs, seconds = zip(*map(run, targets, [options.learner] * len(seeds), seeds))
        right += (exact := list(map(same_structure, models, targets)))
        cells = [f"{sum(exact)} of {len(seeds)}", f"{geometric_mean(costs):,.0f}"]
        cells += [f"{median(seconds):.1f}", "", ""]
        if base.kind == "mealy" and options.auto:
            plain = run(base, "auto", seeds[0])[1]
            multiples.append(geometric_mean(costs) / plain)
            cells[-2:] = f"{plain:,}", f"{multiples[-1]:.1f}"
        if options.peer_seconds:
            found, cost = peer(targets[0], seeds[0], options.peer_seconds)
            cells += {True: "yes", False: "no", None: "stopped"}[found], f"{cost:,}"
        print(f"| {path.stem} | {len(base)} | {' | '.join(cells)} |", flush=True)
    multiple = f"{geometric_mean(multiples):.2f}" if multiples else ""
    print(f"| All | | {sum(right)} of {len(right)} | | | | {multiple} |")


def coverage_table(options):
    """Random MDPs in which some outcomes are too rare to be sure of seeing."""
    tally = Counter()
    for seed in range(options.runs):
        machine = querist.random_mealy(6, "abc", "wxyz", seed=seed)
        chances = LIKELY if seed % 2 else RARE
        target = with_second_outcomes(machine, 6, chances, seed)
        model = querist.learn(Counted(target, seed), learner="mdp", seed=seed, effort=0.2).model
        match, queue = {target.initial: model.initial}, [target.initial]
        for p in queue:  # Each state is matched by way of the likelier outcomes.
            for symbol in target.alphabet:
                true, learned = target.choices(p, symbol), model.choices(match[p], symbol)
                *rare, usual = sorted(true, key=lambda output: target.chance(p, symbol, output))
                if usual in learned and true[usual] not in match:
                    match[true[usual]] = learned[usual]
                    queue.append(true[usual])
                for output in rare:
                    low, high = model.interval(match[p], symbol, output)
                    tally[chances, low <= target.chance(p, symbol, output) <= high] += 1
                    tally["never seen", True] += output not in learned
        if seed % 2:
            again = querist.learn(Counted(target, ~seed), learner="mdp", seed=seed, effort=0.2)
            tally["diff", querist.diff(model, again.model).equivalent] += 1
            tally["check", querist.check(model, Counted(target, seed + 10**6)).passed] += 1
    print("| Claim | Held | Of |\n|---|--:|--:|")
    for kind in (LIKELY, RARE, "diff", "check"):
        print(f"| {kind} | {tally[kind, True]:,} | {tally[kind, True] + tally[kind, False]:,} |")
    print(f"{tally['never seen', True]:,} of the outcomes were never seen.")


def main():
    tables = {"mdp": mdp_table, "structure": structure_table, "coverage": coverage_table}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("table", choices=tables)
    parser.add_argument("models", nargs="*", type=Path)
    parser.add_argument("--seeds", nargs="+", type=int, default=[101, 102, 103])
    parser.add_argument("--learner", default="nondeterministic")
    parser.add_argument("--choices", type=int, default=0, help="second outcomes to add")
    parser.add_argument("--loss", type=float, default=0, help="the chance that an input is lost")
    parser.add_argument("--auto", action="store_true", help="compare with the default learner")
    parser.add_argument("--peer-seconds", type=float, default=0, help="also run AALpy")
    parser.add_argument("--runs", type=int, default=200)
    options = parser.parse_args()
    tables[options.table](options)


if __name__ == "__main__":
    main()
