"""What the default learner spends on a folder of Mealy machines, beside LearnLib and AALpy.

Usage: python benchmarks/query_cost.py MEASURE [FOLDER] [--seeds N ...] [--only PATTERN ...]

Cost is resets plus inputs, counted inside the system and so below every cache.

first       Cost and processor time until the first correct hypothesis, at which a referee ends the
            run. Beside it: LearnLib's cost from --reference, and AALpy's L# with random Wp.
stop        Cost and correctness when left to stop, beside AALpy's KV with its default random Wp.
random      Processor time to the first correct hypothesis of a large random machine, beside TTT.
heuristics  What the first correct hypothesis costs with each of the walker's heuristics off.
previous    Both costs with an earlier model, for the pairs in --reference (columns before, after).
unrelated   The same with a random machine as the earlier model.
traces      Both costs with 500 recorded sessions of 15 random steps.
identify    How many answers tell which of the folder's models a system is.
prices      The cost to stop where a reset costs 100 inputs, with and without saying so.
lock-outs   How often a lock-out is found, and what it costs.
"""

import argparse
import csv
import logging
import math
import random
import signal
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import compress, product
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
from aalpy.learning_algs import run_KV, run_Lsharp
from aalpy.oracles import RandomWpMethodEqOracle

import querist
from querist import Mealy
from querist.automata.formats.aalpy import from_aalpy
from querist.benchmarking.peers import PeerSystem
from querist.benchmarking.referee import CountingSystem as Counted
from querist.learners.hints.models import nearest, over
from querist.learners.walker import constants
from querist.queries.gateway import open_gateway

HEURISTICS: dict[str, dict[str, Any]] = {
    "Guess: the same input and output elsewhere": {"SAME_INPUT_AND_OUTPUT": 0},
    "Guess: the same output": {"SAME_STATE_AND_OUTPUT": 0, "SAME_OUTPUT": 0},
    "Guess: like the state split from": {"LIKE_ORIGIN": 0},
    "Guess: inputs commute": {"COMMUTES": 0},
    "Guessing again after a correction": {"REGUESSED_USES": -1},
    "Doubt: states split from the target": {"SPLIT_OF_CURRENT": 0},
    "Doubt: any compatible state": {"ANY_STATE": 0},
    "Doubts lose credit": {"CREDIT": 1e9},
    "Explaining a surprise without a query": {"EXPLAINED": math.inf},
    "One follow-up for several loops": {"MAX_LOOPS": 1, "TRAIL": 0},
    "Entry: few parallel edges": {"ENTRY_PARALLEL": 0, "ENTRY_RANK": 0},
    "Entry: a rare effect": {"ENTRY_EFFECT": 0},
    "Entry: a target with few ways in": {"ENTRY_KINDS": 0},
    "Site: a rare effect": {"SITE_EFFECT": 0, "SITE_PARALLEL": 0},
    "Entry and site: outputs, depth and sinks": {
        "ENTRY_OUTPUTS": 0,
        "ENTRY_FIRST_OUTPUT": 1,
        "SITE_DEPTH": 0,
        "SITE_FATAL": 1,
    },
    "Sites further on": {"FAR": 0},
    "Ratings flatten with age": {"FLATTENING": 0},
    "Random routes": {"ROUTE": 0},
    "Two moves in a row": {"PAIR_SHARE": 0, "PAIRS": 0},
    "Follow-up words": {"WORD": 0},
    "Random tails": dict.fromkeys(
        ["TAIL_PER_REPEAT", "TAIL_PER_DOUBLING", "VERIFYING_TAIL", "SINK_TAIL"], 0
    ),
    "Replaying words that exposed states": {"REPLAY": 0},
    "Going to rare transitions": {"RARE_EDGE": 0},
    "Separating words": {"SEPARATES": 0, "FROM_SOURCE": 0},
}


class Run(NamedTuple):
    cost: int
    seconds: float
    exact: bool


class CutShort(BaseException):
    """Ends a peer's run from outside."""


class Capped(Counted):
    """Breaks down once a cost has been spent."""

    def __init__(self, machine: Mealy, cap: float) -> None:
        super().__init__(machine)
        self.cap = cap

    def reset(self) -> object:
        if self.cost >= self.cap:
            raise querist.SystemFault("the benchmark's cap was reached")
        return super().reset()


class Referee:
    """Knows the target, tells the learner nothing, and keeps its own time off the clock."""

    def __init__(
        self, target: Mealy, convert: Callable[[Any], Mealy] = lambda model: model
    ) -> None:
        self.target, self.convert = target, convert
        self.started, self.satisfied = time.process_time(), False

    def __call__(self, hypothesis: Any) -> bool:
        before = time.process_time()
        size = len(getattr(hypothesis, "states", hypothesis))
        self.satisfied = size >= len(self.target) and self.target.equivalent(
            self.convert(hypothesis)
        )
        self.started += time.process_time() - before
        return self.satisfied

    def run(self, system: Counted) -> Run:
        return Run(system.cost, time.process_time() - self.started, self.satisfied)


class RefereedWp(RandomWpMethodEqOracle):
    """Random Wp with the reference's settings (at least 1 step, 4 expected) and no limit."""

    def __init__(self, system: PeerSystem, referee: Referee) -> None:
        super().__init__(list(referee.target.alphabet), system, 1, 4, num_tests=10**12)
        self.referee = referee

    def find_cex(self, hypothesis: Any) -> Any:
        return None if self.referee(hypothesis) else super().find_cex(hypothesis)


@contextmanager
def processor_limit(seconds: float) -> Iterator[None]:
    def cut(*_: object) -> None:
        raise CutShort

    signal.signal(signal.SIGPROF, cut)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    with suppress(CutShort):
        yield
    signal.setitimer(signal.ITIMER_PROF, 0)


def ours_first(target: Mealy, seed: int, cap: float = math.inf, **options: Any) -> Run:
    system, referee = Capped(target, cap), Referee(target)
    querist.learn(
        system, target.alphabet, effort=math.inf, seed=seed, on_hypothesis=referee, **options
    )
    return referee.run(system)


def peer_first(target: Mealy, seed: int, seconds: float) -> Run:
    random.seed(seed)
    system, referee = Counted(target), Referee(target, from_aalpy)
    peer = PeerSystem(system)
    with processor_limit(seconds):
        run_Lsharp(list(target.alphabet), peer, RefereedWp(peer, referee), "mealy", print_level=0)
    return referee.run(system)


def ours_stop(target: Mealy, seed: int, **options: Any) -> Run:
    system, referee = Counted(target), Referee(target)
    referee(querist.learn(system, target.alphabet, seed=seed, **options).model)
    return referee.run(system)


def peer_stop(target: Mealy, seed: int) -> Run:
    random.seed(seed)
    system, referee = Counted(target), Referee(target, from_aalpy)
    peer, inputs = PeerSystem(system), list(target.alphabet)
    referee(run_KV(inputs, peer, RandomWpMethodEqOracle(inputs, peer), "mealy", print_level=0))
    return referee.run(system)


def middle(runs: list[Run]) -> Run:
    """Medians. A run that was cut short counts as dearer than any that finished."""
    by_cost = sorted(runs, key=lambda run: (not run.exact, run.cost))[len(runs) // 2]
    return by_cost._replace(seconds=median(run.seconds for run in runs))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*names: str) -> None:
    row(*names)
    row("---", *["--:"] * (len(names) - 1))


def figures(run: Run) -> tuple[str, str]:
    more = "" if run.exact else "> "
    return f"{more}{run.cost:,}", f"{more}{run.seconds:.2f}"


def first(models: dict[str, Mealy], options: argparse.Namespace) -> None:
    lines = options.reference.read_text().splitlines() if options.reference else []
    reference = {Path(line["file"]).stem: line for line in csv.DictReader(lines, delimiter="\t")}
    header("Model", "States", "Cost", "Seconds", "LearnLib", "Ratio", "AALpy", "Seconds")
    ratios, overtaken, pairs = [], [], []
    for name, target in models.items():
        known = reference.get(name, {"learnlib_cost": "inf", "finished": "unknown"})
        theirs, stopped = float(known["learnlib_cost"]), known["finished"] == "no"
        cap = theirs if stopped else math.inf
        ours = middle([ours_first(target, seed, cap=cap) for seed in options.seeds])
        peer: tuple[str, ...] = ("", "")
        if options.peer_seconds:
            runs = [peer_first(target, seed, options.peer_seconds) for seed in options.seeds]
            pairs.append((ours, middle(runs)))
            peer = figures(middle(runs))
        if known["finished"] == "yes":
            ratios.append(ours.cost / theirs)
        elif stopped:
            overtaken.append(ours.exact and ours.cost <= theirs)
        learnlib = (f"{'> ' * stopped}{theirs:,.0f}", f"{'< ' * stopped}{ours.cost / theirs:.2f}")
        shown = ("", "") if name not in reference else (learnlib[0], learnlib[1] * ours.exact)
        row(name, len(target), *figures(ours), *shown, *peer)
    print()
    if ratios:
        print(f"Of LearnLib's cost: {geometric_mean(ratios):.2f}, at worst {max(ratios):.2f}")
    if overtaken:
        print(f"Finished within the cost at which it stopped: {sum(overtaken)} of {len(overtaken)}")
    if pairs:
        costs = geometric_mean(a.cost / b.cost for a, b in pairs)
        times = geometric_mean(a.seconds / b.seconds for a, b in pairs)
        totals = [sum(run.seconds for run in side) for side in zip(*pairs)]
        print(f"Of AALpy's cost: at most {costs:.2f}; of its time: at most {times:.2f}")
        print(f"Seconds in all: {totals[0]:.1f} against at least {totals[1]:.1f}")
        print(f"Slower than AALpy on {sum(a.seconds > b.seconds for a, b in pairs)} models")


def mean_cost(runs: Iterable[Run]) -> float:
    return geometric_mean(run.cost for run in runs)


def exact(runs: list[Run]) -> str:
    return f"{sum(run.exact for run in runs)} of {len(runs)}"


def stop(models: dict[str, Mealy], options: argparse.Namespace) -> None:
    learners = [ours_stop, peer_stop] if options.peer_seconds else [ours_stop]
    header("Model", *["Exact", "Cost", "AALpy exact", "AALpy cost"][: 2 * len(learners)])
    sides: list[list[Run]] = [[] for _ in learners]

    def summary(sides: list[list[Run]]) -> list[str]:
        return [cell for runs in sides for cell in (exact(runs), f"{mean_cost(runs):,.0f}")]

    for name, target in models.items():
        runs = [[learn(target, seed) for seed in options.seeds] for learn in learners]
        sides = [old + new for old, new in zip(sides, runs)]
        row(name, *summary(runs))
    row("All (geometric mean)", *summary(sides))
    cost, seconds = (sum(column) for column in [*zip(*sides[0])][:2])
    print(f"\nIn all {cost:,}, at {seconds / cost * 1e6:.1f} µs each with the system and gateway")


def heuristics(models: dict[str, Mealy], options: argparse.Namespace) -> None:
    """Each run has a random fifth switched off, so that every run tells about every heuristic."""
    rng, switches, logs = random.Random(options.seeds[0]), [], []
    for _ in range(options.runs):
        number = rng.randrange(len(models))
        off = [rng.random() < 0.2 for _ in HEURISTICS]
        values = {k: v for each in compress(HEURISTICS.values(), off) for k, v in each.items()}
        with patch.dict(vars(constants), values):
            run = ours_first(list(models.values())[number], rng.getrandbits(32), options.cap)
        switches.append([*off, *(number == each for each in range(len(models)))])
        logs.append(math.log(run.cost))
    design = np.array(switches, float)
    effects, (squares,), _, _ = np.linalg.lstsq(design, logs)
    variances = np.diag(np.linalg.inv(design.T @ design)) * squares / (len(logs) - len(effects))
    header("Switched off", "Cost", "Standard error")
    for name, effect, variance in zip(HEURISTICS, effects, variances):
        row(name, f"{math.expm1(effect):+.0%}", f"{variance**0.5:.0%}")


def with_hints(cases: Iterable[tuple[str, Mealy, dict[str, Any]]], seeds: list[int]) -> None:
    """Each case is a name, a system and its hints. Costs are shares of a run without them."""
    header("Case", "First correct", "To stop", "Exact")
    firsts, stops, finals = [], [], []
    fresh = cache(lambda learn, target: mean_cost(learn(target, seed) for seed in seeds))
    for name, target, hints in cases:
        runs = [ours_stop(target, seed, **hints) for seed in seeds]
        first = mean_cost(ours_first(target, seed, **hints) for seed in seeds)
        firsts.append(first / fresh(ours_first, target))
        stops.append(mean_cost(runs) / fresh(ours_stop, target))
        finals += runs
        row(name, f"{firsts[-1]:.2f}", f"{stops[-1]:.2f}", exact(runs))
    means = (f"{geometric_mean(shares):.2f}" for shares in (firsts, stops))
    row("All (geometric mean)", *means, exact(finals))


def previous(_: object, options: argparse.Namespace) -> None:
    lines = csv.DictReader(options.reference.read_text().splitlines(), delimiter="\t")
    paths = [[options.folder / line[side] for side in ("before", "after")] for line in lines]
    load = cache(lambda path: querist.load(path).minimize())
    pairs = [pair for before, after in paths for pair in ((before, after), (after, before))]
    with_hints(
        ((f"{old.stem} → {new.stem}", load(new), {"previous": load(old)}) for old, new in pairs),
        options.seeds,
    )


def unrelated(models: dict[str, Mealy], options: argparse.Namespace) -> None:
    def hint(target: Mealy) -> Mealy:
        outputs = sorted({target.values[label] for row in target.labels for label in row}, key=str)
        return querist.random_mealy(len(target), target.alphabet, outputs, seed=0)

    with_hints(((name, m, {"previous": hint(m)}) for name, m in models.items()), options.seeds)


def traces(models: dict[str, Mealy], options: argparse.Namespace) -> None:
    def log(target: Mealy) -> list[list[tuple[Any, Any]]]:
        rng = random.Random(0)
        words = (rng.choices(list(target.alphabet), k=15) for _ in range(500))
        return [list(zip(word, target.run(word))) for word in words]

    with_hints(((name, m, {"traces": log(m)}) for name, m in models.items()), options.seeds)


def identify(models: dict[str, Mealy], _: object) -> None:
    header("System", "Queries", "Inputs", "Found")
    for name, target in models.items():
        with open_gateway(target, target.alphabet) as gateway:
            known = [over(model, gateway.alphabet) for model in models.values()]
            found = list(models)[known.index(nearest(gateway, known))]
            row(name, gateway.meter.resets, gateway.meter.symbols, found)


def prices(models: dict[str, Mealy], options: argparse.Namespace) -> None:
    header("reset_cost", "Resets", "Inputs", "100 × resets + inputs", "Exact")
    for price in (1, 100):
        cases = [(target, seed) for target in models.values() for seed in options.seeds]
        results = [querist.learn(target, seed=seed, reset_cost=price) for target, seed in cases]
        costs = [
            (r.cost.resets, r.cost.symbols, 100 * r.cost.resets + r.cost.symbols) for r in results
        ]
        right = sum(result.model.equivalent(target) for result, (target, _) in zip(results, cases))
        means = (f"{geometric_mean(column):,.0f}" for column in zip(*costs))
        row(price, *means, f"{right} of {len(cases)}")


def lock_out(threshold: int, clears: bool) -> Mealy:
    """Ten inputs. After input 0, input 4 is refused once input 3 has failed so many times."""
    edges: list[tuple[Any, int, str, Any]] = []
    for code in range(10):
        reply = "denied" if code == 3 else f"reply {code % 3}"
        edges += [("out", code, reply, "out" if code else 0), ("in", code, "fine", "in")]
        for count in range(threshold):
            steps = {3: ("denied", count + 1), 4: ("welcome", "in")}
            edges.append((count, code, *steps.get(code, (reply, 0 if clears else count))))
        edges.append((threshold, code, "denied" if code == 4 else reply, threshold))
    return Mealy.from_edges(edges, "out")


def lock_outs(_: object, options: argparse.Namespace) -> None:
    header("Threshold", "Other inputs", "Exact", "All states", "First correct", "To stop")
    for threshold, clears in product((10, 20, 64), (False, True)):
        target = lock_out(threshold, clears)
        results = [querist.learn(target, seed=seed) for seed in options.seeds]
        grown = [next(r for r in x.rounds if r.states == len(x.model)) for x in results]
        moments = grown, [x.rounds[-1] for x in results], [x.cost for x in results]
        costs = (geometric_mean(m.resets + m.symbols for m in each) for each in moments)
        right = f"{sum(x.model.equivalent(target) for x in results)} of {len(results)}"
        others = "clear the count" if clears else "keep the count"
        row(threshold, others, right, *(f"{cost:,.0f}" for cost in costs))


def large_random(_: object, options: argparse.Namespace) -> None:
    header("Outputs", "auto cost", "Seconds", "TTT cost", "Seconds")
    for outputs in (2, 10):
        targets = [
            querist.random_mealy(1000, range(10), range(outputs), seed=s) for s in options.seeds
        ]
        ours, ttt = (
            middle([ours_first(t, 0, learner=learner) for t in targets])
            for learner in ("auto", "ttt")
        )
        row(outputs, *figures(ours), *figures(ttt))


MEASURES: dict[str, Callable[[Any, Any], None]] = {
    "first": first,
    "stop": stop,
    "random": large_random,
    "heuristics": heuristics,
    "previous": previous,
    "unrelated": unrelated,
    "traces": traces,
    "identify": identify,
    "prices": prices,
    "lock-outs": lock_outs,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("measure", choices=MEASURES)
    parser.add_argument("folder", type=Path, nargs="?", default=Path())
    parser.add_argument("--reference", type=Path, help="columns: file, learnlib_cost, finished")
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102, 103, 104, 105])
    parser.add_argument("--peer-seconds", type=float, default=5, help="for each run; 0 skips AALpy")
    parser.add_argument("--cap", type=float, default=10**6, help="the most cost of a run")
    parser.add_argument("--runs", type=int, default=2000, help="of the heuristics")
    parser.add_argument("--only", nargs="+", default=["*"], metavar="PATTERN", help="such as tcp*")
    options = parser.parse_args()
    logging.disable()
    paths = sorted({path for name in options.only for path in options.folder.glob(f"{name}.dot")})
    if not paths and options.measure not in ("random", "previous", "lock-outs"):
        parser.error(f"there are no such DOT files in {options.folder}")
    MEASURES[options.measure]({path.stem: querist.load(path).minimize() for path in paths}, options)


if __name__ == "__main__":
    main()
