"""`bench`: every learner with every tester, on every model and seed."""

import math
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from dataclasses import astuple
from itertools import product
from typing import Any

from querist.automata.errors import UsageError
from querist.automata.formats.files import PathLike
from querist.benchmarking.contenders import Peer, fingerprint, learner_from, named, tester_from
from querist.benchmarking.measuring import Conditions, Order
from querist.benchmarking.results import Benchmark
from querist.benchmarking.summaries import MEASURES, Run
from querist.benchmarking.targets import Models, read_targets
from querist.learners.experiments.processes import pack
from querist.learners.experiments.schedule import (
    MAX_JOBS,
    TIME_LIMIT,
    Job,
    check_time_limit,
    run_jobs,
)
from querist.learners.settings import Settings
from querist.queries.budget import check_positive


def bench(
    models: Models,
    learners: Any = "auto",
    testers: Any = "auto",
    *,
    max_transitions: int | None = None,
    seeds: int = 5,
    first_seed: int = 0,
    measures: Iterable[str] | str = ("first", "stop"),
    effort: float = 1.0,
    reset_cost: float = 1.0,
    max_cost: float | None = None,
    time_limit: float = TIME_LIMIT,
    journal: PathLike | None = None,
    reuse: bool = False,
    workers: int = 1,
    executor: Executor | str | None = None,
    on_run: Callable[[Run, int], object] | None = None,
) -> Benchmark:
    """Compare what learners and testers spend on known models, which they see as black boxes.

    Args:
        models: A folder, a model file, a machine or a random family such as
            ``"mealy:states=50,inputs=4,outputs=3"``; several; or a mapping from names to machines.
        learners: Names, ``module:name``, or whatever `learn` takes as a learner; one, several, or
            a mapping from names to them. Ratios are to the first.
        testers: The same for testers. "auto" is each learner's own, and "exact" a teacher.
        max_transitions: Leaves out models that have more, once they are minimal.
        seeds: How many runs are made on each model. A family draws a new model for each.
        first_seed: The seed of the first.
        measures: "first" for the cost to the first correct hypothesis, "stop" for the cost until
            the tester is content, or both.
        effort: Scales testing for "stop", as in `learn`.
        reset_cost: What a reset costs, in inputs.
        max_cost: The cost after which a run gets no further reset.
        time_limit: The processor seconds that one run may take.
        journal: The path of a durable record of runs. An unfinished benchmark resumes from it.
        reuse: Take runs from the journal even if its last benchmark finished.
        workers: How many runs go on at once on this machine.
        executor: Where they run instead: any `Executor`, or the address of a Dask scheduler.
        on_run: Called with each finished run, and the number of runs in all.
    """
    wanted = [measures] if isinstance(measures, str) else list(dict.fromkeys(measures))
    if not set(wanted) <= MEASURES.keys():
        raise UsageError(f"the measures are {' and '.join(MEASURES)}, not {measures!r}")
    if not (isinstance(seeds, int) and isinstance(first_seed, int) and seeds >= 1):
        raise UsageError("seeds is how many there are, at least 1, and first_seed a whole number")
    Settings(effort=effort, reset_cost=reset_cost)  # Refuses what `learn` would.
    if effort == math.inf:
        raise UsageError("with endless effort no run stops; the measure `first` tests without end")
    check_positive("max_cost", max_cost := math.inf if max_cost is None else max_cost)
    check_time_limit(time_limit)
    conditions = Conditions(*map(float, (effort, reset_cost, max_cost, time_limit)))

    learners, testers = named(learners, learner_from), named(testers, tester_from)
    _check_pairs(learners, testers)
    targets = read_targets(models)
    if max_transitions is not None:
        targets = {name: t for name, t in targets.items() if t.transitions <= max_transitions}
        if not targets:
            raise UsageError(f"no model has at most {max_transitions:,} transitions")
    total = len(wanted) * len(learners) * len(testers) * len(targets) * seeds
    if not 1 <= total <= MAX_JOBS:
        raise UsageError(f"a benchmark has 1 to {MAX_JOBS:,} runs, not {total:,}")

    jobs = []
    for seed, *parts, measure in product(
        range(first_seed, first_seed + seeds),
        [(name, target.fingerprint(), target) for name, target in targets.items()],
        [(name, fingerprint(each), pack(each, name)) for name, each in learners.items()],
        [(name, fingerprint(each), pack(each, name)) for name, each in testers.items()],
        wanted,
    ):
        (model, learner, tester), hashes, (target, *packed) = zip(*parts)
        run = Run(measure, learner, tester, model, seed)
        key = measure, learner, tester, model, seed, *hashes, repr(astuple(conditions))
        jobs.append(Job(key, Order(run, packed[0], packed[1], target, conditions)))
    runs = run_jobs(
        jobs,
        Run,
        "a benchmark",
        journal=journal,
        reuse=reuse,
        workers=workers,
        executor=executor,
        on_result=on_run,
    )
    return Benchmark(runs, reset_cost)


def _check_pairs(learners: dict[str, Any], testers: dict[str, Any]) -> None:
    for (name, learner), (method, tester) in product(learners.items(), testers.items()):
        if isinstance(learner, Peer):
            from querist.benchmarking.peers import can_test_with

            if not can_test_with(tester):
                raise UsageError(f"AALpy has no tester like {method}, so {name} cannot use it")
