"""What the default learner spends on a folder of Mealy machines, beside LearnLib and AALpy.

Usage: python benchmarks/query_cost.py first FOLDER [--reference TSV] [--peer-seconds S]
       python benchmarks/query_cost.py stop FOLDER
       python benchmarks/query_cost.py random

Cost is resets plus inputs, counted inside the system and so below every cache.

first   Cost and processor time until the first correct hypothesis, at which a referee ends the run.
        Beside it: LearnLib's cost from the reference file, and AALpy's L# with random Wp.
stop    Cost and correctness when left to stop with default settings, beside AALpy's KV with its
        default random Wp.
random  Processor time to the first correct hypothesis of a large random machine, beside our TTT.
"""

import argparse
import csv
import logging
import math
import random
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any, NamedTuple

from aalpy.learning_algs import run_KV, run_Lsharp
from aalpy.oracles import RandomWpMethodEqOracle
from exact_teacher import Counted, PeerSystem

import querist
from querist import Mealy
from querist.automata.formats.aalpy import from_aalpy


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


def ours_first(target: Mealy, seed: int, learner: str = "auto", cap: float = math.inf) -> Run:
    system, referee = Capped(target, cap), Referee(target)
    querist.learn(
        system, target.alphabet, learner, effort=math.inf, seed=seed, on_hypothesis=referee
    )
    return referee.run(system)


def peer_first(target: Mealy, seed: int, seconds: float) -> Run:
    random.seed(seed)
    system, referee = Counted(target), Referee(target, from_aalpy)
    peer = PeerSystem(system)
    with processor_limit(seconds):
        run_Lsharp(list(target.alphabet), peer, RefereedWp(peer, referee), "mealy", print_level=0)
    return referee.run(system)


def ours_stop(target: Mealy, seed: int) -> Run:
    system, referee = Counted(target), Referee(target)
    referee(querist.learn(system, target.alphabet, seed=seed).model)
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


def stop(models: dict[str, Mealy], options: argparse.Namespace) -> None:
    header("Model", "Exact", "Cost", "AALpy exact", "AALpy cost")
    sides: tuple[list[Run], list[Run]] = [], []

    def summary(runs: list[Run]) -> tuple[str, str]:
        cost = geometric_mean(run.cost for run in runs)
        return f"{sum(run.exact for run in runs)} of {len(runs)}", f"{cost:,.0f}"

    for name, target in models.items():
        cells: list[str] = []
        for side, learn in zip(sides, (ours_stop, peer_stop)):
            runs = [learn(target, seed) for seed in options.seeds]
            side += runs
            cells += summary(runs)
        row(name, *cells)
    row("All (geometric mean)", *summary(sides[0]), *summary(sides[1]))


def large_random(options: argparse.Namespace) -> None:
    header("Outputs", "auto cost", "Seconds", "TTT cost", "Seconds")
    for outputs in (2, 10):
        targets = [
            querist.random_mealy(1000, range(10), range(outputs), seed=s) for s in options.seeds
        ]
        ours, ttt = (
            middle([ours_first(t, 0, learner) for t in targets]) for learner in ("auto", "ttt")
        )
        row(outputs, *figures(ours), *figures(ttt))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("measure", choices=["first", "stop", "random"])
    parser.add_argument("folder", type=Path, nargs="?", default=Path())
    parser.add_argument("--reference", type=Path, help="columns: file, learnlib_cost, finished")
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102, 103, 104, 105])
    parser.add_argument("--peer-seconds", type=float, default=5, help="for each run; 0 skips AALpy")
    parser.add_argument("--only", nargs="+", default=[""], metavar="END", help="how names end")
    options = parser.parse_args()
    logging.disable()
    if options.measure == "random":
        return large_random(options)
    paths = sorted({path for end in options.only for path in options.folder.glob(f"*{end}.dot")})
    models = {path.stem: querist.load(path).minimize() for path in paths}
    if not models:
        parser.error(f"there are no DOT files in {options.folder}")
    return (first if options.measure == "first" else stop)(models, options)


if __name__ == "__main__":
    main()
